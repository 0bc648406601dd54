"""File names that mean the same on Windows, macOS and Linux."""

import re
import unicodedata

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
