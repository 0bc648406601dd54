"""Finds the files that a .blend names, also after its project folder has moved.

An import stores absolute paths, because Blender does not rebase an add-on's relative ones on Save
As or on appending.
"""

# Unlike the methods of a Path, `exists` and `isfile` never raise.
# ruff: noqa: PTH110, PTH113

from collections.abc import Iterator
from os.path import exists, isfile
from pathlib import Path, PureWindowsPath

import bpy
from bpy.types import Library


def find_file(path: str, library: Library | None = None) -> Path:
    named = Path(bpy.path.abspath(path, library=library))
    if exists(named):
        return named
    return next((p for p in _nearby(path, library) if isfile(p)), named)


def find_folder(path: str, holding: str) -> Path:
    """The project may have been renamed too, so a folder `holding` that file wins."""
    named = Path(bpy.path.abspath(path or "//"))
    if exists(named):
        return named
    inside = holding.replace("\\", "/").lstrip("/")
    folders = filter(exists, _nearby(path, None))
    return min(folders, key=lambda folder: not exists(folder / inside), default=named)


def _nearby(path: str, library: Library | None) -> Iterator[Path]:
    """Each ending of an absolute path, longest first, in the .blend's folder and the one above."""
    stored = PureWindowsPath(path)  # which takes either kind of slash
    if stored.root and not path.startswith("//") and bpy.data.filepath:
        home = Path(bpy.path.abspath("//", library=library))
        for start in range(1, len(stored.parts) + 1):
            yield from (folder.joinpath(*stored.parts[start:]) for folder in (home, home.parent))
