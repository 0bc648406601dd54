"""Matrices as the fields of a Transform, and tracks as the standard's interpolators."""

import math

import numpy as np

from ....world.nodes import Track
from ....world.space import transforms as tf
from ....world.space.transforms import Array, Quat
from .nodes import Element, Route

_AT_REST: dict[str, tuple[float, ...]] = {
    "translation": tf.ZERO,
    "rotation": (0, 0, 1, 0),
    "scale": tf.ONE,
    "scaleOrientation": (0, 0, 1, 0),
}


def rotation_field(rotation: Quat) -> tuple[float, ...]:
    axis, degrees = tf.axis_angle(rotation)
    return (*axis, math.radians(degrees))


def _all_fields(matrix: Array) -> dict[str, tuple[float, ...]]:
    """Shear is a scale along other axes: those that the matrix leaves at right angles."""
    frame = np.eye(4)
    if tf.is_sheared(matrix):
        axes = np.linalg.svd(matrix[:3, :3])[2].T
        frame[:3, :3] = axes * np.sign(np.linalg.det(axes))
    position, rotation, scale = tf.decompose(matrix @ frame)
    turn = tf.decompose(frame)[1]
    parts = position, rotation_field(tf.multiply(rotation, tf.inverse(turn))), scale
    return dict(zip(_AT_REST, (*parts, rotation_field(turn)), strict=True))


def transform_fields(matrix: Array) -> dict[str, tuple[float, ...]]:
    """Those that differ from their defaults."""
    return {
        name: value
        for name, value in _all_fields(matrix).items()
        if math.dist(value, _AT_REST[name]) > 1e-12
    }


def interpolators(tracks: dict[str, Track], frame_rate: float) -> tuple[list[Element], list[Route]]:
    """Nodes that play the tracks once, on the Transforms of these names, when the visitor comes."""
    first = min(track.first_frame for track in tracks.values())
    length = max(max(t.first_frame + len(t.matrices) - 1 for t in tracks.values()) - first, 1)
    nodes = [Element("TimeSensor", "Timeline", cycleInterval=length / frame_rate)]
    routes = [Route("Tracker", "enterTime", "Timeline", "set_startTime")]
    for transform, track in tracks.items():
        keys = (np.arange(len(track.matrices)) + track.first_frame - first) / length
        poses = [_all_fields(matrix) for matrix in track.matrices]
        for field, rest in _AT_REST.items():
            values = np.array([pose[field] for pose in poses], np.float64)
            kind = "PositionInterpolator" if len(rest) == 3 else "OrientationInterpolator"
            if np.ptp(values, axis=0).max() > 1e-6:
                name = f"{transform}_{field}"
                nodes.append(Element(kind, name, key=keys, keyValue=values))
                routes.append(Route("Timeline", "fraction_changed", name, "set_fraction"))
                routes.append(Route(name, "value_changed", transform, f"set_{field}"))
    return nodes, routes
