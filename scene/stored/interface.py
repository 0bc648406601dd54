"""What the sidebar keeps on the window manager, which is not saved."""

from typing import Any

from bpy import props
from bpy.types import PropertyGroup

from .callbacks import folders


class WorldcueRow(PropertyGroup):
    """Stands for the item at its place in its section."""


class WorldcueList(PropertyGroup):
    rows: props.CollectionProperty(type=WorldcueRow)
    active: props.IntProperty(name="Active Item")
    search: props.StringProperty(
        name="Search",
        description="List only what has these words in its title, folder or sentence",
        options={"TEXTEDIT_UPDATE"},
    )


class WorldcueInterface(PropertyGroup):
    rules: props.PointerProperty(type=WorldcueList)
    actions: props.PointerProperty(type=WorldcueList)
    sensors: props.PointerProperty(type=WorldcueList)
    variables: props.PointerProperty(type=WorldcueList)
    screen: props.PointerProperty(type=WorldcueList)
    receivers: props.PointerProperty(type=WorldcueList)
    behaviours: props.PointerProperty(type=WorldcueList)
    settings: props.PointerProperty(type=WorldcueList)
    states: props.PointerProperty(type=WorldcueList)
    open_behaviour: props.IntProperty()  # the `session_uid` of the one that is being edited
    folder: props.StringProperty(
        name="Folder",
        description="List only this folder's rules, and put new logic into it",
        search=folders,
        search_options={"SUGGESTION"},
    )
    map_groups: props.EnumProperty(
        name="Group By",
        items=(
            ("OBJECT", "By Object", "A frame for the logic that each object holds"),
            ("FOLDER", "By Folder", "A frame for each folder"),
        ),
    )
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
