"""The sidebar's lists: which items each has, and which is active.

A list view needs one collection, but items lie on many objects. So the window manager, which is
not saved and may be written while drawing, holds a row for each.
"""

from typing import Any

from bpy.types import Context

from ..logic.items import ItemRef
from ..stored.interface import interface
from .inventory import SECTIONS, inventory


def section_items(context: Context, section: str) -> list[ItemRef]:
    assert context.scene is not None
    return inventory(context.scene).sections.get(section, [])


def section_list(context: Context, section: str) -> Any:
    """The section's list, with a row for each of its items."""
    listed, count = (
        getattr(interface(context), section.lower()),
        len(section_items(context, section)),
    )
    while len(listed.rows) > count:
        listed.rows.remove(len(listed.rows) - 1)
    while len(listed.rows) < count:
        listed.rows.add()
    if listed.active >= count > 0:
        listed.active = count - 1
    return listed


def active_item(context: Context, section: str) -> ItemRef | None:
    items = section_items(context, section)
    return items[section_list(context, section).active] if items else None


def activate_rule(context: Context, *keys: tuple[str, str] | None) -> None:
    """Activate the first of these rules, each an object's name and an id, that still exists."""
    rules = {(ref.owner.name, ref.uid): ref for ref in section_items(context, "RULES")}
    if found := [rules[key] for key in keys if key in rules]:
        activate(context, found[0])


def activate(context: Context, ref: ItemRef) -> None:
    for section in SECTIONS:
        if ref in (items := section_items(context, section)):
            section_list(context, section).active = items.index(ref)
