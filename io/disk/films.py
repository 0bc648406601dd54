"""How long an MP4 or WebM film is, as its header says."""

import math
import struct
from pathlib import Path

from .reading import read_bytes

_WEBM = b"\x1a\x45\xdf\xa3"
# Matroska's element ids.
_SEGMENT, _INFO, _TIMESTAMP_SCALE, _DURATION = 0x18538067, 0x1549A966, 0x2AD7B1, 0x4489


def film_length(file: Path) -> float | None:
    data = memoryview(read_bytes(file))
    try:
        seconds = _webm_length(data) if data[:4] == _WEBM else _mp4_length(data)
    except (LookupError, ZeroDivisionError, struct.error):
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def _mp4_length(data: memoryview) -> float:
    header = _box(_box(data, b"moov"), b"mvhd")
    ticks_a_second, ticks = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    return float(ticks / ticks_a_second)


def _box(data: memoryview, wanted: bytes) -> memoryview:
    while True:
        (size, name), start = struct.unpack_from(">I4s", data), 8
        if size == 1:
            (size,), start = struct.unpack_from(">8xQ", data), 16
        size = max(size, start) if size else len(data)  # 0: up to the end
        if name == wanted:
            return data[start:size]
        data = data[size:]


def _webm_length(data: memoryview) -> float:
    info = _element(_element(data, _SEGMENT), _INFO)
    duration = _element(info, _DURATION)
    (ticks,) = struct.unpack(">d" if len(duration) == 8 else ">f", duration)
    return float(ticks * int.from_bytes(_element(info, _TIMESTAMP_SCALE)) / 1e9)


def _element(data: memoryview, wanted: int) -> memoryview:
    """An id and a size each say by their leading zeros how many bytes they have."""
    while True:
        id_end = 9 - data[0].bit_length()
        width = 9 - data[id_end].bit_length()
        start = id_end + width
        end = start + (int.from_bytes(data[id_end:start]) & (1 << 7 * width) - 1)
        if int.from_bytes(data[:id_end]) == wanted:
            return data[start:end]
        data = data[end:]
