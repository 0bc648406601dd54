"""Terms to and from their stored rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from bpy.types import NodeTree, Object

from ...world.diagnostics import InputError
from ...world.logic.terms import KINDS, Form, Slot, Term, slots
from ...world.nodes import AVATAR
from ...world.space.surface_joints import Joint
from ..blender.floats import tidy, tidy3
from ..stored.logic import LINKED, WorldcueTerm, has_switch
from .items import ItemRef


class Link(NamedTuple):
    """A reference as it is stored."""

    block: Any = None
    uid: str = ""  # of an item that the block holds
    word: str = ""


class PointerNames(Protocol):
    """Turns stored references into the names that terms hold."""

    def name_of(self, form: Form, link: Link) -> str: ...
    def file_name(self, path: str, row: WorldcueTerm) -> str: ...


class PointerFinder(Protocol):
    """Turns the names that terms hold into references to store."""

    def link_to(self, form: Form, name: str) -> Link: ...
    def find_file(self, name: str) -> str: ...


class _Writing:
    """While rows are being written, their update callbacks must not take it for the user's edit."""

    depth = 0


def is_writing() -> bool:
    return _Writing.depth > 0


@contextmanager
def writing() -> Iterator[None]:
    _Writing.depth += 1
    try:
        yield
    finally:
        _Writing.depth -= 1


def subtree_end(rows: Sequence[WorldcueTerm], index: int) -> int:
    depth = rows[index].depth
    return next((i for i in range(index + 1, len(rows)) if rows[i].depth <= depth), len(rows))


def children(rows: Sequence[WorldcueTerm], index: int, slot: str | None = None) -> list[int]:
    depth = rows[index].depth + 1
    below = range(index + 1, subtree_end(rows, index))
    return [i for i in below if rows[i].depth == depth and slot in (None, rows[i].slot)]


def parent(rows: Sequence[WorldcueTerm], index: int) -> int:
    return next(i for i in range(index - 1, -1, -1) if rows[i].depth < rows[index].depth)


def kind_of(row: WorldcueTerm) -> type[Term]:
    if row.kind not in KINDS:
        raise InputError(f"'{row.kind}' was made by a newer Worldcue; update the add-on")
    return KINDS[row.kind]


def read_link(row: WorldcueTerm, field: str) -> Link:
    return Link(getattr(row, field), getattr(row, f"{field}_id", ""), getattr(row, f"{field}_word"))


def write_link(row: WorldcueTerm, field: str, link: Link) -> None:
    with writing():
        put(row, field, link.block)
        put(row, f"{field}_word", link.word)
        if hasattr(row, f"{field}_id"):
            put(row, f"{field}_id", link.uid)


def link_to_item(ref: ItemRef, name: str) -> Link:
    return Link(ref.owner, ref.uid, name) if isinstance(ref.owner, Object) else Link(word=ref.uid)


def reference(row: WorldcueTerm, field: str) -> ItemRef | None:
    """The item that a NAME field points at, which may no longer exist."""
    block, uid, word = read_link(row, field)
    if isinstance(row.id_data, NodeTree):
        return ItemRef(row.id_data, word) if word else None
    return ItemRef(block, uid) if block else None


def decode(rows: Sequence[WorldcueTerm], naming: PointerNames, index: int = 0) -> Term:
    return _decode(list(rows), naming, index)[0]


def _decode(rows: list[WorldcueTerm], naming: PointerNames, index: int) -> tuple[Term, int]:
    row = rows[index]
    cls = kind_of(row)
    given: dict[str, Any] = {
        name: _read(row, name, slot, naming)
        for name, slot in slots(cls).items()
        if slot.form is not Form.TERM
    }
    index += 1
    while index < len(rows) and rows[index].depth > row.depth:
        name = rows[index].slot
        part, index = _decode(rows, naming, index)
        given[name] = (*given[name], part) if slots(cls)[name].form is Form.TERMS else part
    return cls(**given), index


def _read(row: WorldcueTerm, name: str, slot: Slot, naming: PointerNames) -> Any:
    if slot.form is Form.TERMS:
        return ()
    if has_switch(slot) and not getattr(row, f"use_{name}"):
        return None
    if slot.form is Form.NODE and getattr(row, f"{name}_is_avatar"):
        return AVATAR
    if slot.form in LINKED:
        link = read_link(row, name)
        return naming.name_of(slot.form, link) if link.block or link.word else ""
    value = getattr(row, name)
    if slot.form is Form.FILE:
        return value and naming.file_name(value, row)
    return _read_plain(value, slot)


def _read_plain(value: Any, slot: Slot) -> Any:
    if slot.form is Form.NUMBER:
        return tidy(value)
    if slot.form in (Form.VECTOR, Form.SIZE, Form.COLOR):
        return tidy3(value)
    if slot.form is Form.JOINT:
        try:
            return Joint.from_words(value)
        except ValueError as error:
            raise InputError(str(error)) from error
    return value if slot.choices is None else slot.choices[value]


def put(group: Any, name: str, value: Any) -> None:
    """Set a property only if it differs: Blender copies all that is set whenever Play moves it."""
    current = getattr(group, name)
    if (current[:] if isinstance(value, tuple) else current) != value:
        setattr(group, name, value)


def encode(rows: Any, term: Term, finding: PointerFinder, slot: str = "", depth: int = 0) -> None:
    """Append `term` to a collection of rows."""
    row = rows.add()
    for name, value in (("kind", type(term).__name__), ("slot", slot), ("depth", depth)):
        put(row, name, value)
    inner: list[tuple[str, Term]] = []
    with writing():
        for name, declared in slots(term).items():
            value = getattr(term, name)
            if declared.form is Form.TERMS:
                inner += [(name, part) for part in value]
            elif declared.form is Form.TERM:
                inner += [(name, value)] if value is not None else []
            else:
                _write(row, name, declared, value, finding)
    for name, part in inner:  # only now, since adding a row may move `row` in memory
        encode(rows, part, finding, name, depth + 1)


def _write(row: WorldcueTerm, name: str, slot: Slot, value: Any, finding: PointerFinder) -> None:
    if has_switch(slot):
        put(row, f"use_{name}", value is not None)
    if value is None:
        value = 1.0 if slot.form is Form.NUMBER else (0, 0, 0)  # what the switch first reveals
    elif slot.form in LINKED:
        link = finding.link_to(slot.form, value) if value else Link()
        is_avatar = slot.form is Form.NODE and value == AVATAR and link.block is None
        write_link(row, name, Link() if is_avatar else link)
        if slot.form is Form.NODE:
            put(row, f"{name}_is_avatar", is_avatar)
        return
    elif slot.form is Form.FILE:
        value = finding.find_file(value)
    elif slot.form is Form.JOINT:
        value = str(value)
    elif slot.choices is not None:
        value = value.name
    put(row, name, value)
