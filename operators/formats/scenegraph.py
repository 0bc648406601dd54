"""File > Import and Export for ScenegraphXML."""

import os
from pathlib import Path
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context

from ...io.disk.writing import Files
from ...io.options import Options
from ...scene.stored.scenegraph import DISPLAYS, REMAP_HELP
from ...world.diagnostics import Report
from ...world.gc_pause import collector_paused
from ...world.steps import Steps
from .base import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries

_LABEL = "Katana ScenegraphXML (.xml)"
TAG_HELP = "Show the level of detail that has this tag, such as 'hi'"
WEIGHT_HELP = "Where no level has the tag, show the one whose weight is nearest to this"


def _draw(operator: Any, *names: str) -> None:
    operator.layout.use_property_split, operator.layout.use_property_decorate = True, False
    for name in names:
        operator.layout.prop(operator, name)


class ImportScenegraph(ImportOperator):
    """Add a ScenegraphXML set, with its Alembic geometry, references and animation"""

    bl_idname, bl_label = "worldcue.import_scenegraph", "Import ScenegraphXML"
    menu_label, extensions = _LABEL, (".xml",)

    display: EnumProperty(name="Display", items=DISPLAYS)
    lod_tag: StringProperty(name="LOD Tag", description=TAG_HELP)
    lod_weight: FloatProperty(name="LOD Weight", description=WEIGHT_HELP, default=1.0)
    remap: StringProperty(name="Remap", description=REMAP_HELP)
    root: StringProperty(
        name="Root",
        description="A folder that the references may not leave. If empty, they may lead anywhere",
        options={"SKIP_SAVE"},
    )
    set_frame_range: BoolProperty(
        name="Set Frame Range",
        description="Give the scene the frames of the file's animation, if it has any",
        default=True,
    )

    def import_file(
        self, context: Context, path: Path, report: Report, options: Options
    ) -> Steps[object]:
        from ...io.scenegraph.references import REMAP_VARIABLE, FileFinder
        from ...scene.scenegraph.building import ImportSettings, import_scenegraph

        remap = self.remap or os.environ.get(REMAP_VARIABLE, "")
        finder = FileFinder(remap, absolute(self.root) if self.root else None)
        settings = ImportSettings(
            finder, self.display, self.lod_tag, self.lod_weight, self.set_frame_range
        )
        return import_scenegraph(context, path, report, settings)

    def draw(self, context: Context) -> None:
        _draw(self, "display", "lod_tag", "lod_weight", "remap", "root", "set_frame_range")


class ExportScenegraph(ExportOperator):
    """Write the scene as ScenegraphXML, with meshes as Alembic and animation as channel files"""

    bl_idname, bl_label = "worldcue.export_scenegraph", "Export ScenegraphXML"
    menu_label, extensions = _LABEL, (".xml",)

    def make_files(self, context: Context, path: Path, report: Report) -> Steps[Files]:
        from ...scene.scenegraph.exporting import scene_files

        with collector_paused():
            return (yield from scene_files(context, path, report, self.selected_only))


CLASSES = (ImportScenegraph, ExportScenegraph, drop_handler(ImportScenegraph))
register, unregister = menu_entries(ImportScenegraph, ExportScenegraph)
