"""What is stored of meshes and materials beyond Blender's own settings."""

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Material, Mesh, PropertyGroup

from .access import stored


class WorldcueMesh(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    source_name: StringProperty(name="Name in File")
    given_name: StringProperty(options={"HIDDEN"})
    layout: StringProperty(
        options={"HIDDEN"}
    )  # a `meshes.layout.Layout`, which carries its version
    kept: StringProperty(options={"HIDDEN"})  # Mesh.kept, in Base64
    anchor: StringProperty(options={"HIDDEN"})  # see `anchors`


class WorldcueMaterial(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    source_name: StringProperty(name="Name in File")
    given_name: StringProperty(options={"HIDDEN"})
    script: StringProperty(options={"HIDDEN"})
    missing: BoolProperty(options={"HIDDEN"})


def remember_name(block: Mesh | Material, name: str) -> None:
    """Keep a block's name in its file for export, since Blender shortens and numbers names."""
    stored(block).source_name, stored(block).given_name = name, block.name


def name_in_file(block: Mesh | Material) -> str:
    """The name that a mesh or material came with, unless the user has renamed it since."""
    return str(stored(block).source_name if stored(block).given_name == block.name else block.name)


CLASSES = (WorldcueMesh, WorldcueMaterial)
