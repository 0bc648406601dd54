"""Builds a world's nodes as Blender objects."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import bpy
from bpy.types import Collection, Context, Object

from ...world.diagnostics import Report
from ...world.model import World
from ...world.nodes import Node, Placement, Presence, Role, basis_matrix, local_matrix
from ...world.passes.contacts import with_blender_physics
from ...world.passes.rigid_shapes import baked, color_material, split
from ...world.space import transforms as tf
from ...world.space.shapes import (
    Box,
    Camera,
    Curve,
    Emitter,
    ForceField,
    Geometry,
    Light,
    MeshShape,
    Plane,
    Primitive,
    Start,
)
from ...world.space.transforms import Vec3
from ...world.steps import Step, Steps, spread
from ..meshes.materials import build_material
from ..meshes.objects import MeshBuilder
from ..stored.access import stored
from ..stored.comments import joined, store_foreign
from ..stored.exact import Exact
from ..stored.versions import FORMAT_VERSION
from . import bodies, joints, lights_and_cameras
from .curves import build_curve
from .fields_and_emitters import FieldMaker, build_emitter
from .placements import place
from .primitives import build_primitive
from .shapes import read_color, read_plain_shape
from .visibility import is_hidden_by_file

PLACEHOLDER = Box((0.5, 0.5, 0.5))
_EMPTY_SIZE = 0.25


@dataclass(frozen=True)
class Built:
    collection: Collection
    objects: dict[str, Object] = field(default_factory=dict)  # by node name
    nodes: list[tuple[Node, Object]] = field(default_factory=list)  # parents first


def build_nodes(context: Context, world: World, report: Report) -> Steps[Built]:
    """Build a flat, z-up world as a new collection in the scene."""
    world = with_blender_physics(world, report)
    builder = _Builder(context, world, report)
    plans = [plan for root in world.nodes for plan in builder.plan(root)]
    # Blender keeps its data-blocks sorted by name, and searches for a new one's place from the end.
    by_name = sorted(plans, key=lambda plan: (plan.name.lower(), not plan.node.name))
    for plan, fraction in spread(by_name, 0, 0.5):
        yield Step("Making objects", fraction)
        plan.obj = builder.new_object(plan.node, plan.name)
    for plan, fraction in spread(plans, 0.5, 1):
        yield Step("Making objects", fraction)
        builder.set_up(plan)
    return builder.finish()


@dataclass(eq=False)
class _Plan:
    """One object to be made."""

    node: Node
    name: str
    above: "_Plan | None"
    home: Collection
    is_part: bool = False  # of a compound body
    is_helper: bool = False
    obj: Object | None = None


class _Builder:
    def __init__(self, context: Context, world: World, report: Report) -> None:
        assert context.scene is not None
        self.context, self.scene, self.report = context, context.scene, report
        self.meshes = MeshBuilder(report)
        self.fields = FieldMaker(context)
        self.colors: dict[Vec3, bpy.types.Material] = {}
        self.order: int = max((stored(c).model.last_order for c in bpy.data.collections), default=0)
        self.built = Built(bpy.data.collections.new(world.name or "Model"))
        model = stored(self.built.collection).model
        model.file_name = world.name
        model.opening_comments = joined(world.opening_comments)
        model.closing_comments = joined(world.closing_comments)
        store_foreign(model, world.foreign)

    def plan(self, root: Node) -> Iterator[_Plan]:
        """The tree's objects, parents first."""
        home, anchor = self.built.collection, None
        root = self.unsheared(root, None)
        if root.placement.base is not None:  # only a child has a parent inverse matrix
            yield (
                anchor := _Plan(Node(), f"{root.name or 'Shear'} Base", None, home, is_helper=True)
            )
        # Each entry: a node, its parent, and the prefixes and collections of the scopes around it.
        pending: list[tuple[Node, _Plan | None, tuple[tuple[str, Collection], ...]]]
        pending = [(root, anchor, (("", home),))]
        while pending:
            node, above, scopes = pending.pop()
            while node.name and not node.name.startswith(scopes[-1][0]):
                scopes = scopes[:-1]
            if node.is_scope:
                inner = bpy.data.collections.new(node.name)
                scopes[-1][1].children.link(inner)
                scopes = (*scopes, (f"{node.name}.", inner))
            parent = above.node if above else None
            node = joints.aligned(self.unsheared(node, parent))
            is_part = parent is not None and _is_compound(parent) and _is_solid(node)
            node = _unscaled(node) if is_part else node
            name = node.name or f"{parent.name[:40] if parent else ''} {_kind_name(node)}".strip()
            yield (plan := _Plan(node, name, above, scopes[-1][1], is_part))
            pending += [(child, plan, scopes) for child in reversed(node.children)]

    def set_up(self, plan: _Plan) -> None:
        node, obj, above = plan.node, plan.obj, plan.above
        assert obj is not None
        plan.home.objects.link(obj)
        obj.parent = above.obj if above else None
        place(obj, node, above.node if above else None)
        self.store(obj, node)
        self.rigid_body(obj, node, plan.is_part)
        if plan.is_helper:
            stored(obj).node.is_helper = True
        self.built.nodes.append((node, obj))
        if node.name:
            self.built.objects.setdefault(node.name, obj)

    def unsheared(self, node: Node, above: Node | None) -> Node:
        """An uneven scale along a slanting joint's axes is a shear, which only `base` can hold."""
        if node.placement.to_joint is None or not tf.is_sheared(basis_matrix(node, above, "z")):
            return node
        message = f"'{node.name}' is sheared by its scale, so it keeps its place but not its joints"
        self.report.warn(message, node.note.where)
        # Split as a run splits it, so that actions move the node in the same axes.
        basis = basis_matrix(node, above, "z")
        place = Placement.from_matrix(tf.compose(*tf.decompose(basis)))
        base = local_matrix(node, above, "z") @ tf.invert(tf.compose(*tf.decompose(basis)))
        return replace(node, placement=replace(place, base=tuple(base[:3].ravel().tolist())))

    def store(self, obj: Object, node: Node) -> None:
        own, stored(obj).version = stored(obj).node, FORMAT_VERSION
        self.order += 1
        own.file_name, own.given_name, own.order = node.name, obj.name, self.order
        own.has_blender_physics = True
        if node.role is not Role.BOTH:
            own.role = node.role.name
        if node.presence is not Presence.SHOWN:
            own.presence = node.presence.name
        if node.is_scope:
            own.is_scope = True
        if node.note.above or node.note.beside:
            own.comments_above, own.comment_beside = joined(node.note.above), node.note.beside
        store_foreign(own, node.foreign)
        exact = Exact(obj)
        reading = read_plain_shape(obj, self.scene, Report())
        if node.shape is not None and reading is not None and type(reading) is type(node.shape):
            exact.keep_fields(node.shape, reading)
        exact.keep("color", node.color, read_color(obj) if reading else None)

    def new_object(self, node: Node, name: str) -> Object:
        new = bpy.data.objects.new
        match shape := node.shape:
            case MeshShape():
                return self.mesh_object(shape, name)
            case Light():
                return new(name, lights_and_cameras.build_light(shape, node.color, name))
            case Camera():
                return new(name, lights_and_cameras.build_camera(shape, name))
            case Curve():
                return new(name, build_curve(shape, name))
            case ForceField():
                return self.fields.build(shape, name)
            case Emitter():
                return build_emitter(shape, self.scene, name)
            case _ if isinstance(shape, Primitive):
                obj = new(name, self.primitive(shape, node.color, name))
                if isinstance(shape, Plane):
                    stored(obj).node.is_endless = True
                return obj
        if node.body or (node.body_joint and joints.holds_ground(node.body_joint)):
            return new(name, bpy.data.meshes.new(name))  # only a mesh can be a rigid body
        obj = new(name, None)
        obj.empty_display_size = _EMPTY_SIZE
        if isinstance(shape, Start):
            obj.empty_display_type, stored(obj).node.is_start = "CONE", True
        elif node.body_joint:
            obj.empty_display_type = "ARROWS"
        return obj

    def mesh_object(self, shape: MeshShape, name: str) -> Object:
        if shape.mesh is None:
            obj = bpy.data.objects.new(name, self.primitive(PLACEHOLDER, None, name))
            obj.show_name = stored(obj).node.is_placeholder = True
        else:
            obj = bpy.data.objects.new(name, self.meshes.data(shape.mesh))
        stored(obj).node.mesh_file, stored(obj).node.is_convex = shape.file, shape.convex
        return obj

    def primitive(self, shape: Primitive, color: Vec3 | None, name: str) -> bpy.types.Mesh:
        mesh = build_primitive(shape, name)
        if color is not None:
            if color not in self.colors:
                self.colors[color] = build_material(color_material(color))
            mesh.materials.append(self.colors[color])
        return mesh

    def rigid_body(self, obj: Object, node: Node, is_part: bool) -> None:
        if node.body is None:
            if is_part:
                bodies.add_part(self.context, obj, bodies.collision_shape(obj, node.shape))
        elif obj.type != "MESH":
            self.report.warn(f"'{obj.name}' is no mesh, so it cannot be a body", node.note.where)
        else:
            shape = "COMPOUND" if _is_compound(node) else bodies.collision_shape(obj, node.shape)
            bodies.build_body(self.context, obj, node.body, shape)

    def finish(self) -> Built:
        built = self.built
        for node, obj in built.nodes:
            if isinstance(node.shape, MeshShape) and node.shape.mesh is not None:
                self.meshes.finish(obj, node.shape.mesh)
            if (joint := node.body_joint) is not None:
                for name in (joint.first, joint.second):
                    if name and name not in built.objects:
                        self.report.error(f"there is no body '{name}' to join", node.note.where)
                ends = built.objects.get(joint.first), built.objects.get(joint.second)
                if motor := joints.build_joint(self.context, obj, joint, *ends):
                    obj.users_collection[0].objects.link(motor)
        self.fields.close()
        stored(built.collection).model.last_order = self.order
        self.scene.collection.children.link(built.collection)
        hidden = [o for n, o in built.nodes if n.role is not Role.COLLIDER and is_hidden_by_file(o)]
        for obj in hidden:
            obj.hide_set(True)
        for obj in hidden:
            obj.hide_render = True
        return built


def _kind_name(node: Node) -> str:
    if isinstance(node.shape, MeshShape):
        return (node.shape.mesh and node.shape.mesh.name) or "Mesh"
    if node.shape is not None:
        return type(node.shape).__name__
    return "Joint" if node.body_joint else "Body" if node.body else "Group"


def _is_solid(node: Node) -> bool:
    return isinstance(node.shape, Geometry) and node.role is not Role.SURFACE


def _is_compound(node: Node) -> bool:
    return node.body is not None and not _is_solid(node)


def _unscaled(node: Node) -> Node:
    """Blender's physics ignores the scale of a compound's parts, so a bare one has it built in."""
    pose = node.placement
    if node.role is not Role.COLLIDER or node.children or node.sensors or pose.from_joint:
        return node
    if (pose.scale == tf.ONE and pose.base is None) or not isinstance(node.shape, Geometry):
        return node
    position, rotation, linear = split(local_matrix(node, None, "z"))
    shape = node.shape if linear is None else baked(node.shape, linear, "z")
    return replace(node, shape=shape, placement=Placement(position, *tf.axis_angle(rotation)))
