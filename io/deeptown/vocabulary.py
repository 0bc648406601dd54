"""The tags and attributes that Worldcue understands. `model.xsd` publishes the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...world.diagnostics import InputError
from ...world.space.transforms import Vec3
from ..disk.xml import Element, location, number

FORMAT = "deeptown"  # of Foreign data
BXD = "http://dao.deeptown.org/bxd/model.bxd"
LARGEST = 1e12
MAX_PARTICLES = 1_000_000

Value: TypeAlias = float | str | None
Values: TypeAlias = dict[str, Any]  # each is a Value, of the kind that its attribute says


@dataclass(frozen=True, slots=True)
class AttributeSpec:
    default: Value = None
    required: bool = False


@dataclass(frozen=True, slots=True)
class TextSpec(AttributeSpec):
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class NumberSpec(AttributeSpec):
    least: float = -LARGEST
    most: float = LARGEST
    above: float | None = None
    whole: bool = False


@dataclass(frozen=True, slots=True)
class TagSpec:
    attributes: Mapping[str, AttributeSpec] = field(default_factory=dict)
    children: tuple[str, ...] = ()  # in the order in which they are written
    # The values of `type`, each with the attributes that only it has.
    types: Mapping[str, Mapping[str, AttributeSpec]] = field(default_factory=dict)


_NAME = {"name": TextSpec("")}
_FILE = {"node": TextSpec(required=True)}
_FLAG = TextSpec("false", choices=("true", "false"))
_ANY = NumberSpec(required=True)
_SIZE = NumberSpec(required=True, above=0)
_POSE = ("position", "rotation")
_XYZ = dict.fromkeys("xyz", NumberSpec(0.0))

TAGS: dict[str, TagSpec] = {
    "model": TagSpec(
        {"bxd": TextSpec(), "physics": TextSpec("plain", choices=("plain", "blender"))},
        ("material_script", "body", "geometry", "surfaces", "joint", "externals"),
    ),
    "material_script": TagSpec(_FILE),
    "body": TagSpec(_NAME, (*_POSE, "mass_data", "contact", "damping", "geometry", "surfaces")),
    "position": TagSpec(_XYZ),
    "rotation": TagSpec(
        {"qw": NumberSpec(1.0), **dict.fromkeys(("qx", "qy", "qz"), NumberSpec(0.0))}
    ),
    "scale": TagSpec(dict.fromkeys("xyz", NumberSpec(1.0))),
    "mass_data": TagSpec({}, ("mass", "inertia", "center")),
    "mass": TagSpec({"value": _SIZE}),
    "inertia": TagSpec(
        {
            **dict.fromkeys(("ixx", "iyy", "izz"), NumberSpec(1.0, above=0)),
            **dict.fromkeys(("ixy", "ixz", "iyz"), NumberSpec(0.0)),
            "source": TextSpec("matrix", choices=("matrix", "shapes")),
        }
    ),
    "center": TagSpec(_XYZ),
    "contact": TagSpec({"friction": NumberSpec(0.5, least=0), "bounce": NumberSpec(0.0, least=0)}),
    "damping": TagSpec(dict.fromkeys(("linear", "angular"), NumberSpec(0.0, least=0))),
    "geometry": TagSpec(_NAME, ("geom", "field")),
    "geom": TagSpec(
        _NAME,
        _POSE,
        {
            "box": {"width": _SIZE, "height": _SIZE, "depth": _SIZE},
            "sphere": {"radius": _SIZE},
            "cylinder": {"radius": _SIZE, "height": _SIZE},
            "cone": {"radius": _SIZE, "height": _SIZE},
            "capsule": {"radius": _SIZE, "height": NumberSpec(required=True, least=0)},
            "plane": {"width": NumberSpec(20.0, above=0)},
            "mesh": {**_FILE, "convex": _FLAG},
        },
    ),
    "field": TagSpec(
        {
            **_NAME,
            "strength": _ANY,
            "radius": NumberSpec(least=0),
            "falloff": NumberSpec(0.0, least=0),
        },
        _POSE,
        {"wind": {}, "radial": {}},
    ),
    "surfaces": TagSpec(_NAME, ("mesh", "light", "camera", "emitter")),
    "mesh": TagSpec({**_NAME, **_FILE}, (*_POSE, "scale")),
    "light": TagSpec(
        {**_NAME, "power": NumberSpec(100.0)},
        (*_POSE, "color"),
        {"point": {}, "sun": {}, "spot": {"angle": NumberSpec(45.0, above=0, most=180)}},
    ),
    "color": TagSpec(dict.fromkeys("rgb", NumberSpec(1.0, least=0))),
    "camera": TagSpec(
        {
            **_NAME,
            "angle": NumberSpec(60.0, above=0, most=180),
            "near": NumberSpec(0.1, above=0),
            "far": NumberSpec(1000.0, above=0),
        },
        _POSE,
    ),
    "emitter": TagSpec(
        {
            **_NAME,
            "count": NumberSpec(1000.0, least=0, most=MAX_PARTICLES, whole=True),
            "seconds": NumberSpec(10.0, least=0),
            "lifetime": NumberSpec(2.0, above=0),
            "speed": NumberSpec(1.0),
            "scatter": NumberSpec(0.0, least=0),
            "size": NumberSpec(0.05, above=0),
        },
        _POSE,
    ),
    "joint": TagSpec(
        {**_NAME, "body1": TextSpec(""), "body2": TextSpec(""), "collide": _FLAG},
        ("position", "axis", "limits", "motor"),
        {"fixed": {}, "ball": {}, "hinge": {}, "slider": {}},
    ),
    "axis": TagSpec(_XYZ),
    "limits": TagSpec({"lower": _ANY, "upper": _ANY}),
    "motor": TagSpec({"speed": _ANY, "strength": NumberSpec(required=True, least=0)}),
    "externals": TagSpec({}, ("event_receiver",)),
    "event_receiver": TagSpec({"url": TextSpec(required=True), "body": TextSpec()}),
}

CONTAINERS = ("geometry", "surfaces", "externals")
# Things in their own right, of which there may be many. Any other tag is a part of its parent.
_ITEMS = {"material_script", "body", "joint"} | {
    tag for container in CONTAINERS for tag in TAGS[container].children
}


def is_item(tag: str, parent: str) -> bool:
    return tag in _ITEMS or (parent == "model" and tag in ("geometry", "surfaces"))


def default_owner(roots: list[tuple[str, str]]) -> str:
    """Whose events a receiver gets unless it says: the only body's, among (tag, name) pairs."""
    names = [name for tag, name in roots if tag == "body"]
    return names[0] if len(names) == 1 else ""


def unfit_inertia(matrix: tuple[Vec3, Vec3, Vec3]) -> str:
    """Why no body can have this matrix, or nothing."""
    fits = np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix).min() > 0
    return "" if fits else "no body has this inertia: the matrix is not positive definite"


def type_of(element: Element) -> str:
    return element.get("type", "").strip().lower()


def is_known(element: Element, parent: str) -> bool:
    """Whether it is a tag that may stand in `parent`, and not of a type that is unknown."""
    if element.tag not in TAGS[parent].children:
        return False
    types = TAGS[str(element.tag)].types
    return not types or "type" not in element.attrib or type_of(element) in types


def attributes_of(tag: str, kind: str = "") -> dict[str, AttributeSpec]:
    entry = TAGS[tag]
    if not entry.types:
        return dict(entry.attributes)
    return {
        "type": TextSpec(None, True, tuple(entry.types)),
        **entry.attributes,
        **entry.types.get(kind, {}),
    }


def read_values(path: Path, element: Element) -> Values:
    """Every attribute that the element can have, checked, or its default."""
    found = attributes_of(str(element.tag), type_of(element))
    return {name: _value(path, element, name, attribute) for name, attribute in found.items()}


def _value(path: Path, element: Element, name: str, attribute: AttributeSpec) -> Value:
    text = element.get(name)
    if text is None or (attribute.required and not text.strip()):
        if attribute.required:
            raise InputError(f"<{element.tag!s}> has no '{name}'", location(path, element))
        return attribute.default
    value: float | str = text
    if isinstance(attribute, NumberSpec):
        value = number(path, element, name)
    elif isinstance(attribute, TextSpec) and attribute.choices:
        value = text.strip().lower()
    if demand := unmet_demand(attribute, value):
        message = f"'{name}' of <{element.tag!s}> is '{text[:40]}', but must be {demand}"
        raise InputError(message, location(path, element))
    return value


def unmet_demand(attribute: AttributeSpec, value: float | str) -> str:
    """What the value should be and is not, or nothing."""
    if isinstance(value, str):
        choices = attribute.choices if isinstance(attribute, TextSpec) else ()
        return " or ".join(choices) if choices and value not in choices else ""
    assert isinstance(attribute, NumberSpec)
    if attribute.above is not None and not value > attribute.above:
        return f"more than {attribute.above:g}"
    if not attribute.least <= value <= attribute.most:
        return f"from {attribute.above or attribute.least:g} to {attribute.most:g}"
    return "a whole number" if attribute.whole and value % 1 else ""
