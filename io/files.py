"""Reads files as people save them."""

import codecs
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..world.diagnostics import InputError, Location, Report, WorldcueError

MAX_FILE_BYTES = 1 << 30
MAX_TEXT_BYTES = 64 << 20
MAX_LINES = 2_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def disk_errors_as(kind: type[WorldcueError]) -> Iterator[None]:
    """Even asking whether a file exists can fail, as in a folder that may not be entered."""
    try:
        yield
    except OSError as error:
        where = Location(str(error.filename or ""))
        raise kind(f"cannot use the file: {error.strerror or error}", where) from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    where = Location(str(path))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a file", where)
        if status.st_size > limit:
            raise InputError(f"the file is larger than the limit of {limit >> 20} MB", where)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the file: {cause}", where) from error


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
