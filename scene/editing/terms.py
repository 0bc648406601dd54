"""Edits to the terms of one item."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.types import ID, Object

from ...world.diagnostics import InputError
from ...world.logic import actions, triggers
from ...world.logic.behaviours import SELF
from ...world.logic.families import Sensor, Trigger
from ...world.logic.sensors import DetectProximity
from ...world.logic.terms import Form, Term, fields_of, kinds_of, slots, values
from ...world.passes.units import rescaled_term
from ..blender.units import metres_per_unit
from ..logic import term_rows
from ..logic.items import ItemRef, is_holder, item_kind
from ..logic.term_rows import Link, link_to_item
from ..stored.access import Owner
from ..stored.anchors import anchor_item
from ..stored.logic import WorldcueTerm
from .inventory import invalidate, open_behaviour


class Handles:
    """Gives each pointer a temporary name during an edit, so that even a broken one survives.

    A reference that is only a word is its own name.
    """

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}
        self._handles: dict[tuple[Any, str], str] = {}

    def of(self, thing: ID | ItemRef | str | None) -> str:
        """The same thing always gets the same handle."""
        if thing is None or isinstance(thing, str):
            return thing or ""
        if isinstance(thing, ItemRef):
            link = link_to_item(thing, getattr(thing.find(), "name", ""))
        else:
            link = Link(thing, word=thing.name * isinstance(thing, Object))
        return self.name_of(Form.NAME, link)

    def name_of(self, form: Form, link: Link) -> str:
        if link.block is None:
            return link.word
        handle = self._handles.setdefault((link.block, link.uid), f"\0{len(self._handles)}")
        self._links.setdefault(handle, link)
        return handle

    def link_to(self, form: Form, name: str) -> Link:
        return self._links.get(name) or Link(word=name)

    def thing(self, name: str) -> Any:
        """The data-block or item that a handle stands for, if any."""
        block, uid, _ = self.link_to(Form.NAME, name)
        return ItemRef(block, uid) if uid else block

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        return path

    def find_file(self, name: str) -> str:
        return name


class Editor:
    """Edits one item's terms, which are addressed by their index in its stored rows."""

    def __init__(self, ref: ItemRef, handles: Handles | None = None) -> None:
        self.ref, self.handles = ref, handles or Handles()

    @property
    def own_object(self) -> Object | str:
        """What a new action in this item is for."""
        owner = self.ref.owner
        if not isinstance(owner, Object) or self.rows[0].each:
            return SELF
        return "" if is_holder(owner) else owner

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

    def home(self) -> Owner | None:
        """The object that the item belongs on: the first that it mentions."""
        if issubclass(item_kind(self.ref.get()), Sensor):
            return None
        for _, _, name in values(self.term(0), Form.NODE, Form.NAME):
            if (found := self.handles.thing(name)) is not None:
                owner: Owner = found.owner if isinstance(found, ItemRef) else found
                return owner
        return None


def fresh(kind: type[Term], handles: Handles, obj: Object | str | None) -> Any:
    """A new term of a kind, which does something visible as it is."""
    given: dict[str, Any] = dict.fromkeys(fields_of(kind, Form.NODE)[:1], handles.of(obj))
    if issubclass(kind, actions.Gradual):
        given |= {"seconds": 1.0, "law": actions.Law.SMOOTH}
    elif kind is DetectProximity:
        given["radius"] = 2.0  # the language's default spans a whole room
    unit = 1 if open_behaviour() else metres_per_unit(bpy.context.scene)
    return rescaled_term(kind(**given), 1 / unit)


TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


def channels_of(obj: Owner) -> list[float]:
    if not isinstance(obj, Object):
        return [0.0] * 17
    return [number for name in TRANSFORM for number in getattr(obj, name)]
