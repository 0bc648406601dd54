"""Follows objects through the frames of an export: their poses, metadata and geometry."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Context, Depsgraph, Object, Scene
from mathutils import Matrix

from ...io.scenegraph.channels import MAX_FRAMES
from ...io.scenegraph.document import Instance, Numbers, numbers_of
from ...world.diagnostics import Location, OutputError
from ...world.space.meshes import Floats
from ...world.space.transforms import Array
from ...world.steps import Step, Steps
from ..blender.arrays import positions
from .instances import own, read_instance, tidied

MESH_LIKE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass(slots=True)
class Motion:
    """One object through an export. Each list has one entry, or one for each frame."""

    local: list[Array] = field(default_factory=list)
    world: list[Array] = field(default_factory=list)  # only of geometry that may change
    states: list[Instance] = field(default_factory=list)
    checksum: int | None = None
    deforms: bool = False
    scattering: int | None = None  # a checksum of its instances, if they are not a collection's

    def instance(self, first_frame: int) -> Instance:
        """The metadata, with a channel for whatever changes."""
        first, states = self.states[0], self.states
        if all(state == first for state in states[1:]):
            return first

        def merged(values: list[Any]) -> Any:
            if not isinstance(values[0], tuple) or values.count(values[0]) == len(values):
                return values[0]
            numbers: Numbers = numbers_of(tidied(np.array(values)), first_frame)
            return numbers

        weights = [state.lod and state.lod.weight for state in states]
        return replace(
            first,
            bounds=merged([state.bounds for state in states]),
            lod=first.lod and replace(first.lod, weight=merged(weights)),
            attributes=tuple(
                replace(attribute, value=merged([s.attributes[number].value for s in states]))
                for number, attribute in enumerate(first.attributes)
            ),
        )


def frames_of(scene: Scene, objects: list[Object]) -> range:
    """The scene's frames, widened to hold the channels that were imported."""
    ends = [scene.frame_start, scene.frame_end]
    for obj in objects:
        if own(obj).version and obj.animation_data and (action := obj.animation_data.action):
            ends += map(round, action.curve_frame_range[:])
    return range(min(ends), max(ends) + 1)


def follow(
    context: Context, parents: Mapping[Object, Object | None], frames: range
) -> Steps[dict[Object, Motion]]:
    """`parents` has, for each object, the one that its pose is relative to."""
    scene, motions = context.scene, {obj: Motion() for obj in parents}
    assert scene is not None
    moving = {
        obj for obj, above in parents.items() if obj.animation_data or not _is_plain(obj, above)
    }
    changing = {obj for obj in parents if _may_change(obj)}
    if not (moving or changing):
        frames = frames[:1]
    elif len(frames) > MAX_FRAMES:
        raise OutputError(f"the scene has more than {MAX_FRAMES:,} frames", Location(scene.name))
    for number, frame in enumerate(frames):
        yield Step("Sampling animation", number / len(frames))
        scene.frame_set(frame)
        depsgraph = context.evaluated_depsgraph_get()
        for obj in moving if number else parents:
            motions[obj].local.append(_local(obj, parents[obj]))
            if not number or obj.animation_data:
                motions[obj].states.append(read_instance(obj))
        for obj in changing:
            _watch(obj, motions[obj], depsgraph)
        if any(_may_scatter(obj) and not motions[obj].deforms for obj in changing):
            _watch_instances(motions, depsgraph)
    return motions


def _is_plain(obj: Object, above: Object | None) -> bool:
    """Whether the object's own channels are all that lies between it and `above`."""
    if obj.parent != above or obj.constraints or obj.rigid_body:
        return False
    return above is None or (obj.parent_type == "OBJECT" and above.type != "CURVE")


def _local(obj: Object, above: Object | None) -> Array:
    if _is_plain(obj, above):
        own_pose = obj.matrix_parent_inverse @ obj.matrix_basis if above else obj.matrix_basis
        return _pose(obj, own_pose)
    world = _pose(obj, obj.matrix_world)
    return world if above is None else np.linalg.pinv(_pose(above, above.matrix_world)) @ world


def _pose(obj: Object, matrix: Matrix) -> Array:
    if not np.isfinite(pose := _array(matrix)).all():
        raise OutputError("its pose is not finite", Location(obj.name))
    return pose


def _array(matrix: Matrix) -> Array:
    return np.array(matrix, np.float64)


def _may_change(obj: Object) -> bool:
    data: Any = obj.data
    return obj.type in MESH_LIKE and bool(
        obj.modifiers
        or obj.instance_type != "NONE"
        or data.animation_data
        or getattr(data, "shape_keys", None)
        or (obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"))
    )


def _watch(obj: Object, motion: Motion, depsgraph: Depsgraph) -> None:
    motion.world.append(_pose(obj, obj.matrix_world))
    if not motion.deforms:
        checksum = zlib.crc32(_points(obj, depsgraph).tobytes())
        motion.deforms = motion.checksum not in (None, checksum)
        motion.checksum = checksum


def _points(obj: Object, depsgraph: Depsgraph) -> Floats:
    """The vertices, after modifiers."""
    evaluated = obj.evaluated_get(depsgraph)
    mesh = evaluated.to_mesh()
    points = positions(mesh) if mesh else np.zeros((0, 3), np.float32)
    evaluated.to_mesh_clear()
    return points


def _may_scatter(obj: Object) -> bool:
    kinds = ("NODES", "PARTICLE_SYSTEM")
    return obj.instance_type != "NONE" or any(found.type in kinds for found in obj.modifiers)


def _watch_instances(motions: Mapping[Object, Motion], depsgraph: Depsgraph) -> None:
    checksums: dict[Object, int] = {}
    for found in depsgraph.object_instances:
        holder: Any = found.parent.original if found.parent else None
        if holder in motions and motions[holder].world:
            matrix = _array(found.matrix_world).tobytes()
            checksums[holder] = zlib.crc32(matrix, checksums.get(holder, 0))
    for holder, checksum in checksums.items():
        motion = motions[holder]
        motion.deforms |= len(motion.world) > 1 and motion.scattering != checksum
        motion.scattering = checksum
