"""Draws any item from what its kinds declare."""

from typing import Any

from ..operators.expressions import drafts
from ..scene.editing.end_poses import POSABLE
from ..scene.editing.formulas import formula_for, formula_text
from ..scene.editing.inventory import Inventory
from ..scene.editing.offers import CARRIER
from ..scene.editing.sentences import field_text, term_at
from ..scene.editing.wiring import GRADUAL
from ..scene.logic import term_rows
from ..scene.logic.items import ItemRef
from ..scene.stored.logic import has_switch
from ..world.logic import triggers
from ..world.logic.actions import Following, Group, Launch, Use, Wait
from ..world.logic.behaviours import SELF, ChosenSetting
from ..world.logic.expressions import Changeable
from ..world.logic.families import NUMERIC, Action, Computable, Expression, Sensor, Valued
from ..world.logic.keys import is_key
from ..world.logic.rules import Rule
from ..world.logic.screen import ScreenPart
from ..world.logic.terms import Form, ListStyle, Slot, Term, slots
from .drawing import button


class ItemEditor:
    def __init__(self, context: Any, found: Inventory, ref: ItemRef) -> None:
        self.context, self.found, self.ref = context, found, ref
        self.rows, self.words = list(ref.get().terms), found.words(ref)

    def button(self, layout: Any, operator: str, index: int, text: str = "", **given: Any) -> None:
        button(layout, operator, text, address=self.ref.key, index=index, **given)

    def draw(self, layout: Any) -> None:
        if term_rows.kind_of(self.rows[0]) is Rule:
            self.rule(layout)
            return
        if self.found.behaviour and issubclass(self.found.kinds[self.ref], Sensor):
            self.word(_labelled(layout, "On"), 0, CARRIER, self.ref.get().carrier or SELF)
        self.fields(layout, 0)

    def rule(self, layout: Any) -> None:
        layout.label(text="When")
        self.trigger(layout, 1, removable=False)
        row = layout.split(factor=0.15)
        row.label(text="If")
        self.expression(row, 0, "test", "always")
        layout.label(text="Do")
        self.controls(layout, "then")
        if term_rows.children(self.rows, 0, "test") or term_rows.children(
            self.rows, 0, "otherwise"
        ):
            layout.label(text="Otherwise")
            self.controls(layout, "otherwise")
        if not self.found.behaviour:
            _labelled(layout, "For Each In").prop(self.rows[0], "each", text="")

    def trigger(self, layout: Any, index: int, removable: bool) -> None:
        kind, row = term_rows.kind_of(self.rows[index]), self.rows[index]
        sides = term_rows.children(self.rows, index)
        is_event = issubclass(kind, triggers.Event)
        is_pair = issubclass(kind, triggers.Pair)
        column = (layout.box() if is_pair else layout).column(align=not is_pair)
        if not is_event:
            self.trigger(column, sides[0], removable=is_pair or removable)
        line = column.row(align=True)
        if issubclass(kind, triggers.Counted):
            line.prop(row, "count", text="")
        self.button(line, "change_kind", index, kind.label)
        if is_pair and "seconds" in slots(kind):
            seconds = line.row(align=True)
            seconds.ui_units_x = 2.2
            seconds.prop(row, "seconds", text="")
        self.button(line, "combine", index, icon="ADD")
        if issubclass(kind, triggers.Counted) or (removable and is_event):
            self.button(line, "remove_part", index, icon="X")
        if is_event:
            self.fields(column, index, compact=True)
        elif is_pair:
            self.trigger(column, sides[1], removable=True)

    def controls(self, layout: Any, field: str) -> None:
        indices = term_rows.children(self.rows, 0, field)
        removable = len(indices) > slots(Rule)[field].fewest
        for index in indices:
            column = layout.column(align=True)
            line = column.row(align=True)
            line.prop(self.rows[index], "verb", text="")
            self.part_header(line, index + 1, index, index != indices[0], removable)
            self.fields(column, index + 1, compact=term_rows.kind_of(self.rows[index + 1]) is Use)
        self.button(layout, "add_control", 0, "Add Action", icon="ADD", field=field)

    def part_header(
        self, line: Any, index: int, whole: int, movable: bool, removable: bool
    ) -> None:
        self.button(line, "change_kind", index, term_rows.kind_of(self.rows[index]).label)
        if movable:
            self.button(line, "move_part", whole, icon="TRIA_UP")
        if removable:
            self.button(line, "remove_part", whole, icon="X")

    def fields(self, layout: Any, index: int, compact: bool = False) -> None:
        """Compact fields have no labels beside them."""
        row = self.rows[index]
        column = layout.column(align=compact)
        column.use_property_split, column.use_property_decorate = not compact, False
        kind = term_rows.kind_of(row)
        computable = Computable if self.found.behaviour else Action | Wait
        for name, slot in _shown_slots(kind).items():
            if issubclass(kind, ChosenSetting) and name == kind.value_field:
                continue
            if slot.shown_if and getattr(row, slot.shown_if[0]) != slot.shown_if[1].name:
                continue
            if issubclass(kind, Changeable) and name in ("message", "full") and not row.shown:
                continue
            if slot.form in (Form.TERM, Form.TERMS) and Expression in slot.accepts:
                self.expression(_labelled(column, slot.label), index, name, "")
            elif slot.form in (Form.TERM, Form.TERMS):
                self.parts(column, index, name, slot)
            elif slot.form is Form.NAME:
                self.reference(
                    column if compact else _labelled(column, slot.label), index, name, slot
                )
            elif name == "key":
                self.key(column, index)
            elif slot.form in NUMERIC and issubclass(kind, computable):
                self.numbers(column, index, name, slot)
            elif slot.form in self.words or slot.form is Form.NODE:
                self.chosen(column if compact else _labelled(column, slot.label), index, name, slot)
            else:
                _plain_field(column, row, name, slot, compact)
        if issubclass(kind, Action) and not self.found.behaviour:
            self.trying(layout, index)

    def trying(self, layout: Any, index: int) -> None:
        term = term_at(self.context.scene, self.ref, index)
        line = layout.row(align=True)
        if isinstance(term, POSABLE) and not term.formulas and term.node in self.found.objects:
            self.button(line, "take_start", index, "Start Here")
            self.button(line, "take_end", index, "End Here")
            self.button(line, "preview", index, icon="PLAY")
        elif not index or isinstance(term, (*GRADUAL, Following, Group, Launch)):
            self.button(line, "preview", index, "Preview", icon="PLAY")

    def word(self, layout: Any, index: int, field: str, word: str) -> None:
        names = (
            n for known in self.words.values() for n, stored in known.items() if stored == word
        )
        text = next(names, word) or "Choose…"
        self.button(layout, "pick_name", index, text, icon="DOWNARROW_HLT", field=field)

    def chosen(self, layout: Any, index: int, field: str, slot: Slot) -> None:
        """An object, a material or a file, for which `Self` or a setting may stand."""
        row, line = self.rows[index], layout.row(align=True)
        line.use_property_split = False
        value, word = getattr(row, field), getattr(row, f"{field}_word", "")
        word = value if slot.form is Form.FILE else "" if value else word
        is_node, is_word = slot.form is Form.NODE, word in self.words.get(slot.form, {}).values()
        if is_node and getattr(row, f"{field}_is_avatar"):
            line.prop(row, f"{field}_is_avatar", text="Avatar", icon="ARMATURE_DATA")
            return
        line.alert = not (value or is_word or (slot.optional and not word))
        if is_word or (is_node and self.found.behaviour):
            self.word(line, index, field, word)
            return
        line.prop(row, field, text="", placeholder=word and f"{word} (deleted)")
        if slot.form in self.words:
            self.button(line, "pick_name", index, icon="DOWNARROW_HLT", field=field)
        elif is_node:
            line.prop(row, f"{field}_is_avatar", text="", icon="ARMATURE_DATA")

    def numbers(self, layout: Any, index: int, field: str, slot: Slot) -> None:
        """Each has a button that makes it an expression."""
        row, scene = self.rows[index], self.context.scene
        term = term_at(scene, self.ref, index)
        letters = {Form.NUMBER: [""], Form.COLOR: [*"RGB"]}.get(slot.form, [*"XYZ"])
        computed = [part for part in range(3) if formula_for(term, field, part)]
        if has_switch(slot) and not computed:
            layout.prop(row, f"use_{field}", text=slot.switch or f"Use {slot.label}")
            if not getattr(row, f"use_{field}"):
                return
        is_swatch = slot.form is Form.COLOR and not computed
        column = layout.column(align=True)
        for part, letter in enumerate([""] if is_swatch else letters):
            line = _labelled(column, letter if part else f"{slot.label} {letter}".strip())
            line = line.row(align=True)
            line.use_property_split = False
            draft = drafts.get((self.ref.key, index, field, part))
            if term and (part in computed or draft):
                text, line.alert = draft or formula_text(scene, term, field, part), bool(draft)
                self.button(line, "edit_formula", index, text, field=field, part=part)
                self.button(line, "remove_formula", index, icon="X", field=field, part=part)
            else:
                line.prop(row, field, text="", index=part if letter else -1)
                self.button(line, "edit_formula", index, icon="DRIVER", field=field, part=part)

    def key(self, layout: Any, index: int) -> None:
        line = layout.row(align=True)
        running = self.context.window.modal_operators
        if any(op.bl_idname == "WORLDCUE_OT_take_key" and op.index == index for op in running):
            line.operator("worldcue.take_key", text="Press a key", depress=True)
            return
        line.alert = not is_key(self.rows[index].key)
        line.prop(self.rows[index], "key", text="")
        self.button(line, "take_key", index, icon="EYEDROPPER")

    def expression(self, layout: Any, index: int, field: str, when_empty: str) -> None:
        draft, line = drafts.get((self.ref.key, index, field, 0)), layout.row()
        text = draft or field_text(self.context.scene, self.ref, index, field) or when_empty
        line.alert = bool(draft)
        self.button(line, "edit_expression", index, text, icon="GREASEPENCIL", field=field)

    def parts(self, layout: Any, index: int, field: str, slot: Slot) -> None:
        indices = term_rows.children(self.rows, index, field)
        is_list = slot.form is Form.TERMS
        removable = is_list and len(indices) > slot.fewest
        for part in indices:
            column = layout.box().column(align=True)
            self.part_header(column.row(align=True), part, part, part != indices[0], removable)
            is_small = len(_shown_slots(term_rows.kind_of(self.rows[part]))) == 1
            self.fields(column, part, compact=is_small)
        line = layout.row(align=True)
        for kind in (kind for kind in slot.accepts if is_list and kind.label):
            text = "Action" if kind is Use else kind.label
            self.button(line, "add_part", index, text, icon="ADD", field=field, kind=kind.__name__)

    def reference(
        self, layout: Any, index: int, field: str, slot: Slot, is_optional: bool = False
    ) -> None:
        row = self.rows[index]
        target, word = term_rows.reference(row, field), getattr(row, f"{field}_word")
        is_known = target in self.found.kinds or (bool(self.words) and word.startswith(SELF))
        line = layout.row(align=True)
        line.use_property_split = False
        line.alert = not is_known and bool(word or target or not (slot.optional or is_optional))
        if not (issubclass(slot.accepts[0], Valued | ScreenPart) or self.found.behaviour):
            line.prop(row, field, text="", icon="NONE")
        item = target.find() if target else None
        self.word(line, index, field, item.name if item else word)


def _shown_slots(kind: type[Term]) -> dict[str, Slot]:
    """A formula is drawn in the place of its number."""
    return {name: s for name, s in slots(kind).items() if s.style is not ListStyle.FORMULAS}


def _labelled(layout: Any, label: str) -> Any:
    """A row laid out as Blender lays out a property."""
    split = layout.split(factor=0.4, align=True)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split


def _plain_field(layout: Any, row: Any, name: str, slot: Slot, compact: bool) -> None:
    label = "" if compact and slot.form is not Form.NUMBER else slot.label
    if has_switch(slot):
        layout.prop(row, f"use_{name}", text=slot.switch or f"Use {label}")
        if getattr(row, f"use_{name}"):
            layout.prop(row, name, text=label)
    else:
        layout.prop(row, name, text=label)
