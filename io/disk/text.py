"""Reads text, and the numbers in it, as people save them."""

import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ...world.diagnostics import InputError, Location, Report
from .reading import read_bytes

MAX_TEXT_BYTES = 64 << 20
MAX_LINES = 2_000_000

# By which of the first two bytes is zero, as one is in UTF-16 that has no byte-order mark.
_ENCODINGS = {
    -1: ["utf_8", "utf_16", "utf_32"],
    0: ["utf_32", "utf_16_be"],
    1: ["utf_16_le"],
}


def decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether it was a form of Unicode. Other bytes count as Windows-1252."""
    # With no sample to judge, the first encoding that fits wins. Judged by their looks, some
    # short files of valid UTF-8 would be taken for Windows-1252, or for Chinese in UTF-16.
    found = from_bytes(
        data,
        cp_isolation=_ENCODINGS[data.find(0, 0, 2)],
        chunk_size=0,
        steps=1,
        preemptive_behaviour=False,
    ).best()
    return (str(found), True) if found is not None else (data.decode("cp1252", "replace"), False)


def read_text(path: Path, report: Report) -> str:
    """The file's text, with every line ending as one newline."""
    text, is_unicode = decode(read_bytes(path, MAX_TEXT_BYTES))
    if "\0" in text:
        raise InputError("this is a binary file, not text", Location(str(path)))
    text = with_plain_line_ends(text)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"the file has more than {MAX_LINES:,} lines", Location(str(path)))
    if not is_unicode:
        report.warn(
            "this is not UTF-8, so it was read as Windows-1252", first_non_ascii(text, path)
        )
    return text


def with_plain_line_ends(text: str) -> str:
    """Also without the mark with which DOS ended a file."""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def first_non_ascii(text: str, path: Path) -> Location:
    found = re.search(r"[^\0-\x7f]", text)
    return Location(str(path), text.count("\n", 0, found.start() if found else 0) + 1)


_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def parse_number(text: str, what: str, where: Location) -> float:
    """A finite number. `what` names it in the error, such as "the width of <geom>"."""
    cleaned = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(cleaned) and math.isfinite(value := float(cleaned)):
        return value
    hint = "; write decimals with a point, not a comma" if re.search(r"\d,\d", text) else ""
    raise InputError(f"{what} is '{text[:40]}', which is not a finite number{hint}", where)
