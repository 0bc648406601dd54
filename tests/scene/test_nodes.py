"""Nodes become Blender objects and come back the same."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from worldcue.scene.objects.reading import Purpose
from worldcue.world.diagnostics import InputError, Report
from worldcue.world.logic.actions import Move
from worldcue.world.logic.rules import Declaration, Note, Receiver
from worldcue.world.model import World
from worldcue.world.nodes import Foreign, Node, Placement, Presence, Role, local_matrix, walk
from worldcue.world.space import shapes as s
from worldcue.world.space.bodies import Body, BodyJoint, JointKind, Motor
from worldcue.world.space.surface_joints import Joint
from worldcue.world.steps import finish


def add(bpy, *statements, **more):
    from worldcue.scene.exchange.importing import import_world

    collection = finish(import_world(bpy.context, World(statements, "z", **more), Report()))
    bpy.context.view_layer.update()
    return collection


def read(bpy, **options):
    from worldcue.scene.exchange.reading import read_scene

    return read_scene(bpy.context, Report(), **options)


numbers = st.floats(-50, 50).map(lambda number: round(number, 9))
lengths = st.floats(0.01, 20)
vectors = st.tuples(numbers, numbers, numbers)
colors = st.none() | st.tuples(*[st.floats(0, 1)] * 3)
solids = st.one_of(
    st.builds(s.Box, st.tuples(lengths, lengths, lengths)),
    st.builds(s.Sphere, lengths),
    st.builds(s.Plane, lengths),
    *(st.builds(kind, lengths, lengths) for kind in (s.Cylinder, s.Cone, s.Capsule)),
)
others = st.one_of(
    st.none(),
    st.just(s.Start()),
    st.builds(s.Light, st.sampled_from(s.LightKind), lengths, st.floats(1, 179)),
    st.builds(s.Camera, st.floats(5, 150), lengths, lengths),
    st.builds(s.ForceField, st.sampled_from(s.FieldKind), numbers, st.none() | lengths, lengths),
    st.builds(s.Emitter, st.integers(1, 50), lengths, lengths, numbers, lengths, lengths),
    st.just(s.Curve(((0.0, 0.1, 0.0), (1.0, 2.0, 3.0), (1.5, 0.0, 0.0)))),
)
faces = st.sampled_from([None, Joint(), Joint(("bottom",), True)])
joints = faces | st.sampled_from([Joint(("left",), True), Joint(("top", "back"))])
placements = st.builds(
    Placement,
    vectors,
    vectors.filter(any),
    st.floats(-720, 720),
    st.tuples(lengths, lengths, lengths),
    joints,
    faces,
)
bodies = st.builds(
    Body,
    st.none() | st.floats(1e-5, 1e4),
    st.none() | st.tuples(vectors, vectors, vectors),
    vectors,
    lengths,
    st.floats(0, 1),
    lengths,
    lengths,
)


def nodes(children):
    common = {
        "placement": placements,
        "presence": st.sampled_from(Presence),
        "children": children,
    }
    roles = st.sampled_from([Role.BOTH, Role.COLLIDER])
    return st.builds(
        Node, shape=solids, color=colors, role=roles, body=st.none() | bodies, **common
    ) | st.builds(Node, shape=others, **common)


trees = nodes(st.lists(nodes(st.just(())), max_size=3).map(tuple))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], phases=[Phase.generate])
@given(trees)
def test_any_tree_stands_where_its_matrices_say_and_reads_back_exactly(blender, root):
    blender.data.batch_remove([*blender.data.objects])
    collection = add(blender, root)
    for obj, (node, parent) in zip(collection.objects, walk([root]), strict=True):
        expected = local_matrix(node, root if parent == 0 else None, "z")
        assert np.allclose(obj.matrix_basis, expected, atol=1e-5 * np.abs(expected).max())
    assert read(blender).nodes == (root,)


def test_an_edit_wins_over_the_kept_numbers(blender):
    place = Placement((0.123456789012, 0, 0), (0, 0, 2), 270)
    add(blender, Node("A", place, s.Box(), body=Body(1e-5)))
    obj = blender.data.objects["A"]
    obj.location.y, obj.rotation_euler.z, obj.rigid_body.mass = 0.1, math.radians(30), 2
    (node,) = read(blender).nodes
    assert node.placement == Placement((0.12345679, 0.1, 0), (0, 0, 1), 30)
    assert node.body.mass == 2


def test_a_node_moved_on_its_joint_keeps_the_joint(blender):
    lamp = Node("Lamp", Placement(from_joint=Joint(), to_joint=Joint(("bottom",), True)), s.Box())
    add(blender, Node("Table", shape=s.Box((2, 2, 3)), children=(lamp,)))
    assert blender.data.objects["Lamp"].location[:] == (0, 0, 2)
    blender.data.objects["Lamp"].location.x = 0.3
    found = read(blender).nodes[0].children[0].placement
    assert found == replace(lamp.placement, translation=(0.3, 0, 0))


def test_an_edited_primitive_is_a_mesh_and_a_resized_one_a_primitive(blender):
    add(blender, Node("A", shape=s.Sphere(1)), Node("B", shape=s.Sphere(1)))
    blender.data.objects["A"].data.vertices[40].co.z += 0.01
    for vertex in blender.data.objects["B"].data.vertices:
        vertex.co *= 2
    first, second = read(blender).nodes
    assert isinstance(first.shape, s.MeshShape)
    assert second.shape == s.Sphere(2)


def test_shear_is_kept_even_on_a_root(blender):
    base = (1.0, 0.5, 0.0, 2.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    node = Node("Leaning", Placement(base=base), s.Box())
    add(blender, node)
    assert np.array(blender.data.objects["Leaning"].matrix_world)[:3].ravel().tolist() == list(base)
    assert read(blender).nodes == (node,)


def test_a_joint_that_shears_its_node_keeps_the_pose(blender):
    node = Node("A", Placement(scale=(1, 1, 2), to_joint=Joint(("top", "back"))), s.Box())
    add(blender, node)
    expected = local_matrix(node, None, "z")
    assert np.array(blender.data.objects["A"].matrix_world) == pytest.approx(expected, abs=1e-6)


def test_names_that_blender_changed_come_back_unless_the_user_renamed(blender):
    long = "Ventil " * 60
    move = Declaration("Go", Move(node=long))
    blender.data.objects.new("cube", None)
    blender.data.objects.new("ball", None)
    add(blender, Node("cube"), Node(long), Node("ball"), Node(), move)
    blender.data.objects["ball.001"].name = "Mine"
    world = read(blender)
    assert [node.name for node in world.nodes] == ["cube", long, "Mine", ""]
    assert world.declarations == (move,)
    played = [node.name for node in read(blender, purpose=Purpose.PLAY).nodes]
    assert sorted(played) == sorted(blender.context.scene.objects.keys())


def test_two_imports_of_one_model_keep_distinct_names(blender):
    for _ in range(2):
        add(blender, Node("cube", shape=s.Box()))
    assert [node.name for node in read(blender).nodes] == ["cube", "cube.001"]


def test_order_comments_scopes_and_foreign_data_survive_saving(blender, tmp_path):
    inner = Node("V.Wheel", foreign=(Foreign("x", "<glow>", "<glow a='é'/>"),))
    roots = (
        Node("Z", note=Note(above=("first", ""), beside="beside")),
        Node("V", is_scope=True, children=(inner, Node("Outside"))),
        Node("A"),
    )
    receiver = Declaration("", Receiver("gide:/a.gbc!A"))
    more = {"foreign": (Foreign("x", "b", "c"),), "gravity": (0, 1.5, -1.62)}
    collection = add(blender, *roots, receiver, name="Pump", opening_comments=("hi",), **more)
    assert collection.children["V"].objects.keys() == ["V", "V.Wheel"]
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    world = read(blender)
    assert world == World((*roots, receiver), "z", **more)
    assert (world.name, world.opening_comments) == ("Pump", ("hi",))
    assert (world.nodes[0].note.above, world.nodes[0].note.beside) == (("first", ""), "beside")


def test_a_failed_import_leaves_nothing(blender):
    def census():
        kinds = [
            kind.identifier for kind in blender.data.bl_rna.properties if kind.type == "COLLECTION"
        ]
        return {kind: getattr(blender.data, kind).keys() for kind in kinds}

    before = census()
    with pytest.raises(InputError, match="no body 'Nobody'"):
        add(
            blender,
            Node("A", shape=s.Box(), color=(1, 0, 0), body=Body(1)),
            Node("Wind", shape=s.ForceField()),
            Node("Smoke", shape=s.Emitter()),
            Node("J", body_joint=BodyJoint(JointKind.BALL, "A", "Nobody")),
        )
    assert census() == before
    assert blender.context.scene.rigidbody_world is None


def after_a_second(bpy, name):
    """The object's matrix after a second of Blender's own physics."""
    for frame in range(1, 26):
        bpy.context.scene.frame_set(frame)
    return bpy.data.objects[name].matrix_world


def test_a_compound_body_rests_on_its_collider_in_blenders_own_physics(blender):
    foot = Node("Foot", Placement((0, 0, -1), scale=(2, 2, 0.5)), s.Box(), role=Role.COLLIDER)
    add(
        blender,
        Node("Floor", Placement((0, 0, -0.5)), s.Box((9, 9, 1)), body=Body()),
        Node(
            "A",
            Placement((0, 0, 2)),
            s.Sphere(),
            None,
            Role.SURFACE,
            body=Body(1),
            children=(foot,),
        ),
    )
    part = blender.data.objects["Foot"]
    assert (part.display_type, part.hide_render, part.scale[:]) == ("WIRE", True, (1, 1, 1))
    assert part.parent.rigid_body.collision_shape == "COMPOUND"
    assert after_a_second(blender, "A").translation.z == pytest.approx(1.25, abs=0.02)


@pytest.mark.parametrize("axis", [(0, 0, 1), (0, 1, 0), (0, 0, -1), (-1, 0, 0)])
@pytest.mark.parametrize(
    ("kind", "limits", "motor", "reached"),
    [
        (JointKind.HINGE, None, Motor(30, 100), math.radians(30)),
        (JointKind.HINGE, (-5, 20), Motor(90, 2), math.radians(20)),
        (JointKind.HINGE, None, Motor(900, 0.1), 0.1 * 6 / 2),  # torque / inertia / 2
        (JointKind.SLIDER, None, Motor(0.5, 100), 0.5),
        (JointKind.SLIDER, (-0.1, 0.3), Motor(1, 5), 0.3),
    ],
)
def test_joints_turn_the_stated_way_in_blenders_own_physics(
    blender, axis, kind, limits, motor, reached
):
    joint = BodyJoint(kind, "", "A", axis, limits, motor)
    add(
        blender,
        Node("A", shape=s.Box(), body=Body(1)),
        Node("J", body_joint=joint),
        gravity=(0, 0, 0),
    )
    _, found = read(blender).nodes
    assert replace(found.body_joint, axis=axis) == joint
    assert local_matrix(found, None, "z")[:3, :3] @ found.body_joint.axis == pytest.approx(axis)
    assert (found.body, found.children) == (None, ())
    matrix = after_a_second(blender, "A")
    moved = matrix.to_quaternion().to_exponential_map() if kind == "hinge" else matrix.translation
    assert moved[:] == pytest.approx(np.multiply(axis, reached), abs=0.02)


@pytest.mark.parametrize(
    ("field", "direction"),
    [
        (s.ForceField(s.FieldKind.WIND, 1.2, falloff=1), (0, 0, 1)),
        (s.ForceField(s.FieldKind.RADIAL, -1.2, falloff=1), (0, -0.6, -0.8)),
        (s.ForceField(s.FieldKind.RADIAL, 1.2, radius=4), (0, 0, 0)),
    ],
)
def test_fields_push_in_newtons_in_blenders_own_physics(blender, field, direction):
    body = Node("A", shape=s.Box(), body=Body(2))
    add(blender, body, Node("F", Placement((0, -3, -4)), field), gravity=(0, 0, 0))
    distance = 1.2 / (1 + 5) / 2 / 2
    moved = after_a_second(blender, "A").translation
    assert moved[:] == pytest.approx(np.multiply(direction, distance), abs=0.001)


def test_two_joints_of_one_pair_keep_their_own_motors(blender):
    plain = BodyJoint(JointKind.HINGE, "", "A", (0, 0, 1))
    joints = [plain, replace(plain, motor=Motor(5, 1)), replace(plain, motor=Motor(7, 2))]
    named = (Node(name, body_joint=joint) for name, joint in zip("ZYX", joints, strict=True))
    add(blender, Node("A", shape=s.Box(), body=Body(1)), *named)
    assert [node.body_joint for node in read(blender).nodes[1:]] == joints


def test_an_emitter_throws_particles_up_its_axis(blender):
    emitter = s.Emitter(count=40, seconds=2, lifetime=5, speed=3)
    add(blender, Node("E", shape=emitter), gravity=(0, 0, 0))
    after_a_second(blender, "E")
    evaluated = blender.data.objects["E"].evaluated_get(blender.context.evaluated_depsgraph_get())
    alive = [p for p in evaluated.particle_systems[0].particles if p.alive_state == "ALIVE"]
    assert len(alive) == pytest.approx(20, abs=1)
    assert alive[0].location[:] == pytest.approx((0, 0, 3), abs=0.05)
