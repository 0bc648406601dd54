"""Gives objects a behaviour, and keeps their values in step with its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, Object

from ....world.diagnostics import InputError, Report
from ....world.logic import behaviours as be
from ....world.logic.behaviours import Behaviour, BehaviourSetting, Fit, Given
from ....world.logic.expressions import TextVariable, Variable
from ....world.passes.units import rescaled_term
from ...blender.units import metres_per_unit
from ...logic.items import ItemRef, holder, is_local, item_kind, ordered_items, require_local
from ...logic.library import shipped
from ...logic.term_rows import parent
from ...logic.writing import store_behaviour
from ...stored.access import Owner
from ...stored.trees import all_behaviours
from ..items import add_term
from ..terms import Editor, Handles
from .fitting import fitted


def behaviour_named(name: str) -> NodeTree:
    """The file's own, or else a new copy of one that comes with Worldcue."""
    for tree in all_behaviours():
        if tree.name_full == name:
            return tree
    if name not in shipped():
        raise InputError(f"there is no behaviour '{name}'")
    return store_behaviour(shipped()[name], {}, Report())


def settings_in(tree: NodeTree) -> dict[ItemRef, BehaviourSetting]:
    refs = (
        ref for ref, item in ordered_items([tree]) if issubclass(item_kind(item), BehaviourSetting)
    )
    return {ref: Editor(ref).term(0) for ref in refs}


def uses_of(tree: NodeTree) -> Iterator[ItemRef]:
    holding = (obj for obj in bpy.data.objects if obj.is_property_set("worldcue"))
    for ref, item in ordered_items(holding):
        if item_kind(item) is Behaviour and item.terms[0].behaviour == tree:
            yield ref


def add_to_selection(context: Any, name: str, report: Report) -> list[ItemRef]:
    """To each selected object, unless it needs other objects: then those are the other selected."""
    selected: list[Any] = sorted(context.selected_objects, key=lambda obj: obj.name)
    if not selected:
        raise InputError("select an object first")
    tree, active = behaviour_named(name), context.active_object
    settings = settings_in(tree).values()
    if active in selected and any(isinstance(setting, be.ObjectSetting) for setting in settings):
        takers, others = [active], [obj for obj in selected if obj != active]
    else:
        takers, others = [obj for obj in selected if obj.parent not in selected], []
        if parts := [obj for obj in selected if obj not in takers]:
            names = ", ".join(sorted({obj.parent.name for obj in parts if obj.parent in takers}))
            report.warn(
                f"selected children got no {tree.name}, since they count as parts of {names}; "
                "to give each its own, undo and select them without their parent"
            )
    for obj in takers:
        require_local(obj)
    if active not in takers:
        context.view_layer.objects.active = takers[0]  # whose behaviours the panel shows
    context.view_layer.update()
    return [add_use(context, tree, obj, takers, others) for obj in takers]


def add_use(
    context: Any,
    tree: NodeTree,
    obj: Object,
    company: Sequence[Object] = (),
    others: Sequence[Object] = (),
) -> ItemRef:
    handles, spare, given = Handles(), iter(others), []
    for ref, setting in settings_in(tree).items():
        value = _measured(setting, tree, obj, company)
        if isinstance(setting, be.ObjectSetting):
            value = next(spare, None)
        elif isinstance(setting, be.VariableSetting | be.TextVariableSetting):
            value = None if setting.optional else _shared_variable(context, ref.get().name, setting)
        value = handles.of(value) if isinstance(setting, be.ChosenSetting) else value
        fits = type(value) is type(setting.held)
        given.append(Given(ref.uid, setting.holding(value) if fits else _usual(setting)))
    return add_term(obj, "", Behaviour(handles.of(tree), handles.of(obj), tuple(given)), handles)


def _measured(
    setting: BehaviourSetting,
    tree: NodeTree,
    obj: Owner,
    company: Sequence[Object] = (),
    use: ItemRef | None = None,
) -> Any:
    if (fit := getattr(setting, "fit", Fit.NOTHING)) is not Fit.COUNT:
        return fitted(fit, obj, company)
    return float([*uses_of(tree), use].index(use) + 1)


def _usual(setting: BehaviourSetting) -> BehaviourSetting:
    return rescaled_term(setting.holding(setting.held), 1 / metres_per_unit(bpy.context.scene))


def _shared_variable(context: Any, name: str, setting: BehaviourSetting) -> ItemRef:
    is_number = isinstance(setting, be.VariableSetting)
    term = Variable(shown=getattr(setting, "shown", False)) if is_number else TextVariable()
    for ref, item in ordered_items(context.scene.objects):
        if item.name == name and item_kind(item) is type(term):
            return ref
    # In a collection it would be each instance's own, but the screen has one score for all.
    home = context.scene.collection if getattr(term, "shown", False) else context.collection
    return add_term(holder(home), name, term, Handles())


def complete_uses(tree: NodeTree) -> None:
    """Give each use a value for each of the settings as they now are, and for no others."""
    settings = settings_in(tree)
    for editor in (Editor(ref) for ref in uses_of(tree) if is_local(ref.owner)):
        use = editor.term(0)
        held = {(given.setting, type(given.value)): given for given in use.given}
        given = tuple(
            held.get((ref.uid, type(setting))) or Given(ref.uid, _usual(setting))
            for ref, setting in settings.items()
        )
        if given != use.given:
            editor.put(0, replace(use, given=given))


def reset_value(use: ItemRef, setting: str) -> None:
    """To what the setting has, or what it measures on the object."""
    tree, editor = use.get().terms[0].behaviour, Editor(use)
    complete_uses(tree)
    declared, term = settings_in(tree)[ItemRef(tree, setting)], editor.term(0)
    value = _measured(declared, tree, use.owner, use=use)
    fresh = declared.holding(value) if type(value) is type(declared.held) else _usual(declared)
    given = (Given(setting, fresh) if old.setting == setting else old for old in term.given)
    editor.put(0, replace(term, given=tuple(given)))


def copy_to_selection(context: Any, use: ItemRef) -> None:
    """Each object keeps or gets its own value for what is measured on it."""
    tree, source = use.get().terms[0].behaviour, Editor(use)
    complete_uses(tree)
    fits = {r.uid: getattr(s, "fit", Fit.NOTHING) for r, s in settings_in(tree).items()}
    shared = {g.setting: g for g in source.term(0).given if fits[g.setting] is Fit.NOTHING}
    had = {ref.owner: ref for ref in reversed(list(uses_of(tree)))}
    for obj in filter(is_local, context.selected_objects):
        if obj != use.owner:
            editor = Editor(had.get(obj) or add_use(context, tree, obj), source.handles)
            given = tuple(shared.get(old.setting, old) for old in editor.term(0).given)
            editor.set_field(0, "given", given)


def keep_in_range(row: Any) -> None:
    """One property holds the number of every setting, so Blender cannot know its range."""
    if row.kind != be.NumberSetting.__name__ or not row.depth:
        return
    rows = list(row.id_data.path_resolve(row.path_from_id().rpartition("[")[0]))
    tree, uid = rows[0].behaviour, rows[parent(rows, rows.index(row))].setting
    setting = settings_in(tree).get(ItemRef(tree, uid)) if tree else None
    within = setting.within_range(row.number) if isinstance(setting, be.NumberSetting) else None
    # Setting it comes back here, with the number rounded.
    if within is not None and not np.isclose(within, row.number, 1e-6, 0):
        row.number = within
