"""Sets and keys many poses at once."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object
from mathutils import Matrix
from numpy.typing import NDArray

from ...world.space import transforms as tf
from ...world.space.transforms import Array
from .compat import assign_action, new_curve

CONSTANT, LINEAR = 0, 1  # Blender's numbers for these interpolations
POSE_PATHS = frozenset(
    ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
)

_SHEAR = 1e-5


@dataclass(frozen=True, eq=False)
class Poses:
    """Matrices split into location, rotation and scale, which cannot express a shear."""

    matrices: Array
    locations: Array
    quaternions: Array
    angles: Array  # XYZ Euler
    scales: Array
    sheared: NDArray[np.bool_]

    @classmethod
    def of(cls, matrices: Array) -> "Poses":
        linear = matrices[:, :3, :3]
        scales = np.linalg.norm(linear, axis=1)
        scales[np.linalg.det(linear) < 0, 0] *= -1
        flat = (scales == 0).any(axis=1)[:, None, None]
        turns = np.where(flat, np.eye(3), linear / np.where(scales == 0, 1, scales)[:, None])
        quaternions = tf.quaternions(turns)
        m = tf.compose_many(np.c_[np.zeros_like(scales), quaternions, np.ones_like(scales)])
        error = abs(m[:, :3, :3] * scales[:, None] - linear).max(axis=1)
        level = np.hypot(m[:, 0, 0], m[:, 1, 0])
        upright = level > 1e-7
        x = np.where(
            upright, np.arctan2(m[:, 2, 1], m[:, 2, 2]), np.arctan2(-m[:, 1, 2], m[:, 1, 1])
        )
        z = np.where(upright, np.arctan2(m[:, 1, 0], m[:, 0, 0]), 0)
        angles = np.c_[x, np.arctan2(-m[:, 2, 0], level), z].round(10) + 0.0
        sheared = (error > _SHEAR * abs(scales)).any(axis=1)
        return cls(matrices, matrices[:, :3, 3], quaternions, angles, scales, sheared)

    def place(self, objects: list[Object]) -> None:
        """Pose new objects, one for each matrix. A sheared one must have its parent already."""
        rows = np.c_[self.locations, self.angles, self.scales].tolist()
        for number, (obj, row) in enumerate(zip(objects, rows, strict=True)):
            if self.sheared[number]:
                obj.matrix_parent_inverse = Matrix(self.matrices[number].tolist())
            else:
                obj.location, obj.rotation_euler, obj.scale = row[:3], row[3:6], row[6:]

    def key(self, obj: Object, first_frame: int) -> None:
        """Give one object a matrix a frame, each held until the next. Shear needs a parent."""
        frames = np.arange(len(self.matrices), dtype=np.float64) + first_frame
        obj.matrix_parent_inverse = Matrix.Identity(4)
        if self.sheared.any():
            obj.matrix_basis = Matrix.Identity(4)
            columns = self.matrices.transpose(0, 2, 1).reshape(-1, 16)
            add_keys(obj, "matrix_parent_inverse", frames, columns, CONSTANT)
            return
        obj.rotation_mode = "QUATERNION"
        add_keys(obj, "location", frames, self.locations, CONSTANT)
        add_keys(obj, "rotation_quaternion", frames, continuous(self.quaternions), CONSTANT)
        add_keys(obj, "scale", frames, self.scales, CONSTANT)


def continuous(quaternions: Array) -> Array:
    """The same rotations, with the signs that make each blend to the next the short way."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1.0, 1.0)
    return np.asarray(quaternions * np.r_[1.0, flips.cumprod()][:, None])


def add_keys(obj: Object, path: str, frames: Array, rows: Array, blend: int) -> list[FCurve]:
    """One new curve for each column of `rows`, in the object's Action or a new one."""
    animation: Any = obj.animation_data or obj.animation_data_create()
    action = animation.action or bpy.data.actions.new(obj.name)
    curves = [new_curve(action, obj, path, index) for index in range(rows.shape[1])]
    for curve, column in zip(curves, rows.T, strict=True):
        points, places = curve.keyframe_points, np.c_[frames, column].astype(np.float32).ravel()
        points.add(len(frames))
        # `update` would work out the handles, but it also merges keys that are close in time.
        for name in ("co", "handle_left", "handle_right"):
            points.foreach_set(name, places)
        points.foreach_set("interpolation", np.full(len(frames), blend, np.int32))
    assign_action(animation, action, obj)
    return curves
