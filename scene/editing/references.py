"""Finds a fitting item for a reference when the user picks another object or another kind."""

from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.types import Object

from ...world.logic.behaviours import SELF, Behaviour
from ...world.logic.families import Sensor
from ...world.logic.sensors import Sound
from ...world.logic.terms import Form, Slot, Term, fields_of, kinds_of, rewrite, slots
from ...world.passes.reuse import sensor_for_self
from ..logic import term_rows
from ..logic.items import ItemRef, is_local, item_kind, ordered_items
from ..logic.reading import members_of
from ..stored.access import stored
from ..stored.anchors import anchor_item
from ..stored.links import remember_names
from ..stored.logic import WorldcueTerm
from .inventory import invalidate
from .items import add_sensor, prefilled, rehome
from .selection import activate
from .terms import Editor


def fitting_item(owner: Object, slot: Slot) -> ItemRef | None:
    """The object's first item or member that this field can name. A missing sensor is added."""
    for ref, item in ordered_items([owner]):
        tree = item.terms[0].behaviour if item_kind(item) is Behaviour else None
        members = (
            (ref.member(own.uid), part) for own, part in ordered_items([tree] if tree else [])
        )
        for found, part in ((ref, item), *members):
            if issubclass(item_kind(part), slot.accepts) and not (
                tree and item_kind(part) is Sound
            ):
                return found
    sensor = kinds_of(slot.accepts[0])[0]
    is_sensor = issubclass(slot.accepts[0], Sensor) and sensor is not Sound
    if is_sensor and is_local(owner) and not stored(owner).is_holder:
        return add_sensor(owner, sensor)
    return None


def change_kind(context: Any, editor: Editor, index: int, kind: type[Term]) -> None:
    """Fields that both kinds have keep their values, where those still fit."""
    old, handles = editor.term(index), editor.handles
    kept = {name: getattr(old, name) for name in slots(old) if name in slots(kind)}
    kept = {name: value for name, value in kept.items() if value != ""}
    if "formulas" in kept:
        kept["formulas"] = tuple(found for found in old.formulas if found.stands_for in kept)
    for name in fields_of(kind, Form.NAME):
        ref, slot = handles.thing(kept.get(name, "")), slots(kind)[name]
        if ref and not (ref.find() and issubclass(item_kind(ref.get()), slot.accepts)):
            kept[name] = handles.of(fitting_item(ref.owner, slot))
    editor.put(index, replace(prefilled(context, kind, handles, editor.own_object or None), **kept))


def object_picked(row: WorldcueTerm, field: str) -> None:
    """The user chose an object or another data-block in a field, perhaps with the eyedropper."""
    invalidate()
    if term_rows.is_writing():
        return
    setattr(row, f"{field}_word", "")
    owner: Any = row.id_data
    item = owner.path_resolve(row.path_from_id().rpartition(".terms")[0])
    # Adding or moving an item frees the row that Blender is still editing, so that has to wait.
    finish = partial(_after_pick, owner.name, item.uid, list(item.terms).index(row), field)
    if isinstance(owner, Object):
        finish() if bpy.app.background else bpy.app.timers.register(finish)


def _after_pick(name: str, uid: str, index: int, field: str) -> None:
    owner = bpy.data.objects.get(name)
    if owner is None or (ref := ItemRef(owner, uid)).find() is None:
        return
    if index >= len(ref.get().terms):
        return
    row = ref.get().terms[index]
    slot, picked = slots(term_rows.kind_of(row)).get(field), getattr(row, field)
    if slot is not None and slot.form is Form.NAME:
        found = fitting_item(picked, slot) if picked else None
        setattr(ref.get().terms[index], f"{field}_id", found.uid if found else "")
    elif field == "each" and picked and owner in members_of(picked):
        _serve_all(Editor(ref))
    remember_names(owner)
    anchor_item(owner, ref.get())
    activate(bpy.context, rehome(bpy.context, ref))
    invalidate()
    for window in getattr(bpy.context.window_manager, "windows", ()):
        for area in window.screen.areas:
            area.tag_redraw()


def _serve_all(editor: Editor) -> None:
    """A rule that was made for one member of a collection now means whichever it is."""

    def as_self(_term: Term, slot: Slot, value: Any) -> Any:
        thing = editor.handles.thing(value) if slot.form in (Form.NODE, Form.NAME) else None
        if isinstance(thing, ItemRef) and thing.find():
            is_sensor = item_kind(thing.get()) is sensor_for_self(slot)
            thing = thing.owner if is_sensor else None
        return SELF if thing == editor.ref.owner else value

    editor.put(0, rewrite(editor.term(0), as_self))
