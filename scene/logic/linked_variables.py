"""Variables that a linked collection uses, but that lie outside it in its own file."""

from collections.abc import Collection, Iterator

import bpy
from bpy.types import Object

from ...world.logic.expressions import TextVariable, Variable
from ..stored.links import object_links
from .items import ItemRef, item_kind, ordered_items


def variables_left_behind(
    present: Collection[Object], users: Collection[Object]
) -> dict[ItemRef, ItemRef]:
    """Each with what stands for it: the scene's of that name, or else the first of them."""
    if not bpy.data.libraries:
        return {}
    overridden = {obj.override_library.reference for obj in present if obj.override_library}
    left = [
        ref
        for ref in _named_by(users)
        if ref.owner.library and ref.owner not in present and ref.owner not in overridden
        if (item := ref.find()) and item_kind(item) in (Variable, TextVariable)
    ]
    left.sort(key=lambda ref: ref.key)
    own = [ref for ref, _ in ordered_items(present)] if left else []
    first = {_key(ref): ref for ref in reversed([*own, *left])}
    return {ref: first[_key(ref)] for ref in left}


def _named_by(users: Collection[Object]) -> Iterator[ItemRef]:
    for row, field, target in (link for obj in users for link in object_links(obj)):
        yield ItemRef(target, getattr(row, f"{field}_id", ""))


def _key(ref: ItemRef) -> tuple[str, type]:
    return ref.get().name, item_kind(ref.get())
