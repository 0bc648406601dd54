"""The sidebar's lists: which items each has, and which is active.

A list view needs one collection, but items lie on many objects. So the window manager, which is
not saved and may be written while drawing, holds a row for each.
"""

from collections.abc import Iterator, Set
from typing import Any

from bpy.types import Context

from ...world.logic.terms import Form, values
from ..logic.items import ItemRef
from ..stored.interface import interface
from .inventory import SECTIONS, Inventory, edited
from .sentences import Narrator


def section_items(context: Context, section: str) -> list[ItemRef]:
    assert context.scene is not None
    return edited(context.scene).sections.get(section, [])


def section_list(context: Context, section: str) -> Any:
    """The section's list, with a row for each of its items."""
    listed = getattr(interface(context), section.lower())
    return sized_list(listed, len(section_items(context, section)))


def sized_list(listed: Any, count: int) -> Any:
    while len(listed.rows) > count:
        listed.rows.remove(len(listed.rows) - 1)
    while len(listed.rows) < count:
        listed.rows.add()
    if listed.active >= count > 0:
        listed.active = count - 1
    return listed


def active_item(context: Context, section: str) -> ItemRef | None:
    """Never one that a filter hides: the first that is listed becomes active instead."""
    items, listed = section_items(context, section), section_list(context, section)
    active: int = listed.active
    if items and is_listed(context, section, items[active]):
        return items[active]
    for index, ref in enumerate(items):
        if is_listed(context, section, ref):
            listed.active = index
            return ref
    return None


def is_listed(context: Context, section: str, ref: ItemRef) -> bool:
    return not any(_hiding_filters(context, section, ref))


def _hiding_filters(context: Any, section: str, ref: ItemRef) -> Iterator[tuple[Any, str]]:
    """The properties that keep an item out of its list, each after the group that has it."""
    found, chosen = edited(context.scene), interface(context)
    listed, is_scene = getattr(chosen, section.lower()), not found.behaviour
    if is_scene and section == "RULES" and chosen.folder and chosen.folder != ref.get().folder:
        yield chosen, "folder"
    if is_scene and section != "BEHAVIOURS" and is_left_out_by_selection(context, ref):
        yield chosen, "only_selected"
    if words := listed.search.lower().split():
        narrator = Narrator(found)
        texts = (narrator.title(ref), ref.get().folder, ref.owner.name, narrator.about(ref))
        if not all(word in " ".join(texts).lower() for word in words):
            yield listed, "search"


def is_left_out_by_selection(context: Any, ref: ItemRef) -> bool:
    if not interface(context).only_selected:
        return False
    selected = {obj.name for obj in context.view_layer.objects.selected}
    return not concerns(edited(context.scene), ref, selected)


def concerns(found: Inventory, ref: ItemRef, objects: Set[str]) -> bool:
    """Whether one of these objects holds the item, is named by it, or holds what it names."""
    return ref.owner.name in objects or any(
        node in objects
        or any(
            (name if slot.form is Form.NODE else name in found.refs and found.refs[name].owner.name)
            in objects
            for _, slot, name in values(declared.term, Form.NODE, Form.NAME)
        )
        for node, declared in found.logic.written.get(ref, ())
    )


def activate_rule(context: Context, *keys: tuple[str, str] | None) -> None:
    """Activate the first of these rules, each an object's name and an id, that still exists."""
    listed = (*section_items(context, "RULES"), *section_items(context, "BEHAVIOURS"))
    rules = {(ref.owner.name, ref.uid): ref for ref in listed}
    if found := [rules[key] for key in keys if key in rules]:
        activate(context, found[0])


def activate(context: Context, ref: ItemRef) -> None:
    """Clears the filters that would hide it."""
    for section in SECTIONS:
        if ref in (items := section_items(context, section)):
            for group, name in list(_hiding_filters(context, section, ref)):
                group.property_unset(name)
            section_list(context, section).active = items.index(ref)
