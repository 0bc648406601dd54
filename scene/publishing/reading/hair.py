"""Hair as thin three-sided tubes."""

from typing import Any

import bpy
import numpy as np

from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...blender.arrays import floats, indices
from ..scratch.scene import ScratchScene

MOST_STRANDS = 10_000  # of one object; where it has more, fewer and thicker ones stand for them
_POINTS = 5  # along each


def _chosen(count: int) -> tuple[list[int], float]:
    """The strands to keep, and how much thicker to make them."""
    kept = np.linspace(0, count - 1, min(count, MOST_STRANDS)).astype(int).tolist()
    return kept, count / len(kept)


def of_curves(scratch: ScratchScene, curves: Any) -> Any:
    """The mesh for an evaluated Curves block, or None."""
    if not len(curves.curves):
        return None
    kept, thicker = _chosen(len(curves.curves))
    starts = indices(curves.curve_offset_data, "value").astype(np.int64)
    lengths = np.diff(starts)[kept, None] - 1
    points = starts[kept, None] + np.round(lengths * np.linspace(0, 1, _POINTS)).astype(np.int64)
    radius = curves.attributes.get("radius")
    radii = floats(radius.data, "value", 1)[points] if radius else np.full((1, 1, 1), 0.005)
    places = floats(curves.attributes["position"].data, "vector", 3)[points]
    return _tubes(scratch, places.astype(np.float64), radii * thicker)


def of_particles(scratch: ScratchScene, obj: Any, system: Any) -> Any:
    """The mesh for an evaluated object's hair, in the object's axes, or None."""
    settings, parents, children = (
        system.settings,
        len(system.particles),
        len(system.child_particles),
    )
    if not parents:
        return None
    kept, thicker = _chosen(children or parents)
    steps = np.linspace(0, 2**settings.display_step, _POINTS).astype(int).tolist()
    first = parents if children else 0
    places = [system.co_hair(obj, particle_no=first + n, step=s)[:] for n in kept for s in steps]
    local = tf.transform_points(np.array(obj.matrix_world.inverted_safe()), np.array(places))
    radii = np.linspace(settings.root_radius, settings.tip_radius, _POINTS)[None, :, None]
    radii *= (
        settings.radius_scale / 2 * thicker / max(np.abs(obj.matrix_world.to_scale()).mean(), 1e-9)
    )
    return _tubes(scratch, local.reshape(-1, _POINTS, 3), radii)


def _tubes(scratch: ScratchScene, points: Array, radii: Array) -> Any:
    """`points` has a row for each strand."""
    along = np.gradient(points, axis=1)
    side = np.cross(along, (0.31, 0.57, 0.13))  # any direction that hair is unlikely to have
    axes = [
        axis / np.linalg.norm(axis, axis=-1, keepdims=True).clip(1e-20)
        for axis in (side, np.cross(along, side))
    ]
    turns = np.arange(3) * 2 * np.pi / 3
    rings = np.stack(
        [points + 1.2 * radii * (np.cos(a) * axes[0] + np.sin(a) * axes[1]) for a in turns], 2
    )
    numbers = np.arange(rings.size // 3).reshape(rings.shape[:3])
    beside = np.roll(numbers, -1, axis=2)
    faces = np.stack([numbers[:, :-1], beside[:, :-1], beside[:, 1:], numbers[:, 1:]], axis=-1)
    mesh = scratch.keep(bpy.data.meshes.new("Hair"))
    mesh.from_pydata(
        rings.reshape(-1, 3).tolist(), [], faces.reshape(-1, 4).tolist(), shade_flat=False
    )
    return mesh
