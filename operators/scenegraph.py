"""File > Import and Export for ScenegraphXML, and the buttons of its panel."""

import os
from pathlib import Path
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..io.options import Options
from ..io.output import write_files
from ..scene.scenegraph_properties import DISPLAYS, REMAP_HELP
from ..scene.stored import stored
from ..scene.transfer import all_or_nothing
from ..world.diagnostics import InputError, Report
from .files import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries
from .reporting import ReportingOperator

_LABEL = "Katana ScenegraphXML (.xml)"
_TAG_HELP = "Show the level of detail that has this tag, such as 'hi'"
_WEIGHT_HELP = "Where no level has the tag, show the one whose weight is nearest to this"


def _draw(operator: Any, *names: str) -> None:
    operator.layout.use_property_split, operator.layout.use_property_decorate = True, False
    for name in names:
        operator.layout.prop(operator, name)


class ImportScenegraph(ImportOperator):
    """Add a ScenegraphXML set, with its Alembic geometry, references and animation"""

    bl_idname, bl_label = "worldcue.import_scenegraph", "Import ScenegraphXML"
    menu_label, extensions = _LABEL, (".xml",)

    display: EnumProperty(name="Display", items=DISPLAYS)
    lod_tag: StringProperty(name="LOD Tag", description=_TAG_HELP)
    lod_weight: FloatProperty(name="LOD Weight", description=_WEIGHT_HELP, default=1.0)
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

    def import_file(self, context: Context, path: Path, report: Report, options: Options) -> None:
        from ..io.scenegraph.references import REMAP_VARIABLE, Finder
        from ..scene.scenegraph.build import Settings, import_scenegraph

        remap = self.remap or os.environ.get(REMAP_VARIABLE, "")
        finder = Finder(remap, absolute(self.root) if self.root else None)
        settings = Settings(
            finder, self.display, self.lod_tag, self.lod_weight, self.set_frame_range
        )
        import_scenegraph(context, path, report, settings, options.progress)

    def draw(self, context: Context) -> None:
        _draw(self, "display", "lod_tag", "lod_weight", "remap", "root", "set_frame_range")


class ExportScenegraph(ExportOperator):
    """Write the scene as ScenegraphXML, with meshes as Alembic and animation as channel files"""

    bl_idname, bl_label = "worldcue.export_scenegraph", "Export ScenegraphXML"
    menu_label, extensions = _LABEL, (".xml",)

    def export_file(self, context: Context, path: Path, report: Report, options: Options) -> None:
        from ..scene.scenegraph.export import scene_files

        write_files(scene_files(context, path, report, self.selected_only, options.progress))


class _Switch(ReportingOperator):
    """Changes instances' settings, and then has them show what those say."""

    bl_options = {"REGISTER", "UNDO"}

    def change(self, context: Context, objects: list[Object]) -> None:
        raise NotImplementedError

    def run(self, context: Context, report: Report) -> None:
        from ..scene.scenegraph.display import refresh, with_sources
        from ..scene.scenegraph.library import Library

        assert context.scene is not None
        objects = with_sources(context.scene.objects)
        self.change(context, objects)
        refresh(objects, Library(context, report))


class SetDisplay(_Switch):
    """Show full geometry, proxies or boxes"""

    bl_idname, bl_label = "worldcue.scenegraph_display", "Set Display"

    mode: EnumProperty(name="Display", items=DISPLAYS)
    selected_only: BoolProperty(
        name="Selected Only",
        description="Switch the selected instances and those below them, not the whole scene",
        options={"SKIP_SAVE"},
    )

    def change(self, context: Context, objects: list[Object]) -> None:
        from ..scene.scenegraph.display import set_display, with_descendants

        chosen = set(_chosen(context)) if self.selected_only else set()
        objects = with_descendants(chosen, objects) if self.selected_only else objects
        set_display(objects, self.mode, chosen)


class ChooseLevels(_Switch):
    """Choose the level of detail of every LOD group in the scene, by tag or weight"""

    bl_idname, bl_label = "worldcue.scenegraph_lod", "Choose Levels of Detail"

    tag: StringProperty(name="Tag", description=_TAG_HELP)
    weight: FloatProperty(name="Weight", description=_WEIGHT_HELP, default=1.0)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        return context.window_manager.invoke_props_dialog(self)

    def change(self, context: Context, objects: list[Object]) -> None:
        from ..scene.scenegraph.display import choose_levels, lod_of

        tags = {lod.tag for obj in objects if (lod := lod_of(obj)) and lod.tag}
        if self.tag and self.tag not in tags:
            raise InputError(
                f"no level has the tag '{self.tag}'; there are: {', '.join(sorted(tags))}"
            )
        choose_levels(objects, self.tag, self.weight)


class ShowLevel(_Switch):
    """Show this level of detail in place of its group's others"""

    bl_idname, bl_label = "worldcue.scenegraph_level", "Show Level"
    bl_options = {"UNDO", "INTERNAL"}

    level: StringProperty(name="Level", description="The name of the level's object")

    def change(self, context: Context, objects: list[Object]) -> None:
        from ..scene.scenegraph.display import show_level

        level = next((obj for obj in objects if obj.name == self.level), None)
        if level is None or level.parent is None:
            raise InputError(f"there is no level of detail '{self.level}'")
        show_level(level, [obj for obj in objects if obj.parent == level.parent])


class Remap(_Switch):
    """Say where the scene's paths with a prefix such as P:/ lead on this machine"""

    bl_idname, bl_label = "worldcue.scenegraph_remap", "Remap Paths"

    remap: StringProperty(name="Remap", description=REMAP_HELP)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None and context.scene is not None
        found = (stored(obj).instance.remap for obj in context.scene.objects)
        self.remap = next(filter(None, found), self.remap)
        return context.window_manager.invoke_props_dialog(self, width=420)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "remap", text="", placeholder="P:/=/mnt/projects; Q:/=/mnt/library")

    def change(self, context: Context, objects: list[Object]) -> None:
        from ..io.scenegraph.references import Finder

        finder = Finder(self.remap)
        for obj in objects:
            if (data := stored(obj).instance).version or data.file or data.proxies:
                data.remap = finder.remap


class Reload(ReportingOperator):
    """Load the files that the selected instances now refer to"""

    bl_idname, bl_label = "worldcue.scenegraph_reload", "Reload References"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context, report: Report) -> None:
        from ..scene.scenegraph.build import reload_references
        from ..scene.scenegraph.display import with_descendants

        assert context.scene is not None
        with all_or_nothing(context):
            objects = with_descendants(_chosen(context), context.scene.objects)
            reload_references(context, objects, report)


class Unpack(ReportingOperator):
    """Turn this reference into a group of real objects, which can be edited and take logic"""

    bl_idname, bl_label = "worldcue.scenegraph_unpack", "Unpack Reference"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and stored(context.object).instance.source is not None

    def run(self, context: Context, report: Report) -> None:
        from ..scene.scenegraph.build import unpack

        assert context.object is not None
        unpack(context, context.object, report)


class EditRows(ReportingOperator):
    """Add a file to the list, or remove the highlighted one"""

    bl_idname, bl_label = "worldcue.scenegraph_rows", "Add or Remove File"
    bl_options = {"UNDO", "INTERNAL"}

    rows: EnumProperty(
        items=(("proxies", "Proxies", ""), ("attribute_files", "Attribute Files", ""))
    )
    remove: BoolProperty(options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def run(self, context: Context, report: Report) -> None:
        assert context.object is not None
        data = stored(context.object).instance
        rows = getattr(data, self.rows)
        active = "active_proxy" if self.rows == "proxies" else "active_attribute_file"
        if not self.remove:
            rows.add()
        elif getattr(data, active) < len(rows):
            rows.remove(getattr(data, active))
        setattr(data, active, len(rows) - 1)


def _chosen(context: Context) -> list[Object]:
    """The selected objects, and the active one, whose settings the panel shows."""
    return [*(context.selected_objects or ()), *filter(None, [context.object])]


CLASSES = (
    ImportScenegraph,
    ExportScenegraph,
    SetDisplay,
    ChooseLevels,
    ShowLevel,
    Remap,
    Reload,
    Unpack,
    EditRows,
    drop_handler(ImportScenegraph),
)
register, unregister = menu_entries(ImportScenegraph, ExportScenegraph)
