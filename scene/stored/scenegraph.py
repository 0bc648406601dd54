"""What is stored on an object of the ScenegraphXML instance that it stands for."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ..blender.compat import PATH_OPTIONS
from .callbacks import group_types

VERSION = 1

# The numbers are what a .blend file holds.
DISPLAYS = (
    ("FULL", "Full", "Show the full geometry", 0),
    ("PROXY", "Proxy", "Show proxies, and boxes where there is no proxy", 1),
    ("BOX", "Box", "Show bounding boxes, and load no geometry", 2),
)
REMAP_HELP = (
    "Where to find paths from another machine, such as P:/=/mnt/projects; Q:/=/mnt/library. "
    "An export keeps the paths as they were"
)


class WorldcueProxy(PropertyGroup):
    name: StringProperty(name="Name", default="viewer")
    file: StringProperty(name="File", description="An Alembic file")


class WorldcueAttributeFile(PropertyGroup):
    file: StringProperty(name="File", description="It is kept for Katana, and not read")
    group: StringProperty(name="Group", description="The group that Katana puts its attributes in")
    parser: StringProperty(name="Parser", description="Katana's parser for it, never loaded here")


class WorldcueInstance(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})  # 0 unless it was imported
    group_type: StringProperty(name="Group Type", search=group_types)
    file: StringProperty(name="Reference", description="The Alembic or XML file that it refers to")
    folder: StringProperty(
        name="Relative To",
        description="The folder at which this instance's relative paths start",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )
    remap: StringProperty(name="Remap", description=REMAP_HELP)
    display: EnumProperty(name="Display", items=DISPLAYS, options=set())
    has_bounds: BoolProperty(name="Bounds", options=set())
    bounds: FloatVectorProperty(
        name="Bounds", description="In the file's own axes, where Y is up", size=6
    )
    has_lod: BoolProperty(name="Level of Detail", options=set())
    tag: StringProperty(name="Tag", description="The name of this level of detail, such as 'hi'")
    has_weight: BoolProperty(name="Has Weight", options=set())
    weight: FloatProperty(name="Weight", description="More detail has more weight")
    is_off: BoolProperty(options={"HIDDEN"})  # a level that is not the chosen one
    proxies: CollectionProperty(type=WorldcueProxy)
    active_proxy: IntProperty(name="Shown Proxy", min=0, options=set())
    look_file: StringProperty(name="Look File", description="It is kept for Katana, and not read")
    attribute_files: CollectionProperty(type=WorldcueAttributeFile)
    active_attribute_file: IntProperty(name="Attribute File", min=0, options=set())

    # What an import leaves for the next export.
    file_type: StringProperty()  # counts where the file's extension does not tell
    file_name: StringProperty()
    given_name: StringProperty()  # what Blender made of `file_name`; any other name is the user's
    order: IntProperty()
    exact: StringProperty()  # see `scenegraph.instances`
    unknown: StringProperty()
    spare: StringProperty()  # the attributes that cannot be custom properties
    source: PointerProperty(type=bpy.types.Collection)  # what a reference to XML leads to
    is_concealed: BoolProperty()  # the user's own object, which is hidden along with its level


CLASSES = (WorldcueProxy, WorldcueAttributeFile, WorldcueInstance)
