"""Edits to the terms of one item."""

from dataclasses import fields, replace
from functools import partial
from typing import Any

import bpy
from bpy.types import Action, Object

from ...world.diagnostics import InputError
from ...world.logic import actions, triggers
from ...world.logic.families import Sensor, Trigger
from ...world.logic.sensors import Sound
from ...world.logic.terms import Form, Term, kinds_of, slots, values
from ...world.passes.units import rescaled_term
from ..blender.units import metres_per_unit
from ..logic import term_rows
from ..logic.items import ItemRef, is_local, item_kind, new_item, ordered_items
from ..stored.access import stored
from ..stored.anchors import anchor_item
from ..stored.logic import WorldcueTerm
from .inventory import invalidate


class Handles:
    """Stands in for names while a term is edited, so that even a broken reference survives."""

    def __init__(self) -> None:
        self._things: dict[str, Any] = {}

    def of(self, thing: Object | ItemRef | Action | None) -> str:
        if thing is None:
            return ""
        self._things[handle := f"#{len(self._things)}"] = thing
        return handle

    def node_name(self, obj: Object) -> str:
        return self.of(obj)

    def item_name(self, owner: Object, uid: str) -> str:
        return self.of(ItemRef(owner, uid))

    def clip_name(self, action: Action) -> str:
        return self.of(action)

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        return path

    def find_node(self, name: str) -> Any:
        return self._things.get(name)

    find_clip = find_node

    def find_item(self, name: str) -> tuple[Object | None, str]:
        ref = self._things.get(name)
        return (ref.owner, ref.uid) if ref else (None, "")

    def find_file(self, name: str) -> str:
        return name


class Editor:
    """Terms are addressed by their index in the item's rows."""

    def __init__(self, ref: ItemRef) -> None:
        self.ref, self.handles = ref, Handles()

    @property
    def rows(self) -> Any:
        return self.ref.get().terms

    def term(self, index: int) -> Any:
        if index >= len(self.rows):
            raise InputError(f"this item has no term {index}")
        return term_rows.decode(self.rows, self.handles, index)

    def put(self, index: int, term: Term) -> None:
        rows = self.rows
        slot, depth = (rows[index].slot, rows[index].depth) if rows else ("", 0)
        end = term_rows.subtree_end(rows, index) if rows else 0
        before = len(rows)
        term_rows.encode(rows, term, self.handles, slot, depth)
        for offset in range(len(rows) - before):
            rows.move(before + offset, end + offset)
        for _ in range(index, end):
            rows.remove(index)
        anchor_item(self.ref.owner, self.ref.get())
        self.ref.owner.update_tag()
        invalidate()

    def accepted(self, index: int) -> list[type[Term]]:
        """The kinds that could stand where this term does."""
        rows = self.rows
        if isinstance(term := self.term(index), Trigger):
            families = (triggers.Event, triggers.Pair, triggers.Counted)
            return kinds_of(next(family for family in families if isinstance(term, family)))
        above = term_rows.kind_of(rows[term_rows.parent(rows, index)])
        return kinds_of(*slots(above)[rows[index].slot].accepts)

    def change_kind(self, index: int, kind: type[Term]) -> None:
        """Fields that both kinds have keep their values, where those still fit."""
        old = self.term(index)
        kept = {f.name: getattr(old, f.name) for f in fields(old) if f.name in slots(kind)}
        target = self.handles.find_node(kept.get("target", ""))
        if target and not (
            target.find() and issubclass(item_kind(target.get()), slots(kind)["target"].accepts)
        ):
            kept["target"] = self.handles.of(fitting_item(target.owner, kind))
        self.put(index, replace(fresh(kind, self.handles, self.ref.owner), **kept))

    def wrap(self, index: int, kind: type[Term]) -> None:
        """Make a trigger the first part of an operator."""
        self.put(index, replace(kind(), left=self.term(index)))  # type: ignore[call-arg]

    def add_part(self, index: int, field: str, part: Term) -> None:
        term = self.term(index)
        self.put(index, replace(term, **{field: (*getattr(term, field), part)}))

    def _family(self, index: int) -> tuple[int, Any, str, int]:
        """The parent's index, the parent, the field that the term is in, and its place there."""
        self.term(index)
        if index == 0:
            raise InputError("this is the item itself, not a part of it")
        above, field = term_rows.parent(self.rows, index), self.rows[index].slot
        return (
            above,
            self.term(above),
            field,
            term_rows.children(self.rows, above, field).index(index),
        )

    def remove_part(self, index: int) -> None:
        """Removing one side of an operator leaves the other; removing a count, what it counts."""
        above, term, field, place = self._family(index)
        if isinstance(own := self.term(index), triggers.Counted):
            self.put(index, own.left)
        elif isinstance(term, triggers.Pair):
            self.put(above, term.right if field == "left" else term.left)
        elif isinstance(term, triggers.Counted):
            self.remove_part(above)
        elif isinstance(parts := getattr(term, field), tuple) and (
            field != "then" or len(parts) > 1
        ):
            self.put(above, replace(term, **{field: parts[:place] + parts[place + 1 :]}))

    def move_part(self, index: int, step: int) -> None:
        above, term, field, place = self._family(index)
        parts = list(getattr(term, field))
        if 0 <= place + step < len(parts):
            parts.insert(place + step, parts.pop(place))
            self.put(above, replace(term, **{field: tuple(parts)}))

    def set_field(self, index: int, field: str, value: Any) -> None:
        self.put(index, replace(self.term(index), **{field: value}))

    def home(self) -> Object | None:
        """The object that the item belongs on: the first that it mentions."""
        if issubclass(item_kind(self.ref.get()), Sensor):
            return None
        for _, _, name in values(self.term(0), Form.NODE, Form.NAME):
            if (found := self.handles.find_node(name)) is not None:
                return found.owner if isinstance(found, ItemRef) else found
        return None


def fresh(kind: type[Term], handles: Handles, obj: Object | None) -> Any:
    """A new term of a kind, which does something visible as it is."""
    given: dict[str, Any] = {"node": handles.of(obj)} if "node" in slots(kind) else {}
    if issubclass(kind, actions.Gradual):
        given |= {"seconds": 1.0, "law": actions.Law.SMOOTH}
    term = kind(**given, **({"radius": 2.0} if "radius" in slots(kind) else {}))
    return rescaled_term(term, 1 / metres_per_unit(bpy.context.scene))


def fitting_item(owner: Object, kind: type[Term]) -> ItemRef | None:
    """The object's first item that a term of this kind can name. A missing sensor is added."""
    accepts = slots(kind)["target"].accepts
    for ref, item in ordered_items([owner]):
        if issubclass(item_kind(item), accepts):
            return ref
    sensor = accepts[0]
    if issubclass(sensor, Sensor) and sensor is not Sound and is_local(owner):
        from .items import add_sensor

        return add_sensor(owner, sensor)
    return None


def rehome(ref: ItemRef, objects: list[Object]) -> ItemRef:
    """Move an item to the object that it concerns, so that duplicating that object copies it."""
    editor = Editor(ref)
    home = editor.home()
    if home is None or home == ref.owner or not is_local(home) or home not in objects:
        return ref
    return move_item(ref, home, objects)


def move_item(ref: ItemRef, home: Object, objects: list[Object]) -> ItemRef:
    """What `objects` say of the item follows it."""
    moved = copy_item(ref, home)
    with term_rows.writing():
        for row in (row for obj in objects for item in stored(obj).logic for row in item.terms):
            if row.target == ref.owner and row.target_id == ref.uid:
                row.target, row.target_id = home, moved.uid
    ref.remove()
    invalidate()
    return moved


def copy_item(ref: ItemRef, owner: Object) -> ItemRef:
    editor, old = Editor(ref), ref.get()
    term, kept = editor.term(0), {name: getattr(old, name) for name in ("muted", "above", "beside")}
    kept["start"] = old.start[:] if owner == ref.owner else channels_of(owner)
    editor.ref = new_item(owner, old.name, old.order)
    for name, value in kept.items():
        setattr(editor.ref.get(), name, value)
    editor.put(0, term)
    return editor.ref


TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


def channels_of(obj: Object) -> list[float]:
    return [number for name in TRANSFORM for number in getattr(obj, name)]


def object_picked(row: WorldcueTerm) -> None:
    """The user chose an object in a field, perhaps with the eyedropper."""
    invalidate()
    if term_rows.is_writing():
        return
    owner: Any = row.id_data
    item = owner.path_resolve(row.path_from_id().rpartition(".terms")[0])
    # Adding or moving items now would pull this very row from under Blender's feet.
    finish = partial(_after_pick, owner.name, item.uid, list(item.terms).index(row))
    finish() if bpy.app.background else bpy.app.timers.register(finish)


def _after_pick(owner: str, uid: str, index: int) -> None:
    ref = ItemRef(bpy.data.objects[owner], uid) if owner in bpy.data.objects else None
    if ref is None or ref.find() is None or index >= len(ref.get().terms):
        return
    row = ref.get().terms[index]
    kind, target = term_rows.kind_of(row), row.target
    if "target" in slots(kind):
        found = fitting_item(target, kind) if target else None
        ref.get().terms[index].target_id = found.uid if found else ""
    anchor_item(ref.owner, ref.get())
    assert bpy.context.scene is not None
    rehome(ref, list(bpy.context.scene.objects))
    invalidate()
    for window in getattr(bpy.context.window_manager, "windows", ()):
        for area in window.screen.areas:
            area.tag_redraw()
