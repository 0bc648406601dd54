"""Puts the outcome of a run into the scene as a bake, in place of the earlier one."""

import json
import re
import uuid
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Scene

from ...world.diagnostics import Location, Report
from ...world.gc_pause import collector_paused
from ..blender.compat import action_curves, new_curve
from ..blender.journal import Channel
from ..blender.keyframes import CONSTANT, LINEAR
from .edits import mark_as_made
from .records import (
    A_MADE_BLOCK,
    ADDED_SLOT,
    KEYED,
    NO_KEYS,
    REST_POSE,
    add_record,
    animatable_parts,
    is_linked,
    record_change,
    records,
    used_by,
)
from .removal import changing_animation, remove_bake
from .rest_poses import note_rest_pose
from .strips import add_strip, empty_animations, plays_tracks

Keys = list[tuple[float, Any]]  # frames and values
_TRACK = re.compile(r"nla_tracks\[(\d+)\]")

# Blender ignores these settings of an object's Action until an NLA track plays below it.
_PLAIN_ACTION = {
    "action_influence": 1.0,
    "action_extrapolation": "HOLD",
    "action_blend_type": "REPLACE",
}


@collector_paused()
def install_bake(
    scene: Scene,
    setups: list[Channel],
    made: dict[ID, str],
    keys: dict[Channel, Keys],
    report: Report,
) -> None:
    """`setups` are set once, `made` has the run's new blocks with names, and `keys` are keyed."""
    keys = {channel: found for channel, found in keys.items() if _moving_columns(channel, found)}
    owners = _owners([channel.block for channel in (*setups, *keys)])
    for channel in setups:
        channel.path = _with_track_name(channel)
    remove_bake(scene, report, {owner for owner, _ in owners.values()})
    if any(channel.block == scene and channel.path == "camera" for channel in setups):
        setups = [*setups, *_unbound_markers(scene, report)]
    with changing_animation(scene) as written:
        writer = _Writer(scene, owners)
        for block, name in made.items():
            block.name = name  # which the earlier bake may have had until now
            if isinstance(block, bpy.types.Object):
                scene.collection.objects.link(block)
        for channel in setups:
            writer.set_up(channel)
        actions = writer.key(keys)
        writer.mark([*actions, *made])  # a fingerprint leaves out the Actions marked before it
        written += [(channel.block, channel.path) for channel in keys]
    _warn_of_limits(scene, owners, setups, keys, report)


def _unbound_markers(scene: Scene, report: Report) -> Iterator[Channel]:
    """A marker's camera would take the place of the bake's."""
    for marker in scene.timeline_markers:
        if marker.camera is None:
            continue
        if scene.timeline_markers.keys().count(marker.name) == 1:
            quoted = bpy.utils.escape_identifier(marker.name)
            channel = Channel(scene, f'timeline_markers["{quoted}"].camera')
            channel.value = None
            yield channel
            outcome = "is unbound from this camera until the bake is removed"
        else:
            outcome = "switches to this camera, and so hides the baked view; rename the marker"
        report.warn(f"the marker '{marker.name}' {outcome}", Location(marker.camera.name))


def _owners(blocks: list[Any]) -> dict[Any, tuple[Any, str]]:
    """What holds each block's records, and the path from that to the block."""
    wholes = (*bpy.data.materials, *(keys.user for keys in bpy.data.shape_keys))
    parts = {part: (whole, path) for whole in wholes for part, path in animatable_parts(whole)}
    return {block: parts.get(block, (block, "")) for block in blocks}


def _with_track_name(channel: Channel) -> str:
    """A track's number changes whenever one below it is added or removed."""
    if found := _TRACK.search(channel.path):
        tracks = channel.block.path_resolve("animation_data.nla_tracks")
        name = tracks[int(found[1])].name
        if tracks.keys().count(name) == 1:
            quoted = bpy.utils.escape_identifier(name)
            return channel.path.replace(found[0], f'nla_tracks["{quoted}"]')
    return channel.path


class _Writer:
    def __init__(self, scene: Scene, owners: dict[Any, tuple[Any, str]]) -> None:
        self.scene, self.owners, self.bake_id = scene, owners, uuid.uuid4().hex
        add_record(scene, self.bake_id)  # even with nothing made, the scene says that it is baked
        holders = dict.fromkeys((*scene.objects, *(owner for owner, _ in owners.values())))
        self.unkeyed = [(h, path) for h in holders for _, path in empty_animations(h)]

    def _record(self, block: ID, path: str, original: Any, baked: str) -> None:
        owner, prefix = self.owners[block]
        record_change(self.scene, self.bake_id, owner, prefix + path, original, baked)

    def set_up(self, channel: Channel) -> None:
        block: Any = channel.block
        if channel.path.startswith("material_slots") and not block.material_slots:
            block.data.materials.append(None)
            self._record(block, ADDED_SLOT, None, "null")
        if channel.path.startswith("animation_data"):
            block.animation_data_create()
        baked = A_MADE_BLOCK if isinstance(channel.value, ID) else json.dumps(channel.value)
        self._record(block, channel.path, channel.original, baked)
        Channel(block, channel.path).put(channel.value)

    def key(self, keys: dict[Channel, Keys]) -> list[Action]:
        names = {channel.block: f"{self.owners[channel.block][0].name} Bake" for channel in keys}
        # Blender keeps its blocks sorted by name, and searches for a new one's place from the end.
        blocks = sorted(names, key=lambda block: names[block].lower())
        actions = {block: bpy.data.actions.new(names[block]) for block in blocks}
        for channel, found in keys.items():
            self._record(channel.block, channel.path, channel.original, KEYED)
            _write_curves(actions[channel.block], channel, found)
        for obj in dict.fromkeys(c.block for c in keys if c.path.startswith("delta_")):
            if not is_linked(obj):
                self._record(obj, REST_POSE, note_rest_pose(obj), "null")
        for block, action in actions.items():
            self._keep_own_action(block)
            add_strip(block, action)
        return list(actions.values())

    def _keep_own_action(self, block: Any) -> None:
        """Have the user's Action play as it did without the bake's track."""
        animation = block.animation_data
        if animation and animation.action and plays_tracks(animation):
            is_alone = not any(track.strips and not track.mute for track in animation.nla_tracks)
            for name, value in _PLAIN_ACTION.items() if is_alone else ():
                channel = Channel(block, f"animation_data.{name}")
                if channel.original != value:
                    channel.value = value
                    self.set_up(channel)

    def mark(self, made: list[ID]) -> None:
        for block in made:
            mark_as_made(block, self.bake_id)
            add_record(self.scene, self.bake_id, block=block)
        # An object of which only the material is keyed must be known as baked in another file.
        for obj in self.scene.objects:
            if not (records(obj) or is_linked(obj)) and any(map(records, used_by([obj]))):
                add_record(obj, self.bake_id)
        for holder, path in self.unkeyed:
            if records(holder) and not is_linked(holder):
                add_record(holder, self.bake_id, path=NO_KEYS, original=json.dumps(path))


def _values(keys: Keys) -> Any:
    return np.array([value for _, value in keys], np.float32).reshape(len(keys), -1)


def _moving_columns(channel: Channel, keys: Keys) -> list[int]:
    """What never changes gets no keys, and so stays free to edit.

    A quaternion or a colour is keyed whole, since a part of one means nothing by itself.
    """
    moving = (_values(keys) != np.array(channel.original, np.float32)).any(axis=0)
    if "quaternion" in channel.path:
        moving[:] = moving.any()
    elif channel.path.endswith(("color", "default_value")):
        moving[:3] = moving[:3].any()
    return [int(index) for index in np.flatnonzero(moving)]


def _write_curves(action: Action, channel: Channel, keys: Keys) -> None:
    values, frames = _values(keys), np.array([frame for frame, _ in keys], np.float32)
    smooth = isinstance(np.ravel(channel.original).tolist()[0], float)
    for index in _moving_columns(channel, keys):
        curve = new_curve(action, channel.block, channel.path, index)
        points = curve.keyframe_points
        points.add(len(keys))
        points.foreach_set("co", np.column_stack([frames, values[:, index]]).ravel())
        points.foreach_set("interpolation", [LINEAR if smooth else CONSTANT] * len(keys))
        curve.update()


def _warn_of_limits(
    scene: Scene,
    owners: dict[Any, tuple[Any, str]],
    setups: list[Channel],
    keys: dict[Channel, Keys],
    report: Report,
) -> None:
    users = used_by(scene.objects)
    said: list[tuple[Any, str]] = []
    for channel in (*setups, *keys):
        if channel.path == "data":
            said.append((channel.block, "the bake uses a copy of its mesh or light"))
        if channel.block.library is not None:
            said.append((channel.block, "it is linked, so its bake is not saved with this file"))
    for channel in keys:
        block: Any = channel.block
        animation = block.animation_data
        if not plays_tracks(animation):
            said.append(
                (block, "its NLA is switched off or has a solo track, which hides the bake")
            )
        if animation.use_tweak_mode:
            said.append(
                (block, "its NLA is in tweak mode, which can hide the bake until you leave it")
            )
        own = action_curves(animation.action, block) if animation.action else []
        if any(curve.data_path == channel.path for curve in (*own, *animation.drivers)):
            said.append((block, f"its own keys or drivers on {channel.path} hide the bake's"))
    named = ((users.get(owners[block][0], block).name, message) for block, message in said)
    for name, message in dict.fromkeys(named):
        report.warn(message, Location(name))
