"""XML for every format that uses it: safe parsing, and errors that name the line."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ...world.diagnostics import InputError, Location
from .reading import read_bytes
from .retyped import mended
from .text import MAX_TEXT_BYTES, parse_number

Element: TypeAlias = etree._Element

# A tag or an attribute takes some 300 bytes once it is parsed, however short it is.
MAX_ITEMS = 5_000_000


def parse_xml(path: Path, limit: int = MAX_TEXT_BYTES, if_too_large: str = "") -> Element:
    """The root element of a file of up to `limit` bytes."""
    return parse_xml_bytes(read_bytes(path, limit), path, if_too_large)


def parse_xml_bytes(data: bytes, path: Path, if_too_large: str = "") -> Element:
    """No entity is fetched or expanded."""
    if count_tags(data) + data.count(b"=") > MAX_ITEMS:
        message = f"the XML has more than the limit of {MAX_ITEMS:,} tags and attributes"
        raise InputError(message + if_too_large, Location(str(path)))
    # libxml2 counts lines by line feeds, which old Macs did not write.
    root = _root(data if b"\n" in data or b"\0" in data else data.replace(b"\r", b"\n"), path)
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise InputError("the file declares XML entities, which are not read", Location(str(path)))
    return root


def _root(data: bytes, path: Path) -> Element:
    """What is well-formed is taken as it is."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(data, parser)
    try:
        return etree.fromstring(mended(data), parser)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        message = "this is neither XML in UTF-8 nor in an encoding that it names; save it as UTF-8"
        raise InputError(message, Location(str(path), line)) from error
    except etree.XMLSyntaxError as error:
        cause = re.sub(r"\s*, line \d+, column \d+$", "", error.msg or "it is empty")
        where = Location(str(path), *error.position)
        raise InputError(f"this is not well-formed XML: {cause}", where) from error


def count_tags(data: bytes) -> int:
    """Without parsing, so a comment counts too, and in UTF-16 a closing tag."""
    return data.count(b"<") - data.count(b"</")


def location(path: Path, element: Element) -> Location:
    return Location(str(path), element.sourceline or 0)


def number(path: Path, element: Element, attribute: str, default: float | None = None) -> float:
    """The attribute as a finite number. It must be there unless there is a default."""
    text = element.get(attribute)
    if text is not None:
        return parse_number(text, f"'{attribute}' of <{element.tag!s}>", location(path, element))
    if default is None:
        raise InputError(f"<{element.tag!s}> has no '{attribute}'", location(path, element))
    return default
