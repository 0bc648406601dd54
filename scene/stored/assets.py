"""What is stored of meshes and materials beyond Blender's own settings."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import ID, PropertyGroup

from .access import stored


class WorldcueMesh(PropertyGroup):
    source_name: StringProperty(name="Name in File")
    given_name: StringProperty(options={"HIDDEN"})
    layout: StringProperty(options={"HIDDEN"})  # a mesh_layout.Layout, which carries its version
    kept: StringProperty(options={"HIDDEN"})  # Mesh.kept, in Base64
    anchor: StringProperty(options={"HIDDEN"})  # see `anchors`


class WorldcueMaterial(PropertyGroup):
    source_name: StringProperty(name="Name in File")
    given_name: StringProperty(options={"HIDDEN"})
    script: StringProperty(options={"HIDDEN"})
    missing: BoolProperty(options={"HIDDEN"})


def remember_name(block: ID, name: str) -> None:
    """Blender shortens long names and numbers repeated ones, but a file's names must stay."""
    stored(block).source_name, stored(block).given_name = name, block.name


def name_in_file(block: ID) -> str:
    """The name that a mesh or material came with, unless the user has renamed it since."""
    return str(stored(block).source_name if stored(block).given_name == block.name else block.name)


CLASSES = (WorldcueMesh, WorldcueMaterial)
