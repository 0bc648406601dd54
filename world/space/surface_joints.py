"""STEDEL's joints: frames on a shape's surface, by which one node stands on another."""

import math
from dataclasses import dataclass

from . import transforms as tf
from .shapes import Cone, Cylinder, Shape, Sphere, center, extent
from .transforms import Array, Quat, Up, Vec3

SIDES: dict[str, Vec3] = {  # with y up
    "top": (0, 1, 0),
    "bottom": (0, -1, 0),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "front": (0, 0, 1),
    "back": (0, 0, -1),
}


@dataclass(frozen=True, slots=True)
class Joint:
    """One side is a face, two are an edge, three a corner. Without any, the angles say where."""

    sides: tuple[str, ...] = ("top",)
    inward: bool = False
    polar: float = 0.0
    azimuth: float = 0.0

    def __str__(self) -> str:
        facing = "in" if self.inward else "out"
        if self.sides:
            return " ".join((*self.sides, facing))
        return f"surface {facing} {self.polar:.12g} {self.azimuth:.12g}"

    @classmethod
    def from_words(cls, text: str) -> "Joint":
        """The inverse of `str`. Raises ValueError for anything that is no joint."""
        match text.lower().split():
            case ["surface", "in" | "out" as facing, polar, azimuth]:
                return cls((), facing == "in", float(polar), float(azimuth))
            case [*sides, "in" | "out" as facing] if sides and set(sides) <= set(SIDES):
                axes = {tuple(map(abs, SIDES[side])) for side in sides}
                if len(axes) == len(sides):
                    return cls(tuple(sides), facing == "in")
        raise ValueError(f"'{text}' is no face, edge or corner")

    @property
    def direction(self) -> Vec3:
        """From the shape's centre toward the joint, with y up, on a shape 2 wide each way."""
        if self.sides:
            x, y, z = (sum(SIDES[side][axis] for side in self.sides) for axis in range(3))
            return (x, y, z)
        polar, azimuth = math.radians(self.polar), math.radians(self.azimuth)
        across = math.sin(polar)
        return (across * math.sin(azimuth), math.cos(polar), across * math.cos(azimuth))


def joint_frame(joint: Joint | None, shape: Shape | None, up: Up, stretch: Vec3 = tf.ONE) -> Array:
    """The joint's frame in the axes of its node, whose shape has been resized by `stretch`."""
    if joint is None:
        return tf.compose()
    return surface_frame(joint.direction, joint.inward, shape, up, stretch)


def surface_frame(toward: Vec3, inward: bool, shape: Shape | None, up: Up, stretch: Vec3) -> Array:
    """The frame where a ray along `toward` (a `Joint.direction`) leaves the shape."""
    point, normal = _on_unit_shape(toward, shape)
    w, x, y, z = _from_y_to(tf.scaled(normal, -1 if inward else 1))
    if up == "z":
        point, (y, z) = (point[0], -point[2], point[1]), (-z, y)
    origin = tf.add(center(shape), tf.times(point, tf.scaled(extent(shape, up), 0.5)))
    return tf.compose(tf.times(origin, stretch), (w, x, y, z))


def _on_unit_shape(toward: Vec3, shape: Shape | None) -> tuple[Vec3, Vec3]:
    """The point and the outward normal."""
    if isinstance(shape, Sphere):
        point = tf.scaled(toward, 1 / math.hypot(*toward))
        return point, point
    x, y, z = tf.scaled(toward, 1 / max(map(abs, toward)))
    on_x, on_y, on_z = (math.copysign(1, c) if abs(c) > 1 - 1e-9 else 0.0 for c in (x, y, z))
    if isinstance(shape, Cylinder | Cone) and (on_x or on_z):
        across = math.hypot(x, z)
        x, z = x / across, z / across
        if isinstance(shape, Cone) and not on_y:
            slope = shape.radius / shape.height
            return (x * (1 - y) / 2, y, z * (1 - y) / 2), (x, slope, z)
        radius = 0 if isinstance(shape, Cone) and y > 0 else 1
        return (x * radius, y, z * radius), (x, on_y, z)
    return (x, y, z), (on_x, on_y, on_z)


def _from_y_to(normal: Vec3) -> Quat:
    """The shortest turn; for -y, half a turn about x."""
    x, y, z = tf.scaled(normal, 1 / math.hypot(*normal))
    if y < -1 + 1e-12:
        return (0.0, 1.0, 0.0, 0.0)
    return tf.normalized((1 + y, z, 0.0, -x))
