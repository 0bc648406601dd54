"""What is stored of nodes and models beyond Blender's own settings."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ..blender.compat import PATH_OPTIONS
from .callbacks import presence_changed, role_changed

OVERRIDABLE: set[Any] = {"LIBRARY_OVERRIDABLE"}
# The numbers are what a .blend file holds.
_ROLES = (
    ("BOTH", "Seen and Solid", "It is drawn, and things collide with it", 0),
    ("SURFACE", "Seen Only", "It is drawn, and things pass through it", 1),
    ("COLLIDER", "Solid Only", "A wire-frame collision shape, which is not rendered", 2),
)
_PRESENCES = (
    ("SHOWN", "Shown", "It is there when Play starts", 0),
    ("HIDDEN", "Hidden", "It is hidden until an action shows it", 1),
    ("SPARE", "Spare", "It is outside the world until an action inserts it", 2),
)


class WorldcueForeign(PropertyGroup):
    format: StringProperty()
    label: StringProperty()
    text: StringProperty()


class WorldcueNode(PropertyGroup):
    role: EnumProperty(
        name="Role", items=_ROLES, update=role_changed, options=set(), override=OVERRIDABLE
    )
    presence: EnumProperty(
        name="At Start",
        items=_PRESENCES,
        update=presence_changed,
        options=set(),
        override=OVERRIDABLE,
    )
    is_start: BoolProperty(
        name="Avatar Starts Here",
        description="The avatar's feet begin at this object, facing along its Y axis",
        options=set(),
        override=OVERRIDABLE,
    )
    is_convex: BoolProperty(
        name="Convex",
        description="Collide with the mesh's convex hull, which is filled, not with its faces",
        options=set(),
    )
    is_endless: BoolProperty(
        name="Endless Ground",
        description="This square stands for level ground without an edge",
        options=set(),
    )
    has_inertia: BoolProperty(
        name="Own Inertia",
        description="State the inertia matrix and centre of mass. Otherwise the shapes give them",
        options=set(),
    )
    inertia: FloatVectorProperty(
        name="Inertia",
        description="In kg·m², about the centre of mass and in the object's own axes",
        size=9,
        default=(1, 0, 0, 0, 1, 0, 0, 0, 1),
        precision=4,
        options=set(),
    )
    center: FloatVectorProperty(name="Center of Mass", subtype="TRANSLATION", options=set())
    from_joint: StringProperty(name="From Joint")
    to_joint: StringProperty(name="To Joint")
    mesh_file: StringProperty(name="Mesh File", description="Where the model keeps this mesh")

    # What an import leaves for the next export.
    file_name: StringProperty()
    given_name: StringProperty()  # what Blender made of `file_name`; any other name is the user's
    order: IntProperty()  # among all imported objects, from 1
    is_scope: BoolProperty()
    is_body: BoolProperty()  # even below a compound, which Blender would take it to be a part of
    has_blender_physics: BoolProperty()  # off in older imports, whose bodies have plain values
    is_helper: BoolProperty()  # Blender needs it, and no file has it
    is_placeholder: BoolProperty()  # its mesh file was missing
    exact: StringProperty()  # see `exact.Exact`
    comments_above: StringProperty()
    comment_beside: StringProperty()
    foreign: CollectionProperty(type=WorldcueForeign)


class WorldcueModel(PropertyGroup):
    root: StringProperty(
        name="Media Root",
        description="The folder at which the model's paths, such as /media/meshes/a.mesh, start",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )
    file_name: StringProperty()
    last_order: IntProperty()
    opening_comments: StringProperty()
    closing_comments: StringProperty()
    foreign: CollectionProperty(type=WorldcueForeign)


CLASSES = (WorldcueForeign, WorldcueNode, WorldcueModel)
