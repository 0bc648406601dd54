"""Suspends or removes the bake that is in a scene.

Only what the bake made goes, and only while it is as the bake made it. The rest stays, and the user
is told.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Action, Object, Scene

from ...world.diagnostics import Location, Report
from ...world.gc_pause import collector_paused
from ...world.steps import Step, Steps, finish, spread
from ..blender.compat import action_curves
from ..blender.journal import Channel, Journal, remove_blocks
from .edits import Edits, Reversal
from .fingerprints import animated_by_user
from .records import (
    ADDED_SLOT,
    MADE,
    animatable_parts,
    forget,
    is_linked,
    made_for,
    made_record,
    records,
    used_by,
    users_of,
)
from .rest_poses import RestPose, own_paths
from .shader_edits import remove_added_nodes
from .stretch_keys import joined_stretch_keys, remove_stretch_keys
from .strips import BakeStrip, bake_strips, drop_added_animation, leave_tweak_mode
from .upgrade import upgrade_bakes


def is_baked(scene: Scene) -> bool:
    """Also if it only has baked objects from elsewhere."""
    return bool(records(scene)) or any(records(obj) for obj in scene.objects)


def _bake_id(block: ID) -> str | None:
    return next((entry.bake_id for entry in records(block)), None)


def _shown_blocks(scene: Scene) -> Collection[Any]:
    layer = bpy.context.view_layer
    if layer is None or layer.id_data != scene:
        return ()
    layer.update()
    return used_by(obj for obj in layer.objects if obj.visible_get(view_layer=layer))


class _Bake:
    """All that bakes have touched in a scene. It reads, and changes nothing."""

    def __init__(self, scene: Scene) -> None:
        upgrade_bakes()
        self.users = used_by(scene.objects)
        # What the user has since taken off the objects or out of the scene is still baked.
        own = _bake_id(scene)
        kinds = ("objects", "meshes", "materials", "lights", "node_groups")
        strays = (b for kind in kinds for b in getattr(bpy.data, kind) if _bake_id(b) == own)
        listed = dict.fromkeys(made_for(scene))
        blocks = dict.fromkeys((*self.users, *listed, *(strays if own else ())))
        self.changes: defaultdict[Any, list[Any]] = defaultdict(list)
        for holder in (scene, *blocks):
            for entry in records(holder):
                if entry.path not in ("", MADE):
                    self.changes[entry.block or holder].append(entry)
        self.edits = Edits(self.changes, _shown_blocks(scene))
        made: list[Any] = [b for b in blocks if isinstance(b, Object) and made_record(b)]
        # The view's camera, spawned copies, and doubles that wear other materials or words.
        self.objects = dict.fromkeys(
            obj for obj in made if obj in listed and not self.edits.is_taken_over(obj, scene)
        )
        for obj in [obj for obj in made if obj not in self.objects]:
            while (obj := obj.parent) is not None:  # or it would lose its place
                self.objects.pop(obj, None)
        taken_over = used_by(obj for obj in made if obj not in self.objects)
        self.taken_over = [block for block in taken_over if made_record(block)]
        touched = dict.fromkeys((*filter(records, blocks), *self.changes))
        kept = {found.strip.action for block in self.taken_over for found in bake_strips(block)}
        kept |= set(self.taken_over)
        self.holders = [block for block in touched if block not in kept]
        self.joined = {
            block: keys
            for block in self.users
            if (keys := joined_stretch_keys(block))
            and not any(
                f"shape_keys.{k.path_from_id('value')}" in animated_by_user(block) for k in keys
            )
        }

    def rest_poses(self, holders: list[Any]) -> dict[Any, RestPose]:
        return {holder: pose for holder in holders if (pose := self.edits.rest_pose(holder))}


def suspend_bake(scene: Scene, journal: Journal) -> None:
    """Make the scene what it would be without its bake, until the journal is restored."""
    leave_tweak_mode(journal)
    if not is_baked(scene):
        return
    bake = _Bake(scene)
    strips = [found for holder in bake.holders for found in bake_strips(holder)]
    reversals = [found for holder in bake.holders for found in bake.edits.reversals(holder)]
    reversals += [
        Reversal(key.id_data, key.path_from_id("value"), 0.0)
        for keys in bake.joined.values()
        for key in keys
    ]
    rest_poses = bake.rest_poses(bake.holders)
    own = _own_animated(bake.holders, reversals)
    # Outside the journal's channels, which must take the suspended state for the original one.
    baked = [Channel(reversal.block, reversal.path) for reversal in reversals]
    keyed = [
        c
        for r, c in zip(reversals, baked, strict=True)
        if r.path in bake.edits.keyed_values(r.block)
    ]
    journal.defer(partial(_keep_unkeyed_edits, scene, own + keyed))
    for found in strips:
        found.suspend(journal)
    for reversal, channel in zip(reversals, baked, strict=True):
        journal.defer(partial(channel.put, channel.original))
        channel.put(reversal.value)
    for obj, pose in rest_poses.items():
        if pose.basis is not None:
            for path in own_paths(obj):
                journal.defer(partial(setattr, obj, path, getattr(obj, path)[:]))
            obj.matrix_basis = pose.basis
    homes = (other.collection for other in bpy.data.scenes)
    for collection in (*homes, *bpy.data.collections) if bake.objects else ():
        for obj in [obj for obj in collection.objects if obj in bake.objects]:
            journal.defer(partial(collection.objects.link, obj))
            collection.objects.unlink(obj)
    _keep_unkeyed_edits(scene, own)


def _own_animated(blocks: list[Any], skipped: list[Reversal]) -> list[Channel]:
    ours, channels = {(reversal.block, reversal.path) for reversal in skipped}, []
    for block in blocks:
        for path in animated_by_user(block):
            with suppress(ValueError):
                channels += [] if (block, path) in ours else [Channel(block, path)]
    return channels


def _keep_unkeyed_edits(scene: Scene, channels: list[Channel]) -> None:
    """Switching a track off or on has Blender apply the block's keys again. This undoes that."""
    for layer in scene.view_layers if channels else ():
        layer.update()
    for channel in channels:
        channel.put(channel.original)


@contextmanager
def without_bake(context: Any) -> Iterator[None]:
    """A bake is the outcome of the rules, so an export that has the rules must start before it."""
    journal = Journal()
    try:
        suspend_bake(context.scene, journal)
        context.view_layer.update()
        yield
    finally:
        journal.restore()
        context.view_layer.update()


def unbaked_copy(block: Any) -> Any:
    """A copy of a data-block whose bake, if any, is suspended."""
    copy = block.copy()
    copy.use_fake_user = False
    for found in bake_strips(copy):
        if not found.is_edited():
            found.remove()
    _clean(copy)
    return copy


def _clean(block: Any) -> None:
    if made_record(block):
        remove_added_nodes(block)
        remove_stretch_keys(block)
    if records(block):
        drop_added_animation(block)
        forget(block)


@contextmanager
def changing_animation(scene: Scene) -> Iterator[list[tuple[Any, str]]]:
    """Shows the outcome afterwards, without losing edits that have no key yet.

    Add to the list each block and path whose value the change is meant to decide.
    """
    journal = Journal()
    written: list[tuple[Any, str]] = []
    leave_tweak_mode(journal)
    try:
        yield written
        journal.note_animated()
        for block, path in written:
            with suppress(ReferenceError):
                for part, prefix in animatable_parts(block):
                    journal.channels.pop((part, path.removeprefix(prefix)), None)
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    finally:
        journal.restore()
        for layer in scene.view_layers:
            layer.update()


def remove_bake(scene: Scene, report: Report, needed: Collection[ID] = ()) -> None:
    finish(remove_bake_in_steps(scene, report, needed))


def remove_bake_in_steps(scene: Scene, report: Report, needed: Collection[ID] = ()) -> Steps[None]:
    """What another scene's bake shares stays, unless it is `needed` for a new bake."""
    if is_baked(scene):
        with collector_paused(), changing_animation(scene) as written:
            written += yield from _Removal(scene, report, needed).run()


class _Removal:
    def __init__(self, scene: Scene, report: Report, needed: Collection[ID]) -> None:
        self.scene, self.report, self.bake = scene, report, _Bake(scene)
        self.edits = self.bake.edits
        others = [other for other in bpy.data.scenes if other != scene and records(other)]
        self.listed_elsewhere = {block for other in others for block in made_for(other)}
        self.shared = self._shared_with(others, needed)
        self.holders = [block for block in self.bake.holders if self._is_ours(block)]

    def _tell(self, block: ID, message: str) -> None:
        self.report.warn(message, Location(self.bake.users.get(block, block).name))

    def _shared_with(self, others: list[Scene], needed: Collection[ID]) -> set[ID]:
        shared: dict[ID, Scene] = {}
        for other in others:
            for obj in other.objects:
                if obj in needed and _bake_id(obj) == _bake_id(other):
                    self._tell(obj, f"this bake replaces its bake in the scene '{other.name}' too")
            blocks = used_by(obj for obj in other.objects if obj not in needed)
            shared |= {
                b: other for b in blocks if _bake_id(b) == _bake_id(other) and b not in needed
            }
        told = {self.bake.users[b]: other for b, other in shared.items() if b in self.bake.users}
        for obj, other in told.items():
            self._tell(obj, f"what it shares with the scene '{other.name}' stays baked")
        return set(shared)

    def _is_ours(self, block: ID) -> bool:
        if is_linked(block) and records(block):
            if isinstance(block, Object):
                self._tell(block, "its bake is in a linked file, and can only be removed there")
            return any(entry.block for entry in self.bake.changes.get(block, ()))
        return block not in self.shared

    def run(self) -> Steps[list[tuple[Any, str]]]:
        """Returns the blocks and paths that it put back."""
        # Everything is judged before anything is changed.
        strips: list[tuple[Any, BakeStrip, bool]] = []
        reversals: list[Reversal] = []
        rest_poses: dict[Any, RestPose] = {}
        for holder, fraction in spread(self.holders, 0, 0.8):
            yield Step("Looking for your edits", fraction)
            local = (found for found in bake_strips(holder) if found.strip.action.library is None)
            strips += [(holder, found, found.is_edited()) for found in local]
            reversals += self.edits.reversals(holder)
            rest_poses |= self.bake.rest_poses([holder])
        made = {found.strip.action: holder for holder, found, _ in strips}
        made = {block: block for block in self.holders if made_record(block)} | made
        edited = {block for block in made if self._is_edited(block)}
        originals = {
            entry.original_block: holder
            for holder in self.holders
            for entry in self.bake.changes.get(holder, ())
            if entry.original_block
        }
        with_added_slot = [
            holder
            for holder in self.holders
            if any(entry.path == ADDED_SLOT for entry in self.bake.changes.get(holder, ()))
        ]

        yield Step("Removing the bake", 0.8, is_last=True)
        forget(self.scene)
        self._hand_over_objects()
        for holder, found, is_edited in strips:
            self._take_out(holder, found, is_edited)
        left = {b: self.bake.users.get(h, h).name for b, h in made.items()}
        left = {b: name for b, name in left.items() if b not in self.listed_elsewhere}
        others = [holder for holder in self.holders if holder not in made and not is_linked(holder)]
        # For each block that it removes, Blender looks through its notices of all earlier changes.
        self._remove_unused(left, edited, Action)
        for reversal in reversals:
            Channel(reversal.block, reversal.path).put(reversal.value)
        for obj, pose in rest_poses.items():
            self._put_at_rest(obj, pose)
        for mesh in self.bake.joined:
            remove_stretch_keys(mesh)
        _remove_added_slots(with_added_slot)
        for holder in others:
            _clean(holder)
        self._remove_unused(left, edited, ID)
        self._keep(left, edited)
        for original, holder in originals.items():
            with suppress(ReferenceError):
                if not original.users:
                    original.use_fake_user = True
                    self._tell(holder, f"'{original.name}' is kept, though nothing uses it now")
        return [(reversal.block, reversal.path) for reversal in reversals]

    def _put_at_rest(self, obj: Object, pose: RestPose) -> None:
        if pose.basis is not None:
            obj.matrix_basis = pose.basis
            message = (
                "you applied its transform or set its origin while the bake had moved it; "
                "it is back where it stood before the bake"
            )
        else:
            place = ", ".join(f"{part:.4g}" for part in pose.location)
            message = (
                "its transform was applied or cleared, or its origin set, after the bake, so it "
                f"may be out of place; its Location was {place}"
            )
        self._tell(obj, message)

    def _is_edited(self, block: ID) -> bool:
        return not isinstance(block, Object) and self.edits.is_edited(block)

    def _hand_over_objects(self) -> None:
        for block in self.bake.taken_over:
            if block in self.shared or is_linked(block):
                continue
            if isinstance(block, Object):
                kind = "camera" if block.type == "CAMERA" else "object"
                self._tell(
                    block, f"you have changed or used this {kind}, so it stays, with its keys"
                )
            for found in bake_strips(block):
                found.hand_over()
            forget(block)

    def _take_out(self, holder: ID, found: BakeStrip, is_edited: bool) -> None:
        if not is_edited:
            found.remove()
            return
        found.mute()
        # In a track that plays, a muted strip still resets what it keys to Blender's defaults.
        if not found.track.mute and found.strip.action.users == 1:
            for curve in action_curves(found.strip.action):
                curve.mute = True
        found.hand_over()
        self._tell(
            holder, f"you have edited the bake's strip, so it stays, muted: '{found.strip.name}'"
        )

    def _remove_unused(self, left: dict[Any, str], edited: set[ID], kind: type[ID]) -> None:
        """`left` has each block that the bake made, with the name of the object that it is for."""
        # Removing a block may leave those that it used without a user.
        while unused := [
            block
            for block, users in users_of(b for b in left if isinstance(b, kind)).items()
            if block not in edited
            and (block in self.bake.objects or not (users or block.use_fake_user))
        ]:
            for block in unused:
                del left[block]
            remove_blocks(unused)

    def _keep(self, left: dict[Any, str], edited: set[ID]) -> None:
        for block, name in left.items():
            _clean(block)
            block.use_fake_user |= not block.users
            why = "edited" if block in edited else "used or saved"
            kind = block.bl_rna.name.lower()
            self.report.warn(
                f"you have {why} the bake's {kind} '{block.name}', so it stays", Location(name)
            )


def _remove_added_slots(objects: list[Any]) -> None:
    """Unless an object that shares the mesh has come to use the slot."""
    used = {
        obj.data
        for obj in (bpy.data.objects if objects else ())
        if any(slot.material for slot in obj.material_slots)
    }
    for obj in objects:
        if obj.data not in used and obj.data.materials[:] == [None]:
            obj.data.materials.clear()
