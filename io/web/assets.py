"""Textures and sounds: inside a page, or in a folder beside a .wrl or .x3d."""

import base64
import re
from pathlib import Path
from urllib.parse import quote

from ...world.space.materials import Texture
from ..disk.names import folded, portable_name
from ..disk.reading import read_bytes
from .x3d.nodes import Target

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
    (rb"....ftyp", "audio/mp4"),
)


def media_type(source: Texture | Path | None) -> str | None:
    """None if the image or sound is missing, or if browsers cannot decode it."""
    wanted = "image" if isinstance(source, Texture) else "audio"
    if isinstance(source, Texture) and source.data is not None:
        start = source.data[:16]
    else:
        file = source.file if isinstance(source, Texture) else source
        start = read_bytes(file)[:16] if file is not None and file.is_file() else b""
    found = next((name for mark, name in _SIGNATURES if re.match(mark, start, re.DOTALL)), "")
    return found if found.startswith(wanted) else None


class Assets:
    def __init__(self, path: Path, target: Target) -> None:
        self.files: dict[Path, bytes] = {}
        self._folder = None if target is Target.PAGE else path.with_name(f"{path.stem}_files")
        self._urls: dict[bytes, str] = {}

    def url(self, source: Texture | Path | None) -> str | None:
        if source is None or (kind := media_type(source)) is None:
            return None
        if isinstance(source, Texture):
            data = source.data or read_bytes(source.file or Path())
        else:
            data = read_bytes(source)
        if data not in self._urls:
            self._urls[data] = self._store(source.name, data, kind)
        return self._urls[data]

    def _store(self, name: str, data: bytes, kind: str) -> str:
        if self._folder is None:
            return f"data:{kind};base64,{base64.b64encode(data).decode()}"
        name = portable_name(re.sub(r"[^\w.-]", "_", name))
        while any(folded(path.name) == folded(name) for path in self.files):
            name = f"{len(self.files)}_{name}"
        self.files[self._folder / name] = data
        return quote(f"{self._folder.name}/{name}")
