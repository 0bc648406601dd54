"""Chooses what each instance shows: its full geometry, a proxy, a box, or nothing.

An instance is an Empty, and shows by instancing a collection. None is ever disabled, so every
matrix stays right, and geometry that is not shown is not loaded.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import Object

from ...io.scenegraph.document import ALEMBIC, LOD_GROUP, XML, Lod, unchosen_levels
from ...io.scenegraph.references import FileFinder
from ...world.diagnostics import Location, Report
from ...world.steps import Steps
from .instances import file_type_of, folder_of, own
from .library import GeometryLibrary, is_ours, shows_geometry

_SETTINGS = ("display", "is_off", "remap", "source")


def with_sources(objects: Iterable[Object]) -> list[Object]:
    """The objects, and those of every XML file that they refer to."""
    found, seen = list(objects), set()
    for obj in found:
        if (source := own(obj).source) is not None and source not in seen:
            seen.add(source)
            found += source.all_objects
    return found


def children_of(objects: Iterable[Object]) -> defaultdict[Object | None, list[Object]]:
    """Each object's children in file order. `Object.children` would search all at each call."""
    children: defaultdict[Object | None, list[Object]] = defaultdict(list)
    for obj in sorted(objects, key=lambda obj: (not own(obj).order, own(obj).order, obj.name)):
        children[obj.parent].append(obj)
    return children


def with_descendants(roots: Iterable[Object], objects: Iterable[Object]) -> list[Object]:
    children, found = children_of(objects), list(roots)
    for obj in found:
        found += children.pop(obj, ())
    return list(dict.fromkeys(found))


def set_display(objects: Iterable[Object], mode: str, whole: Collection[Object] = ()) -> None:
    """Boxes stand for geometry, and for those in `whole` along with all that is below them."""
    for obj in objects:
        data = own(obj)
        if mode == "PROXY" and data.proxies:
            data.display = mode
        elif mode == "BOX" and obj in whole and data.has_bounds:
            data.display = "BOX"
        elif mode != "FULL" and file_type_of(data) == ALEMBIC:
            data.display = "BOX" if data.has_bounds or mode == "BOX" else "FULL"
        elif data.display != "FULL":
            data.display = "FULL"


def lod_of(obj: Object) -> Lod | None:
    data = own(obj)
    return Lod(data.tag, (data.weight,) if data.has_weight else None) if data.has_lod else None


def choose_levels(objects: Iterable[Object], tag: str, weight: float | None) -> None:
    """In each LOD group, the level with the tag, or else that with the nearest weight."""
    levels = (obj for obj in objects if obj.parent and own(obj.parent).group_type == LOD_GROUP)
    for siblings in children_of(levels).values():
        off = unchosen_levels([lod_of(obj) for obj in siblings], tag, weight)
        for number, obj in enumerate(siblings):
            own(obj).is_off = number in off


def show_level(level: Object, siblings: list[Object]) -> None:
    for obj in siblings:
        own(obj).is_off = obj != level and (own(obj).has_lod or not own(level).has_lod)


@contextmanager
def all_settings_or_none(objects: Iterable[Object]) -> Iterator[None]:
    """If the block fails, the settings that say what these objects show return."""
    before = [(obj, name, getattr(own(obj), name)) for obj in objects for name in _SETTINGS]
    try:
        yield
    except BaseException:
        for obj, name, value in before:
            if getattr(own(obj), name) != value:
                setattr(own(obj), name, value)
        raise


def refresh(objects: Iterable[Object], library: GeometryLibrary) -> Steps[None]:
    """Make the objects show what their settings say."""
    covers: dict[Object | None, bool] = {None: False}
    shown: dict[Object, Path | bpy.types.Collection | None] = {}
    others: dict[Object, bool] = {}
    for obj in objects:
        data = own(obj)
        is_off = _covers_children(obj.parent, covers) or _is_off(obj)
        current = obj.instance_collection
        if obj.type != "EMPTY" or (current is not None and not is_ours(current)):
            others[obj] = is_off
        elif is_off:
            shown[obj] = None
        elif data.file or current is not None or data.display != "FULL":
            shown[obj] = _content(obj, library)
    geometry = yield from library.geometry(f for f in shown.values() if isinstance(f, Path))
    for obj, is_off in others.items():
        _conceal(obj, is_off)
    for obj, found in shown.items():
        if isinstance(found, Path):
            found = geometry.get(found) or _box(obj, library)
        if obj.instance_collection != found:
            obj.instance_type = "NONE" if found is None else "COLLECTION"
            obj.instance_collection = found


def warn_of_missing_geometry(objects: Iterable[Object], report: Report) -> None:
    """Warn again at export of missing Alembic files, naming each file once."""
    seen = set()
    for obj in with_sources(objects):
        data = own(obj)
        if file_type_of(data) != ALEMBIC or shows_geometry(obj):
            continue
        if (key := (data.file, data.folder, data.remap)) not in seen:
            seen.add(key)
            file = FileFinder(data.remap).find(data.file, folder_of(data), Location(obj.name))
            if file is None or not file.is_file():
                message = f"its Alembic file {file or data.file} is missing, so it has no geometry"
                report.warn(message, Location(obj.name))


def _is_off(obj: Object) -> bool:
    parent = obj.parent
    return bool(own(obj).is_off and parent is not None and own(parent).group_type == LOD_GROUP)


def _covers_children(obj: Object | None, known: dict[Object | None, bool]) -> bool:
    unknown = []
    while obj is not None and obj not in known:
        unknown.append(obj)
        obj = obj.parent
    covers = known[obj]
    for below in reversed(unknown):
        covers = known[below] = covers or own(below).display != "FULL" or _is_off(below)
    return covers


def _content(obj: Object, library: GeometryLibrary) -> Path | bpy.types.Collection | None:
    data = own(obj)
    display, kind = data.display, file_type_of(data)
    if display == "PROXY" and data.proxies:
        proxy = data.proxies[min(data.active_proxy, len(data.proxies) - 1)]
        return library.find(obj, proxy.file) or _box(obj, library)
    if display == "FULL" and kind == ALEMBIC:
        return library.find(obj, data.file) or _box(obj, library)
    if display == "FULL" and kind in ("", XML):
        source: bpy.types.Collection | None = data.source
        return source if kind else None
    return _box(obj, library)


def _box(obj: Object, library: GeometryLibrary) -> bpy.types.Collection | None:
    return library.box(own(obj).bounds[:]) if own(obj).has_bounds else None


def _conceal(obj: Object, is_off: bool) -> None:
    """The user's own objects go and come with the level or group that they are in."""
    data = own(obj)
    if is_off and not (obj.hide_viewport or obj.hide_render):
        obj.hide_viewport = obj.hide_render = data.is_concealed = True
    elif not is_off and data.is_concealed:
        obj.hide_viewport = obj.hide_render = data.is_concealed = False
