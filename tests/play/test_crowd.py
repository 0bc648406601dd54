"""Many moving objects are drawn as instances or moved at once, to where each would have gone."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from staging import write_logic
from whole_file import changes_since, whole_file

from worldcue.scene.play.moving.crowd import FEWEST
from worldcue.scene.play.rays import aim_along
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

COUNT = FEWEST + 10


@pytest.fixture
def boxes(blender):
    """Named so that Blender's natural order differs from Python's. The first has a child."""
    bpy.ops.mesh.primitive_cube_add(size=1)
    child, made = bpy.context.object, []
    for number in range(COUNT):
        made.append(obj := bpy.data.objects.new(f"Box{number}", child.data))
        obj.location, obj.scale = (3 * number, 0, 0), (1, 2, 0.5)
        bpy.context.scene.collection.objects.link(obj)
    child.parent, child.location = made[0], (0, 0, 3)
    made[1].select_set(True)
    made[2].modifiers.new("Edges", "BEVEL")
    return made


def move_all(more=""):
    each = "Sensors Box{0} < Touch T{0} > When Startup play (Move Box{0} by 0 5 0 For 1 sec), play (Rotate Box{0} axis 0 1 1 angle {0} For 1 sec) "
    write_logic("".join(map(each.format, range(COUNT))) + more)


def played(as_crowd):
    """What Blender draws, who is in the crowd, and what a click on the fourth box touches."""
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        if as_crowd:
            session.move_in_bulk()
        session.show()  # so that the next one finds nothing else to evaluate
        engine.run(1)
        session.show()
        listed = session.view_layer.depsgraph.object_instances
        drawn = [(one.object.name, np.array(one.matrix_world)) for one in listed]
        drawn = sorted((e for e in drawn if not e[0].startswith("Worldcue")), key=lambda e: e[0])
        crowd = {obj.name for obj in session.crowd.nodes} if session.crowd else set()
        return drawn, crowd, aim_along(session, Vector((9, 5, 9)), Vector((0, 0, -1))).sensors


def assert_drawn_alike():
    before = whole_file()
    (real, _, _), (drawn, crowd, touched) = played(False), played(True)
    assert [name for name, _ in drawn] == [name for name, _ in real]
    assert np.allclose([m for _, m in drawn], [m for _, m in real], atol=1e-4)
    assert touched == ["T3"] and changes_since(before) == {}
    return crowd


@pytest.mark.parametrize(("unit", "shading"), [(1, "SOLID"), (0.5, "SOLID"), (1, "MATERIAL")])
def test_a_crowd_is_drawn_and_clicked_where_the_objects_would_be(boxes, unit, shading):
    move_all()
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.shading.type = shading
    bpy.context.scene.unit_settings.scale_length = unit
    assert len(assert_drawn_alike()) == COUNT + 1
    assert boxes[1].select_get() and boxes[1].visible_get()


def link_from_library(obj, path):
    """Puts a linked twin in the object's place."""
    name = obj.name
    bpy.data.libraries.write(str(path), {obj})
    bpy.data.objects.remove(obj)
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])


def test_a_linked_object_moves_by_itself_and_displaces_no_other(boxes, tmp_path):
    link_from_library(boxes[20], tmp_path / "library.blend")
    bpy.data.collections.new("All").use_fake_user = True
    for obj in bpy.context.scene.objects:
        bpy.data.collections["All"].objects.link(obj)
    write_logic(
        "Sensors Box3 < Touch T3 > Each All When Startup play (Move Self by 0 5 0 For 1 sec)"
    )
    crowd = assert_drawn_alike()
    assert len(crowd) == COUNT and "Box20" not in crowd
    seen, _ = course(True, [bpy.context.view_layer])
    for number in range(COUNT):
        assert seen[-1][f"Box{number}"][[3, 7]] == pytest.approx((3 * number, 4.5), abs=1e-4)


def test_what_anything_depends_on_really_moves(boxes):
    driver = bpy.context.scene.driver_add("view_settings.exposure").driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", boxes[10]
    bpy.ops.object.empty_add()
    bpy.context.object.constraints.new("COPY_LOCATION").target = boxes[5]
    bpy.ops.object.light_add()
    bpy.context.object.parent = boxes[6]
    boxes[7].color = (1, 0, 0, 1)
    boxes[2].modifiers.new("Twin", "MIRROR").mirror_object = boxes[8]
    move_all("When Key E play (Hide Box9)")
    left_out = {obj.name for obj in boxes} - assert_drawn_alike()
    assert left_out == {f"Box{number}" for number in (2, 5, 6, 7, 8, 9, 10)}


def test_a_crowd_stays_in_place_whatever_blender_evaluates(boxes):
    move_all()
    bpy.context.view_layer.update()
    other_scene, rest = bpy.data.scenes.new("Other"), np.array([o.matrix_world for o in boxes])
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        session.move_in_bulk()
        engine.run(1)
        session.show()
        layer = session.view_layer
        for part, evaluate in (
            ("OBJECT", layer.update),
            ("OBJECT", lambda: session.scene.frame_set(7)),
            ("DATA", layer.update),
        ):
            boxes[2].update_tag(refresh={part})
            evaluate()
            other_scene.view_layers[0].update()
            listed = layer.depsgraph.object_instances
            places = [i.matrix_world.translation[:] for i in listed if i.object.name == "Box2"]
            assert places == [pytest.approx((6, 5, 0))]
            assert boxes[3].matrix_basis.translation[:] == (9, 0, 0)
    assert np.allclose([obj.matrix_world for obj in boxes], rest)
    assert np.allclose([obj.evaluated_get(layer.depsgraph).matrix_world for obj in boxes], rest)


def evaluated(layer):
    return {obj.name: np.append(obj.matrix_world, obj.bound_box) for obj in layer.depsgraph.objects}


def course(in_bulk, layers):
    """What Blender has worked out at each moment, and whether Box3 was moved by itself."""
    found = []
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        if in_bulk:
            session.move_in_bulk(as_crowd=False)
        for moment in range(1, 7):
            engine.run(0.15 * moment)
            session.show()
            for layer in layers:
                layer.update()
                found.append(evaluated(layer))
        channel = session.journal.channels[bpy.data.objects["Box3"], "delta_location"]
        return found, channel.value != channel.original


def test_objects_that_move_at_once_take_along_all_that_depends_on_them(boxes):
    bpy.ops.object.empty_add()
    bpy.context.object.constraints.new("COPY_TRANSFORMS").target = boxes[5]
    bpy.ops.object.empty_add()
    driver = bpy.context.object.driver_add("location", 2).driver
    driver.type, source = "SUM", driver.variables.new().targets[0]
    source.id, source.data_path = boxes[4], "delta_location[1]"
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Twin", "MIRROR").mirror_object = boxes[8]
    boxes[6].rotation_mode, boxes[7].rotation_mode = "QUATERNION", "AXIS_ANGLE"
    boxes[10].delta_location, boxes[11].rotation_mode = (0, 0, 2), "ZYX"
    own = [boxes[12].constraints.new(kind) for kind in ("LIMIT_LOCATION", "LIMIT_SCALE")]
    own[0].use_max_y, own[0].max_y, boxes[12].constraints.active = True, 1, own[0]
    boxes[13].keyframe_insert("location", frame=1)
    boxes[13].location.z = 4
    boxes[13].keyframe_insert("location", frame=25)
    bpy.context.scene.frame_set(1)
    layers = [bpy.context.view_layer, bpy.context.scene.view_layers.new("Second")]
    growing = "".join(
        f"When Startup play (Scale Box{n} by 2 1 1 For 1 sec) " for n in range(20, 50)
    )
    move_all(
        growing + "When Startup play (Serial { Wait 0.2 sec (Hide Box9) Wait 0.3 sec (Show Box9) })"
    )
    before = whole_file()

    (one_by_one, by_itself), (at_once, also_by_itself) = course(False, layers), course(True, layers)

    assert by_itself and not also_by_itself
    assert at_once[-1]["Empty.001"][11] == pytest.approx(4.5, abs=0.1)
    assert {"Box9" in seen for seen in at_once} == {True, False}
    for expected, seen in zip(one_by_one, at_once, strict=True):
        assert seen.keys() == expected.keys()
        for name, numbers in seen.items():
            assert np.allclose(numbers, expected[name], atol=1e-4), name
    assert changes_since(before) == {} and boxes[12].constraints.active == own[0]
