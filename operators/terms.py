"""Edits inside an item: triggers, controls, members, names and expressions."""

from typing import Any

from bpy import props
from bpy.types import Context, Event

from ..scene.editing.formulas import formula_text, with_formula
from ..scene.editing.inventory import inventory
from ..scene.editing.items import rehome, usual_verb
from ..scene.editing.references import change_kind
from ..scene.editing.selection import activate, active_item
from ..scene.editing.sentences import field_text, suggestions, term_at
from ..scene.editing.terms import Editor, fresh
from ..world.diagnostics import InputError, Report, WorldcueError
from ..world.logic import triggers
from ..world.logic.actions import Use
from ..world.logic.families import Expression
from ..world.logic.rules import Control, Verb
from ..world.logic.terms import KINDS, Form, ListStyle, Slot, fields_of, kinds_of, slots
from .addressing import AddressesItem
from .items import EditOperator, OffersKinds, OffersSearch, kept_items, kind_items
from .reporting import PASSING


class TermOperator(EditOperator):
    """Subclasses implement `edit`. The item then moves to the object that it now concerns."""

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        raise NotImplementedError

    def run(self: Any, context: Any, report: Report) -> None:
        editor = Editor(self.item(context))
        self.edit(context, editor, report)
        activate(context, rehome(editor.ref, list(context.scene.objects)))


def _editor(operator: Any, context: Context) -> Editor | None:
    """The active item's editor, or None: Blender may ask for an enum's items at any time."""
    ref = active_item(context, operator.section) if context else None
    return Editor(ref) if ref and operator.index < len(ref.get().terms) else None


def _alternatives(operator: Any, context: Context) -> list[Any]:
    editor = _editor(operator, context)
    return kind_items(editor.accepted(operator.index) if editor and operator.index else [])


class ChangeKind(OffersKinds, AddressesItem, TermOperator):
    """Choose what this is"""

    bl_idname, bl_label, bl_property = "worldcue.change_kind", "Change", "kind"

    kind: props.EnumProperty(name="Kind", items=_alternatives, options={"SKIP_SAVE"})

    def offered(self, context: Context) -> list[Any]:
        return _alternatives(self, context)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        change_kind(editor, self.index, KINDS[self.kind])


class Combine(OffersSearch, AddressesItem, TermOperator):
    """Combine this trigger with another, or count it"""

    bl_idname, bl_label, bl_property = "worldcue.combine", "Combine", "kind"

    kind: props.EnumProperty(
        name="Operator",
        items=kind_items(kinds_of(triggers.Pair, triggers.Counted)),
        options={"SKIP_SAVE"},
    )

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.wrap(self.index, KINDS[self.kind])


class AddPart(AddressesItem, TermOperator):
    """Add one more"""

    bl_idname, bl_label = "worldcue.add_part", "Add"

    field: props.StringProperty(options=PASSING)
    kind: props.StringProperty(options=PASSING)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.add_part(self.index, self.field, fresh(KINDS[self.kind], editor.handles, None))


class RemovePart(AddressesItem, TermOperator):
    """Remove this part"""

    bl_idname, bl_label = "worldcue.remove_part", "Remove"

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.remove_part(self.index)


class MovePart(AddressesItem, TermOperator):
    """Move this part up"""

    bl_idname, bl_label = "worldcue.move_part", "Move Up"

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.move_part(self.index, -1)


def _name_field(operator: Any, editor: Editor) -> str:
    """The field that the operator was given, or else the term's first that names an item."""
    fields = fields_of(editor.term(operator.index), Form.NAME)
    return next((field for field in fields if operator.field in ("", field)), "")


def _names(operator: Any, context: Any) -> list[Any]:
    editor = _editor(operator, context)
    slot = slots(editor.term(operator.index)).get(_name_field(operator, editor)) if editor else None
    if slot is None:
        return []
    found = inventory(context.scene)
    items = [
        (name, f"{name}  ({ref.owner.name})", found.kinds[ref].label)
        for ref, name in found.logic.names.items()
        if name and issubclass(found.kinds[ref], slot.accepts)
    ]
    return kept_items("names", items)


class PickName(OffersSearch, AddressesItem, TermOperator):
    """Choose among those that fit here"""

    bl_idname, bl_label, bl_property = "worldcue.pick_name", "Choose", "choice"

    field: props.StringProperty(options=PASSING)
    choice: props.EnumProperty(name="Name", items=_names, options={"SKIP_SAVE"})

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        found = inventory(context.scene)
        ref = found.refs.get(self.choice)
        if ref is None:
            raise InputError("there is nothing to choose yet; add it in its own list first")
        field = _name_field(self, editor)
        was_empty = not getattr(editor.term(self.index), field)
        editor.set_field(self.index, field, editor.handles.of(ref))
        above = editor.term(self.index - 1) if self.index else None
        if was_empty and isinstance(above, Control) and isinstance(above.action, Use):
            verb = usual_verb(found.kinds[ref]) if above.verb is Verb.PLAY else above.verb
            editor.set_field(self.index - 1, "verb", verb)


_EXAMPLES = {
    ListStyle.MESSAGE: "Score: {score}",
    ListStyle.VALUES: '1, 5, score + 1  or  "red", "green"',
}


def _style(operator: Any, context: Any) -> ListStyle | None:
    editor = _editor(operator, context)
    slot = slots(editor.term(operator.index)).get(operator.field) if editor else None
    return slot.style if slot else None


def _complete(operator: Any, context: Any, text: str) -> list[str]:
    is_words = _style(operator, context) is ListStyle.MESSAGE and text.rfind("{") <= text.rfind("}")
    return [] if is_words else suggestions(context, text)


class _Typed(AddressesItem):
    """Asks for its `text` in a dialog that says what is wrong with it."""

    field: props.StringProperty(options=PASSING)
    text: props.StringProperty(
        name="Text", search=_complete, search_options={"SUGGESTION"}, options={"SKIP_SAVE"}
    )

    def first_text(self, context: Any) -> str:
        return field_text(context.scene, self.item(context), self.index, self.field)

    def example(self, context: Any) -> str:
        style = _style(self, context) or ListStyle.MEMBERS
        return _EXAMPLES.get(style, "score >= 3 And time < 60")

    def slot(self, editor: Editor) -> Slot:
        return slots(editor.term(self.index))[self.field]

    def invoke(self, context: Any, event: Event) -> Any:
        self.text, self._is_new = self.first_text(context), True
        return context.window_manager.invoke_props_dialog(self, width=420)

    def draw(self: Any, context: Any) -> None:
        layout = self.layout
        # Only once, or the field would take the keyboard back each time that it is left.
        layout.activate_init, self._is_new = self._is_new, False
        layout.prop(self, "text", text="")
        try:
            self.parsed(context, Editor(self.item(context)), Report())
        except WorldcueError as error:
            layout.label(text=error.diagnostics[0].message, icon="ERROR")
        else:
            layout.label(text=f"For example: {self.example(context)}")

    def parsed(self, context: Any, editor: Editor, report: Report) -> Any:
        from ..scene.editing.text import parse_field

        value = parse_field(context.scene, editor, self.text, self.slot(editor), report)
        report.raise_errors()
        return value


class EditExpression(_Typed, TermOperator):
    """Type it, or pick from the variables and tests that are offered"""

    bl_idname, bl_label = "worldcue.edit_expression", "Edit"

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.set_field(self.index, self.field, self.parsed(context, editor, report))


class EditFormula(_Typed, TermOperator):
    """Work this number out each time that the action is played. Lengths are in metres"""

    bl_idname, bl_label = "worldcue.edit_formula", "Expression"

    part: props.IntProperty(min=0, max=2, options=PASSING)

    def first_text(self, context: Any) -> str:
        term = term_at(context.scene, self.item(context), self.index)
        return formula_text(context.scene, term, self.field, self.part) if term else ""

    def example(self, context: Any) -> str:
        return "storey * 3"

    def slot(self, editor: Editor) -> Slot:
        return Slot(Form.TERM, "Value", accepts=(Expression,), optional=True)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        term, value = editor.term(self.index), self.parsed(context, editor, report)
        editor.put(self.index, with_formula(context.scene, term, self.field, self.part, value))


class RemoveFormula(AddressesItem, TermOperator):
    """Use a plain number again"""

    bl_idname, bl_label = "worldcue.remove_formula", "Plain Number"

    field: props.StringProperty(options=PASSING)
    part: props.IntProperty(min=0, max=2, options=PASSING)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        term = editor.term(self.index)
        editor.put(self.index, with_formula(context.scene, term, self.field, self.part, None))


CLASSES = (
    *(ChangeKind, Combine, AddPart, RemovePart, MovePart, PickName),
    *(EditExpression, EditFormula, RemoveFormula),
)
