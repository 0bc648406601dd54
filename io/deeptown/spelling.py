"""Writes a model so that all that its file said, and Worldcue did not change, stays as it was.

Each item (a body, a primitive, a joint...) keeps its own XML as Foreign data, with a bare tag in
the place of each item inside it. Writing edits that XML. So unknown tags and attributes, comments,
order and the digits of numbers last, and follow their object when it is copied or appended.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ...world.diagnostics import InputError, Location, OutputError
from ...world.nodes import Foreign
from ..disk.xml import Element
from .vocabulary import (
    CONTAINERS,
    FORMAT,
    TAGS,
    Value,
    Values,
    attributes_of,
    is_item,
    is_known,
    read_values,
    type_of,
    unmet_demand,
)

_INDENT = "    "
_DIGITS = 12
_Waiting: TypeAlias = "defaultdict[str, deque[Tag]]"  # children not yet written, by name
_WHOLE = (
    "position",
    "rotation",
    "scale",
    "center",
    "axis",
    "color",
)  # written in full or not at all


def unknown_parts(element: Element) -> list[tuple[str, Element]]:
    """What Worldcue does not understand in an item, apart from the items inside it."""
    tag = str(element.tag)
    known = attributes_of(tag, type_of(element))
    found = [(f"'{name!s}' of <{tag}>", element) for name in element.attrib if name not in known]
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        found.append((f"the text in <{tag}>", element))
    for child in element.iterchildren("*"):
        if child.tag not in TAGS[tag].children:
            found.append((f"<{child.tag!s}> in <{tag}>", child))
        elif not is_known(child, tag):
            found.append((f"<{child.tag!s}> of type '{child.get('type', '')[:40]}'", child))
        elif not is_item(str(child.tag), tag):
            found += unknown_parts(child)
    return found


def take_spelling(element: Element) -> Foreign:
    """The item's XML, which leaves a bare tag behind. Take the items inside it first."""
    label = ", ".join(dict.fromkeys(what for what, _ in unknown_parts(element)))
    whole = element.getroottree() if element.getparent() is None else element
    text = etree.tostring(whole, encoding="unicode", with_tail=False)
    if (parent := element.getparent()) is not None:
        bare = etree.Element(element.tag)
        bare.tail = element.tail
        parent.replace(element, bare)
    return Foreign(FORMAT, label, text)


def spellings(foreign: Iterable[Foreign]) -> list[Element]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    found = []
    for entry in foreign:
        if entry.format == FORMAT:
            try:
                found.append(etree.fromstring(entry.text, parser))
            except (etree.XMLSyntaxError, ValueError) as error:
                raise OutputError(f"the XML kept from the import is damaged: {error}") from error
    return found


@dataclass
class Tag:
    """A tag to write. An attribute that `values` leaves out stays as in `old`, the imported tag."""

    name: str
    values: Values = field(default_factory=dict)
    children: list["Tag"] = field(default_factory=list)
    old: Element | None = None  # of an item; a part's is found in its parent's
    where: Location = field(default_factory=Location)

    @property
    def is_default(self) -> bool:
        """Whether leaving the tag out says the same."""
        known = attributes_of(self.name)
        if self.name == "mass_data" or any(not child.is_default for child in self.children):
            return False
        if self.name in CONTAINERS:
            return not self.children
        return all(
            not known[name].required and _same(value, known[name].default)
            for name, value in self.values.items()
        )


def render(model: Tag) -> Element:
    return _edit(model.old, model, _waiting(model), 0, model.where)


def _waiting(tag: Tag) -> _Waiting:
    queues: _Waiting = defaultdict(deque)
    for child in tag.children:
        queues[child.name].append(child)
    return queues


def _edit(
    old: Element | None, tag: Tag, waiting: _Waiting, depth: int, where: Location, last: bool = True
) -> Element:
    """Make `old` say `tag`. Of several containers of one name, the `last` takes what is left."""
    element = etree.Element(tag.name) if old is None else old
    where = tag.where if tag.where.file else where
    _set_attributes(element, tag, where)
    known = [child for child in element.iterchildren("*") if is_known(child, tag.name)]
    final = {child.tag: child for child in known}
    shared: dict[str, _Waiting] = {}
    for child in known:
        name = str(child.tag)
        queue = waiting[name]
        if not queue:
            _remove(child)
        elif is_item(name, tag.name):
            item = queue.popleft()
            made = _edit(item.old, item, _waiting(item), depth + 1, where)
            made.tail = child.tail
            element.replace(child, made)
        else:
            if name not in shared:
                shared[name] = _waiting(queue[0])
            _edit(child, queue[0], shared[name], depth + 1, where, final[name] is child)
    if last:
        for name in TAGS[tag.name].children:
            left = () if name in shared else waiting[name]
            rest = [new for new in left if is_item(name, tag.name) or not new.is_default]
            fresh = [_edit(new.old, new, _waiting(new), depth + 1, where) for new in rest]
            _insert(element, name, fresh)
    _indent(element, depth)
    return element


def _insert(element: Element, name: str, made: list[Element]) -> None:
    """After those of their name, or else before the tags that usually follow."""
    if not made:
        return
    order = TAGS[str(element.tag)].children
    earlier = order[: order.index(name) + 1]
    before = next(element.iterchildren(name, reversed=True), None)
    if before is None:
        before = next(element.iterchildren(*earlier, reversed=True), None)
    for new in made:
        element.insert(0, new) if before is None else before.addnext(new)
        before = new


def _remove(child: Element) -> None:
    parent, before = child.getparent(), child.getprevious()
    assert parent is not None
    if (child.tail or "").strip() and before is None:
        parent.text = (parent.text or "") + (child.tail or "")
    elif (child.tail or "").strip() and before is not None:
        before.tail = (before.tail or "") + (child.tail or "")
    parent.remove(child)


def _indent(element: Element, depth: int) -> None:
    """Indent only the direct children: white space inside an unknown tag may mean something."""
    if not (element.text or "").strip():
        element.text = "\n" + _INDENT * (depth + 1) if len(element) else None
    for child in element:
        if not (child.tail or "").strip():
            child.tail = "\n" + _INDENT * (depth + (child.getnext() is not None))


def _set_attributes(element: Element, tag: Tag, where: Location) -> None:
    kind = tag.values.get("type", "")
    known = attributes_of(tag.name, kind)
    if kind and "type" in element.attrib and type_of(element) != kind:
        for name in attributes_of(tag.name, type_of(element)).keys() - known.keys():
            element.attrib.pop(name, None)
    said: Values = {}
    with suppress(InputError):  # a new element lacks what is required
        said = read_values(Path(), element)
    if said and tag.name in ("rotation", "axis") and _same_direction(tag, said):
        return
    is_new = not element.attrib
    for name, value in tag.values.items():
        is_implied = name not in element.attrib and _same(value, known[name].default)
        if is_implied and not (is_new and tag.name in _WHOLE and not tag.is_default):
            continue
        if name in element.attrib and name in said and _same(value, said[name]):
            continue
        if value is None or value == "":
            element.attrib.pop(name, None)
            if value != known[name].default:
                element.set(name, "")
            continue
        written = value if isinstance(value, str) else float(_digits(value))
        flattens = tag.name == "scale" and not written
        if demand := "more than 0" if flattens else unmet_demand(known[name], written):
            rounded = f", which is written as {written:g}" if value and not written else ""
            message = f"'{name}' of <{tag.name}> is {value}{rounded}, but must be {demand}"
            raise OutputError(message, where)
        try:
            element.set(name, value if isinstance(value, str) else _digits(value))
        except ValueError as error:
            raise OutputError(f"XML cannot hold the characters of {value!r}", where) from error


def _digits(value: float) -> str:
    return f"{0.0 if abs(value) < 1e-14 else value:.{_DIGITS}g}"


def _same(a: Value, b: Value) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-13)
    return a == b


def _same_direction(tag: Tag, said: Values) -> bool:
    """Whether two quaternions or axes agree, whatever their length or a quaternion's sign."""
    old, new = ([values[name] for name in said] for values in (said, tag.values))
    a, b = ([part / (math.hypot(*vector) or 1) for part in vector] for vector in (old, new))
    signs = (1, -1) if tag.name == "rotation" else (1,)
    return any(math.dist(a, [sign * part for part in b]) < 1e-7 for sign in signs)
