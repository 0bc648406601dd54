"""Instances of every kind are where Blender draws them."""

import numpy as np
import pytest
from artists import add, baked, crate, exported, instance, keys, place
from pytest import approx
from staging import box, differences, snapshot

import worldcue
from worldcue.world.steps import finish


def on_points(bpy, obj, source):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints")
    points, info, scatter = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return [obj]


def as_hair(bpy, obj, source):
    obj.modifiers.new("Hair", "PARTICLE_SYSTEM")
    hair = obj.particle_systems[0].settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", 7, "OBJECT", source
    return [obj]


def on_vertices(bpy, obj, source):
    obj.instance_type, source.parent = "VERTS", obj
    return [obj, source]


def twice_on_points(bpy, obj, source):
    (cluster,) = on_points(bpy, add("plane", "Cluster", (0, 30, 0), size=0.5), source)
    return on_points(bpy, obj, cluster)


def drawn_by_blender(bpy):
    """The middle of every triangle."""
    found = []
    for shown in bpy.context.evaluated_depsgraph_get().object_instances:
        # Only the viewport draws the original of what vertices repeat.
        is_original = shown.object.parent and not shown.is_instance
        if shown.object.type == "MESH" and not is_original:
            mesh = shown.object.data
            found += [(shown.matrix_world @ face.center)[:] for face in mesh.loop_triangles]
    return np.array(found)


@pytest.mark.parametrize("source_kind", ["cube", "text"])
@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("scatter", [on_points, as_hair, on_vertices, twice_on_points])
def test_scattered_instances_are_exported(blender, tmp_path, scatter, is_instanced, source_kind):
    if source_kind == "text":
        blender.ops.object.text_add(location=(0, 0, 1))
    source = box("Tree", (0, 0, 1)) if source_kind == "cube" else blender.context.object
    members = scatter(blender, add("plane", "Ground", (3, 0, 0), size=6), source)
    if is_instanced:
        instance("Park", (0, 20, 0), *members).rotation_euler.z = 0.5
    expected, before = drawn_by_blender(blender), snapshot()
    exported(tmp_path / "park.mesh")
    assert not differences(before)
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.import_ogre(filepath=str(tmp_path / "park.mesh"))
    got = drawn_by_blender(blender)
    assert len(got) == len(expected)
    assert np.sort(got, axis=0) == approx(np.sort(expected, axis=0), abs=1e-3)


def test_text_with_geometry_nodes_is_exported_once(blender, tmp_path):
    blender.ops.object.text_add()
    blender.ops.node.new_geometry_nodes_modifier()
    expected = len(drawn_by_blender(blender))
    exported(tmp_path / "sign.mesh")
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.import_ogre(filepath=str(tmp_path / "sign.mesh"))
    assert len(drawn_by_blender(blender)) == expected


def lift_in_instances(depth):
    lift = box("Lift", (0, 0, 0.5), (3, 3, 1))
    keys(lift, "location", (13, (0, 0, 0.5)), (61, (0, 0, 2.5)))
    for level in range(depth):
        lift = instance(f"Shaft {level}", (5, 0, 1), lift)
    return crate((5 * depth, 0, depth + 1.3))


@pytest.mark.parametrize("depth", [1, 2])
def test_a_keyed_lift_in_an_instance_carries_a_crate(blender, depth):
    riding = lift_in_instances(depth)
    baked(3.5)
    assert place(riding, 3.5) == approx((5 * depth, 0, depth + 3.25), abs=0.05)


@pytest.mark.parametrize("depth", [1, 2])
def test_the_published_lift_does_too(blender, depth):
    from worldcue.scene.exchange.tracks import read_animated_scene
    from worldcue.world.diagnostics import Report

    lift_in_instances(depth)
    engine = worldcue.Engine(finish(read_animated_scene(blender.context, Report())))
    engine.run(3.5)
    assert engine.poses()["Crate"][3:12:4] == approx((5 * depth, 0, depth + 3.25), abs=0.05)


def test_a_falling_body_in_an_instance_is_warned_of(blender):
    instance("Pile", (0, 0, 0), crate((0, 0, 1)))
    assert "Crate: warning: this body is in an instanced collection" in baked(0.1)
