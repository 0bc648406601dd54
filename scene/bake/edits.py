"""Tells what is still as a bake left it from what the user has edited since."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ..blender.compat import action_curves
from ..blender.journal import Channel
from ..stored.access import stored
from .fingerprints import animated_by_user, fingerprint
from .keyed_values import CLOSE, KeyedValue, is_close
from .records import (
    A_MADE_BLOCK,
    KEYED,
    MADE,
    REST_POSE,
    VIEW_NAME,
    add_record,
    made_record,
    original_of,
    records,
    users_of,
)
from .rest_poses import RestPose, disturbed_rest_pose, own_paths
from .strips import bake_strips

# The end of a path that is put back only if the path with the second end is.
_FOLLOWS = ((".link", ".material"), ("rotation_axis_angle", "rotation_quaternion"))


@dataclass(frozen=True, eq=False)
class Reversal:
    """Writing `value` takes one of a bake's changes back."""

    block: Any
    path: str
    value: Any
    holds_edit: bool = False  # whether part of the value is the user's, and newer than the bake


def mark_as_made(block: ID, bake_id: str) -> None:
    add_record(block, bake_id, path=MADE, original=block.name, baked=fingerprint(block))


def _stem(name: str) -> str:
    """A name without what Blender adds to that of a copy, or cuts off to make room for it."""
    return re.sub(r"\.\d{3,}$", "", name)[:56]


def is_renamed(block: ID) -> bool:
    return _stem(block.name) != _stem(made_record(block).original)


def copies(block: Any, entries: list[Any]) -> Iterator[tuple[Any, Any]]:
    """What stands where a bake put a block of its own, and what stood there before."""
    for entry in entries:
        with suppress(ValueError):
            if entry.baked == A_MADE_BLOCK and (copy := block.path_resolve(entry.path)):
                source = entry.original_block
                if source is None and isinstance(copy, bpy.types.Material):  # it was the mesh's
                    slot = block.path_resolve(entry.path.removesuffix(".material"))
                    source = block.data.materials[slot.slot_index]
                yield copy, source


class Edits:
    """Answers for one moment: make another after changing the file."""

    def __init__(self, changes: dict[Any, list[Any]], shown: Container[Any]) -> None:
        """`changes` has the records of properties, by the block that they are about.

        Blender keeps the blocks in `shown` at the current frame.
        """
        self._changes, self._shown = changes, shown
        self._sources = {
            copy: source
            for block, entries in changes.items()
            for copy, source in copies(block, entries)
        }
        self._known_users: dict[Any, list[ID]] = {}
        self.is_edited = cache(self._is_edited)
        self.reversals = cache(self._reversals)
        self.keyed_values = cache(self._keyed_values)

    def _is_edited(self, block: Any) -> bool:
        """Of a block that a bake made."""
        made = made_record(block)
        if is_renamed(block) or any(found.holds_edit for found in self.reversals(block)):
            return True
        nodes = getattr(getattr(block, "node_tree", None) or block, "nodes", ())
        groups = [node.node_tree for node in nodes if node.type == "GROUP"]
        if any(made_record(group) and self.is_edited(group) for group in groups):
            return True
        # Another version of Blender has other settings, and so other fingerprints. There a copy
        # is known to be unedited by being like its source.
        now, source = fingerprint(block), self._sources.get(block)
        return now != made.baked and (source is None or now != fingerprint(source, block))

    def _reversals(self, block: Any) -> list[Reversal]:
        """In the order in which to write them."""
        entries = self._changes.get(block, [])
        keyed = self.keyed_values(block) if entries else {}
        found: dict[str, Reversal] = {}
        for entry in reversed(entries):
            with suppress(ValueError):  # it is no property, or the user has removed it
                path, original = entry.path, original_of(entry)
                now = Channel(block, path).value
                if entry.baked == KEYED:
                    whole = Reversal(block, path, original)
                    found[path] = self._unkeyed(whole, now, keyed.get(path))
                elif self._is_as_baked(now, entry.baked):
                    found[path] = Reversal(block, path, original)
        for end, other in _FOLLOWS:
            for path in [path for path in found if path.endswith(end)]:
                if path.removesuffix(end) + other not in found:
                    del found[path]
        return list(found.values())

    def _is_as_baked(self, now: Any, baked: str) -> bool:
        if baked == A_MADE_BLOCK:
            # A camera that the user has taken over stops being the scene's. A copy stays in use.
            made = made_record(now) is not None
            return made and (isinstance(now, bpy.types.Object) or not self.is_edited(now))
        value = json.loads(baked)
        return bool(
            np.allclose(now, value, atol=CLOSE) if isinstance(value, list) else now == value
        )

    def _keyed_values(self, block: Any) -> dict[str, KeyedValue]:
        """By path, where nothing but the bake's keys sets the value."""
        keyed: dict[str, KeyedValue] = {}
        for found in bake_strips(block):
            if not (found.is_edited() or found.strip.mute or self.is_edited(found.strip.action)):
                for curve in action_curves(found.strip.action):
                    path = found.prefix + curve.data_path
                    keyed.setdefault(path, KeyedValue([], found.plays())).curves.append(curve)
        for path in animated_by_user(block):
            keyed.pop(path, None)
        return keyed

    def _unkeyed(self, whole: Reversal, now: Any, keyed: KeyedValue | None) -> Reversal:
        """Keeps a value that the keys have not given it, and numbers that have no keys."""
        if keyed is None or is_close(now, whole.value):
            return whole
        if keyed.plays and whole.block in self._shown:
            is_baked = any(keyed.gives(now, scene.frame_current_final) for scene in bpy.data.scenes)
        else:  # Blender has left it as it was at some earlier frame
            is_baked = keyed.passes_through(now)
        value = keyed.with_keyed_from(whole.value, now) if is_baked else now
        return Reversal(whole.block, whole.path, value, not is_close(value, whole.value))

    def rest_pose(self, block: Any) -> RestPose | None:
        """None, unless the user's Apply or Set Origin may have taken in some of the bake."""
        note = next((e for e in self._changes.get(block, ()) if e.path == REST_POSE), None)
        if note is None or not animated_by_user(block).isdisjoint(own_paths(block)):
            return None
        unbaked = {found.path: found.value for found in self.reversals(block)}
        return disturbed_rest_pose(block, original_of(note), self.keyed_values(block), unbaked)

    def is_taken_over(self, obj: Object, scene: Scene) -> bool:
        """Whether the user has changed an object of the bake's, or made anything depend on it."""
        users, places = self._users(obj), (Scene, bpy.types.Collection)
        return bool(
            made_record(obj) is None
            or is_renamed(obj)
            or any(not isinstance(user, places) and not made_record(user) for user in users)
            or any(marker.camera == obj for marker in scene.timeline_markers)
            or any(other.camera == obj and not records(other) for other in bpy.data.scenes)
            or obj.use_fake_user
            or stored(obj).logic
            or any(self._is_own_part_edited(obj))
        )

    def _users(self, obj: Object) -> list[ID]:
        """Asking takes as long for one as for all, and a bake may have made thousands."""
        if obj not in self._known_users:
            self._known_users = users_of({obj, *filter(made_record, bpy.data.objects)})
        return self._known_users[obj]

    def _is_own_part_edited(self, obj: Any) -> Iterator[bool]:
        if obj.type == "CAMERA" and made_record(obj).original.startswith(VIEW_NAME):
            yield bool(obj.parent or obj.constraints or animated_by_user(obj))
            yield made_record(obj.data) is None or self.is_edited(obj.data)
        else:
            yield fingerprint(obj) != made_record(obj).baked
            yield obj.type == "FONT" and bool(made_record(obj.data)) and self.is_edited(obj.data)
        for block in filter(made_record, (obj, obj.data)):
            for found in bake_strips(block):
                yield found.is_edited() or self.is_edited(found.strip.action)
