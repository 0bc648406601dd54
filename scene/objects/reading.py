"""Reads any Blender scene's objects as z-up nodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...world.diagnostics import Location, Report
from ...world.logic.rules import Declaration, Note
from ...world.nodes import Node, Placement, Presence, Role, local_matrix
from ...world.space.bodies import BodyJoint
from ...world.space.shapes import Geometry, MeshShape, Primitive, Shape, Start
from ...world.space.transforms import ZERO, Array, Vec3
from ...world.steps import Step, Steps, finish, spread
from ..blender.floats import tidy3
from ..blender.render_settings import warn_of_viewport_geometry
from ..blender.units import metres_per_unit
from ..logic.reading import Logic
from ..meshes.objects import MeshReader
from ..stored.access import stored
from ..stored.comments import lines, read_foreign
from ..stored.exact import Exact
from .bodies import is_part, read_body
from .curves import read_curve
from .fields_and_emitters import read_emitters, read_field
from .joints import is_ground, read_joints
from .placements import placement_of, read_placement
from .scatter import MAX_INSTANCED, read_scattered, scatters, too_many
from .shapes import is_plain_colored, read_color, read_plain_shape
from .solids import Rooms, solid_form, source_mesh
from .visibility import Sight, Visibility

_MESH_LIKE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_UNREAD = {"GPENCIL", "GREASEPENCIL", "VOLUME", "POINTCLOUD", "CURVES", "SPEAKER"}


class Purpose(Enum):
    PLAY = auto()  # every object is a node, and meshes are only surfaces
    EXPORT = auto()
    EXPORT_MESHES = auto()  # for formats that draw no primitives
    PUBLISH = auto()  # for formats without skeletons and shape keys: meshes are as they look now


@dataclass(frozen=True)
class NodeNames:
    """By Blender's name of an object. One that `names` lacks keeps that name."""

    names: Mapping[str, str]
    sensors: Mapping[str, tuple[Declaration, ...]]
    needed: Collection[str] = ()  # objects that logic mentions


class NodeReader:
    def __init__(
        self,
        context: Context,
        report: Report,
        purpose: Purpose,
        visibility: Visibility | None = None,
    ) -> None:
        assert context.scene is not None and context.view_layer is not None
        self.scene, self.report, self.purpose = context.scene, report, purpose
        self.depsgraph = context.evaluated_depsgraph_get()
        self.meshes = MeshReader(self.depsgraph, report, as_posed=purpose is Purpose.PUBLISH)
        self.visibility = visibility or Visibility(context.view_layer, Logic(), False, Report())
        self.rooms = Rooms(self.scene.objects, metres_per_unit(self.scene))
        self.instanced: dict[bpy.types.Collection, tuple[tuple[Node, ...], int]] = {}
        self.count = 0

    def read(self, objects: Iterable[Object], naming: NodeNames) -> Steps[tuple[Node, ...]]:
        """The roots among `objects`, which are the scene's own."""
        return self.roots({obj: self.visibility.of(obj) for obj in objects}, naming)

    def roots(
        self, sights: Mapping[Object, Sight], naming: NodeNames | None
    ) -> Steps[tuple[Node, ...]]:
        """Without a `naming` the objects are an instance's, and their nodes are unnamed."""
        ordered = sorted(sights, key=_sibling_order)
        self.count += len(ordered)
        joints = read_joints(ordered, self.report)
        bare: dict[Object, Node] = {}
        for obj, fraction in spread(ordered):
            yield Step("Reading objects", fraction)
            bare[obj] = self.object(obj, sights[obj])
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
            hidden = sights[obj] is Sight.HIDDEN
            if hidden and obj not in joints:
                node = self.hidden(node, obj in showing)
            is_drawn = node.role is not Role.COLLIDER and (node.shape or obj.is_instancer)
            is_there = not hidden and sights[obj] is not Sight.IN_COPIES
            if obj in showing or (is_there and (is_drawn or _is_whole_body(obj))):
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
            own += (
                Node(shape=node.shape, color=node.color, role=node.role, presence=Presence.HIDDEN),
            )
        return replace(node, shape=None, color=None, children=own)

    def is_needless(self, obj: Object, node: Node, naming: NodeNames | None) -> bool:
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
        self, obj: Object, joint: BodyJoint | None, naming: NodeNames | None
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

    def object(self, obj: Object, sight: Sight) -> Node:
        """The object by itself: its children are only the nodes that it gives rise to."""
        own, rigid = stored(obj).node, obj.rigid_body
        role = Role[own.role]
        is_unseen = sight is Sight.SOLID_ONLY or not _draws_itself(obj)
        if sight is Sight.SOLID_ONLY and role is Role.BOTH:
            role = Role.COLLIDER
        if self.purpose is not Purpose.PLAY and sight is Sight.SHOWN:
            warn_of_viewport_geometry(obj, self.report)
        shape, color, primitive = self.shape(obj, role)
        extras = self.extras(obj, shape, role)
        if isinstance(shape, Geometry) and role is not Role.SURFACE:
            solid = self.solid(obj, shape, primitive)
            if solid and solid.placement == Placement() and _is_drawn_as(solid.shape, shape):
                shape = solid.shape
            else:
                extras += [solid] if solid else []
                role = Role.SURFACE
        if is_unseen and role is not Role.COLLIDER and isinstance(shape, Geometry):
            shape, role = (shape, Role.COLLIDER) if rigid and role is Role.BOTH else (None, role)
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

    def shape(self, obj: Object, role: Role) -> tuple[Shape | None, Vec3 | None, Primitive | None]:
        """What is drawn, its colour, and the filled primitive that it collides as, if any."""
        # Play and web pages show Blender's own lights and cameras, so nothing of those is lost.
        is_kept = self.purpose is Purpose.PLAY and obj.type in ("LIGHT", "CAMERA")
        exact = Exact(obj)
        shape = read_plain_shape(obj, self.scene, Report() if is_kept else self.report)
        color = exact.recall("color", read_color(obj) if shape else None)
        if shape is None:
            return self.evaluated_shape(obj), color, None
        shape = exact.recall_fields(shape)
        if not isinstance(shape, Primitive):
            return shape, color, None
        if role is not Role.SURFACE and self.rooms.is_hollow(obj, shape):
            return self.evaluated_shape(obj), None, None
        if role is not Role.COLLIDER and self.draws_mesh(obj, shape):
            return self.evaluated_shape(obj), None, shape
        return shape, color, shape

    def draws_mesh(self, obj: Object, shape: Primitive) -> bool:
        """Whether a primitive must be read as the mesh that it is."""
        if self.purpose in (Purpose.EXPORT, Purpose.PUBLISH):
            return not is_plain_colored(obj) or self.rooms.is_room(obj, shape)
        return self.purpose is Purpose.EXPORT_MESHES

    def solid(self, obj: Object, drawn: Geometry, primitive: Primitive | None) -> Node | None:
        """What the object collides as, in its own axes. None for a compound."""
        if obj.rigid_body is None:
            return Node(shape=primitive or drawn, role=Role.COLLIDER)
        source = source_mesh(obj, self.scene.frame_current_final, self.report)
        solid = solid_form(obj, MeshShape(source) if source else primitive or drawn)
        if solid and isinstance(solid.shape, Geometry):
            self.rooms.warn_of_buried_start(obj, solid.shape, self.report)
        return solid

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

    def extras(self, obj: Object, shape: Shape | None, role: Role) -> list[Node]:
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
        elif scatters(obj):
            found = self.scattered.get(obj, ())
            nodes += found if role is Role.BOTH else [replace(node, role=role) for node in found]
        return nodes

    def instance(self, collection: bpy.types.Collection, holder: Object) -> tuple[Node, ...]:
        if collection in self.instanced:
            self.count += self.instanced[collection][1]
        else:
            self.instanced[collection], before = ((), 0), self.count  # in case it holds itself
            nodes = finish(self.roots(self.visibility.of_members(collection), None))
            if (offset := tidy3(-part for part in collection.instance_offset[:])) != ZERO:
                nodes = (Node(placement=Placement(offset), children=nodes),)
            self.instanced[collection] = (nodes, self.count - before)
        if self.count > MAX_INSTANCED:
            raise too_many(holder)
        return self.instanced[collection][0]

    @cached_property
    def scattered(self) -> dict[Object, list[Node]]:
        def read(source: Any) -> Node:
            if source.type == "MESH":
                return Node(shape=self.mesh_shape(source))
            light = read_plain_shape(source.original, self.scene, self.report)
            return Node(shape=light, color=read_color(source.original))

        return read_scattered(self.depsgraph, read, with_hair=self.purpose is not Purpose.PLAY)


def _draws_itself(obj: Object) -> bool:
    """An object that scatters others can be set to show only those."""
    scatters_others = obj.instance_type in ("VERTS", "FACES") or len(obj.particle_systems) > 0
    return obj.show_instancer_for_render or not scatters_others


def _is_whole_body(obj: Object) -> bool:
    return (
        obj.rigid_body is not None
        and stored(obj).node.role != Role.COLLIDER.name
        and not is_part(obj)
    )


def _is_drawn_as(solid: Shape | None, drawn: Geometry) -> bool:
    if isinstance(solid, MeshShape) and isinstance(drawn, MeshShape):
        return solid.mesh is drawn.mesh
    return type(solid) is type(drawn)


def _is_away(node: Node) -> bool:
    return node.presence is not Presence.SHOWN


def _sibling_order(obj: Object) -> tuple[bool, int, str]:
    """As imported, and then the user's own by name."""
    order = stored(obj).node.order
    return (order == 0, order, obj.name)


def _array(matrix: Matrix) -> Array:
    return np.array(matrix, np.float64)
