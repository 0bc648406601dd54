"""Skeletons to and from armatures, and their animations to and from Actions."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Any

import bpy
import numpy as np
from bpy.types import Action
from mathutils import Euler, Matrix

from ...world.diagnostics import Location, Report
from ...world.space import transforms as tf
from ...world.space.skeletons import Bone, BoneAnimation, BoneTrack, Skeleton
from ...world.space.transforms import Array
from ..blender.compat import assign_action
from ..blender.stand_ins import stand_in
from . import clips

_NUMBER = "worldcue_number"  # on a bone: its place in the file, which games refer to
_FILE = "worldcue_skeleton"  # on an armature: what its file held beside bones and animations
_VERSION = 1
_STILL = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 1.0])  # location, rotation and scale at rest


def build_armature(skeleton: Skeleton) -> tuple[bpy.types.Object, list[str]]:
    """An armature object in no collection yet, and the names that Blender gave the bones."""
    name = PureWindowsPath(skeleton.name).name.partition(".")[0]
    data = bpy.data.armatures.new(name)
    data[_FILE] = json.dumps([_VERSION, skeleton.name, skeleton.cumulative, skeleton.links])
    rig: Any = bpy.data.objects.new(name, data)
    rig.show_in_front = True
    poses = skeleton.rest_poses()
    with _editing(rig):
        bones = [data.edit_bones.new(bone.name) for bone in skeleton.bones]
        for number, length in enumerate(_lengths(skeleton, [pose[0] for pose in poses])):
            bone, source = bones[number], skeleton.bones[number]
            bone.tail = (0.0, length, 0.0)
            bone.matrix = Matrix(tf.compose(*poses[number][:2]).tolist())
            bone.parent = bones[source.parent] if source.parent >= 0 else None
            bone.inherit_scale = "ALIGNED"  # as in OGRE, where scale never shears a child
            bone[_NUMBER] = number
            clips.mark_name(bone, source.name)
        names = [bone.name for bone in bones]
    for animation in skeleton.animations:
        action = clips.new_clip(animation.name, animation.seconds, animation.base)
        for track in animation.tracks:
            source = skeleton.bones[track.bone]
            # Blender's bones have no scale at rest, so it is worked into the translations.
            stretch = poses[source.parent][2] if source.parent >= 0 else tf.ONE
            locations = (track.translations * stretch) @ _turn(source)
            path = rig.pose.bones[names[track.bone]].path_from_id
            rotations = _by_short_arcs(track.rotations)
            clips.add_keys(action, rig, path("location"), track.times, locations)
            clips.add_keys(action, rig, path("rotation_quaternion"), track.times, rotations)
            clips.add_keys(action, rig, path("scale"), track.times, track.scales)
        clips.stash(rig, action)
    return rig, names


@contextmanager
def _editing(rig: bpy.types.Object) -> Iterator[None]:
    """Bones can be made only in Edit Mode, and that needs the object in the view layer."""
    context: Any = bpy.context
    objects, layer = context.scene.collection.objects, context.view_layer
    active = layer.objects.active
    objects.link(rig)
    try:
        layer.objects.active = rig
        with context.temp_override(active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="EDIT")
            try:
                yield
            finally:
                bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        objects.unlink(rig)
        layer.objects.active = active


def _lengths(skeleton: Skeleton, heads: list[tf.Vec3]) -> list[float]:
    """A file's bones are points. Each is drawn as long as its farthest child is away."""
    lengths = [0.0] * len(heads)
    for bone, head in zip(skeleton.bones, heads, strict=True):
        if bone.parent >= 0:
            lengths[bone.parent] = max(lengths[bone.parent], math.dist(head, heads[bone.parent]))
    # Blender works a bone's direction out from its ends, which must not be lost in rounding.
    least = max(float(np.abs(heads).max()), 1.0) / 100
    for number in skeleton.parents_first():
        parent = skeleton.bones[number].parent
        lengths[number] = max(lengths[number] or (lengths[parent] / 2 if parent >= 0 else 0), least)
    return lengths


def _turn(bone: Bone) -> Array:
    return tf.compose(rotation=bone.rotation)[:3, :3]


def _by_short_arcs(rotations: Array) -> Array:
    """The same rotations, signed so that blending each part takes the shorter way."""
    flips = np.where(np.einsum("ij,ij->i", rotations[1:], rotations[:-1]) < 0, -1, 1)
    return np.asarray(rotations * np.r_[1, np.cumprod(flips)][:, None])


def read_skeleton(rig: Any) -> tuple[Skeleton, dict[str, int]]:
    """The skeleton in the armature's own axes, and its bones' numbers by their Blender names."""
    ordered = sorted(rig.data.bones, key=lambda bone: bone.get(_NUMBER, math.inf))
    numbers = {bone.name: number for number, bone in enumerate(ordered)}
    bones: dict[str, Bone] = {}
    is_still = has_still_pose(rig)
    for bone in ordered:
        name = clips.marked_name(bone)
        position, rotation, _ = tf.decompose(
            _posed(rig.pose.bones[bone.name]) if is_still else np.array(_rest(bone))
        )
        parent = numbers[bone.parent.name] if bone.parent else -1
        bones[bone.name] = Bone(name, parent, position, rotation)
    animations = []
    for action in clips.clips_of(rig):
        keyed = _evaluated(rig, action) if _is_driven(rig) else _keyed(rig, action)
        tracks = [
            BoneTrack(
                numbers[name],
                clips.seconds_at(action, frames),
                values[:, :3] @ _turn(bones[name]).T,
                _by_short_arcs(values[:, 3:7]),
                values[:, 7:],
            )
            for name, frames, values in keyed
        ]
        tracks.sort(key=lambda track: track.bone)
        if tracks or action.use_frame_range:
            name, seconds = (
                clips.marked_name(action),
                clips.seconds_at(action, clips.span(action)[1]),
            )
            animations.append(BoneAnimation(name, seconds, tuple(tracks), clips.base_of(action)))
    version, *kept = json.loads(rig.data.get(_FILE, "[0]"))
    name, cumulative, links = kept if version == _VERSION else (rig.name, False, [])
    lenders = tuple((file, scale) for file, scale in links)
    return Skeleton(name, tuple(bones.values()), tuple(animations), cumulative, lenders), numbers


def _is_posed(rig: Any) -> bool:
    return rig.pose is not None and any(
        not np.allclose(bone.matrix, bone.bone.matrix_local, atol=1e-5) for bone in rig.pose.bones
    )


def has_still_pose(rig: Any) -> bool:
    """Whether it is posed and has no Actions. A file then takes that pose for its rest pose."""
    return not clips.clips_of(rig) and _is_posed(rig)


@contextmanager
def animated_rigs_at_rest(objects: Iterable[Any], report: Report) -> Iterator[None]:
    """A mesh whose Actions go along is written at rest, so what its bones carry must be too."""
    rigs = [o for o in objects if o.type == "ARMATURE" and clips.clips_of(o) and _is_posed(o)]
    try:
        for rig in rigs:
            rig.data.pose_position = "REST"
            report.warn(
                "it is written at rest, since its Actions start from there", Location(rig.name)
            )
        yield
    finally:
        for rig in rigs:
            rig.data.pose_position = "POSE"


def _posed(bone: Any) -> Array:
    """A pose bone in its parent's axes. Scale is left out: the posed mesh has it already."""
    own = tf.rigid(np.array(bone.matrix))
    return tf.invert(tf.rigid(np.array(bone.parent.matrix))) @ own if bone.parent else own


def _rest(bone: Any) -> Any:
    return (
        bone.parent.matrix_local.inverted() @ bone.matrix_local
        if bone.parent
        else bone.matrix_local
    )


def _is_driven(rig: Any) -> bool:
    """Whether anything but its own keys and its parent decides where a bone is."""
    return bool(rig.animation_data.drivers) or any(
        bone.constraints
        or not (bone.bone.use_inherit_rotation and bone.bone.use_local_location)
        or bone.bone.inherit_scale not in ("FULL", "ALIGNED")
        for bone in rig.pose.bones
    )


def _keyed(rig: Any, action: Action) -> Iterator[tuple[str, Array, Array]]:
    """For each bone with keys: frames, and at each the location, rotation and scale."""
    by_path = clips.curves_by_path(action, rig)
    for bone in rig.pose.bones:
        mode = bone.rotation_mode
        turning, blank = {
            "QUATERNION": ("rotation_quaternion", (1, 0, 0, 0)),
            "AXIS_ANGLE": ("rotation_axis_angle", (0, 0, 1, 0)),
        }.get(mode, ("rotation_euler", (0, 0, 0)))
        moves, turns, scales = (
            by_path.get(bone.path_from_id(name), []) for name in ("location", turning, "scale")
        )
        if not (moves or turns or scales):
            continue
        if turns and mode != "QUATERNION":
            frames = clips.every_frame(action)
        else:
            frames = clips.telling_frames(action, moves + turns + scales)
        rotations = [_quaternion(row, mode) for row in clips.sample(turns, frames, blank).tolist()]
        locations = clips.sample([] if bone.bone.use_connect else moves, frames, tf.ZERO)
        yield bone.name, frames, np.c_[locations, rotations, clips.sample(scales, frames, tf.ONE)]


def _quaternion(row: list[float], mode: Any) -> tf.Quat:
    if mode == "AXIS_ANGLE":
        return tf.turn((row[1], row[2], row[3]), math.degrees(row[0]))
    turn: Any = row if mode == "QUATERNION" else Euler(row, mode).to_quaternion()
    return tf.normalized((turn[0], turn[1], turn[2], turn[3]))


def _evaluated(rig: Any, action: Action) -> Iterator[tuple[str, Array, Array]]:
    """The same as `_keyed`, from where constraints and drivers put the bones at every frame."""
    frames = clips.every_frame(action)
    rows: dict[str, list[list[float]]] = {bone.name: [] for bone in rig.pose.bones}
    with stand_in(rig) as double:
        animation = double.copy.animation_data
        animation.use_tweak_mode = animation.use_nla = False
        double.copy.data.pose_position = "POSE"
        for bone in double.copy.pose.bones:
            bone.matrix_basis = Matrix()
        assign_action(animation, action, double.copy)
        for frame in frames.tolist():
            for bone in double.evaluated(frame).pose.bones:
                rows[bone.name].append(_from_rest(bone))
    for name, found in rows.items():
        values = np.array(found)
        if not np.allclose(values, _STILL, atol=1e-5):
            yield name, frames, values


def _from_rest(bone: Any) -> list[float]:
    """The keys that would put a bone where it is, in a skeleton whose scales do not shear."""
    position, rotation, scale = bone.matrix.decompose()
    if bone.parent:
        _, outer_rotation, outer_scale = bone.parent.matrix.decompose()
        position = bone.parent.matrix.inverted_safe() @ position
        rotation = outer_rotation.inverted() @ rotation
        scale = [own / (outer or 1) for own, outer in zip(scale, outer_scale, strict=True)]
    rest = _rest(bone.bone)
    return [*(rest.inverted() @ position), *(rest.to_quaternion().inverted() @ rotation), *scale]
