"""Named animations as Actions, kept on muted NLA tracks so that the mesh is seen at rest."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve

from ...world.diagnostics import InputError, Location
from ...world.space.transforms import Array
from ..blender import arrays
from ..blender.compat import action_curves, assign_action, new_curve

MAX_SAMPLED_FRAMES = 100_000
_LINEAR = 1  # Keyframe.interpolation, as a number
_SOURCE, _GIVEN = "worldcue_source_name", "worldcue_given_name"
_BASE, _BASE_TIME = "worldcue_base", "worldcue_base_time"


def frame_rate() -> float:
    scene: Any = bpy.context.scene
    return float(scene.render.fps / scene.render.fps_base)


def mark_name(item: Any, name: str) -> None:
    """Keep the file's name on an Action or a bone where Blender gave it another."""
    if item.name != name:
        item[_SOURCE], item[_GIVEN] = name, item.name


def marked_name(item: Any) -> str:
    return str(item[_SOURCE] if item.get(_GIVEN) == item.name else item.name)


def new_clip(name: str, seconds: float, base: tuple[str, float] | None) -> Action:
    action = bpy.data.actions.new(name)
    mark_name(action, name)
    action.use_frame_range = True
    action.frame_start, action.frame_end = 0, seconds * frame_rate()
    if base is not None:
        action[_BASE], action[_BASE_TIME] = base
    return action


def base_of(action: Action) -> tuple[str, float] | None:
    return (action[_BASE], action.get(_BASE_TIME, 0.0)) if action.get(_BASE) is not None else None


def add_keys(action: Action, block: ID, path: str, times: Array, values: Array) -> None:
    """One linear F-curve for each column of `values`."""
    frames = times * frame_rate()
    for index, column in enumerate(values.T):
        curve = new_curve(action, block, path, index)
        points: Any = curve.keyframe_points
        points.add(len(frames))
        points.foreach_set("co", np.c_[frames, column].astype(np.float32).ravel())
        points.foreach_set("interpolation", np.full(len(frames), _LINEAR, np.int32))
        curve.update()


def stash(block: Any, action: Action) -> None:
    track = block.animation_data_create().nla_tracks.new()
    track.name, track.mute = action.name, True
    assign_action(track.strips.new(action.name, 0, action), action, block)


def clips_of(block: Any) -> list[Action]:
    """The Actions in the block's NLA tracks, and the one that it is playing."""
    animation = block.animation_data
    if animation is None:
        return []
    found = [strip.action for track in animation.nla_tracks for strip in track.strips]
    return [action for action in dict.fromkeys([*found, animation.action]) if action]


def curves_by_path(action: Action, block: ID) -> dict[str, list[FCurve]]:
    found: dict[str, list[FCurve]] = {}
    for curve in action_curves(action, block):
        if not curve.mute and not curve.is_empty:
            found.setdefault(curve.data_path, []).append(curve)
    return found


def span(action: Action) -> tuple[float, float]:
    if action.use_frame_range:
        return action.frame_start, action.frame_end
    return action.curve_frame_range[0], action.curve_frame_range[1]


def seconds_at(action: Action, frames: Any) -> Any:
    return (frames - span(action)[0]) / frame_rate()


def every_frame(action: Action) -> Array:
    start, end = span(action)
    if end - start > MAX_SAMPLED_FRAMES:
        message = f"it is longer than the limit of {MAX_SAMPLED_FRAMES:,} frames"
        raise InputError(message, Location(f"Action '{action.name}'"))
    return np.append(np.arange(start, end, dtype=np.float64), end)


def telling_frames(action: Action, curves: Sequence[FCurve]) -> Array:
    """The frames between which the curves are straight: their keys if linear, or else all."""
    keys = []
    for curve in curves:
        points: Any = curve.keyframe_points
        kinds = np.empty(len(points), np.int32)
        points.foreach_get("interpolation", kinds)
        if len(curve.modifiers) or not len(points) or (kinds[:-1] != _LINEAR).any():
            return every_frame(action)
        keys.append(arrays.floats(points, "co", 2)[:, 0])
    return np.asarray(np.unique(np.concatenate(keys).clip(*span(action))), np.float64)


def sample(curves: Sequence[FCurve], frames: Array, blank: Sequence[float]) -> Array:
    """A property at each frame. `blank` gives the parts that have no curve."""
    values = np.tile(np.array(blank, np.float64), (len(frames), 1))
    for curve in curves:
        if curve.array_index < len(blank):
            values[:, curve.array_index] = [curve.evaluate(frame) for frame in frames.tolist()]
    return values
