"""How large an image for the screen is, as its header says."""

import struct
from pathlib import Path

from ...world.diagnostics import InputError, Location
from .media import type_of
from .reading import read_bytes

MAX_IMAGE_BYTES = 64 << 20
MAX_PIXELS = 8192 * 8192  # each takes four bytes or more once it is shown

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def refuse_large_image(file: Path, where: Location) -> None:
    try:
        width, height = image_size(read_bytes(file, MAX_IMAGE_BYTES))
    except (LookupError, struct.error):
        return  # whatever shows it will pass it over
    if width * height > MAX_PIXELS:
        size = f"{width:,} by {height:,} pixels"
        raise InputError(f"{file.name} has {size}, more than 8,192 by 8,192; scale it down", where)


def image_size(data: bytes) -> tuple[int, ...]:
    """The width and height, which are 0 for a kind that browsers do not show."""
    match type_of(data):
        case "image/png":
            return struct.unpack_from(">16xII", data)
        case "image/gif":
            return struct.unpack_from("<6xHH", data)
        case "image/bmp":
            layout = "<18xHH" if data[14] == 12 else "<18xii"  # by the length of its header
            return tuple(map(abs, struct.unpack_from(layout, data)))
        case "image/jpeg":
            return _jpeg_size(data)
        case "image/webp":
            return _webp_size(data)
    return 0, 0


def _jpeg_size(data: bytes) -> tuple[int, ...]:
    at = 2
    while data[at] == 0xFF:
        if data[at + 1] in _JPEG_FRAMES:
            return struct.unpack_from(">5xHH", data, at)[::-1]
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    return 0, 0


def _webp_size(data: bytes) -> tuple[int, ...]:
    if data[12:16] == b"VP8X":
        return tuple(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27))
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<21xI", data)
        return 1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF)
    return tuple(side & 0x3FFF for side in struct.unpack_from("<26xHH", data))
