"""Hangs Worldcue's stored properties on Blender's data-blocks: one group for each kind of block."""

from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from . import assets, interface, logic, nodes, play, scenegraph, trees
from .access import Rows
from .logic import WorldcueItem
from .nodes import OVERRIDABLE
from .play import WorldcueBakeRecord, WorldcuePlay


class WorldcueObject(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    bake: CollectionProperty(type=WorldcueBakeRecord)
    is_holder: BoolProperty(options={"HIDDEN"})  # an Empty that exists only to hold logic
    # Itself, if it has logic, so that Ctrl+J does not free it with that: see `departures`.
    keeper: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    parent_inverse: FloatVectorProperty(size=16, options={"HIDDEN"})  # see `anchors`
    if TYPE_CHECKING:  # which cannot see into a property's declaration
        logic: Rows[WorldcueItem]
        node: nodes.WorldcueNode
        instance: scenegraph.WorldcueInstance
    else:
        logic: CollectionProperty(type=WorldcueItem)
        node: PointerProperty(type=nodes.WorldcueNode, override=OVERRIDABLE)
        instance: PointerProperty(type=scenegraph.WorldcueInstance)


class WorldcueCollection(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    if TYPE_CHECKING:
        model: nodes.WorldcueModel
    else:
        model: PointerProperty(type=nodes.WorldcueModel)


class WorldcueScene(PropertyGroup):
    # Of the logic as text: what stands before its first line and after its last.
    opening_comments: StringProperty(options={"HIDDEN"})
    closing_comments: StringProperty(options={"HIDDEN"})
    text: PointerProperty(type=bpy.types.Text)
    text_digest: StringProperty(options={"HIDDEN"})  # of the logic when the text last agreed
    bake: CollectionProperty(type=WorldcueBakeRecord)
    saved_in: StringProperty(options={"HIDDEN"})  # see `moved_files`
    version: IntProperty(options={"HIDDEN"})
    if TYPE_CHECKING:
        play: WorldcuePlay
    else:
        play: PointerProperty(type=WorldcuePlay)


CLASSES = (
    *assets.CLASSES,
    *logic.CLASSES,
    *trees.CLASSES,
    *nodes.CLASSES,
    *scenegraph.CLASSES,
    *play.CLASSES,
    *interface.CLASSES,
    WorldcueObject,
    WorldcueCollection,
    WorldcueScene,
)
_GROUPS: dict[Any, type[PropertyGroup]] = {
    bpy.types.Object: WorldcueObject,
    bpy.types.Collection: WorldcueCollection,
    bpy.types.Scene: WorldcueScene,
    bpy.types.WindowManager: interface.WorldcueInterface,
    bpy.types.Mesh: assets.WorldcueMesh,
    bpy.types.Material: assets.WorldcueMaterial,
}


def register() -> None:
    for block, group in _GROUPS.items():
        block.worldcue = cast(Any, PointerProperty)(type=group, override=OVERRIDABLE)
    # A bake can key any kind of data-block.
    cast(Any, bpy.types.ID).worldcue_bake = cast(Any, CollectionProperty)(type=WorldcueBakeRecord)


def unregister() -> None:
    del cast(Any, bpy.types.ID).worldcue_bake
    for block in _GROUPS:
        del block.worldcue
