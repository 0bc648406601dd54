"""The textures and sounds that can be published, and the folder for them beside a .wrl or .x3d."""

import re
from pathlib import Path
from urllib.parse import quote

from ...world.model import Resource
from ...world.space.materials import Texture
from ..disk.media import bytes_of, type_of
from ..disk.names import folded, portable_name


def media_type(source: Texture | Path | None) -> str | None:
    """None if the image or sound is missing, or if browsers cannot decode it."""
    found = type_of(bytes_of(source))
    return found if found.startswith("image" if isinstance(source, Texture) else "audio") else None


def image_bytes(resource: Resource | None) -> bytes:
    """Nothing if the image is missing, or if browsers cannot decode it."""
    content = bytes_of(resource.file if resource else None)
    return content if type_of(content).startswith("image") else b""


class Assets:
    def __init__(self, path: Path) -> None:
        self.files: dict[Path, bytes] = {}
        self._folder = path.with_name(f"{path.stem}_files")
        self._urls: dict[bytes, str] = {}

    def url(self, source: Texture | Path | None) -> str | None:
        if source is None or media_type(source) is None:
            return None
        if (data := bytes_of(source)) not in self._urls:
            self._urls[data] = self._store(source.name, data)
        return self._urls[data]

    def _store(self, name: str, data: bytes) -> str:
        name = portable_name(re.sub(r"[^\w.-]", "_", name))
        while any(folded(path.name) == folded(name) for path in self.files):
            name = f"{len(self.files)}_{name}"
        self.files[self._folder / name] = data
        return quote(f"{self._folder.name}/{name}")
