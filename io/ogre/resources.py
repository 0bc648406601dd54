"""Finds the files that a script names. OGRE looks them up by name in all its resource folders."""

import os
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PureWindowsPath

from ...world.diagnostics import NOWHERE, InputError, Location, Report
from ..disk.places import locate

MAX_SEARCHED_FILES = 100_000
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".dds", ".tga", ".bmp", ".tif", ".tiff", ".gif", ".exr", ".hdr"),
    *(".webp", ".psd", ".ktx", ".pkm", ".pvr", ".astc"),
)


class ResourceFolders:
    """The files below the folder that is being read, and below the root if there is one."""

    def __init__(self, folder: Path, root: Path | None) -> None:
        self.folder, self.root = folder.resolve(), root and root.resolve()

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        top = self.root or self._inside(self.folder / "textures")
        if top is None:
            return {}
        found: dict[str, Path] = {}
        # A folder counts too, so that a tree of empty ones also ends.
        paths = (Path(at, name) for at, _, names in os.walk(top) for name in ["", *names])
        for path in sorted(islice(paths, MAX_SEARCHED_FILES)):
            found.setdefault(path.name.casefold(), path)
        return found

    def scripts(self) -> list[Path]:
        """Those in the folder, and then those elsewhere below the root."""
        try:
            paths = sorted(self.folder.iterdir())
        except OSError:
            paths = []
        paths += self._by_name.values() if self.root else []
        named = (path for path in paths if path.suffix.lower() == ".material")
        return list(filter(None, map(self._file, dict.fromkeys(named))))

    def _area_of(self, path: Path) -> Path:
        return self.root if self.root and path.is_relative_to(self.root) else self.folder

    def _inside(self, path: Path) -> Path | None:
        """Where the path leads, unless a link takes it out of the folder and the root."""
        for area in filter(None, (self.root, self.folder)):
            with suppress(InputError):
                return locate(path.parent, path.name, area, NOWHERE)
        return None

    def _file(self, path: Path) -> Path | None:
        found = self._inside(path)
        return found if found and _is_file(found) else None

    def find(self, reference: str, where: Location, report: Report) -> Path | None:
        """The file that the script at `where` means. It is an error to lead out of a root."""
        folder, spelled = Path(where.file).parent, PureWindowsPath(reference)
        inside = self._area_of(folder.resolve())
        if spelled.drive:
            relative = spelled.name  # the author's own disk
        elif spelled.root:
            relative = reference.lstrip("/\\")
            folder = inside = self.root or _root_above(folder, spelled)
        else:
            relative = reference
        try:
            path = locate(folder, relative, inside, where)
        except InputError as error:
            if self.root:
                raise
            report.warn(error.diagnostics[0].message, where)
            return None
        if _is_file(path):
            return path
        found = self._by_name.get(spelled.name.casefold())
        return found and self._file(found)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file fails on a name that is too long


def _root_above(folder: Path, reference: PureWindowsPath) -> Path:
    """For /media/a.png, the folder that holds the `media` in which the script itself is."""
    first = "".join(reference.parts[1:2]).casefold()
    above = (found for found in (folder, *folder.parents) if found.name.casefold() == first)
    return next((found.parent for found in above if len(found.parts) > 2), folder)
