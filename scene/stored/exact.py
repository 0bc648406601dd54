"""Keeps a file's numbers whole although Blender holds 32 bits of them, in units of its own."""

import json
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from bpy.types import Object

from .access import stored

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")
D = TypeVar("D", bound="DataclassInstance")


class Exact:
    """Values that an object could not hold as the file gave them.

    Each is kept beside what the object read as just after the import, and counts only for as long
    as the object still reads so: an edit always wins.
    """

    def __init__(self, obj: Object) -> None:
        self._node = stored(obj).node
        self._kept: dict[str, list[Any]] = json.loads(text) if (text := self._node.exact) else {}

    def keep(self, key: str, value: object, reading: object) -> None:
        if value != reading:
            self._kept[key] = [reading, value]
            self._node.exact = json.dumps(self._kept)

    def recall(self, key: str, reading: T) -> T:
        if key in self._kept and _tupled(self._kept[key][0]) == reading:
            return cast(T, _tupled(self._kept[key][1]))
        return reading

    def keep_fields(self, value: D, reading: D) -> None:
        """`keep` for each of a dataclass's fields, which hold numbers or tuples of them."""
        for field in fields(value):
            key = f"{type(value).__name__}.{field.name}"
            self.keep(key, getattr(value, field.name), getattr(reading, field.name))

    def recall_fields(self, reading: D) -> D:
        if not self._kept:
            return reading
        kind = type(reading).__name__
        names = (field.name for field in fields(reading))
        return replace(
            reading, **{n: self.recall(f"{kind}.{n}", getattr(reading, n)) for n in names}
        )


def _tupled(value: object) -> object:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
