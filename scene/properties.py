"""Hangs Worldcue's stored properties on Blender's data-blocks: one group for each kind of block."""

from typing import Any, cast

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

from . import (
    asset_properties,
    logic_properties,
    node_properties,
    run_properties,
    scenegraph_properties,
    selection,
)
from .node_properties import OVERRIDABLE


class WorldcueObject(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    logic: CollectionProperty(type=logic_properties.WorldcueItem)
    bake: CollectionProperty(type=run_properties.WorldcueBakeRecord)
    is_holder: BoolProperty(options={"HIDDEN"})  # an Empty that exists only to hold logic
    parent_inverse: FloatVectorProperty(size=16, options={"HIDDEN"})  # see `anchors`
    node: PointerProperty(type=node_properties.WorldcueNode, override=OVERRIDABLE)
    instance: PointerProperty(type=scenegraph_properties.WorldcueInstance)


class WorldcueCollection(PropertyGroup):
    model: PointerProperty(type=node_properties.WorldcueModel)


class WorldcueScene(PropertyGroup):
    # Of the logic as text: what stands before its first line and after its last.
    opening_comments: StringProperty(options={"HIDDEN"})
    closing_comments: StringProperty(options={"HIDDEN"})
    text: PointerProperty(type=bpy.types.Text)
    text_digest: StringProperty(options={"HIDDEN"})  # of the logic when the text last agreed
    play: PointerProperty(type=run_properties.WorldcuePlay)
    bake: CollectionProperty(type=run_properties.WorldcueBakeRecord)
    saved_in: StringProperty(options={"HIDDEN"})  # see `moved_files`
    version: IntProperty(options={"HIDDEN"})


CLASSES = (
    *asset_properties.CLASSES,
    *logic_properties.CLASSES,
    *node_properties.CLASSES,
    *scenegraph_properties.CLASSES,
    *run_properties.CLASSES,
    *selection.CLASSES,
    WorldcueObject,
    WorldcueCollection,
    WorldcueScene,
)
_GROUPS: dict[Any, type[PropertyGroup]] = {
    bpy.types.Object: WorldcueObject,
    bpy.types.Collection: WorldcueCollection,
    bpy.types.Scene: WorldcueScene,
    bpy.types.WindowManager: selection.WorldcueInterface,
    bpy.types.Mesh: asset_properties.WorldcueMesh,
    bpy.types.Material: asset_properties.WorldcueMaterial,
}


def register() -> None:
    for block, group in _GROUPS.items():
        block.worldcue = cast(Any, PointerProperty)(type=group, override=OVERRIDABLE)
    # A bake can key any kind of data-block.
    cast(Any, bpy.types.ID).worldcue_bake = cast(Any, CollectionProperty)(
        type=run_properties.WorldcueBakeRecord
    )


def unregister() -> None:
    del cast(Any, bpy.types.ID).worldcue_bake
    for block in _GROUPS:
        del block.worldcue
