"""The buttons of the ScenegraphXML panel."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..scene.blender.transaction import all_or_nothing
from ..scene.stored.access import stored
from ..scene.stored.scenegraph import DISPLAYS, REMAP_HELP
from ..world.diagnostics import InputError, Report
from ..world.steps import Steps
from .formats.scenegraph import TAG_HELP, WEIGHT_HELP
from .reporting import ReportingOperator
from .stepping import SteppingOperator


class _Switch(SteppingOperator):
    """Changes instances' display settings, and then refreshes what they show."""

    bl_options = {"REGISTER", "UNDO"}

    def change(self, context: Context, objects: list[Object]) -> None:
        raise NotImplementedError

    def steps(self, context: Context, report: Report) -> Steps[None]:
        from ..scene.scenegraph.display import all_settings_or_none, refresh, with_sources
        from ..scene.scenegraph.library import GeometryLibrary

        assert context.scene is not None
        objects = with_sources(context.scene.objects)
        with all_or_nothing(context), all_settings_or_none(objects):
            self.change(context, objects)
            yield from refresh(objects, GeometryLibrary(context, report))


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

    tag: StringProperty(name="Tag", description=TAG_HELP)
    weight: FloatProperty(name="Weight", description=WEIGHT_HELP, default=1.0)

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
        from ..io.scenegraph.references import FileFinder

        finder = FileFinder(self.remap)
        for obj in objects:
            if (data := stored(obj).instance).version or data.file or data.proxies:
                data.remap = finder.remap


class Reload(SteppingOperator):
    """Load the files that the selected instances now refer to"""

    bl_idname, bl_label = "worldcue.scenegraph_reload", "Reload References"
    bl_options = {"REGISTER", "UNDO"}

    def steps(self, context: Context, report: Report) -> Steps[None]:
        from ..scene.scenegraph.building import reload_references
        from ..scene.scenegraph.display import all_settings_or_none, with_descendants

        assert context.scene is not None
        objects = with_descendants(_chosen(context), context.scene.objects)
        with all_or_nothing(context), all_settings_or_none(objects):
            yield from reload_references(context, objects, report)


class Unpack(ReportingOperator):
    """Turn this reference into a group of real objects, which can be edited and take logic"""

    bl_idname, bl_label = "worldcue.scenegraph_unpack", "Unpack Reference"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and stored(context.object).instance.source is not None

    def run(self, context: Context, report: Report) -> None:
        from ..scene.scenegraph.building import unpack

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


CLASSES = (SetDisplay, ChooseLevels, ShowLevel, Remap, Reload, Unpack, EditRows)
