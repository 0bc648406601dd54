"""Numbers and text in OGRE's XML files."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from ...world.diagnostics import InputError, Report
from ...world.space.meshes import Floats, Indices
from ..disk.xml import Element, location, number, parse_xml

MAX_FILE_BYTES = 128 << 20
_MOST_WARNINGS = 20
_LARGEST = float(np.finfo(np.float32).max)
_C_SUFFIX = re.compile(r"(?<=[0-9.])[fF;]+\s*$")
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class XmlFile:
    def __init__(self, path: Path, tag: str, report: Report) -> None:
        self.path, self.report = path, report
        self._forgiven: set[tuple[object, str]] = set()
        self.root = parse_xml(
            path, report, MAX_FILE_BYTES, "; make it binary with OgreXMLConverter"
        )
        if self.root.tag != tag:
            raise self.error(
                f"this is not an OGRE {tag}: it starts with <{self.root.tag!s}>", self.root
            )

    def error(self, message: str, element: Element) -> InputError:
        return InputError(message, location(self.path, element))

    def forgive(self, message: str, element: Element, kind: str = "") -> None:
        """Warn of the first fault of each kind in each tag. There may be one in every vertex."""
        if (key := (element.tag, kind or message)) not in self._forgiven:
            self._forgiven.add(key)
            self.report.warn(message, location(self.path, element))

    def warn_of_others(self, parent: Element, known: Sequence[str]) -> None:
        others = (child for child in parent.iterchildren("*") if str(child.tag) not in known)
        for child in islice(others, _MOST_WARNINGS):
            self.forgive(f"<{child.tag!s}> is unknown and left out", child)

    def keep_others(self, parent: Element, known: Sequence[str]) -> list[str]:
        others = [child for child in parent.iterchildren("*") if str(child.tag) not in known]
        for child in others[:_MOST_WARNINGS]:
            message = f"<{child.tag!s}> is unknown: it is kept, but not used"
            self.report.warn(message, location(self.path, child))
        return [etree.tostring(child, encoding="unicode", with_tail=False) for child in others]

    def child(self, parent: Element, tag: str) -> Element:
        found = parent.find(tag)
        if found is None:
            raise self.error(f"<{parent.tag!s}> has no <{tag}>", parent)
        return found

    def number(self, element: Element, name: str, default: float | None = None) -> float:
        if _C_SUFFIX.search(text := element.get(name, "")):
            self.forgive(f"what follows the number in '{text[:40]}' is ignored", element, "suffix")
            element.set(name, _C_SUFFIX.sub("", text))
        value = number(self.path, element, name, default)
        if abs(value) > _LARGEST:
            raise self.error(f"'{name}' of <{element.tag!s}> is too large", element)
        return value

    def number_or_zero(self, element: Element, name: str) -> float:
        """OGRE reads 0 for what is no number. It would misread 0,5 too, which stays an error."""
        try:
            return self.number(element, name)
        except InputError as error:
            if re.search(r"\d,\d", element.get(name, "")):
                raise
            self.forgive(f"{error.diagnostics[0].message}; each such counts as 0", element, name)
            return 0.0

    def whole(self, element: Element, name: str, default: int | None = None) -> int:
        value = self.number(element, name, default)
        if not 0 <= value < 2**32 or value % 1:
            raise self.error(f"'{name}' of <{element.tag!s}> is not a whole number from 0", element)
        return int(value)

    def base(self, animation: Element) -> tuple[str, float] | None:
        found = animation.find("baseinfo")
        if found is None:
            return None
        return found.get("baseanimationname", ""), self.number(found, "basekeyframetime", 0)

    def floats(
        self, elements: Sequence[Element], names: Sequence[str], strict: bool = False
    ) -> Floats:
        """A row for each element, and a column for each of the named attributes."""
        read = self.number if strict else self.number_or_zero
        values = _quickly(elements, names)
        if values is None or not (np.abs(values) <= _LARGEST).all():
            values = np.array([read(found, name) for found in elements for name in names])
        return values.astype(np.float32).reshape(-1, len(names))

    def indices(self, elements: Sequence[Element], *names: str) -> Indices:
        values = _quickly(elements, names)
        if (
            values is None
            or not ((values >= 0) & (values < 2**32) & (values == values.round())).all()
        ):
            values = np.array([self.whole(found, name) for found in elements for name in names])
        return values.astype(np.uint32)


def _quickly(elements: Sequence[Element], names: Sequence[str]) -> NDArray[np.float64] | None:
    """Convert all values at once, or give None, after which `floats` finds the faulty line."""
    with suppress(ValueError):
        return np.array([float(found.get(name, "")) for found in elements for name in names])
    return None


def flag(element: Element, name: str, default: bool = False) -> bool:
    return element.get(name, str(default)).strip().lower() in ("true", "yes", "1", "on")


def quoted(text: str) -> str:
    return quoteattr(_NOT_XML.sub(" ", text))


def rows(template: str, *columns: NDArray[Any]) -> list[str]:
    """A line for each row of the columns. `%.9g` loses nothing of a 32-bit number."""
    return [template % tuple(row) for row in np.column_stack(columns).tolist()]


def numbers(tag: str, names: Iterable[str]) -> str:
    """A template for `rows`."""
    attributes = " ".join(f'{name}="%.9g"' for name in names)
    return f"<{tag} {attributes}/>"


def nested(opening: str, lines: Iterable[str]) -> list[str]:
    """The lines, indented, inside an element. `opening` is its tag and its attributes."""
    return [f"<{opening}>", *(f" {line}" for line in lines), f"</{opening.split()[0]}>"]


def as_file(lines: Iterable[str]) -> bytes:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""]).encode()


def animation_element(
    name: str, seconds: float, base: tuple[str, float] | None, tracks: list[str]
) -> list[str]:
    lines = nested("tracks", tracks)
    if base is not None:
        lines.append(
            f'<baseinfo baseanimationname={quoted(base[0])} basekeyframetime="{base[1]:.9g}"/>'
        )
    return nested(f'animation name={quoted(name)} length="{seconds:.9g}"', lines)
