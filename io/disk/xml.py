"""XML for every format that uses it: safe parsing, and errors that name the line."""

import re
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ...world.diagnostics import InputError, Location, Report
from .curly_quotes import straighten_quotes
from .reading import read_bytes
from .text import MAX_TEXT_BYTES, decode, first_non_ascii, parse_number, with_plain_line_ends

Element: TypeAlias = etree._Element

# A tag or an attribute takes some 300 bytes once it is parsed, however short it is.
MAX_ITEMS = 5_000_000

_UNREADABLE = "this is neither XML in UTF-8 nor in an encoding that it names; save it as UTF-8"
_DECLARATION = re.compile(r"\s*+<\?xml\s[^>]*>")
# A declared UTF is ignored, since editors convert between those and leave the declaration.
_LEGACY_ENCODING = re.compile(rb"\s*+<\?xml\s[^>]*?encoding\W++(?!(?i:utf))([\w.-]+)")


def parse_xml(
    path: Path, report: Report, limit: int = MAX_TEXT_BYTES, if_too_large: str = ""
) -> Element:
    """The root element of a file of up to `limit` bytes."""
    return parse_xml_bytes(read_bytes(path, limit), path, report, if_too_large)


def parse_xml_bytes(data: bytes, path: Path, report: Report, if_too_large: str = "") -> Element:
    """The root element. No entity is fetched or expanded."""
    if count_tags(data) + data.count(b"=") > MAX_ITEMS:
        message = f"the XML has more than the limit of {MAX_ITEMS:,} tags and attributes"
        raise InputError(message + if_too_large, Location(str(path)))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(_for_parser(data, path, report), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r"\s*, line \d+, column \d+$", "", error.msg or "it is empty")
        where = Location(str(path), *error.position)
        raise InputError(f"this is not well-formed XML: {cause}", where) from error
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise InputError("the file declares XML entities, which are not read", Location(str(path)))
    return root


def _for_parser(data: bytes, path: Path, report: Report) -> bytes:
    """As UTF-8 without a declaration, and with every line where it was."""
    named = _LEGACY_ENCODING.match(data)
    try:
        text, is_valid = (data.decode(named[1].decode()), True) if named else decode(data)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(_UNREADABLE, Location(str(path), line)) from error
    except LookupError:
        return data  # libxml2 knows a few encodings that Python does not, such as windows-874
    if "\0" in text:
        return data  # UTF-32 without a mark, which libxml2 reads too, or no text at all
    text = with_plain_line_ends(text)
    if not is_valid:
        raise InputError(_UNREADABLE, first_non_ascii(text, path))
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    return straighten_quotes(text, path, report).encode()


def count_tags(data: bytes) -> int:
    """Roughly how many elements there are: comments count too, and in UTF-16 closing tags."""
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
