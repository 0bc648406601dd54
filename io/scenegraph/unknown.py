"""Keeps the tags and attributes that the format's description lacks, for the next export.

They are held as XML: the element that they were in, less everything that is understood.
"""

from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from ...world.diagnostics import InputError, Location
from ..disk.xml import Element
from .document import BOUNDS

ROOT = "scenegraphXML"
ATTRIBUTE_TYPES = {"float": "float", "floatlist": "floatList", "string": "string"}

_KEYS = {
    ROOT: {"name", "version"},
    "channelData": {"startFrame", "endFrame", "ref", "basepath"},
    "instanceList": set(),
    "instance": {"name", "type", "groupType", "refFile", "refType"},
    "xform": {"value", "channelIndex"},
    "bounds": {*BOUNDS, "channelIndex"},
    "lodData": {"tag", "weight", "channelIndex"},
    "proxyList": set(),
    "proxy": {"name", "ref"},
    "arbitraryList": set(),
    "attribute": {"name", "type", "value", "numValues", "channelIndex"},
    "lookFile": {"ref"},
    "modifiers": set(),
    "attributeFile": {"ref", "groupName", "customParser"},
}
_PARTS = {
    ROOT: {"channelData", "instanceList"},
    "instanceList": {"instance"},
    "instance": _KEYS.keys() - {ROOT, "channelData", "instance", "proxy", "attribute"},
    "proxyList": {"proxy"},
    "arbitraryList": {"attribute"},
    "modifiers": {"attributeFile"},
}
_PLACE = "worldcuePlace"  # marks an understood element: its name, or its number among its like


def is_understood(element: Element, parent: str) -> bool:
    if element.tag == "attribute" and element.get("type", "").lower() not in ATTRIBUTE_TYPES:
        return False
    return element.tag in _PARTS.get(parent, ())


def gather(element: Element, tag: str) -> str:
    rest = _rest(element, tag)
    return "" if rest is None else etree.tostring(rest, encoding="unicode")


def _rest(element: Element, tag: str) -> Element | None:
    known, parts = _KEYS[tag], _parts(element, tag)
    first = next(parts, None) if len(element) else None
    if first is None and known.issuperset(element.keys()):
        return None
    rest = etree.Element(tag, {key: text for key, text in element.items() if key not in known})
    if first is not None:
        rest.append(first)
        rest.extend(parts)
    return rest


def _parts(element: Element, tag: str) -> Iterator[Element]:
    """Copies of what is unknown, one at a time: until it has a parent, each is a document."""
    files = 0
    for child in element.iterchildren(etree.Element):
        if not is_understood(child, tag):
            copy = deepcopy(child)
            copy.tail = None
            yield copy
        elif (name := str(child.tag)) != "instance":
            if (part := _rest(child, name)) is not None:
                part.set(_PLACE, _place(child, files))
                yield part
            files += name == "attributeFile"


def _place(element: Element, files_before: int) -> str:
    if element.tag == "attributeFile":
        return str(files_before)
    return element.get("name", "") if element.tag in ("proxy", "attribute") else ""


def restore(element: Element, kept: str, where: Location) -> None:
    """Put what `gather` found back into a newly written element."""
    try:
        rest = etree.fromstring(kept, etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, ValueError) as error:
        raise InputError(f"the kept XML is damaged: {error}", where) from error
    _merge(element, rest)


def _merge(element: Element, rest: Element) -> None:
    element.attrib.update({key: text for key, text in rest.items() if key != _PLACE})
    for part in list(rest):
        if (place := part.get(_PLACE)) is None:
            etree.strip_tags(part, etree.Comment)
            element.append(part)
            continue
        alike = element.findall(str(part.tag)) or element.findall(f"modifiers/{part.tag!s}")
        home = next((found for n, found in enumerate(alike) if _place(found, n) == place), None)
        if home is None and part.tag in _PARTS and len(part):
            home = etree.SubElement(element, part.tag)
        if home is not None:  # or else the user took it away
            _merge(home, part)
            if part.tag in ("proxyList", "arbitraryList") and not len(home):
                element.remove(home)
