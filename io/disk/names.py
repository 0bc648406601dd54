"""File names that mean the same on Windows, macOS and Linux."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ...world.diagnostics import Location, Report

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
# Windows takes these for devices, in any folder and with any extension.
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I)


def is_device(name: str) -> bool:
    return _DEVICE.match(name) is not None


def portable_name(name: str) -> str:
    """The name, changed only where a system would refuse it, hide it or take it for another."""
    name = _FORBIDDEN.sub("_", name).lstrip(".").rstrip(". ") or "_"
    return _DEVICE.sub(r"\1_", name, count=1) if is_device(name) else name


def folded(name: str) -> str:
    """What is the same for all the names that Windows or macOS takes for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def warn_of_unportable(files: Iterable[Path], report: Report) -> None:
    """Warn of file names that another system would refuse. The user chose them, so they stay."""
    seen: dict[str, Path] = {}
    for file in files:
        where = Location(str(file))
        if portable_name(name := file.name.lstrip(".")) != name:
            report.warn("Windows does not allow this file's name", where)
        if (twin := seen.setdefault(folded(str(file)), file)) != file:
            report.warn(f"on Windows and macOS this is the same file as {twin}", where)
