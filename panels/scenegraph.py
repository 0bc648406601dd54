"""A ScenegraphXML set: what it shows, and the active instance's metadata."""

from typing import Any

from bpy.types import Context, Object, Panel, UIList
from rna_prop_ui import draw as draw_custom_properties

from ..scene.stored.access import stored
from ..scene.stored.scenegraph import DISPLAYS

_LEVELS_SHOWN = 12


class _Sidebar(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Worldcue"


def _display_buttons(layout: Any, current: str | None) -> None:
    """Buttons that act on the selection if `current` is given, or else on the whole scene."""
    row = layout.row(align=True)
    for mode, label, *_ in DISPLAYS:
        button = row.operator("worldcue.scenegraph_display", text=label, depress=mode == current)
        button.mode, button.selected_only = mode, current is not None


class ScenegraphPanel(_Sidebar):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_scenegraph", "ScenegraphXML", 70
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.label(text="Whole Scene")
        _display_buttons(layout, None)
        column = layout.column(align=True)
        column.operator("worldcue.scenegraph_lod", text="Levels of Detail…", icon="MOD_DECIM")
        column.operator("worldcue.scenegraph_remap", text="Remap Paths…", icon="FILE_FOLDER")


class _InstancePart(_Sidebar):
    bl_parent_id = ScenegraphPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        assert context.object is not None
        layout.use_property_split, layout.use_property_decorate = True, False
        self.draw_part(layout, context.object, stored(context.object).instance)

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        raise NotImplementedError


class InstancePanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_instance", "Instance", 1
    bl_options = set()

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        _display_buttons(layout, data.display)
        layout.prop(data, "group_type", text="Type")
        column = layout.column(align=True)
        column.label(text="Reference")
        column.prop(data, "file", text="", placeholder="An .abc or .xml file")
        column.prop(data, "folder", text="", placeholder="Relative to the .blend")
        row = column.row(align=True)
        row.operator("worldcue.scenegraph_reload", text="Reload", icon="FILE_REFRESH")
        row.operator("worldcue.scenegraph_unpack", text="Unpack", icon="OUTLINER_OB_GROUP_INSTANCE")


class LevelPanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_level", "Level of Detail", 2

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        group: Object | None = obj
        while group is not None and stored(group).instance.group_type != "lodGroup":
            group = group.parent
        levels = sorted(group.children, key=lambda o: stored(o).instance.order) if group else []
        column = layout.column(align=True)
        for level in levels[:_LEVELS_SHOWN]:
            is_shown = not stored(level).instance.is_off
            column.operator(
                "worldcue.scenegraph_level", text=level.name, depress=is_shown, translate=False
            ).level = level.name
        layout.prop(data, "has_lod", text="Is a Level")
        if data.has_lod:
            layout.prop(data, "tag")
            row = layout.row(heading="Weight")
            row.prop(data, "has_weight", text="")
            weight = row.row()
            weight.active = data.has_weight
            weight.prop(data, "weight", text="")


class BoundsPanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_bounds", "Bounds", 3

    def draw_header(self, context: Context) -> None:
        assert self.layout is not None and context.object is not None
        self.layout.prop(stored(context.object).instance, "has_bounds", text="")

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        layout.active, layout.use_property_split = data.has_bounds, False
        column = layout.column(align=True)
        for axis, name in enumerate("XYZ"):
            row = column.row(align=True)
            row.prop(data, "bounds", index=2 * axis, text=name)
            row.prop(data, "bounds", index=2 * axis + 1, text="to")


class FileList(UIList):
    bl_idname = "WORLDCUE_UL_scenegraph_files"

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any = 0,
        flt_flag: Any = 0,
    ) -> None:
        name = item.file.replace("\\", "/").rpartition("/")[2]
        layout.label(text=name or "No file", icon="FILE", translate=False)


def _file_list(layout: Any, data: Any, rows: str, active: str, *fields: str) -> None:
    row = layout.row()
    row.template_list(FileList.bl_idname, rows, data, rows, data, active, rows=2)
    column = row.column(align=True)
    for icon in ("ADD", "REMOVE"):
        button = column.operator("worldcue.scenegraph_rows", text="", icon=icon)
        button.rows, button.remove = rows, icon == "REMOVE"
    if getattr(data, active) < len(getattr(data, rows)):
        column = layout.column(align=True)
        for name in fields:
            column.prop(getattr(data, rows)[getattr(data, active)], name)


class ProxiesPanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_proxies", "Proxies", 4

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        _file_list(layout, data, "proxies", "active_proxy", "name", "file")


class LooksPanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_looks", "Look and Attribute Files", 5

    def draw_part(self, layout: Any, obj: Object, data: Any) -> None:
        layout.prop(data, "look_file")
        fields = ("file", "group", "parser")
        _file_list(layout, data, "attribute_files", "active_attribute_file", *fields)


class AttributesPanel(_InstancePart):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_attributes", "Attributes", 6

    def draw(self, context: Context) -> None:
        draw_custom_properties(self.layout, context, "object", Object)


CLASSES = (
    FileList,
    ScenegraphPanel,
    InstancePanel,
    LevelPanel,
    BoundsPanel,
    ProxiesPanel,
    LooksPanel,
    AttributesPanel,
)
