"""The words between a shape's braces, such as `{ size 1 2 3 color 1 0 0 }`."""

from dataclasses import fields, replace
from typing import Any

from ..world.nodes import Node
from ..world.space import shapes
from ..world.space.bodies import Body

SHAPES: dict[str, Any] = {
    "Box": shapes.Box,
    "Sphere": shapes.Sphere,
    "Cylinder": shapes.Cylinder,
    "Cone": shapes.Cone,
    "Capsule": shapes.Capsule,
    "Plane": shapes.Plane,
    "Mesh": shapes.MeshShape,
    "Curve": shapes.Curve,
    "Light": shapes.Light,
    "Camera": shapes.Camera,
    "Start": shapes.Start,
}
ANY_POINTS = -1
ONE_TEXT = -2

# How many numbers each property takes.
_BODY = {"mass": 1, "friction": 1, "bounce": 1, "damping": 2, "inertia": 9, "center": 3}
_SPECIAL: dict[type, dict[str, int]] = {
    shapes.Box: {"size": 3},
    shapes.MeshShape: {"file": ONE_TEXT, "convex": 0},
    shapes.Curve: {"points": ANY_POINTS},
    shapes.Light: {"spot": 0, "sun": 0, "power": 1, "angle": 1, "color": 3},
}
PROPERTIES = {"radius", "height", "width", *_BODY, *(n for own in _SPECIAL.values() for n in own)}
POSITIVE = {"size", "radius", "height", "width", "mass", "angle", "near", "far"}
SIGNED = {"inertia", "center", "points"}


def properties_of(shape: Any) -> dict[str, int]:
    own = _SPECIAL.get(type(shape)) or {field.name: 1 for field in fields(shape)}
    return own | {"color": 3} | _BODY if isinstance(shape, shapes.Geometry) else own


def with_property(node: Node, name: str, values: list[Any]) -> Node:
    shape: Any = node.shape
    triples: Any = tuple(zip(values[0::3], values[1::3], values[2::3], strict=False))
    value: Any = values[0] if len(values) == 1 else tuple(values)
    if name == "color":
        return replace(node, color=value)
    if name == "damping":
        body = replace(node.body or Body(), linear_damping=value[0], angular_damping=value[1])
        return replace(node, body=body)
    if name in _BODY:
        given = {name: triples if name == "inertia" else value}
        return replace(node, body=replace(node.body or Body(), **given))
    if name in ("spot", "sun"):
        return replace(node, shape=replace(shape, kind=shapes.LightKind(name)))
    value = {"convex": True, "points": triples}.get(name, value)
    return replace(node, shape=replace(shape, **{name: value}))


def stated_properties(node: Node) -> list[tuple[str, list[Any]]]:
    """The inverse of `with_property`. A size, a file and points are always said."""
    shape: Any = node.shape
    stated: list[tuple[str, Any]] = []
    for field in fields(shape):
        value = getattr(shape, field.name)
        if field.name == "mesh" or (
            value == field.default
            and not isinstance(shape, shapes.Primitive)
            and field.name not in ("file", "points")
        ):
            continue
        if field.name == "kind":
            stated.append((value.value, ()))
        else:
            stated.append((field.name, () if value is True else value))
    if node.color is not None and "color" in properties_of(shape):
        stated.append(("color", node.color))
    if (body := node.body) is not None and isinstance(shape, shapes.Geometry):
        usual = Body()
        names = [name for name in _BODY if getattr(body, name, 0) != getattr(usual, name, 0)]
        stated += [(name, getattr(body, name)) for name in names or ["friction"]]
        if body.linear_damping or body.angular_damping:
            stated.append(("damping", (body.linear_damping, body.angular_damping)))
    return [(name, _flat(value)) for name, value in stated]


def _flat(value: Any) -> list[Any]:
    return [part for item in value for part in _flat(item)] if isinstance(value, tuple) else [value]
