"""Asks for an expression or a message."""

from typing import TYPE_CHECKING, Any

from bpy import props
from bpy.types import Context, Event

from ..scene.editing.formulas import formula_text, with_formula
from ..scene.editing.inventory import open_behaviour
from ..scene.editing.items import add_term, spare_owner
from ..scene.editing.sentences import field_text, suggestions, term_at
from ..scene.editing.terms import Editor, Handles
from ..scene.logic.items import ItemRef
from ..world.diagnostics import Report, WorldcueError
from ..world.logic.behaviours import NumberSetting
from ..world.logic.families import Expression
from ..world.logic.terms import Form, ListStyle, Slot, Term, slots
from .addressing import AddressesItem, addressed
from .reporting import PASSING
from .terms import TermOperator, editor_for

if TYPE_CHECKING:
    from ..scene.editing.fields import Unknown

# What was typed and could not be read, by an item's key, a term's index, a field and its part.
drafts: dict[tuple[str, int, str, int], str] = {}

_EXAMPLES = {
    ListStyle.MESSAGE: "Score: {score}",
    ListStyle.VALUES: '1, 5, score + 1  or  "red", "green"',
}


def _style(operator: Any, context: Any) -> ListStyle | None:
    editor = editor_for(operator, context)
    slot = slots(editor.term(operator.index)).get(operator.field) if editor else None
    return slot.style if slot else None


def _complete(operator: Any, context: Any, text: str) -> list[str]:
    is_words = _style(operator, context) is ListStyle.MESSAGE and text.rfind("{") <= text.rfind("}")
    return [] if is_words else suggestions(context, text, addressed(operator, context))


class _Typed(AddressesItem, TermOperator):
    """Asks for its `text` in a dialog that says what is wrong with it."""

    field: props.StringProperty(options=PASSING)
    part: props.IntProperty(min=0, max=2, options=PASSING)
    text: props.StringProperty(
        name="Text", search=_complete, search_options={"SUGGESTION"}, options={"SKIP_SAVE"}
    )
    create: props.BoolProperty(
        name="Create", description="Add what does not exist yet", options={"SKIP_SAVE"}
    )
    is_asked: props.BoolProperty(options=PASSING)

    def first_text(self, context: Any) -> str:
        return field_text(context.scene, self.item(context), self.index, self.field)

    def example(self, context: Any) -> str:
        style = _style(self, context) or ListStyle.MEMBERS
        return _EXAMPLES.get(style, "score >= 3 And time < 60")

    def slot(self, editor: Editor) -> Slot:
        return slots(editor.term(self.index))[self.field]

    def store(self, context: Any, editor: Editor, value: Any) -> None:
        editor.set_field(self.index, self.field, value)

    def missing(self, context: Any, editor: Editor) -> "list[Unknown]":
        from ..scene.editing.fields import unknown_names

        return unknown_names(context, editor, self.text, self.slot(editor))

    def new_term(self, context: Any, editor: Editor, unknown: "Unknown") -> Term:
        return unknown.term

    def place(self, ref: ItemRef) -> tuple[str, int, str, int]:
        return ref.key, self.index, self.field, self.part

    def invoke(self, context: Any, event: Event) -> Any:
        self.text = drafts.get(self.place(self.item(context))) or self.first_text(context)
        self.create = self.is_asked = self._is_new = True
        return context.window_manager.invoke_props_dialog(self, width=420)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        # Only once, or the field would take the keyboard back each time that it is left.
        layout.activate_init, self._is_new = self._is_new, False
        layout.prop(self, "text", text="")
        editor = Editor(self.item(context))
        if missing := self.missing(context, editor):
            made = (f"{self.new_term(context, editor, m).label} '{m.name}'" for m in missing)
            layout.prop(self, "create", text=f"Create {', '.join(made)}{missing[0].hint}")
        elif fault := self.fault(context, editor):
            layout.label(text=fault, icon="ERROR")
        else:
            layout.label(text=f"For example: {self.example(context)}")

    def parsed(self, context: Any, editor: Editor, report: Report) -> Any:
        from ..scene.editing.fields import parse_field

        value = parse_field(context, editor, self.text, self.slot(editor), report)
        report.raise_errors()
        return value

    def fault(self, context: Any, editor: Editor) -> str:
        try:
            self.parsed(context, editor, Report())
        except WorldcueError as error:
            return error.diagnostics[0].message
        return ""

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        for unknown in self.missing(context, editor) if self.create else ():
            term = self.new_term(context, editor, unknown)
            add_term(spare_owner(context), unknown.name, term, Handles())
        if self.is_asked and (fault := self.fault(context, editor)):
            drafts[self.place(editor.ref)] = self.text
            report.warn(f"{fault}; what you typed is kept on the button, but does not count yet")
            return
        self.store(context, editor, self.parsed(context, editor, report))
        drafts.pop(self.place(editor.ref), None)


class EditExpression(_Typed):
    """Type it, or pick from the variables and tests that are offered"""

    bl_idname, bl_label = "worldcue.edit_expression", "Edit"


class EditFormula(_Typed):
    """Work this number out each time that the action is played. Lengths are in metres"""

    bl_idname, bl_label = "worldcue.edit_formula", "Expression"

    def first_text(self, context: Any) -> str:
        term = term_at(context.scene, self.item(context), self.index)
        return formula_text(context.scene, term, self.field, self.part) if term else ""

    def example(self, context: Any) -> str:
        return "the name of a setting, old or new" if open_behaviour() else "storey * 3"

    def slot(self, editor: Editor) -> Slot:
        return Slot(Form.TERM, "Value", accepts=(Expression,), optional=True)

    def new_term(self, context: Any, editor: Editor, unknown: "Unknown") -> Term:
        """In a behaviour, a setting with the number that stood here."""
        value = getattr(editor.term(self.index), self.field) or 0.0
        number = value[self.part] if isinstance(value, tuple) else value
        return NumberSetting(number=number) if open_behaviour() else unknown.term

    def store(self, context: Any, editor: Editor, value: Any) -> None:
        term = with_formula(context.scene, editor.term(self.index), self.field, self.part, value)
        editor.put(self.index, term)


class RemoveFormula(AddressesItem, TermOperator):
    """Use a plain number again"""

    bl_idname, bl_label = "worldcue.remove_formula", "Plain Number"

    field: props.StringProperty(options=PASSING)
    part: props.IntProperty(min=0, max=2, options=PASSING)

    def edit(self, context: Context, editor: Editor, report: Report) -> None:
        assert context.scene is not None
        term = editor.term(self.index)
        editor.put(self.index, with_formula(context.scene, term, self.field, self.part, None))
        drafts.pop((editor.ref.key, self.index, self.field, self.part), None)


CLASSES = (EditExpression, EditFormula, RemoveFormula)
