"""The textures and sounds that can be published, and the folder for them beside a .wrl or .x3d."""

import re
from pathlib import Path
from urllib.parse import quote

from ...world.diagnostics import OutputError
from ...world.logic.sensors import Video
from ...world.logic.terms import descend
from ...world.model import Resource, World
from ...world.space.materials import Texture
from ..disk.media import bytes_of, type_of
from ..disk.names import folded, portable_name
from . import survey

MAX_SHOWN_BYTES = 200 << 20  # a page is one text, which takes some six times that to make


def refuse_heavy_page(world: World) -> None:
    """By its films and its screen's images, before any of them is read."""
    sizes: dict[Path, int] = {}
    for found, _ in survey.declarations(world):
        for term in () if found.muted else descend(found.term):
            name = term.file if isinstance(term, Video) else survey.image_of(term)
            file = world.resources.get(name, Resource()).file
            if file is not None and file not in sizes and file.is_file():
                sizes[file] = file.stat().st_size
                if sum(sizes.values()) > MAX_SHOWN_BYTES:
                    limit = f"the limit of {MAX_SHOWN_BYTES >> 20} MB for a page"
                    message = f"with {file.name}, the films and the screen's images pass {limit}"
                    raise OutputError(message, found.note.where)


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
