"""The stored form of logic, which follows from the declared kinds.

An object holds items: sensors, actions, rules and so on. An item holds one tree of terms as a flat
list, parents first. A reference is an object pointer and a stable id, so Blender remaps it on
duplicating and appending, and renaming does not touch it. Where there is no pointer, a word stands
for it: `Self`, the id of an item of the same behaviour, or the last name of what has been deleted.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import fields
from enum import StrEnum
from typing import Any

import bpy
from bpy import props
from bpy.types import PropertyGroup

from ...world.logic.terms import KINDS, Form, Slot
from ..blender.compat import PATH_OPTIONS
from .callbacks import (
    folders,
    is_behaviour,
    logic_edited,
    number_edited,
    on_pick,
    set_title,
    title_of,
)

_props: Any = props  # the stubs say that these calls return nothing
_BLOCKS = {
    Form.CLIP: bpy.types.Action,
    Form.MATERIAL: bpy.types.Material,
    Form.COLLECTION: bpy.types.Collection,
    Form.BEHAVIOUR: bpy.types.NodeTree,
}
LINKED = (Form.NODE, Form.NAME, *_BLOCKS)  # the forms that are stored as a pointer and a word
_VECTOR_SUBTYPES = {Form.VECTOR: "XYZ", Form.SIZE: "XYZ", Form.COLOR: "COLOR"}


def enum_items(choices: type[StrEnum]) -> list[tuple[str, str, str, int]]:
    """Blender stores an enum's number, so take it from the name: new choices then shift nothing."""
    return [
        (choice.name, choice.value.title(), "", zlib.crc32(choice.name.encode()) >> 2)
        for choice in choices
    ]


def _field_properties(name: str, slot: Slot, default: Any) -> Iterator[tuple[str, Any]]:
    common: dict[str, Any] = {"name": slot.label, "description": slot.tip, "update": logic_edited}
    common["options"] = set()  # not animatable: a run reads logic once
    limits: dict[str, Any] = {"min": slot.minimum, "max": slot.maximum}
    limits = {key: value for key, value in limits.items() if value is not None}
    limits |= {"unit": slot.unit} if slot.unit else {}
    limits |= {"default": default} if slot.came_later else {}
    common |= {"update": number_edited} if name == "number" else {}
    if slot.form in LINKED:
        yield f"{name}_word", _props.StringProperty()
    if slot.form is Form.NODE:
        yield (
            f"{name}_is_avatar",
            _props.BoolProperty(name="Avatar", update=logic_edited, options=set()),
        )
        common.update(update=on_pick(name))
        yield name, _props.PointerProperty(type=bpy.types.Object, **common)
    elif slot.form is Form.NAME:
        common.update(name="Object", description="The object that has it", update=on_pick(name))
        yield f"{name}_id", _props.StringProperty()
        yield name, _props.PointerProperty(type=bpy.types.Object, **common)
    elif slot.form in _BLOCKS:
        common |= {"poll": is_behaviour} if slot.form is Form.BEHAVIOUR else {}
        common.update(update=on_pick(name))
        yield name, _props.PointerProperty(type=_BLOCKS[slot.form], **common)
    elif slot.form in _VECTOR_SUBTYPES:
        limits.update({"soft_max": 1} if slot.form is Form.COLOR else {})
        subtype = _VECTOR_SUBTYPES[slot.form]
        yield name, _props.FloatVectorProperty(subtype=subtype, **common, **limits)
    elif slot.choices is not None:
        items = enum_items(slot.choices)
        yield name, _props.EnumProperty(items=items, default=default.name, **common)
    elif slot.form is Form.FILE:
        common["options"] = PATH_OPTIONS
        yield name, _props.StringProperty(subtype="FILE_PATH", **common)
    elif slot.form not in (Form.TERM, Form.TERMS):
        make: Callable[..., Any] = {
            Form.NUMBER: _props.FloatProperty,
            Form.COUNT: _props.IntProperty,
            Form.FLAG: _props.BoolProperty,
        }.get(slot.form, _props.StringProperty)
        yield name, make(**common, **limits)
    if has_switch(slot):
        yield f"use_{name}", _props.BoolProperty(**common)


def has_switch(slot: Slot) -> bool:
    """Whether the field may be None, which is stored as a `use_` property that is off."""
    return slot.optional and slot.form in (Form.NUMBER, Form.VECTOR)


class WorldcueTerm(PropertyGroup):
    """Has the fields of every kind. Blender stores only those that are set."""

    kind: props.StringProperty()
    slot: props.StringProperty()  # the field of its parent that it is in
    depth: props.IntProperty()


def _add_declared_fields() -> None:
    for cls in KINDS.values():
        for field in fields(cls):
            for name, made in _field_properties(
                field.name, cls.declared[field.name], field.default
            ):
                WorldcueTerm.__annotations__.setdefault(name, made)


_add_declared_fields()


class WorldcueItem(PropertyGroup):
    name: props.StringProperty(name="Name", update=logic_edited)
    uid: props.StringProperty()  # unique on its object; a duplicated object has the same ones
    order: props.IntProperty()
    muted: props.BoolProperty(
        name="Mute", description="Leave it out of runs", update=logic_edited, options=set()
    )
    above: props.StringProperty()  # comments, a line each
    beside: props.StringProperty(name="Comment")
    title: props.StringProperty(
        name="Title",
        description="What lists call it. In text, it is the comment beside the rule",
        get=title_of,
        set=set_title,
        update=logic_edited,
    )
    folder: props.StringProperty(
        name="Folder", search=folders, search_options={"SUGGESTION"}, update=logic_edited
    )
    carrier: (
        props.StringProperty()
    )  # in a behaviour: the setting with a sensor's object, if not Self
    # An object's transform channels, from which "End Here" measures a motion.
    start: props.FloatVectorProperty(size=17)
    start_of: props.StringProperty()  # that object's name, if it is not the item's own
    terms: props.CollectionProperty(type=WorldcueTerm)


CLASSES = (WorldcueTerm, WorldcueItem)
