"""Reads any Blender scene's objects as z-up nodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import bpy
import numpy as np
from bpy.types import ID, Context, Object
from mathutils import Matrix

from ..world.bodies import BodyJoint
from ..world.diagnostics import InputError, Location, Report
from ..world.nodes import Node, Placement, Presence, Role, local_matrix
from ..world.rules import Declaration, Note
from ..world.shapes import Geometry, MeshShape, Primitive, Shape, Start
from ..world.transforms import ZERO, Array
from .bodies import is_part, read_body
from .curves import read_curve
from .effects import read_emitters, read_field
from .exact import Exact, tidy3
from .joints import is_ground, read_joints
from .looks import is_plain_colored, read_color, read_plain_shape, solid_form
from .meshes import MeshReader
from .placements import placement_of, read_placement
from .remarks import lines, read_foreign
from .stored import stored

MAX_INSTANCED = 1_000_000  # nodes that all instances together may add

_MESH_LIKE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_UNREAD = {"GPENCIL", "GREASEPENCIL", "VOLUME", "POINTCLOUD", "CURVES", "SPEAKER"}


class Purpose(Enum):
    PLAY = auto()  # every object is a node, and meshes are only surfaces
    EXPORT = auto()
    EXPORT_MESHES = auto()  # for formats that draw no primitives


@dataclass(frozen=True)
class Naming:
    """By Blender's name of an object. One that `names` lacks keeps that name."""

    names: Mapping[str, str]
    sensors: Mapping[str, tuple[Declaration, ...]]
    needed: Collection[str] = ()  # objects that logic mentions


class NodeReader:
    def __init__(self, context: Context, report: Report, purpose: Purpose) -> None:
        assert context.scene is not None
        self.scene, self.report, self.purpose = context.scene, report, purpose
        self.depsgraph = context.evaluated_depsgraph_get()
        self.meshes = MeshReader(self.depsgraph, report)
        self.instanced: dict[bpy.types.Collection, tuple[tuple[Node, ...], int]] = {}
        self.count = 0
        self.scattered: dict[ID | None, list[Node]] | None = None

    def read(self, objects: Iterable[Object], naming: Naming | None) -> tuple[Node, ...]:
        """The roots among `objects`. Without a `naming` they are an instance's, and unnamed."""
        ordered = sorted(objects, key=_sibling_order)
        self.count += len(ordered)
        joints = read_joints(ordered, self.report)
        bare = {obj: self.object(obj) for obj in ordered}
        below: defaultdict[Object | None, list[Object]] = defaultdict(list)
        for obj in ordered:
            below[obj.parent if obj.parent in bare else None].append(obj)
        downward = list(below[None])
        for obj in downward:
            downward += below.get(obj, ())
        made: dict[Object, tuple[Node, ...]] = {}
        showing: set[Object | None] = set()  # those with something to see below them
        for obj in reversed(downward):
            node, parent = bare[obj], bare.get(obj.parent) if obj.parent else None
            children = tuple(child for found in below.get(obj, ()) for child in made[found])
            hidden = obj.hide_viewport if naming is None else not obj.visible_get()
            if hidden and node.role is not Role.COLLIDER and obj not in joints:
                node = self.hidden(node, obj in showing)
            if obj in showing or (not hidden and node.shape and node.role is not Role.COLLIDER):
                showing.add(obj.parent)
            node = replace(
                node,
                name=naming.names.get(obj.name, obj.name) if naming else "",
                placement=self.placement(obj, node, parent),
                body_joint=self.joint(obj, joints.get(obj), naming),
                sensors=naming.sensors.get(obj.name, ()) if naming else (),
                children=children + node.children,
            )
            made[obj] = children if self.is_needless(obj, node, naming) else (node,)
        return tuple(root for obj in below[None] for root in made[obj])

    def hidden(self, node: Node, has_showing_children: bool) -> Node:
        """Blender hides one object, where a hidden node hides all that is below it."""
        if not has_showing_children:
            return replace(node, presence=node.presence if _is_away(node) else Presence.HIDDEN)
        own = tuple(replace(child, presence=Presence.HIDDEN) for child in node.children)
        if node.shape is not None:
            own += (Node(shape=node.shape, color=node.color, presence=Presence.HIDDEN),)
        return replace(node, shape=None, color=None, children=own)

    def is_needless(self, obj: Object, node: Node, naming: Naming | None) -> bool:
        """Whether an export can do without an object that only Blender needed."""
        if self.purpose is Purpose.PLAY or node.sensors or node.body_joint or node.shape:
            return False
        # A mesh takes its armature along as a skeleton.
        if not (stored(obj).is_holder or stored(obj).node.is_helper or obj.type == "ARMATURE"):
            return False
        if naming is not None and obj.name in naming.needed:
            return False
        return not node.children or (node.placement == Placement() and obj.type != "ARMATURE")

    def joint(
        self, obj: Object, joint: BodyJoint | None, naming: Naming | None
    ) -> BodyJoint | None:
        if joint is None:
            return None
        if naming is None:
            message = "this joint is left out, being in an instanced collection; make that real"
            self.report.warn(message, Location(obj.name))
            return None
        first, second = (naming.names.get(end, end) for end in (joint.first, joint.second))
        return replace(joint, first=first, second=second)

    def placement(self, obj: Object, node: Node, parent: Node | None) -> Placement:
        if obj.constraints and self.purpose is not Purpose.PLAY:
            matrix = obj.matrix_world
            if obj.parent is not None and parent is not None:
                matrix = obj.parent.matrix_world.inverted_safe() @ matrix
            return placement_of(_array(matrix))
        place = read_placement(obj, node.shape, parent.shape if parent else None)
        if obj.parent is not None and parent is None:  # its parent is not being read
            above = _array(obj.parent.matrix_world)
            if self.purpose is Purpose.PLAY:
                return replace(
                    place, base=tuple((above @ place.base_matrix())[:3].ravel().tolist())
                )
            return placement_of(above @ local_matrix(replace(node, placement=place), None, "z"))
        return place

    def object(self, obj: Object) -> Node:
        """The object by itself: its children are only the nodes that it gives rise to."""
        own = stored(obj).node
        rigid = obj.rigid_body
        shape = read_plain_shape(obj, self.scene, self.report)
        exact = Exact(obj)
        color = exact.recall("color", read_color(obj) if shape else None)
        shape = shape and exact.recall_fields(shape)
        role = Role[own.role]
        if role is Role.BOTH and obj.hide_render and (obj.display_type == "WIRE" or is_part(obj)):
            role = Role.COLLIDER
        ideal = shape if isinstance(shape, Primitive) else None
        if shape is None or (ideal and role is not Role.COLLIDER and self.draws_mesh(obj)):
            shape, color = self.evaluated_shape(obj), None if ideal else color
        extras = self.extras(obj, shape)
        if isinstance(shape, Geometry) and role is not Role.SURFACE and (rigid or shape != ideal):
            solid = solid_form(obj, shape, ideal)
            if solid and solid.placement == Placement() and type(solid.shape) is type(shape):
                shape = solid.shape
            else:
                extras += [solid] if solid else []
                shape, role = (shape if role is Role.BOTH else None), Role.SURFACE
        is_body = rigid is not None and not is_part(obj) and not is_ground(obj)
        return Node(
            shape=shape,
            color=color,
            role=role,
            presence=Presence[own.presence],
            body=read_body(obj, rigid) if rigid and is_body else None,
            children=tuple(extras),
            is_scope=own.is_scope,
            foreign=read_foreign(own),
            note=Note(Location(obj.name), lines(own.comments_above), own.comment_beside),
        )

    def draws_mesh(self, obj: Object) -> bool:
        """Whether a primitive must be read as the mesh that it is."""
        if self.purpose is Purpose.EXPORT:
            return not is_plain_colored(obj)
        return self.purpose is Purpose.EXPORT_MESHES

    def evaluated_shape(self, obj: Object) -> Shape | None:
        own = stored(obj).node
        if obj.type not in _MESH_LIKE:
            if obj.type in _UNREAD and self.purpose is not Purpose.PLAY:
                kind = obj.type.lower()
                self.report.warn(f"this {kind} object becomes an empty node", Location(obj.name))
            return None
        if obj.type == "CURVE" and (curve := read_curve(obj, self.depsgraph)):
            return curve
        if own.is_placeholder and len(getattr(obj.data, "vertices", ())) == 8:
            return MeshShape(None, own.mesh_file, own.is_convex)
        return self.mesh_shape(obj, own.mesh_file, own.is_convex)

    def mesh_shape(self, obj: Object, file: str = "", convex: bool = False) -> MeshShape | None:
        """`obj` may be an instance's, which leaks any stored properties that are asked for."""
        mesh = self.meshes.surface(obj) if self.purpose is Purpose.PLAY else self.meshes.read(obj)
        if not (file or any(len(p.triangles) for p in mesh.submeshes)):
            return None
        return MeshShape(mesh, file, convex)

    def extras(self, obj: Object, shape: Shape | None) -> list[Node]:
        """Nodes for what the object is besides its shape."""
        shapes: list[Shape | None] = []
        if obj.data is not None or isinstance(shape, Start):
            shapes.append(read_field(obj, self.scene, self.report))
        if obj.data is not None and stored(obj).node.is_start:
            shapes.append(Start())
        if isinstance(shape, Geometry) and self.purpose is not Purpose.PLAY:
            shapes += read_emitters(obj, self.scene)
        nodes = [Node(shape=found) for found in shapes if found is not None]
        if obj.instance_type == "COLLECTION" and obj.instance_collection is not None:
            nodes += self.instance(obj.instance_collection, obj)
        elif obj.instance_type != "NONE" or any(m.type == "NODES" for m in obj.modifiers):
            nodes += self.scatter().get(obj, ())
        return nodes

    def instance(self, collection: bpy.types.Collection, holder: Object) -> tuple[Node, ...]:
        if collection in self.instanced:
            self.count += self.instanced[collection][1]
        else:
            self.instanced[collection], before = ((), 0), self.count  # in case it holds itself
            nodes = self.read(collection.all_objects, None)
            if (offset := tidy3(-part for part in collection.instance_offset[:])) != ZERO:
                nodes = (Node(placement=Placement(offset), children=nodes),)
            self.instanced[collection] = (nodes, self.count - before)
        if self.count > MAX_INSTANCED:
            message = f"the instances add up to more than {MAX_INSTANCED:,} objects"
            raise InputError(message, Location(holder.name))
        return self.instanced[collection][0]

    def scatter(self) -> dict[ID | None, list[Node]]:
        """The meshes that geometry nodes, vertices and faces instance, by who instances them."""
        if self.scattered is None:
            self.scattered = defaultdict(list)
            shapes: dict[int, MeshShape | None] = {}
            for found in self.depsgraph.object_instances:
                source, holder = found.object, found.parent
                if not (source and holder) or source.type != "MESH" or found.particle_system:
                    continue
                if holder.instance_type == "COLLECTION" or source.data is None:
                    continue
                key = source.data.as_pointer()
                if key not in shapes:
                    shapes[key] = self.mesh_shape(source)
                place = placement_of(
                    _array(holder.matrix_world.inverted_safe() @ found.matrix_world)
                )
                self.scattered[holder.original].append(Node(placement=place, shape=shapes[key]))
        return self.scattered


def _is_away(node: Node) -> bool:
    return node.presence is not Presence.SHOWN


def _sibling_order(obj: Object) -> tuple[bool, int, str]:
    """As imported, and then the user's own by name."""
    order = stored(obj).node.order
    return (order == 0, order, obj.name)


def _array(matrix: Matrix) -> Array:
    return np.array(matrix, np.float64)
