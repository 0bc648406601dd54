"""A mesh's `ShapeKey`s, which OGRE calls poses, to and from Blender's shape keys."""

from typing import Any

import bpy
import numpy as np

from ...world.space.meshes import Floats, Mesh, PoseAnimation, PoseTrack, ShapeKey, Vertices
from ..blender import arrays
from . import clips

_SLIDER_LIMIT = 10.0  # Blender's
_NAMES = "worldcue_names"  # on the shape keys' block: the file's names that Blender changed


def build_shape_keys(obj: Any, mesh: Mesh, vertices: Vertices) -> None:
    poses = {pose.name: pose for pose in vertices.poses}
    obj.shape_key_add(name="Basis", from_mix=False)
    keys = {}
    for name in mesh.pose_names:
        key = keys[name] = obj.shape_key_add(name=name, from_mix=False)
        if name in poses:
            points = vertices.positions.copy()
            points[poses[name].vertices] += poses[name].offsets
            key.data.foreach_set("co", points.ravel())
        key.value = 0.0
    block = obj.data.shape_keys
    if renamed := {key.name: name for name, key in keys.items() if key.name != name}:
        block[_NAMES] = renamed
    for animation in mesh.pose_animations:
        action = clips.new_clip(animation.name, animation.seconds, animation.base)
        for track in animation.tracks:
            key = keys[track.pose]
            key.slider_min = max(min(key.slider_min, track.influences.min()), -_SLIDER_LIMIT)
            key.slider_max = min(max(key.slider_max, track.influences.max()), _SLIDER_LIMIT)
            path = key.path_from_id("value")
            clips.add_keys(action, block, path, track.times, track.influences[:, None])
        clips.stash(block, action)


def named_keys(data: bpy.types.Mesh) -> dict[str, Any]:
    """The shape keys but the basis, by the names of their poses."""
    block: Any = data.shape_keys
    if block is None:
        return {}
    names = block.get(_NAMES, {})
    return {names.get(key.name, key.name): key for key in block.key_blocks[1:]}


def key_offsets(key: Any) -> Floats:
    return arrays.floats(key.data, "co", 3) - arrays.floats(key.relative_key.data, "co", 3)


def pose_of(name: str, offsets: Floats) -> ShapeKey:
    moved = np.flatnonzero(offsets.any(axis=1))
    return ShapeKey(name, moved.astype(np.uint32), offsets[moved])


def read_pose_animations(block: Any, keys: dict[str, Any]) -> tuple[PoseAnimation, ...]:
    animations = []
    for action in clips.clips_of(block):
        curves = clips.curves_by_path(action, block)
        tracks = []
        for name, key in keys.items():
            if found := curves.get(key.path_from_id("value")):
                frames = clips.telling_frames(action, found)
                values = clips.sample(found, frames, [0])[:, 0].clip(key.slider_min, key.slider_max)
                tracks.append(PoseTrack(name, clips.seconds_at(action, frames), values))
        seconds = clips.seconds_at(action, clips.span(action)[1])
        name = clips.marked_name(action)
        animations.append(PoseAnimation(name, seconds, tuple(tracks), clips.base_of(action)))
    return tuple(animations)
