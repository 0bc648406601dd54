"""Turns plain logic into a behaviour, and one use of a behaviour into plain logic."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from bpy.types import NodeTree, Object

from ....world.diagnostics import InputError, Report
from ....world.logic import behaviours as be
from ....world.logic.behaviours import SELF, Behaviour, BehaviourSetting, Given
from ....world.logic.expressions import TextVariable, Variable
from ....world.logic.families import Controlled, Sensor
from ....world.logic.rules import Declaration, Receiver
from ....world.logic.screen import Setting
from ....world.logic.terms import Form, Slot, Term, rewrite
from ....world.model import Definition
from ....world.nodes import AVATAR
from ....world.passes.reuse import as_statement, is_reuse
from ....world.passes.units import rescaled_term
from ...blender.units import metres_per_unit
from ...logic.items import ItemRef, holder, ordered_items, require_local, unused_name
from ...logic.writing import LogicWriter, store_behaviour
from ..inventory import Inventory, invalidate, inventory
from ..items import add_term, renumber, repoint
from ..terms import Handles, channels_of

_SETTINGS: dict[type[Term], type[BehaviourSetting]] = {
    Variable: be.VariableSetting,
    TextVariable: be.TextVariableSetting,
    Controlled: be.ActionSetting,
    Term: be.LogicSetting,
}


def make_behaviour(context: Any, name: str, report: Report) -> ItemRef:
    """Of the selected objects' logic, for the active one. All else that it names is a setting."""
    found, obj = inventory(context.scene), context.active_object
    owners = {obj, *context.selected_objects}
    logic = {
        ref: declared
        for ref, declared in found.logic.by_item.items()
        if ref.owner in owners and not is_reuse(declared.term)
        if not isinstance(declared.term, Receiver | Setting)
    }
    if obj is None or not logic:
        raise InputError("select an object that has sensors, actions or rules")
    for ref in logic:
        require_local(ref.owner)
        _refuse_errors(found, ref)
    packer = _Packer(found, obj, list(logic))
    packed = [packer.statement(ref, declared) for ref, declared in logic.items()]
    settings = [Declaration(word, kind()) for word, kind in packer.settings.values()]
    tree = store_behaviour(Definition(name, (*settings, *packed), for_self=True), {}, report)
    tree.use_fake_user = True  # it is the user's own work
    handles = Handles()
    given = (
        Given(w, kind.holding(handles.of(thing))) for thing, (w, kind) in packer.settings.items()
    )
    use = add_term(obj, "", Behaviour(handles.of(tree), handles.of(obj), tuple(given)), handles)
    use.get().order = min(ref.get().order for ref in logic)
    use.get().folder = next(filter(None, (ref.get().folder for ref in logic)), "")
    repoint({ref: use.member(word) for ref, word in packer.words.items()})
    for ref in logic:
        ref.remove()
    return use


def _refuse_errors(found: Inventory, ref: ItemRef) -> None:
    if errors := found.errors(ref):
        raise InputError(f"mend this first: {errors[0].message}", errors[0].where)


class _Packer:
    def __init__(self, found: Inventory, obj: Object, refs: list[ItemRef]) -> None:
        self.found, self.obj, self.taken = found, obj, {SELF, AVATAR}
        self.words = {ref: self.word(name) for ref in refs if (name := ref.get().name)}
        self.settings: dict[Object | ItemRef, tuple[str, type[BehaviourSetting]]] = {}

    def word(self, name: str) -> str:
        self.taken.add(word := unused_name(re.sub(r"\W+", "_", name), self.taken))
        return word

    def setting(self, thing: Object | ItemRef, name: str, kind: type[BehaviourSetting]) -> str:
        if thing not in self.settings:
            self.settings[thing] = self.word(name), kind
        return self.settings[thing][0]

    def node(self, name: str) -> str:
        if (obj := self.found.objects.get(name)) is None:
            return name
        return SELF if obj == self.obj else self.setting(obj, name.lower(), be.ObjectSetting)

    def field(self, _term: Term, slot: Slot, value: Any) -> Any:
        if slot.form is Form.NAME and (ref := self.found.refs.get(value)):
            kind = next(s for k, s in _SETTINGS.items() if issubclass(self.found.kinds[ref], k))
            return self.words.get(ref) or self.setting(ref, ref.get().name, kind)
        return self.node(value) if slot.form is Form.NODE else value

    def statement(self, ref: ItemRef, found: Declaration) -> Any:
        term = rescaled_term(rewrite(found.term, self.field), metres_per_unit(self.found.scene))
        carrier = self.node(ref.owner.name) if isinstance(term, Sensor) else ""
        return as_statement(carrier, replace(found, name=self.words.get(ref, ""), term=term))


def unpack(context: Any, use: ItemRef, report: Report) -> list[ItemRef]:
    """The plain logic does the same, and is heard at the same place among the rules."""
    invalidate()
    found = inventory(context.scene)
    _refuse_errors(found, use)
    written, item = found.logic.written[use], use.get()
    folder, order = item.folder, [ref for ref, _ in ordered_items(context.scene.objects)]
    members = {d.name: ref for ref, d in found.logic.members.items() if ref.whole == use}
    short = {name: ref.get().name for name, ref in members.items()}
    taken = {item.name for _, item in ordered_items(context.scene.objects)}
    writer = LogicWriter(found.objects, {}, partial(holder, context.collection), found.refs)
    made = writer.store([(d, found.objects.get(node, use.owner)) for node, d in written], report)
    for (_, declared), ref in zip(written, made, strict=True):
        item = ref.get()
        item.name = declared.name and unused_name(short[declared.name], taken)
        item.folder, item.start = folder, channels_of(ref.owner)
    repoint({members[d.name]: ref for (_, d), ref in zip(written, made, strict=True) if d.name})
    use.remove()
    renumber([*order[: order.index(use)], *made, *order[order.index(use) + 1 :]])
    return made


def own_copy(use: ItemRef) -> NodeTree:
    """Give one use a definition of its own, as Blender's Make Single User does."""
    row = use.get().terms[0]
    row.behaviour = tree = row.behaviour.copy()
    tree.use_fake_user = True
    return tree  # type: ignore[no-any-return]
