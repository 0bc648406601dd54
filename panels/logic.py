"""The lists of rules, actions, sensors and the rest, each above its active item."""

from fnmatch import fnmatch
from typing import Any, ClassVar

from bpy.types import UIList

from ..scene.editing.end_poses import POSABLE
from ..scene.editing.inventory import SECTIONS, Inventory, inventory
from ..scene.editing.selection import active_item, section_items, section_list
from ..scene.editing.sentences import Narrator
from ..scene.logic.items import ItemRef, is_local
from ..scene.play.current import CURRENT
from ..scene.stored.interface import interface
from ..world.logic.families import Action
from ..world.logic.rules import Receiver, Rule
from ..world.logic.screen import Setting
from ..world.logic.terms import KINDS, Form, kinds_of, values
from .drawing import Sidebar, button, draw_problems, paragraph, problem_icon, sentence
from .item_editor import ItemEditor


def title(found: Inventory, ref: ItemRef) -> str:
    term = found.term(ref)
    if isinstance(term, Rule):
        return Narrator(found).summary(term)
    if isinstance(term, Receiver):
        return term.url or "New receiver"
    return found.logic.names[ref] or found.kinds[ref].label


def concerns_selection(found: Inventory, ref: ItemRef, selected: set[str]) -> bool:
    term = found.term(ref)
    mentioned = values(term, Form.NODE, Form.NAME) if term else ()
    return ref.owner.name in selected or any(
        (name if slot.form is Form.NODE else name in found.refs and found.refs[name].owner.name)
        in selected
        for _, slot, name in mentioned
    )


def rule_state(ref: ItemRef) -> str:
    """The rule's state in the current run, or as it was when the last run stopped."""
    if CURRENT.playing is not None:
        return CURRENT.playing.rule_state(ref.owner.name, ref.uid)
    return CURRENT.last.states.get((ref.owner.name, ref.uid), "") if CURRENT.last else ""


class WORLDCUE_UL_items(UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active_data: Any,
        active_property: Any, index: Any = 0, flt_flag: Any = 0,
    ) -> None:  # fmt: skip
        found = inventory(context.scene)
        ref = section_items(context, self.list_id)[index]
        stored_item, problems = ref.get(), found.problems.get(ref)
        line = layout.row(align=True)
        line.active = not stored_item.muted
        number = f"{index + 1}  " if self.list_id == "RULES" else ""
        icon = problem_icon(problems) if problems else "NONE"
        line.label(text=number + title(found, ref), icon=icon, translate=False)
        check = "CHECKBOX_DEHLT" if stored_item.muted else "CHECKBOX_HLT"
        if self.list_id != "VARIABLES" or stored_item.muted:
            layout.prop(stored_item, "muted", text="", emboss=False, icon_only=True, icon=check)

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        found, only_selected = inventory(context.scene), interface(context).only_selected
        if not (self.filter_name or only_selected):
            return [], []
        selected = {obj.name for obj in context.selected_objects}
        pattern = f"*{self.filter_name.lower()}*"
        return [
            self.bitflag_filter_item
            * fnmatch(title(found, ref).lower(), pattern)
            * (not only_selected or concerns_selection(found, ref, selected))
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
        if ref is None:
            noun = self.noun or self.section.title()[:-1]
            button(layout, "add_item", f"Add {noun}", "ADD", **adding)
            paragraph(context, layout, self.hint)
            return
        row, listed = layout.row(), section_list(context, self.section)
        rows = 3 if len(listed.rows) < 2 else 5
        row.template_list(
            "WORLDCUE_UL_items", self.section, listed, "rows", listed, "active", rows=rows
        )
        side = row.column(align=True)
        button(side, "add_item", "", "ADD", **adding)
        button(side, "remove_item", "", "REMOVE", section=self.section)
        button(side, "duplicate_item", "", "DUPLICATE", section=self.section)
        if len(listed.rows) > 1:
            side.separator()
            button(side, "move_item", "", "TRIA_UP", section=self.section, step=-1)
            button(side, "move_item", "", "TRIA_DOWN", section=self.section, step=1)
        self.draw_active(context, layout.column(), ref)

    def draw_active(self, context: Any, layout: Any, ref: ItemRef) -> None:
        found = inventory(context.scene)
        term, kind = found.term(ref), found.kinds[ref]
        if isinstance(term, Rule):
            box = layout.box()
            paragraph(context, box, Narrator(found).sentence(term))
            if state := rule_state(ref):
                paragraph(context, box, sentence(state), "TIME")
        elif not issubclass(kind, Receiver | Setting):
            layout.label(text=f"{kind.label}  ({ref.owner.name})", translate=False)
            layout.prop(ref.get(), "name", text="")
        draw_problems(context, layout, found.problems.get(ref, ()))
        if CURRENT.playing is not None or not all(row.kind in KINDS for row in ref.get().terms):
            return
        if not is_local(ref.owner):
            paragraph(
                context, layout, "It is linked from another file, and is edited there.", "LINKED"
            )
            return
        layout.separator()
        ItemEditor(context, self.section, ref).draw(layout)
        if issubclass(kind, POSABLE) and not getattr(term, "formulas", ()):
            layout.separator()
            line = layout.row(align=True)
            button(line, "take_start", section=self.section)
            button(line, "take_end", section=self.section)
        if issubclass(kind, Action):
            button(layout, "preview", icon="PLAY", section=self.section)


class WORLDCUE_PT_rules(_Section):
    bl_label, bl_order, section = "Rules", 10, "RULES"
    hint = "A rule says: when this happens, do that."

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(interface(context), "only_selected", text="", icon="RESTRICT_SELECT_OFF")
        button(layout, "edit_text", "", "TEXT")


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


CLASSES = (
    WORLDCUE_UL_items,
    WORLDCUE_PT_rules,
    WORLDCUE_PT_actions,
    WORLDCUE_PT_sensors,
    WORLDCUE_PT_variables,
    WORLDCUE_PT_screen,
    WORLDCUE_PT_receivers,
)
