"""Edits to the terms of one item."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Action, Material, Object

from ...world.diagnostics import InputError
from ...world.logic import actions, triggers
from ...world.logic.families import Sensor, Trigger
from ...world.logic.sensors import DetectProximity
from ...world.logic.terms import Form, Term, fields_of, kinds_of, slots, values
from ...world.passes.units import rescaled_term
from ..blender.units import metres_per_unit
from ..logic import term_rows
from ..logic.items import ItemRef, item_kind
from ..stored.anchors import anchor_item
from ..stored.logic import WorldcueTerm
from .inventory import invalidate


class Handles:
    """Gives each pointer a temporary name during an edit, so that even a broken one survives."""

    def __init__(self) -> None:
        self._things: dict[str, Any] = {}

    def of(self, thing: Object | ItemRef | Action | Material | None) -> str:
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

    def material_name(self, material: Material) -> str:
        return self.of(material)

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        return path

    def find_node(self, name: str) -> Any:
        return self._things.get(name)

    find_clip = find_material = find_node

    def find_item(self, name: str) -> tuple[Object | None, str]:
        ref = self._things.get(name)
        return (ref.owner, ref.uid) if ref else (None, "")

    def find_file(self, name: str) -> str:
        return name


class Editor:
    """Edits one item's terms, which are addressed by their index in its stored rows."""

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
        elif (
            isinstance(parts := getattr(term, field), tuple)
            and len(parts) > slots(term)[field].fewest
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
    given: dict[str, Any] = dict.fromkeys(fields_of(kind, Form.NODE)[:1], handles.of(obj))
    if issubclass(kind, actions.Gradual):
        given |= {"seconds": 1.0, "law": actions.Law.SMOOTH}
    elif kind is DetectProximity:
        given["radius"] = 2.0  # the language's default spans a whole room
    return rescaled_term(kind(**given), 1 / metres_per_unit(bpy.context.scene))


TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


def channels_of(obj: Object) -> list[float]:
    return [number for name in TRANSFORM for number in getattr(obj, name)]
