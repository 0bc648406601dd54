"""Worldcue's two kinds of node tree: a behaviour's definition, and the logic map.

A definition has no nodes. As a node tree, Blender treats it as it does a modifier's node group: it
is appended and linked with the objects that use it, reused if it is there already, and in no scene.

A tree holds on to its class for as long as it exists, so like `callbacks`, this module must not
lead to `bpy`.
"""

from typing import TYPE_CHECKING, Any

from bpy import props
from bpy.types import NodeTree, PropertyGroup

from .access import Rows
from .callbacks import BEHAVIOUR_TYPE, map_changed
from .logic import WorldcueItem

MAP_TYPE = "WorldcueMap"


def _trees(kind: str) -> list[Any]:
    import bpy

    return [tree for tree in bpy.data.node_groups if tree.bl_idname == kind]


def all_behaviours() -> list[NodeTree]:
    return _trees(BEHAVIOUR_TYPE)


def the_map() -> Any:
    """One serves every scene and behaviour of a file."""
    return next((tree for tree in _trees(MAP_TYPE) if tree.library is None), None)


class WorldcueDefinition(PropertyGroup):
    version: props.IntProperty(options={"HIDDEN"})
    tip: props.StringProperty(name="Tooltip", description="What the behaviour does, in a line")
    if TYPE_CHECKING:
        logic: Rows[WorldcueItem]
    else:
        logic: props.CollectionProperty(type=WorldcueItem)


class WorldcueBehaviour(NodeTree):
    bl_idname, bl_label, bl_icon = BEHAVIOUR_TYPE, "Behaviour", "MODIFIER"

    worldcue: props.PointerProperty(type=WorldcueDefinition)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return False  # no editor shows it as it is


class WorldcuePlace(PropertyGroup):
    """Where the user has put the node whose key is its name, or how far a frame."""

    place: props.FloatVectorProperty(size=2)


class WorldcueMap(NodeTree):
    """Sensors, rules and actions, from left to right"""

    bl_idname, bl_label, bl_icon = MAP_TYPE, "Logic Map", "NODETREE"
    bl_use_group_interface = False

    places: props.CollectionProperty(type=WorldcuePlace)
    left_as: props.StringProperty()

    @classmethod
    def get_from_context(cls, context: Any) -> Any:
        return the_map(), None, None

    def update(self) -> None:
        map_changed(self)


CLASSES = (WorldcueDefinition, WorldcueBehaviour, WorldcuePlace, WorldcueMap)
