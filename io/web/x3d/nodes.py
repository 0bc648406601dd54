"""The nodes of VRML97 and X3D, and their two encodings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from ....world.diagnostics import OutputError

# A tuple is one value of several numbers; a list or an array is many values.
Value: TypeAlias = "bool | float | str | tuple[float, ...] | NDArray[Any] | list[str] | Nodes"
Nodes: TypeAlias = "Element | list[Element]"

_RENAMED_IN_VRML = {("Switch", "children"): "choice", ("Collision", "enabled"): "collide"}
_ACCESS_IN_VRML = {"inputOnly": "eventIn", "initializeOnly": "field"}
# What a node needs beyond the Interchange profile: a component, and its level.
_COMPONENTS = {
    "Background": ("EnvironmentalEffects", 2),
    "Collision": ("Navigation", 2),
    "IndexedFaceSet": ("Geometry3D", 2),
    "KeySensor": ("KeyDeviceSensor", 1),
    "NavigationInfo": ("Navigation", 2),
    "PointLight": ("Lighting", 2),
    "ProximitySensor": ("EnvironmentalSensor", 2),
    "Script": ("Scripting", 1),
    "Sound": ("Sound", 1),
    "SpotLight": ("Lighting", 2),
    "Switch": ("Grouping", 2),
    "Text": ("Text", 1),
    "TouchSensor": ("PointingDeviceSensor", 1),
}
_NO_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Target(StrEnum):
    VRML = ".wrl"
    X3D = ".x3d"
    PAGE = ".html"


class Element:
    """A node. Where one with a name stands for the second time, it is written as USE."""

    def __init__(self, kind: str, name: str = "", /, **fields: Value) -> None:
        self.kind, self.name, self.fields = kind, name, fields
        self.interface: list[ScriptField] = []
        self.source = ""  # a Script's


@dataclass(frozen=True, slots=True)
class ScriptField:
    access: str
    type: str
    name: str
    nodes: list[Element] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Route:
    source: str
    output: str
    target: str
    input: str


def plain_text(text: str) -> str:
    """The text without what XML and UTF-8 cannot hold."""
    return _NO_TEXT.sub("\ufffd", text)


def as_vrml(roots: list[Element], routes: list[Route]) -> str:
    seen: set[Element] = set()
    lines = [line for root in roots for line in _vrml_lines(root, "", "", seen)]
    lines += [f"ROUTE {r.source}.{r.output} TO {r.target}.{r.input}" for r in routes]
    return "\n".join(["#VRML V2.0 utf8", "", *lines, ""])


def _vrml_lines(node: Element, indent: str, label: str, seen: set[Element]) -> Iterator[str]:
    if node.name and node in seen:
        yield f"{indent}{label}USE {node.name}"
        return
    seen.add(node)
    yield f"{indent}{label}{f'DEF {node.name} ' if node.name else ''}{node.kind} {{"
    inner = f"{indent}  "
    fields = {_RENAMED_IN_VRML.get((node.kind, k), k): value for k, value in node.fields.items()}
    for declared in node.interface:
        words = f"{_ACCESS_IN_VRML[declared.access]} {declared.type} {declared.name}"
        if declared.nodes:
            fields[words] = declared.nodes
        else:
            yield inner + words
    if node.source:
        fields["url"] = [f"javascript:\n{node.source}"]
    for name, value in fields.items():
        if isinstance(value, Element):
            yield from _vrml_lines(value, inner, f"{name} ", seen)
        elif children := _children(value):
            yield f"{inner}{name} ["
            for child in children:
                yield from _vrml_lines(child, f"{inner}  ", "", seen)
            yield f"{inner}]"
        elif isinstance(value, list | np.ndarray):
            yield f"{inner}{name} [ {_spelled(value)} ]"
        elif isinstance(value, str):
            yield f"{inner}{name} {_quoted(value)}"
        else:
            yield f"{inner}{name} {_spelled(value).upper()}"
    yield f"{indent}}}"


def as_xml(roots: list[Element], routes: list[Route]) -> str:
    document = etree.Element("X3D", profile="Interchange", version="3.3")
    head, scene = etree.SubElement(document, "head"), etree.SubElement(document, "Scene")
    seen: set[Element] = set()
    for root in roots:
        _add_xml(scene, root, "children", seen)
    for name, level in sorted({_COMPONENTS[n.kind] for n in seen if n.kind in _COMPONENTS}):
        etree.SubElement(head, "component", name=name, level=str(level))
    etree.SubElement(head, "meta", name="generator", content="Worldcue")
    for route in routes:
        ends = {"fromNode": route.source, "fromField": route.output}
        etree.SubElement(scene, "ROUTE", ends | {"toNode": route.target, "toField": route.input})
    text = etree.tostring(document, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'


def _add_xml(parent: etree._Element, node: Element, place: str, seen: set[Element]) -> None:
    element = etree.SubElement(parent, node.kind)
    if node.name:
        element.set("USE" if node in seen else "DEF", node.name)
    if place == "proxy":  # every other node is in the field that it goes in by default
        element.set("containerField", place)
    if node.name and node in seen:
        return
    seen.add(node)
    for name, value in node.fields.items():
        if children := _children(value):
            for child in children:
                _add_xml(element, child, name, seen)
        elif text := plain_text(value) if isinstance(value, str) else _spelled(value):
            element.set(name, text)
    for declared in node.interface:
        attributes = {"accessType": declared.access, "type": declared.type, "name": declared.name}
        holder = etree.SubElement(element, "field", attributes)
        for child in declared.nodes:
            _add_xml(holder, child, "", seen)
    if node.source:
        element[-1].tail = etree.CDATA(f"ecmascript:\n{node.source}")


def _children(value: Value) -> list[Element]:
    parts = value if isinstance(value, list) else [value]
    return [part for part in parts if isinstance(part, Element)]


def _quoted(text: str) -> str:
    return '"{}"'.format(plain_text(text).replace("\\", "\\\\").replace('"', '\\"'))


def _spelled(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(_quoted(str(text)) for text in value)
    numbers = np.asarray(value).ravel()
    if numbers.dtype.kind in "iu":
        return " ".join(map(str, numbers.tolist()))
    if not np.isfinite(numbers).all():
        raise OutputError("the world holds a number that is not finite")
    return ("%.7g " * len(numbers) % tuple((numbers + 0.0).tolist())).rstrip()
