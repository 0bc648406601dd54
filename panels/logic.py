"""The lists of rules, actions, sensors and the rest, each above its active item."""

from typing import Any, ClassVar

from bpy.types import UIList

from ..scene.editing.inventory import SECTIONS, edited, open_behaviour
from ..scene.editing.selection import active_item, is_listed, section_items, section_list
from ..scene.editing.sentences import Narrator
from ..scene.play.current import CURRENT
from ..scene.stored.interface import interface
from ..world.logic.terms import kinds_of
from .drawing import Sidebar, button, mute_switch, paragraph, problem_icon
from .item_body import draw_editor, draw_summary, item_state

_ROOM_FOR_FOLDERS = 400  # pixels of sidebar; in less, a folder would leave too little of a title


class WORLDCUE_UL_items(UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active_data: Any,
        active_property: Any, index: Any = 0, flt_flag: Any = 0,
    ) -> None:  # fmt: skip
        found = edited(context.scene)
        ref = section_items(context, self.list_id)[index]
        stored_item, problems = ref.get(), found.problems.get(ref)
        line = layout.row(align=True)
        line.active = not stored_item.muted
        text = f"{index + 1}  " if self.list_id == "RULES" else ""
        is_wide = context.region.width > _ROOM_FOR_FOLDERS * context.preferences.system.ui_scale
        if stored_item.folder and is_wide and not interface(context).folder:
            text += f"{stored_item.folder}: "
        text += Narrator(found).title(ref)
        if self.list_id == "VARIABLES" and CURRENT.playing:
            text += f" {item_state(found, ref)}"
        line.label(text=text, icon=problem_icon(problems) if problems else "NONE", translate=False)
        if self.list_id not in ("VARIABLES", "SETTINGS") or stored_item.muted:
            mute_switch(layout, stored_item)

    def draw_filter(self, context: Any, layout: Any) -> None:
        """In place of Blender's own search, which no operator can read."""
        layout.prop(section_list(context, self.list_id), "search", text="", icon="VIEWZOOM")

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        return [
            self.bitflag_filter_item * is_listed(context, self.list_id, ref)
            for ref in section_items(context, self.list_id)
        ], []


class _Section(Sidebar):
    section: ClassVar[str]
    hint: ClassVar[str]
    noun: ClassVar[str] = ""  # if not the section's name in the singular

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        ref = active_item(context, self.section)
        kinds = kinds_of(*SECTIONS[self.section])
        adding = {"section": self.section} | (
            {"kind": kinds[0].__name__} if len(kinds) == 1 else {}
        )
        if not section_items(context, self.section):
            noun = self.noun or self.section.title()[:-1]
            button(layout, "add_item", f"Add {noun}", "ADD", **adding)
            paragraph(context, layout, self.hint)
            return
        self.draw_filters(context)
        row, listed = layout.row(), section_list(context, self.section)
        rows = 3 if len(listed.rows) < 2 else min(max(len(listed.rows), 5), 8)
        row.template_list(
            "WORLDCUE_UL_items", self.section, listed, "rows", listed, "active", rows=rows
        )
        side = row.column(align=True)
        button(side, "add_item", "", "ADD", **adding)
        side = side.column(align=True)
        side.enabled = ref is not None
        button(side, "remove_item", "", "REMOVE", section=self.section)
        button(side, "duplicate_item", "", "DUPLICATE", section=self.section)
        if len(listed.rows) > 1:
            side.separator()
            button(side, "move_item", "", "TRIA_UP", section=self.section, step=-1)
            button(side, "move_item", "", "TRIA_DOWN", section=self.section, step=1)
        if ref is None:
            paragraph(context, layout, "The search or a filter hides all of these.")
            return
        found, column = edited(context.scene), layout.column()
        draw_summary(context, column.box(), found, ref)
        draw_editor(context, column, found, ref)

    def draw_filters(self, context: Any) -> None:
        pass


class WORLDCUE_PT_settings(_Section):
    bl_label, bl_order, section = "Settings", 9, "SETTINGS"
    hint = "A setting is what each use of the behaviour chooses for itself."

    @classmethod
    def poll(cls, context: Any) -> bool:
        return open_behaviour() is not None


class WORLDCUE_PT_rules(_Section):
    bl_label, bl_order, section = "Rules", 10, "RULES"
    hint = "A rule says: when this happens, do that."

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(interface(context), "only_selected", text="", icon="RESTRICT_SELECT_OFF")
        button(layout, "edit_text", "", "TEXT")

    def draw_filters(self, context: Any) -> None:
        layout: Any = self.layout
        line, chosen = layout.row(align=True), interface(context)
        line.prop(chosen.rules, "search", text="", icon="VIEWZOOM")
        if not open_behaviour():
            line.prop(chosen, "folder", text="", icon="FILE_FOLDER", placeholder="All")


class WORLDCUE_PT_actions(_Section):
    bl_label, bl_order, section = "Actions", 11, "ACTIONS"
    hint = "An action moves or changes something. A group plays several."


class WORLDCUE_PT_sensors(_Section):
    bl_label, bl_order, section = "Sensors and Detectors", 12, "SENSORS"
    hint = "A sensor notices the visitor. A detector notices two objects meet."


class WORLDCUE_PT_variables(_Section):
    bl_label, bl_order, section = "Variables and Conditions", 13, "VARIABLES"
    bl_options = {"DEFAULT_CLOSED"}
    hint = "A variable counts or remembers. A condition is a named test."


class WORLDCUE_PT_screen(_Section):
    bl_label, bl_order, section, noun = "Screen", 14, "SCREEN", "to Screen"
    bl_options = {"DEFAULT_CLOSED"}
    hint = "Buttons, sliders and cards stand over the scene, in the theme's colours."


class WORLDCUE_PT_receivers(_Section):
    bl_label, bl_order, section = "Event Receivers", 15, "RECEIVERS"
    bl_options = {"DEFAULT_CLOSED"}
    hint = "A receiver hands an object's events to a STEDEL or Python script."

    @classmethod
    def poll(cls, context: Any) -> bool:
        return open_behaviour() is None


CLASSES = (
    WORLDCUE_UL_items,
    WORLDCUE_PT_settings,
    WORLDCUE_PT_rules,
    WORLDCUE_PT_actions,
    WORLDCUE_PT_sensors,
    WORLDCUE_PT_variables,
    WORLDCUE_PT_screen,
    WORLDCUE_PT_receivers,
)
