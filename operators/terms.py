"""Edits inside an item: triggers, controls, members, names and expressions."""

from typing import Any

from bpy import props
from bpy.types import Context

from ..scene.editing.end_poses import POSABLE, take_start
from ..scene.editing.items import prefilled, rehome
from ..scene.editing.offers import offers_for, take_offer
from ..scene.editing.references import change_kind
from ..scene.editing.selection import activate
from ..scene.editing.terms import Editor, fresh
from ..scene.editing.wiring import usual_verb
from ..scene.logic import term_rows
from ..world.diagnostics import InputError, Report
from ..world.logic import triggers
from ..world.logic.actions import Use
from ..world.logic.behaviours import SELF
from ..world.logic.families import Action
from ..world.logic.rules import Control
from ..world.logic.terms import KINDS, Form, fields_of, kinds_of
from .addressing import AddressesItem, addressed
from .items import EditOperator, OffersKinds, OffersSearch, kept_items, kind_items
from .reporting import PASSING


class TermOperator(EditOperator):
    """Subclasses implement `edit`. The item then moves to the object that it now concerns."""

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        raise NotImplementedError

    def run(self: Any, context: Any, report: Report) -> None:
        editor = Editor(self.item(context))
        self.edit(context, editor, report)
        activate(context, rehome(context, editor.ref))


def editor_for(operator: Any, context: Context) -> Editor | None:
    """The item's editor, or None: Blender may ask for an enum's items at any time."""
    ref = addressed(operator, context) if context else None
    return Editor(ref) if ref and operator.index < len(ref.get().terms) else None


def _alternatives(operator: Any, context: Context) -> list[Any]:
    editor = editor_for(operator, context)
    return kind_items(editor.accepted(operator.index) if editor and operator.index else [])


class ChangeKind(OffersKinds, AddressesItem, TermOperator):
    """Choose what this is"""

    bl_idname, bl_label, bl_property = "worldcue.change_kind", "Change", "kind"

    kind: props.EnumProperty(name="Kind", items=_alternatives, options={"SKIP_SAVE"})

    def offered(self, context: Context) -> list[Any]:
        return _alternatives(self, context)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        change_kind(context, editor, self.index, KINDS[self.kind])
        _note_start(editor, self.index)


def _note_start(editor: Editor, index: int) -> None:
    """So that End Here works on a new motion straight away."""
    if isinstance(term := editor.term(index), POSABLE) and editor.handles.thing(term.node):
        take_start(editor.ref, index)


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


class AddControl(OffersKinds, AddressesItem, TermOperator):
    """Have the rule do one more thing"""

    bl_idname, bl_label, bl_property = "worldcue.add_control", "Add Action", "kind"

    field: props.StringProperty(default="then", options=PASSING)
    kind: props.EnumProperty(items=kind_items(kinds_of(Use, Action)), options={"SKIP_SAVE"})

    def offered(self, context: Context) -> list[Any]:
        return kind_items(kinds_of(Use, Action))

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        own, kind = editor.own_object, KINDS[self.kind]
        obj = own if own == SELF else context.active_object or own or None
        action = prefilled(context, kind, editor.handles, obj)
        editor.add_part(0, self.field, Control(usual_verb(kind), action))
        _note_start(editor, term_rows.children(editor.rows, 0, self.field)[-1] + 1)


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
    return operator.field or next(iter(fields_of(editor.term(operator.index), Form.NAME)), "")


def _names(operator: Any, context: Any) -> list[Any]:
    editor = editor_for(operator, context)
    offers = (
        offers_for(context, editor, operator.index, _name_field(operator, editor)) if editor else {}
    )
    return kept_items("names", [(name, offer.label, "") for name, offer in offers.items()])


class PickName(OffersSearch, AddressesItem, TermOperator):
    """Choose among those that fit here"""

    bl_idname, bl_label, bl_property = "worldcue.pick_name", "Choose", "choice"

    field: props.StringProperty(options=PASSING)
    choice: props.EnumProperty(name="Name", items=_names, options={"SKIP_SAVE"})

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        field = _name_field(self, editor)
        if (offer := offers_for(context, editor, self.index, field).get(self.choice)) is None:
            raise InputError("there is nothing to choose yet; add it in its own list first")
        take_offer(context, editor, self.index, field, offer)


CLASSES = (ChangeKind, Combine, AddPart, AddControl, RemovePart, MovePart, PickName)
