"""Scenes made with Blender's own tools read as the nodes that they look like."""

import math

import numpy as np
import pytest

from worldcue.scene.objects.reading import Purpose
from worldcue.world.diagnostics import Report
from worldcue.world.nodes import Placement, Presence, Role, local_matrix, walk
from worldcue.world.space import shapes as s
from worldcue.world.space.bodies import JointKind, Motor


def read(bpy, report=None, **options):
    from worldcue.scene.exchange.reading import read_scene

    return read_scene(bpy.context, report or Report(), **options)


def placed(world):
    """Each node with its world matrix."""
    found = []
    for node, parent in walk(world.nodes):
        above, matrix = found[parent] if parent >= 0 else (None, np.eye(4))
        found.append((node, matrix @ local_matrix(node, above, "z")))
    return found


def make(bpy, kind, name, **settings):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**settings)
    bpy.context.object.name = name
    return bpy.context.object


def rigid(bpy, obj, shape="CONVEX_HULL"):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add()
    obj.rigid_body.collision_shape = shape
    return obj


def constraint(bpy, kind, first, second, **settings):
    bpy.ops.object.empty_add(**settings)
    bpy.ops.rigidbody.constraint_add(type=kind)
    made = bpy.context.object.rigid_body_constraint
    made.object1, made.object2 = first, second
    return made


@pytest.mark.parametrize(
    ("kind", "settings", "shape"),
    [
        ("cube", {"size": 0.3}, s.Box((0.3, 0.3, 0.3))),
        ("uv_sphere", {"radius": 0.7}, s.Sphere(0.7)),
        ("cylinder", {"radius": 0.2, "depth": 1.1}, s.Cylinder(0.2, 1.1)),
        ("cone", {}, s.Cone(1, 2)),
    ],
)
def test_blenders_own_primitives_are_primitives(blender, kind, settings, shape):
    make(blender, kind, "A", location=(0.1, 0.2, 0.3), rotation=(0, math.pi / 2, 0), **settings)
    (node,) = read(blender, purpose=Purpose.PLAY).nodes
    assert (node.shape, node.placement) == (shape, Placement((0.1, 0.2, 0.3), (0, 1, 0), 90))
    (drawn,) = read(blender, purpose=Purpose.EXPORT_MESHES).nodes
    assert (drawn.role, drawn.children[0].shape) == (Role.SURFACE, shape)
    assert drawn.shape.mesh.submeshes[0].vertices.uvs


def test_a_plane_ends_and_a_cube_without_a_lid_is_hollow(blender):
    make(blender, "plane", "A")
    mesh = make(blender, "cube", "B").data
    points, faces = [v.co[:] for v in mesh.vertices], [p.vertices[:] for p in mesh.polygons]
    mesh.clear_geometry()
    mesh.from_pydata(points, [], faces[:-1])
    assert [len(node.shape.mesh.surface[1]) for node in read(blender).nodes] == [2, 10]


@pytest.mark.parametrize("purpose", [Purpose.PLAY, Purpose.EXPORT])
def test_every_kind_of_transform_gives_blenders_own_matrix(blender, purpose):
    random = np.random.default_rng(5)
    blender.ops.object.armature_add(location=(1, 2, 3))
    parent = blender.context.object
    parent.pose.bones[0].rotation_quaternion = (0.8, 0.6, 0, 0)
    for mode in ("XYZ", "ZXY", "YXZ", "QUATERNION", "AXIS_ANGLE"):
        obj = make(blender, "cube", mode)
        obj.rotation_mode, obj.parent = mode, parent
        for channel in ("location", "rotation_euler", "rotation_quaternion", "scale"):
            for name in (channel, f"delta_{channel}"):
                setattr(obj, name, random.uniform(-1.5, 1.5, len(getattr(obj, name))))
        obj.rotation_axis_angle = random.uniform(-2, 2, 4)
        for row in range(3):
            obj.matrix_parent_inverse[row] = random.uniform(-1, 1, 4)
        if parent.type == "ARMATURE":
            obj.parent_type, obj.parent_bone = "BONE", "Bone"
        parent = obj
    found = placed(read(blender, purpose=purpose))
    assert len(found) == 6
    for node, matrix in found:
        assert matrix == pytest.approx(
            np.array(blender.data.objects[node.name].matrix_world), abs=1e-4
        )


def test_an_export_follows_constraints_and_a_parent_that_is_not_selected(blender):
    parent = make(blender, "cube", "Parent", location=(0, 0, 5))
    follower = make(blender, "cube", "Follower")
    follower.constraints.new("COPY_LOCATION").target = parent
    make(blender, "cube", "Child", location=(1, 0, 0)).parent = parent
    follower.select_set(True)
    found = {node.name: node.placement for node in read(blender, selected_only=True).nodes}
    assert found == {"Child": Placement((1, 0, 5)), "Follower": Placement((0, 0, 5))}


def test_modifiers_text_and_curves_are_evaluated(blender):
    make(blender, "cube", "A").modifiers.new("Array", "ARRAY").count = 3
    blender.ops.curve.primitive_bezier_circle_add(radius=2)
    blender.ops.object.text_add()
    row, circle, text = read(blender).nodes
    assert s.extent(row.shape, "z") == (6, 2, 2)
    assert np.linalg.norm(circle.shape.points, axis=1) == pytest.approx([2] * 49, abs=0.01)
    assert circle.shape.points[0] == circle.shape.points[-1]
    assert len(text.shape.mesh.surface[1]) > 20


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("BOX", s.Box((2, 2, 2))),
        ("SPHERE", s.Sphere(1)),
        ("CYLINDER", s.Cylinder(1, 6)),
        ("CONE", s.Cone(1.5, 6)),
        ("CAPSULE", s.Capsule(2, 0)),
    ],
)
def test_a_collision_shape_is_fitted_and_then_scaled(blender, name, shape):
    """Bullet scales a radius by X, but a capsule's by Y and a cone's by their mean."""
    obj = rigid(blender, make(blender, "cube", "A"), name)
    obj.modifiers.new("Bevel", "BEVEL")
    obj.scale = (1, 2, 3)
    (seen, _), (solid, matrix) = placed(read(blender, purpose=Purpose.PLAY))
    assert (seen.role, seen.body.mass) == (Role.SURFACE, 1)
    assert (solid.name, solid.role, solid.shape) == ("", Role.COLLIDER, shape)
    assert np.diag(matrix)[:3] == pytest.approx((1, 2, 3) if name == "BOX" else (1, 1, 1))


def test_hulls_meshes_compounds_and_animated_bodies(blender):
    rigid(blender, make(blender, "monkey", "A")).rigid_body.linear_damping = 0.5
    rigid(blender, make(blender, "monkey", "B"), "MESH").rigid_body.kinematic = True
    whole = rigid(blender, make(blender, "monkey", "C"), "COMPOUND")
    rigid(blender, make(blender, "cube", "Part"), "BOX").parent = whole
    hull, mesh, compound = read(blender, purpose=Purpose.PLAY).nodes
    assert (hull.shape.convex, hull.body.linear_damping) == (True, pytest.approx(math.log(2)))
    assert (mesh.shape.convex, mesh.body.mass) == (False, None)
    assert compound.role is Role.SURFACE
    assert [(part.shape, part.body) for part in compound.children] == [(s.Box((2, 2, 2)), None)]


def test_generic_constraints_motors_and_what_cannot_be_carried(blender):
    first, second = (rigid(blender, make(blender, "cube", name)) for name in "AB")
    generic = constraint(blender, "GENERIC", first, second)
    for way in ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z"):
        setattr(generic, f"use_limit_{way}", True)
        setattr(generic, f"limit_{way}_lower", 0)
        setattr(generic, f"limit_{way}_upper", math.radians(40) if way == "ang_y" else 0)
    motor = constraint(blender, "MOTOR", second, first, rotation=(0, 0, math.pi / 2))
    motor.use_motor_ang, motor.motor_ang_target_velocity = True, math.pi
    constraint(blender, "MOTOR", first, second).use_motor_lin = True
    blender.ops.object.effector_add(type="VORTEX")
    report = Report()
    (joint,) = [node.body_joint for node in read(blender, report).nodes if node.body_joint]
    assert (joint.kind, joint.axis, joint.limits) == (JointKind.HINGE, (0, 1, 0), (-40, 0))
    assert joint.motor == Motor(180, 1)
    assert [found.where.file for found in report.warnings] == ["Empty.002", "Vortex"]


def test_hiding(blender):
    from worldcue.scene.stored.access import stored

    gone, wire, holder, shown = (make(blender, "cube", name) for name in "ABCD")
    stored(wire).node.role, shown.parent = "COLLIDER", holder
    for obj in (gone, wire, holder):
        obj.hide_set(True)
    a, b, c = read(blender, purpose=Purpose.PLAY).nodes
    assert (a.presence, b.presence, c.presence) == (Presence.HIDDEN, Presence.SHOWN, Presence.SHOWN)
    assert c.shape is None
    assert [(n.name, n.presence) for n in c.children] == [("D", "shown"), ("", "hidden")]


def test_instances_stand_where_blender_draws_them(blender):
    source = blender.data.collections.new("Source")
    cube = make(blender, "cube", "Cube", location=(1, 0, 0))
    blender.context.scene.collection.objects.unlink(cube)
    source.objects.link(cube)
    source.instance_offset = (0, 3, 0)
    blender.ops.object.collection_instance_add(collection="Source", rotation=(0, 0, 1))
    grid = make(blender, "plane", "Grid", location=(0, 0, 7))
    grid.instance_type = "VERTS"
    make(blender, "monkey", "Leaf").parent = grid
    instances = blender.context.evaluated_depsgraph_get().object_instances
    drawn = sorted(found.matrix_world.translation[:] for found in instances if found.is_instance)
    for purpose in (Purpose.PLAY, Purpose.EXPORT):
        nodes = placed(read(blender, purpose=purpose))
        ours = sorted(tuple(m[:3, 3]) for node, m in nodes if node.shape and not node.name)
        assert len(ours) == 5
        assert np.array(ours) == pytest.approx(np.array(drawn), abs=1e-5)


@pytest.mark.parametrize("purpose", [Purpose.PLAY, Purpose.EXPORT])
def test_instances_of_geometry_nodes(blender, purpose):
    tree = blender.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    source, cube, scatter = map(tree.nodes.new, kinds)
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    make(blender, "plane", "A", location=(0, 0, 5)).modifiers.new("N", "NODES").node_group = tree
    (plane, _), *cubes = placed(read(blender, purpose=purpose))
    assert plane.shape is None
    assert {s.extent(node.shape, "z") for node, _ in cubes} == {(1, 1, 1)}
    assert {tuple(m[:3, 3]) for _, m in cubes} == {(x, y, 5) for x in (-1, 1) for y in (-1, 1)}


def test_gravity_and_a_camera_follow_the_scene(blender):
    blender.ops.object.camera_add()
    scene = blender.context.scene
    assert read(blender).gravity is None
    scene.use_gravity = False
    world = read(blender)
    _, y, z = blender.context.object.data.view_frame(scene=scene)[0]
    assert world.gravity == (0, 0, 0)
    assert world.nodes[0].shape.angle == pytest.approx(
        math.degrees(2 * math.atan(y / -z)), abs=1e-3
    )
