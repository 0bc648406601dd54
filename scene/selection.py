"""The sidebar's lists: which items each has, and which is active.

A list view needs one collection, but items lie on many objects. So the window manager, which is
not saved and may be written while drawing, holds a row for each.
"""

from typing import Any

from bpy import props
from bpy.types import Context, PropertyGroup

from ..world.families import Action, Detector, Sensor, Valued
from ..world.rules import Receiver, Rule
from ..world.terms import Term
from .items import ItemRef

SECTIONS: dict[str, tuple[type[Term], ...]] = {
    "RULES": (Rule,),
    "ACTIONS": (Action,),
    "SENSORS": (Sensor, Detector),
    "VARIABLES": (Valued,),
    "RECEIVERS": (Receiver,),
}


class WorldcueRow(PropertyGroup):
    """Stands for the item at its place in its section."""


class WorldcueList(PropertyGroup):
    rows: props.CollectionProperty(type=WorldcueRow)
    active: props.IntProperty(name="Active Item")


class WorldcueInterface(PropertyGroup):
    rules: props.PointerProperty(type=WorldcueList)
    actions: props.PointerProperty(type=WorldcueList)
    sensors: props.PointerProperty(type=WorldcueList)
    variables: props.PointerProperty(type=WorldcueList)
    receivers: props.PointerProperty(type=WorldcueList)
    only_selected: props.BoolProperty(
        name="Only Selected", description="List only what concerns the selected objects"
    )
    show_sensors: props.BoolProperty(name="Sensor Boxes", default=True)
    show_links: props.BoolProperty(
        name="Cause and Effect", description="Lines from what triggers to what moves", default=True
    )
    show_paths: props.BoolProperty(name="Paths and Hinges", default=True)
    show_joints: props.BoolProperty(name="Joints", default=True)
    show_shapes: props.BoolProperty(
        name="Collision Shapes", description="What the selected objects collide with"
    )


CLASSES = (WorldcueRow, WorldcueList, WorldcueInterface)


def interface(context: Any) -> Any:
    return context.window_manager.worldcue


def section_of(kind: type[Term]) -> str:
    """A kind that a newer Worldcue wrote is listed with the actions."""
    return next((name for name, kinds in SECTIONS.items() if issubclass(kind, kinds)), "ACTIONS")


def section_items(context: Context, section: str) -> list[ItemRef]:
    from .inventory import inventory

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


def activate(context: Context, ref: ItemRef) -> None:
    for section in SECTIONS:
        if ref in (items := section_items(context, section)):
            section_list(context, section).active = items.index(ref)
