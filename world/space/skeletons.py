"""Skeletons and their animations."""

from dataclasses import dataclass, replace

import numpy as np

from . import transforms as tf
from .transforms import NO_TURN, ONE, ZERO, Array, Quat, Vec3


@dataclass(frozen=True, slots=True)
class Bone:
    """A bone at rest, in its parent's axes. `parent` is an index, or -1 for a root."""

    name: str
    parent: int = -1
    position: Vec3 = ZERO
    rotation: Quat = NO_TURN
    scale: Vec3 = ONE


@dataclass(frozen=True, eq=False)
class BoneTrack:
    """Keys that blend linearly, each relative to the bone at rest.

    A translation is added in the parent's axes; a rotation and a scale apply in the bone's own.
    """

    bone: int
    times: Array  # k, in seconds
    translations: Array  # k x 3
    rotations: Array  # k x 4, w first
    scales: Array  # k x 3


@dataclass(frozen=True, eq=False)
class BoneAnimation:
    name: str
    seconds: float
    tracks: tuple[BoneTrack, ...] = ()
    base: tuple[str, float] | None = None  # the animation and time that an additive one starts from


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Without bones, this is a reference to a file that was not found."""

    name: str  # as the mesh's file spells it
    bones: tuple[Bone, ...] = ()
    animations: tuple[BoneAnimation, ...] = ()
    cumulative: bool = False  # whether animations played together add up, or are averaged
    links: tuple[tuple[str, float], ...] = ()  # skeletons that lend animations, and their scales

    def parents_first(self) -> list[int]:
        """The bones' indices from the roots outward. Bones in a loop of parents are left out."""
        children: dict[int, list[int]] = {}
        for index, bone in enumerate(self.bones):
            children.setdefault(bone.parent, []).append(index)
        order = children.get(-1, [])
        for index in order:
            order.extend(children.get(index, ()))
        return order

    def rest_poses(self) -> list[tuple[Vec3, Quat, Vec3]]:
        """Each bone's position, rotation and scale in the mesh's axes. Scales never shear."""
        poses = [(bone.position, bone.rotation, bone.scale) for bone in self.bones]
        for index in self.parents_first():
            bone = self.bones[index]
            if bone.parent >= 0:
                position, rotation, scale = poses[bone.parent]
                poses[index] = (
                    tf.add(position, tf.rotate(rotation, tf.times(scale, bone.position))),
                    tf.multiply(rotation, bone.rotation),
                    tf.times(scale, bone.scale),
                )
        return poses

    def transformed(self, matrix: Array) -> "Skeleton":
        """The skeleton of a mesh moved by `matrix`. Uneven scale counts as its mean."""
        factor = float(np.cbrt(np.linalg.det(matrix[:3, :3]))) or 1.0
        left, _, right = np.linalg.svd(matrix[:3, :3] / factor)
        turn = np.eye(4)
        turn[:3, :3] = left @ right
        rotation = tf.decompose(turn)[1]

        def moved_bone(bone: Bone) -> Bone:
            if bone.parent >= 0:
                return replace(bone, position=tf.scaled(bone.position, factor))
            position = tf.vec3(tf.transform_points(matrix, np.array(bone.position)))
            return replace(bone, position=position, rotation=tf.multiply(rotation, bone.rotation))

        def moved_track(track: BoneTrack) -> BoneTrack:
            if self.bones[track.bone].parent >= 0:
                return replace(track, translations=track.translations * factor)
            return replace(track, translations=track.translations @ matrix[:3, :3].T)

        animations = (
            replace(animation, tracks=tuple(map(moved_track, animation.tracks)))
            for animation in self.animations
        )
        return replace(self, bones=tuple(map(moved_bone, self.bones)), animations=tuple(animations))
