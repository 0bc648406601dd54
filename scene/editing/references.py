"""Finds a fitting item for a reference when the user picks another object or another kind."""

from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.types import Object

from ...world.logic.families import Sensor
from ...world.logic.sensors import Sound
from ...world.logic.terms import Form, Slot, Term, fields_of, kinds_of, slots
from ..logic import term_rows
from ..logic.items import ItemRef, is_local, item_kind, ordered_items
from ..stored.access import stored
from ..stored.anchors import anchor_item
from ..stored.logic import WorldcueTerm
from .inventory import invalidate
from .items import add_sensor, rehome
from .terms import Editor, fresh


def fitting_item(owner: Object, slot: Slot) -> ItemRef | None:
    """The object's first item that this field can name. A missing sensor is added."""
    for ref, item in ordered_items([owner]):
        if issubclass(item_kind(item), slot.accepts):
            return ref
    sensor = kinds_of(slot.accepts[0])[0]
    is_sensor = issubclass(slot.accepts[0], Sensor) and sensor is not Sound
    if is_sensor and is_local(owner) and not stored(owner).is_holder:
        return add_sensor(owner, sensor)
    return None


def change_kind(editor: Editor, index: int, kind: type[Term]) -> None:
    """Fields that both kinds have keep their values, where those still fit."""
    old, handles = editor.term(index), editor.handles
    kept = {name: getattr(old, name) for name in slots(old) if name in slots(kind)}
    if "formulas" in kept:
        kept["formulas"] = tuple(found for found in old.formulas if found.stands_for in kept)
    for name in fields_of(kind, Form.NAME):
        ref, slot = handles.find_node(kept.get(name, "")), slots(kind)[name]
        if ref and not (ref.find() and issubclass(item_kind(ref.get()), slot.accepts)):
            kept[name] = handles.of(fitting_item(ref.owner, slot))
    editor.put(index, replace(fresh(kind, handles, editor.ref.owner), **kept))


def object_picked(row: WorldcueTerm, field: str) -> None:
    """The user chose an object in a field, perhaps with the eyedropper."""
    invalidate()
    if term_rows.is_writing():
        return
    owner: Any = row.id_data
    item = owner.path_resolve(row.path_from_id().rpartition(".terms")[0])
    # Adding or moving an item frees the row that Blender is still editing, so that has to wait.
    finish = partial(_after_pick, owner.name, item.uid, list(item.terms).index(row), field)
    finish() if bpy.app.background else bpy.app.timers.register(finish)


def _after_pick(owner: str, uid: str, index: int, field: str) -> None:
    ref = ItemRef(bpy.data.objects[owner], uid) if owner in bpy.data.objects else None
    if ref is None or ref.find() is None or index >= len(ref.get().terms):
        return
    row = ref.get().terms[index]
    slot, picked = slots(term_rows.kind_of(row)).get(field), getattr(row, field)
    if slot is not None and slot.form is Form.NAME:
        found = fitting_item(picked, slot) if picked else None
        setattr(ref.get().terms[index], f"{field}_id", found.uid if found else "")
    anchor_item(ref.owner, ref.get())
    assert bpy.context.scene is not None
    rehome(ref, list(bpy.context.scene.objects))
    invalidate()
    for window in getattr(bpy.context.window_manager, "windows", ()):
        for area in window.screen.areas:
            area.tag_redraw()
