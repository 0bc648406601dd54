"""What is stored of meshes and materials beyond Blender's own settings."""

from bpy.props import StringProperty
from bpy.types import PropertyGroup


class WorldcueMesh(PropertyGroup):
    source_name: StringProperty(name="Name in File")


class WorldcueMaterial(PropertyGroup):
    source_name: StringProperty(name="Name in File")


CLASSES = (WorldcueMesh, WorldcueMaterial)
