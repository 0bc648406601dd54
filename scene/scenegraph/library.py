"""The collections that instances show: each Alembic file once, and each size of box once."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Context, Object

from ...io.scenegraph.references import FileFinder
from ...world.diagnostics import InputError, Location, Report
from ...world.space.shapes import Box
from ...world.steps import Steps
from ..blender.units import metres_per_unit
from ..objects.primitives import build_primitive
from . import alembic
from .instances import folder_of, own

SOURCE = "worldcue_source"  # the custom property that says what a collection of ours shows
_UNIT = "worldcue_unit"  # the Unit Scale that it was built for, if that is not 1

_BOX = "Worldcue Box"
_THINNEST = 1e-6


def is_ours(collection: Collection) -> bool:
    return collection.get(SOURCE) is not None


def unit_of(collection: Collection) -> float:
    return float(collection.get(_UNIT, 1.0))


def mark_as_ours(collection: Collection, source: str, unit: float) -> None:
    collection[SOURCE] = source
    if unit != 1:
        collection[_UNIT] = unit


def shows_geometry(obj: Object) -> bool:
    shown = obj.instance_collection
    return shown is not None and not str(shown.get(SOURCE)).startswith("box ")


class GeometryLibrary:
    """Loads each Alembic file once. With `is_checked`, missing ones were already warned of."""

    def __init__(
        self, context: Context, report: Report, root: Path | None = None, is_checked: bool = False
    ) -> None:
        self.context, self.report, self.root, self.is_checked = context, report, root, is_checked
        self.unit = metres_per_unit(context.scene)
        self.collections: dict[str, Collection] = {
            found[SOURCE]: found
            for found in bpy.data.collections
            if is_ours(found) and unit_of(found) == self.unit
        }
        self.files: dict[tuple[str, str, str], Path | None] = {}
        self.cube: bpy.types.Mesh | None = None

    def find(self, obj: Object, reference: str) -> Path | None:
        """The Alembic file that the object means, if it is there."""
        data = own(obj)
        if (key := (reference, data.folder, data.remap)) not in self.files:
            file = FileFinder(data.remap, self.root).find(
                reference, folder_of(data), Location(obj.name)
            )
            if file is None or file.suffix.lower() != ".abc" or not file.is_file():
                file = None
                if not self.is_checked:
                    self.report.warn(f"there is no Alembic file {reference}", Location(obj.name))
            self.files[key] = file
        return self.files[key]

    def geometry(self, files: Iterable[Path]) -> Steps[dict[Path, Collection]]:
        """Those of the files that can be read. One that has changed on disk is read again."""
        keys = {file: f"{file} {file.stat().st_mtime_ns}" for file in sorted(set(files))}
        if wanted := [file for file, key in keys.items() if key not in self.collections]:
            loaded = yield from alembic.load(self.context, wanted, 1 / self.unit)
            for file, found in loaded.items():
                if isinstance(found, InputError):
                    cause = found.diagnostics[0].message
                    self.report.warn(f"this geometry is not shown: {cause}", Location(str(file)))
                else:
                    self.keep(keys[file], found)
        return {
            file: self.collections[key] for file, key in keys.items() if key in self.collections
        }

    def box(self, bounds: tuple[float, ...]) -> Collection | None:
        """A wire box, which is solid in Play and not rendered."""
        left, right, bottom, top, back, front = (end / self.unit for end in bounds)
        size = (right - left, front - back, top - bottom)
        if min(size) < 0:  # how Maya says that there is nothing
            return None
        if (key := f"box {bounds}") not in self.collections:
            self.cube = self.cube or build_primitive(Box(), _BOX)
            name = f"{_BOX} {len(self.collections):06}"  # Blender adds sorted names fastest
            obj: Any = bpy.data.objects.new(name, self.cube)
            obj.location = ((left + right) / 2, -(back + front) / 2, (bottom + top) / 2)
            obj.scale = [max(length, _THINNEST) for length in size]
            obj.display_type, obj.hide_render = "WIRE", True
            self.keep(key, bpy.data.collections.new(name)).objects.link(obj)
        return self.collections[key]

    def keep(self, key: str, collection: Collection) -> Collection:
        mark_as_ours(collection, key, self.unit)
        self.collections[key] = collection
        return collection
