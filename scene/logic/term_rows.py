"""Terms to and from their stored rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from bpy.types import Action, Material, Object

from ...world.diagnostics import InputError
from ...world.logic.terms import KINDS, Form, Slot, Term, slots
from ...world.nodes import AVATAR
from ...world.space.surface_joints import Joint
from ..blender.floats import tidy, tidy3
from ..stored.logic import WorldcueTerm, has_switch
from .items import ItemRef


class PointerNames(Protocol):
    """Turns stored pointers into the names that terms hold."""

    def node_name(self, obj: Object) -> str: ...
    def item_name(self, owner: Object, uid: str) -> str: ...
    def clip_name(self, action: Action) -> str: ...
    def material_name(self, material: Material) -> str: ...
    def file_name(self, path: str, row: WorldcueTerm) -> str: ...


class PointerFinder(Protocol):
    """Turns the names that terms hold into pointers to store."""

    def find_node(self, name: str) -> Object | None: ...
    def find_item(self, name: str) -> tuple[Object | None, str]: ...
    def find_clip(self, name: str) -> Action | None: ...
    def find_material(self, name: str) -> Material | None: ...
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


def reference(row: WorldcueTerm, field: str) -> ItemRef | None:
    """The item that a NAME field points at, which may no longer exist."""
    owner = getattr(row, field)
    return ItemRef(owner, getattr(row, f"{field}_id")) if owner else None


def set_reference(row: WorldcueTerm, field: str, ref: ItemRef) -> None:
    with writing():
        put(row, field, ref.owner)
        put(row, f"{field}_id", ref.uid)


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
    value = getattr(row, name)
    match slot.form:
        case Form.NODE if getattr(row, f"{name}_is_avatar"):
            return AVATAR
        case Form.NODE | Form.NAME | Form.CLIP | Form.MATERIAL | Form.FILE if not value:
            return ""
        case Form.NODE:
            return naming.node_name(value)
        case Form.NAME:
            return naming.item_name(value, getattr(row, f"{name}_id"))
        case Form.CLIP:
            return naming.clip_name(value)
        case Form.MATERIAL:
            return naming.material_name(value)
        case Form.FILE:
            return naming.file_name(value, row)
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
    elif slot.form is Form.NODE:
        found = finding.find_node(value) if value else None
        put(row, f"{name}_is_avatar", value == AVATAR and found is None)
        value = found
    elif slot.form is Form.NAME:
        value, uid = finding.find_item(value)
        put(row, f"{name}_id", uid)
    elif slot.form is Form.CLIP:
        value = finding.find_clip(value)
    elif slot.form is Form.MATERIAL:
        value = finding.find_material(value)
    elif slot.form is Form.FILE:
        value = finding.find_file(value)
    elif slot.form is Form.JOINT:
        value = str(value)
    elif slot.choices is not None:
        value = value.name
    put(row, name, value)
