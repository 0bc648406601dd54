"""The bytes of an image or a sound, and which kind they are."""

import re
from pathlib import Path

from ...world.space.materials import Texture
from .reading import read_bytes

# What browsers decode, by how a file begins.
_SIGNATURES = (
    (rb"\x89PNG", "image/png"),
    (rb"\xff\xd8\xff", "image/jpeg"),
    (rb"GIF8", "image/gif"),
    (rb"BM", "image/bmp"),
    (rb"RIFF....WEBP", "image/webp"),
    (rb"RIFF....WAVE", "audio/wav"),
    (rb"OggS", "audio/ogg"),
    (rb"fLaC", "audio/flac"),
    (rb"ID3|\xff[\xe0-\xff]", "audio/mpeg"),
    (rb"....ftyp", "audio/mp4"),  # and films, as the next
    (rb"\x1a\x45\xdf\xa3", "audio/webm"),
)


def bytes_of(source: Texture | Path | None) -> bytes:
    """Nothing, if it is missing."""
    if isinstance(source, Texture):
        return source.data or bytes_of(source.file)
    return read_bytes(source) if source is not None and source.is_file() else b""


def type_of(data: bytes) -> str:
    """Such as "image/png", or nothing for what browsers cannot decode."""
    return next((name for mark, name in _SIGNATURES if re.match(mark, data, re.DOTALL)), "")
