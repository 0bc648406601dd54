"""The references in stored logic."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from bpy.types import Object

from ...world.logic.terms import KINDS, Form, Term, fields_of
from .access import stored
from .logic import WorldcueTerm


@cache
def _object_fields(kind: str) -> tuple[str, ...]:
    return tuple(
        f for form in (Form.NODE, Form.NAME) for f in fields_of(KINDS.get(kind, Term), form)
    )


def object_links(obj: Object) -> Iterator[tuple[WorldcueTerm, str, Any]]:
    """Each row and field in the object's logic that points at an object, with that object."""
    items = stored(obj).logic if obj.is_property_set("worldcue") else ()
    for row in (row for item in items for row in item.terms):
        for field in _object_fields(row.kind):
            if (target := getattr(row, field)) is not None:
                yield row, field, target


def remember_names(obj: Object) -> None:
    """Note what each reference is called now, for the day when its target is deleted."""
    names: dict[Object, dict[str, str]] = {}
    for row, field, target in object_links(obj):
        name = target.name
        if field in fields_of(KINDS[row.kind], Form.NAME):
            if target not in names:
                names[target] = {item.uid: item.name for item in stored(target).logic}
            name = names[target].get(getattr(row, f"{field}_id"))
        if name and getattr(row, f"{field}_word") != name:
            setattr(row, f"{field}_word", name)
