"""Points a .blend at its own project's files after the project was moved or copied.

An import stores absolute paths, because Blender does not rebase an add-on's relative ones on Save
As or on appending. So the .blend notes the folder that it is saved in. If it is opened from
another, each path that has a counterpart there moves to it.
"""

# Unlike the method of a Path, `exists` never raises.
# ruff: noqa: PTH110

import ntpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from os.path import exists, normpath
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Object

from ...world.logic.rules import Receiver
from ...world.logic.terms import KINDS, Form, fields_of
from .access import Owner, stored
from .trees import all_behaviours

B = TypeVar("B", bound=ID)


def _ours(blocks: Iterable[B]) -> Iterator[B]:
    """The local blocks that have Worldcue data. Reading another's would add an empty group."""
    return (b for b in blocks if b.library is None and b.is_property_set("worldcue"))


def _terms(objects: Iterable[Owner]) -> Iterator[Any]:
    items = (item for obj in _ours(objects) for item in stored(obj).logic)
    return (row for item in items for row in item.terms if row.kind in KINDS)


def _file_fields(objects: Iterable[Owner]) -> Iterator[tuple[Any, str]]:
    for row in _terms(objects):
        yield from ((row, name) for name in fields_of(KINDS[row.kind], Form.FILE))


def rebase(objects: Iterable[Object], change: Callable[[str], str]) -> None:
    """Put the path of each file that these objects' logic names through a function."""
    for row, name in _file_fields(objects):
        if path := getattr(row, name):
            setattr(row, name, change(path))


def _stored_paths() -> Iterator[tuple[Any, str, list[str]]]:
    """Each path's group and property, and for a folder, the files that are looked for in it."""
    owners = (*bpy.data.objects, *all_behaviours())
    yield from ((row, name, []) for row, name in _file_fields(owners))
    for obj in _ours(bpy.data.objects):
        instance = stored(obj).instance
        yield instance, "folder", [instance.file, *(proxy.file for proxy in instance.proxies)]
    for home in _ours(bpy.data.collections):
        receivers = (row for row in _terms(home.objects) if KINDS[row.kind] is Receiver)
        yield stored(home).model, "root", [Receiver(row.url).address for row in receivers]


def _counterpart(path: str, old_home: str, new_home: Path) -> Path | None:
    """Where an absolute path of any system would be, had it moved along with the .blend."""
    if path.startswith("//") or not PureWindowsPath(path).root:
        return None
    try:
        relative = ntpath.relpath(path, old_home)
    except ValueError:  # on another drive
        return None
    return Path(normpath(new_home / relative.replace("\\", "/")))


def _make_absolute() -> None:
    """Make the stored paths absolute that Blender's file browser made relative to the .blend."""
    for group, name, _ in _stored_paths():
        if (path := getattr(group, name)).startswith("//"):
            setattr(group, name, normpath(bpy.path.abspath(path)))


def _follow(old_home: str, new_home: Path) -> None:
    users: defaultdict[str, list[tuple[Any, str]]] = defaultdict(list)
    contents: defaultdict[str, set[str]] = defaultdict(set)
    for group, name, files in _stored_paths():
        users[path := getattr(group, name)].append((group, name))
        contents[path].update(file.replace("\\", "/").lstrip("/") for file in files if file)
    for path, places in users.items():
        new = _counterpart(path, old_home, new_home)
        if new is None or not exists(new):
            continue
        # Where the .blend has moved alone, its new folder is no copy of the old one.
        if new.is_file() or not exists(path) or any(exists(new / f) for f in contents[path]):
            for group, name in places:
                setattr(group, name, str(new))


@persistent  # type: ignore[untyped-decorator]
def _note_folder(file: str, *_others: Any) -> None:
    if not (file and any(_ours(chain(bpy.data.collections, bpy.data.objects)))):
        return
    home = Path(file).absolute().parent
    if bpy.data.filepath and home != Path(bpy.data.filepath).parent:
        _make_absolute()
    for scene in bpy.data.scenes:
        if scene.library is None:
            stored(scene).saved_in = str(home)


@persistent  # type: ignore[untyped-decorator]
def _follow_move(*_arguments: Any) -> None:
    old_home = next(filter(None, (stored(s).saved_in for s in _ours(bpy.data.scenes))), "")
    new_home = Path(bpy.data.filepath).parent
    if old_home and bpy.data.filepath and old_home != str(new_home):
        _follow(old_home, new_home)


def register() -> None:
    bpy.app.handlers.save_pre.append(_note_folder)
    bpy.app.handlers.load_post.append(_follow_move)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(_note_folder)
    bpy.app.handlers.load_post.remove(_follow_move)
