"""The links between items, and what making or cutting one means."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, cast

from ....world.diagnostics import InputError
from ....world.logic import expressions as ex
from ....world.logic import triggers as tr
from ....world.logic.actions import Group, Use
from ....world.logic.behaviours import Behaviour, BehaviourSetting
from ....world.logic.families import Action, Controlled, Expression, Sensor, Trigger, Valued
from ....world.logic.rules import Control, Rule
from ....world.logic.screen import ScreenPart
from ....world.logic.terms import Form, Slot, Term, fields_of, rewrite, slots, values
from ...logic.items import ItemRef, is_local, require_local
from ..inventory import Inventory
from ..items import add_term, rehome, spare_owner
from ..terms import Editor, Handles
from ..wiring import WATCHING, usual_control, usual_event, usual_test

IN, OUT = "in", "out"  # a rule's sockets go by the names of its fields instead


class Wire(NamedTuple):
    source: ItemRef
    output: str
    target: ItemRef
    input: str


def sockets_of(kind: type[Term]) -> tuple[dict[str, str], dict[str, str]]:
    """The labels of its inputs and of its outputs."""
    if kind is Rule:
        return {"trigger": "When", "test": "If"}, {"then": "Do", "otherwise": "Otherwise"}
    if issubclass(kind, Controlled | Behaviour):
        return {IN: "Play"}, {OUT: "Then"}
    if issubclass(kind, Valued):
        return {IN: "Reads" if issubclass(kind, ex.Condition) else "Set"}, {OUT: "Value"}
    if issubclass(kind, BehaviourSetting):
        return {IN: "Use"}, {OUT: "Value"}
    if issubclass(kind, ScreenPart):
        return {IN: "Show"}, {OUT: "Event"}
    return {}, {OUT: "Event"} if issubclass(kind, Sensor) else {}


def _item_named(found: Inventory, name: str) -> ItemRef | None:
    ref = found.refs.get(name) or found.refs.get(name.rpartition(".")[0])
    return ref.whole if ref else None


def _is_given(found: Inventory, ref: ItemRef, use: ItemRef) -> bool:
    """Whether an item is chosen in a setting of a behaviour."""
    term = found.term(use)
    names = values(term, Form.NAME) if isinstance(term, Behaviour) else ()
    return any(_item_named(found, name) == ref for _, _, name in names)


def wires_of(found: Inventory) -> Iterator[Wire]:
    def named(term: Term | None, *, read: bool | None = None) -> Iterator[ItemRef]:
        for user, _, name in values(term, Form.NAME) if term else ():
            ref = _item_named(found, name)
            if ref and read in (None, isinstance(user, Expression)):
                yield ref

    for ref, declared in found.logic.by_item.items():
        if isinstance(rule := declared.term, Rule):
            for field in ("trigger", "test"):
                yield from (Wire(cause, OUT, ref, field) for cause in named(getattr(rule, field)))
            for field in ("then", "otherwise"):
                effects = (
                    e for control in getattr(rule, field) for e in named(control, read=False)
                )
                yield from (Wire(ref, field, effect, IN) for effect in effects)
        elif isinstance(declared.term, Behaviour):
            driven = {
                _item_named(found, name)
                for _, part in found.logic.written[ref]
                for user, _, name in values(part.term, Form.NAME)
                if not isinstance(user, Expression | Trigger)
            }
            for other in named(declared.term):
                yield Wire(ref, OUT, other, IN) if other in driven else Wire(other, OUT, ref, IN)
        else:
            changed = set(named(declared.term, read=False))
            yield from (Wire(ref, OUT, effect, IN) for effect in changed)
            causes = set(named(declared.term, read=True)) - changed
            yield from (Wire(cause, OUT, ref, IN) for cause in causes if cause != ref)


def _end(found: Inventory, ref: ItemRef, *families: Any) -> tuple[ItemRef, type[Term]]:
    """The item, or for a behaviour its first member of the first of these families that it has."""
    members = [member for member in found.logic.members if member.whole == ref]
    fitting = (m for family in families for m in members if issubclass(found.kinds[m], family))
    ref = next(fitting, ref)
    setting = found.term(ref)
    accepts = setting.slot.accepts if isinstance(setting, BehaviourSetting) else ()
    return ref, accepts[0] if accepts else found.kinds[ref]


def connect(context: Any, found: Inventory, wire: Wire) -> None:
    handles = Handles()
    source, source_kind = _end(found, wire.source, (*WATCHING,), Action)
    target, target_kind = _end(found, wire.target, Action, ScreenPart)
    event = usual_event(source_kind, handles.of(source))
    control = usual_control(target_kind, handles.of(target))
    if target_kind is Rule and wire.input == "trigger" and event:
        _edit(context, target, handles, "trigger", lambda old: _with_event(old, event))
    elif target_kind is Rule and wire.input == "test":
        source, source_kind = _end(found, wire.source, Action, Valued)
        if (test := usual_test(source_kind, handles.of(source))) is None:
            raise InputError("only a variable, a condition or an action can be tested")
        _edit(
            context,
            target,
            handles,
            "test",
            lambda old: ex.Operation(old, ex.Operator.AND, test) if old else test,
        )
    elif source_kind is Rule and control:
        blank = Control(action=Use())
        _edit(
            context,
            source,
            handles,
            wire.output,
            lambda old: (*(c for c in old if c.action != blank.action), control),
        )
    elif Rule in (source_kind, target_kind):
        raise InputError("a rule hears sensors, actions and variables, and controls the last two")
    elif not _name_in(Editor(wire.source, handles), handles.of(target), target_kind):
        if not (event and control):
            raise InputError("these two cannot be joined")
        owner = source.owner if is_local(source.owner) else spare_owner(context)
        add_term(owner, "", Rule(event, then=(control,)), handles)


def _edit(
    context: Any, ref: ItemRef, handles: Handles, field: str, change: Callable[[Any], Any]
) -> None:
    require_local(ref.owner)
    editor = Editor(ref, handles)
    editor.set_field(0, field, change(getattr(editor.term(0), field)))
    rehome(context, ref)


def _with_event(trigger: Trigger, event: tr.Event) -> Trigger:
    """In the place of the first event that names nothing yet, or else as an alternative."""
    for _, _, name in values(trigger, Form.NAME):
        if not name:
            return cast(Trigger, _with_blank_filled(trigger, event))
    return tr.Or(trigger, event)


def _with_blank_filled(trigger: Any, event: tr.Event) -> Any:
    if isinstance(trigger, tr.Event):
        return event
    is_left = any(not name for _, _, name in values(trigger.left, Form.NAME))
    side = "left" if is_left else "right"
    return replace(trigger, **{side: _with_blank_filled(getattr(trigger, side), event)})


def _name_in(editor: Editor, name: str, kind: type[Term]) -> bool:
    """Have a group, a behaviour or a field name the item, if one can."""
    term = editor.term(0)
    if not is_local(editor.ref.owner):
        return False
    if isinstance(term, Group) and issubclass(kind, Controlled):
        editor.add_part(0, "members", Use(name))
        return True
    places = [(2 * n + 2, g.value) for n, g in enumerate(getattr(term, "given", ()))] or [(0, term)]
    fitting = [
        (bool(getattr(part, field)), index, field)
        for index, part in places
        for field in fields_of(part, Form.NAME)
        if issubclass(kind, slots(part)[field].accepts) and not isinstance(term, BehaviourSetting)
    ]
    if fitting:
        editor.set_field(*min(fitting)[1:], name)
    return bool(fitting)


def disconnect(context: Any, found: Inventory, wire: Wire) -> None:
    is_cause = found.kinds[wire.target] is Rule
    is_in_target = is_cause or (
        found.kinds[wire.source] is not Rule
        and _is_given(found, wire.source, wire.target)
        and not _is_given(found, wire.target, wire.source)
    )
    ref, other = (wire.target, wire.source) if is_in_target else (wire.source, wire.target)
    handles = Handles()

    def is_other(name: str) -> bool:
        thing = handles.thing(name) or ItemRef(ref.owner, name.partition(".")[0])
        return isinstance(thing, ItemRef) and thing.whole == other

    def mentions(term: Term) -> bool:
        return any(is_other(name) for _, _, name in values(term, Form.NAME))

    def blank(user: Term, slot: Slot, value: Any) -> Any:
        is_cut = slot.form is Form.NAME and not isinstance(user, Expression) and is_other(value)
        return "" if is_cut else value

    def without(parts: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(part for part in parts if rewrite(part, blank) == part)

    if is_cause:
        spare = tr.Touch() if wire.input == "trigger" else None
        _edit(context, ref, handles, wire.input, lambda old: _pruned(old, mentions) or spare)
    elif found.kinds[ref] is Rule:
        fewest = (Control(),) * slots(Rule)[wire.output].fewest
        _edit(context, ref, handles, wire.output, lambda old: without(old) or fewest)
    elif issubclass(found.kinds[ref], Group):
        _edit(context, ref, handles, "members", without)
    else:
        require_local(ref.owner)
        editor = Editor(ref, handles)
        if (term := rewrite(editor.term(0), blank)) == editor.term(0):
            raise InputError("that link comes from an expression; edit it in the node")
        editor.put(0, term)


def _pruned(term: Any, is_cut: Callable[[Term], bool]) -> Any:
    """Of a trigger or a test. An operator that loses one side leaves the other."""
    is_joint = isinstance(term, ex.Operation) and term.operator in (ex.Operator.AND, ex.Operator.OR)
    if is_joint or isinstance(term, tr.Pair):
        left, right = _pruned(term.left, is_cut), _pruned(term.right, is_cut)
        return replace(term, left=left, right=right) if left and right else left or right
    if isinstance(term, tr.Counted):
        return (left := _pruned(term.left, is_cut)) and replace(term, left=left)
    return None if term is None or is_cut(term) else term
