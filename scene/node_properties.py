"""What is stored of nodes and models beyond Blender's own settings."""

from bpy.props import StringProperty
from bpy.types import PropertyGroup


class WorldcueNode(PropertyGroup):
    from_joint: StringProperty(name="From Joint")
    to_joint: StringProperty(name="To Joint")


class WorldcueModel(PropertyGroup):
    root: StringProperty(name="Media Root", subtype="DIR_PATH")


CLASSES = (WorldcueNode, WorldcueModel)
