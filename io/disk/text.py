"""Reads text, and the numbers in it, as people save them."""

import codecs
import math
import re
from pathlib import Path

from ...world.diagnostics import InputError, Location, Report
from .reading import read_bytes

MAX_TEXT_BYTES = 64 << 20
MAX_LINES = 2_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, report: Report) -> str:
    """The file's text, with every line ending as one newline."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        where = Location(str(path), data.count(b"\n", 0, error.start) + 1)
        if encoding != "utf-8":
            raise InputError(f"the text is not valid {encoding.upper()}", where) from error
        text = data.decode("cp1252", "replace")
        report.warn("this is not UTF-8, so it was read as Windows-1252", where)
    if "\0" in text:
        raise InputError("this is a binary file, not text", Location(str(path)))
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if text.count("\n") > MAX_LINES:
        raise InputError(f"the file has more than {MAX_LINES:,} lines", Location(str(path)))
    return text


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: in mostly Latin text, every second byte is zero.
    even, odd = data[0:200:2], data[1:200:2]
    if odd.count(0) * 2 > len(odd) and not even.count(0):
        return "utf-16-le"
    if even.count(0) * 2 > len(even) and not odd.count(0):
        return "utf-16-be"
    return "utf-8"


_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def parse_number(text: str, what: str, where: Location) -> float:
    """A finite number. `what` names it in the error, such as "the width of <geom>"."""
    cleaned = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(cleaned) and math.isfinite(value := float(cleaned)):
        return value
    hint = "; write decimals with a point, not a comma" if re.search(r"\d,\d", text) else ""
    raise InputError(f"{what} is '{text[:40]}', which is not a finite number{hint}", where)
