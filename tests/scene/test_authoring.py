"""Logic made with the panels' operators."""

import math

import pytest
from authoring import problems
from pytest import approx
from staging import at, box, differences, logic_text, select, snapshot, write_logic

from worldcue.scene.editing.inventory import invalidate, inventory
from worldcue.scene.editing.sentences import Narrator
from worldcue.world.logic.families import Action, Detector, Sensor
from worldcue.world.logic.terms import kinds_of

LOCK = "((Touch B1 3 Times) Not Intime 5 sec Touch B2) Seq (Touch B3 Intime 2 sec Touch B4)"


def bake(bpy, tmp_path, inputs, seconds=3):
    (tmp_path / "run.input").write_text(inputs.replace(";", "\n"))
    bpy.context.scene.frame_set(1)
    bpy.ops.worldcue.bake(seconds=seconds, inputs=str(tmp_path / "run.input"))
    bpy.context.scene.frame_set(1 + seconds * 24)


def is_open(door):
    return math.degrees(door.matrix_world.to_euler().z) == approx(90, abs=0.01)


@pytest.fixture
def door(blender):
    door = box("Door", (0, 0, 1), (1, 0.1, 2))
    blender.ops.worldcue.add_recipe(recipe="DOOR_CLICK")
    return door


def test_the_door_recipe_swings_about_an_edge_and_shuts_again(blender, door, tmp_path):
    bake(blender, tmp_path, "0.5 touch Handle")
    assert is_open(door)
    assert at(door) == approx((-0.5, 0.5, 1), abs=1e-5)
    bake(blender, tmp_path, "0.1 touch Handle; 1.5 touch Handle")
    assert at(door) == approx((0, 0, 1), abs=1e-5)


def test_the_other_recipes(blender, tmp_path):
    gate, button, keyed = (
        box("Gate", (0, 0, 1), (1, 0.1, 2)),
        box("Button", (5, 0, 0), (1, 1, 0.2)),
        box("Keyed"),
    )
    coins = [box("Coin"), box("Coin")]
    for frame, z in ((1, 0), (13, 2)):
        keyed.location.z = z
        keyed.keyframe_insert("location", frame=frame)
    for recipe, objects in {
        "DOOR_APPROACH": [gate],
        "BUTTON": [button],
        "PICKUP": coins,
        "ACTION_CLICK": [keyed],
    }.items():
        select(*objects)
        blender.ops.worldcue.add_recipe(recipe=recipe)
    assert problems() == []
    assert logic_text().count("Variable score 0 shown") == 1
    bake(
        blender,
        tmp_path,
        "0 avatar 0 -5 1.6; 1 avatar 0 -1 1.6; 1 touch Pickup2; 2 touch Click; 2.85 touch Button",
    )
    assert is_open(gate)
    assert [coin.hide_render for coin in coins] == [False, True]
    assert at(button) == approx((5, 0, -0.1), abs=1e-4)
    assert (at(keyed, 40)[2], at(keyed, 70)[2]) == approx((0, 2))


def test_the_lock_can_be_built_by_picking(blender):
    ops = blender.ops.worldcue
    for name in ("B1", "B2", "B3", "B4"):
        button = box(name)
        ops.add_item(kind="TouchSensor")
        button.worldcue.logic[0].name = name
    box("Door")
    ops.add_item(kind="Rotate")
    ops.add_item(kind="Rule")
    ops.pick_name(index=1, choice="B1")
    for index, kind in ((1, "Times"), (1, "NotIntime"), (1, "Seq"), (6, "Intime")):
        ops.combine(index=index, kind=kind)
    for index, name in ((5, "B2"), (7, "B3"), (8, "B4")):
        ops.pick_name(index=index, choice=name)
    terms = blender.data.objects["B1"].worldcue.logic[1].terms  # it moved to its first object
    terms[3].count, terms[2].seconds = 3, 5
    spelled = LOCK.replace("(Touch B1 3 Times)", "Touch B1 3 Times")
    assert logic_text().endswith(f"When {spelled} forward Rotate")
    found = inventory(blender.context.scene)
    assert Narrator(found).sentence(found.term(found.sections["RULES"][0])) == (
        "When (B1 is clicked 3 times and 5 s pass before B2 is clicked) "
        "and then (B3 is clicked and within 2 s B4 is clicked), run Rotate forward."
    )
    ops.remove_part(index=5)
    ops.remove_part(index=2)
    assert logic_text().endswith(
        "When Touch B1 Seq (Touch B3 Intime 2 sec Touch B4) forward Rotate"
    )


@pytest.mark.parametrize("kind", kinds_of(Action, Sensor, Detector), ids=lambda kind: kind.__name__)
def test_every_kind_can_be_added_and_survives_as_text(blender, kind):
    select(box("A"), box("B"))
    blender.ops.worldcue.add_item(kind=kind.__name__)
    blender.data.objects["B"].name = "Renamed"
    item = next(item for obj in blender.data.objects for item in obj.worldcue.logic)
    assert item.terms[0].kind == kind.__name__
    item.muted = True  # some still lack a file or a variable
    text = logic_text()
    blender.ops.worldcue.apply_text()
    assert logic_text() == text


def test_picking_an_object_gives_it_a_sensor_and_moves_the_rule(blender, door):
    bell = box("Bell")
    door.worldcue.logic[2].terms[1].target = bell
    assert [item.terms[0].kind for item in bell.worldcue.logic] == ["TouchSensor", "Rule"]
    assert logic_text().splitlines()[-2:] == [
        "When Touch Bell toggle Open",
        "Sensors Bell < Touch Bell >",
    ]


def test_conditions_controls_and_groups(blender, door):
    ops = blender.ops.worldcue
    ops.add_item(kind="Variable")
    ops.add_item(kind="Serial")
    ops.add_part(section="ACTIONS", field="members", kind="Use")
    ops.pick_name(section="ACTIONS", index=1, choice="Open")
    ops.add_part(section="ACTIONS", field="members", kind="Wait")
    ops.move_part(section="ACTIONS", index=2)
    ops.add_part(field="otherwise", kind="Control")
    ops.change_kind(index=5, kind="Say")
    ops.edit_expression(index=5, field="message", text="Only {score}")
    ops.edit_expression(field="test", text="score > 2 And still Door")
    with pytest.raises(RuntimeError, match="unknown name 'scor'; did you mean 'score'"):
        ops.edit_expression(field="test", text="scor")
    blender.data.objects["Logic"].worldcue.logic[0].name, door.name = "coins", "Gate"
    assert logic_text().splitlines()[2:] == [
        'When Touch Handle If coins > 2 And still Gate toggle Open Else play (Say "Only {coins}")',
        "Variable coins 0",
        "Serial { Wait 1 sec Open } is Serial",
    ]


def test_duplicating_reordering_and_removing_items(blender, door):
    ops = blender.ops.worldcue
    ops.duplicate_item(section="RULES")
    door.worldcue.logic[3].terms[2].verb = "PAUSE"
    ops.move_item(section="RULES", step=-1)
    assert logic_text().splitlines()[2:] == [
        "When Touch Handle pause Open",
        "When Touch Handle toggle Open",
    ]
    ops.remove_item(section="ACTIONS")
    assert problems() == ["'Open' has been deleted; choose another"] * 2


def test_the_end_pose_is_taken_from_where_the_object_is(blender):
    lid = box("Lid", (1, 0, 0))
    blender.ops.worldcue.add_item(kind="Move")
    with pytest.raises(RuntimeError, match="Move 'Lid' to where it should end"):
        blender.ops.worldcue.take_end(section="ACTIONS")
    lid.location = (1, 2, 3)
    blender.ops.worldcue.take_end(section="ACTIONS")
    blender.ops.worldcue.add_item(kind="Rotate")
    lid.location, lid.rotation_euler.z = (0.5, -0.5, 0), math.radians(270)
    blender.ops.worldcue.take_end(section="ACTIONS")
    assert (lid.location[:], lid.rotation_euler[:]) == ((1, 0, 0), (0, 0, 0))
    assert "Move Lid by 0 2 3 For" in logic_text()
    assert "Rotate Lid axis 0 0 1 angle 270 about -0.5 0 0 For" in logic_text()


def test_a_duplicated_door_is_a_second_working_door(blender, door, tmp_path):
    blender.ops.object.duplicate()
    copy = blender.context.object
    copy.name = "Door2"
    assert "When Touch Door2.Handle toggle Door2.Open" in logic_text()
    blender.ops.worldcue.apply_text()
    assert [item.name for item in copy.worldcue.logic] == ["Handle", "Open", ""]
    bake(blender, tmp_path, "0 touch Door2.Handle")
    assert (is_open(door), is_open(copy)) == (False, True)


@pytest.fixture
def library(blender, tmp_path):
    """A file whose collection has a button that opens a door."""
    (tmp_path / "porch.stedel").write_text(
        "Up z SpatialGraph < Touch Bell > Button Box translation 3 0 0 SpatialGraph Door Box "
        "Rotate Door axis 0 0 1 angle 90 For 1 sec is Open When Touch Bell play Open"
    )
    blender.ops.worldcue.import_stedel(filepath=str(tmp_path / "porch.stedel"))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "porch.blend"))
    blender.ops.wm.read_homefile(use_empty=True)
    return {"directory": str(tmp_path / "porch.blend" / "Collection"), "filename": "porch"}


def doors(bpy):
    return sorted(
        (o for o in bpy.context.scene.objects if o.name.startswith("Door")), key=lambda o: o.name
    )


def test_appending_twice_gives_two_scopes(blender, library, tmp_path):
    blender.ops.wm.append(**library)
    blender.ops.wm.append(**library)
    bake(blender, tmp_path, "0 touch porch.001.Bell")
    assert [is_open(door) for door in doors(blender)] == [False, True]


@pytest.mark.parametrize("instanced", [True, False])
def test_a_linked_collection_can_be_made_real(blender, library, tmp_path, instanced):
    blender.ops.wm.link(**library, instance_collections=instanced)
    if instanced:
        blender.context.scene.objects[0].location.y = 5
    invalidate()
    assert inventory(blender.context.scene).unreal
    blender.ops.worldcue.make_real()
    assert not inventory(blender.context.scene).unreal
    bake(blender, tmp_path, "0 touch Bell")
    (door,) = doors(blender)
    assert (is_open(door), door.library, at(door)) == (True, None, approx((3, 5 * instanced, 0)))


def test_text_keeps_comments_and_a_failed_apply_loses_neither_side(blender, door):
    text = "# the knob\nSensors Door < Touch Knob >\n\nMove Door by 0.1 0 0 is Out  # a little\nWhen Touch Knob play Out\n# end"
    write_logic(text)
    assert logic_text() == text
    block, before = blender.context.scene.worldcue.text, snapshot()
    block.from_string(broken := f"Up z\n{text}\nWhen Touch Knb play Out")
    with pytest.raises(RuntimeError, match=r"Scene.stedel:8:12: unknown name 'Knb'.*'Knob'"):
        blender.ops.worldcue.apply_text()
    blender.ops.worldcue.edit_text()
    assert (block.as_string(), block.current_line_index, differences(before)) == (broken, 7, {})
    assert logic_text() == text


def test_a_stale_text_does_not_overwrite_the_panels_work(blender, door):
    logic_text()
    door.worldcue.logic[1].terms[0].angle = 45
    with pytest.raises(RuntimeError, match="the logic has changed since"):
        blender.ops.worldcue.apply_text()
    blender.ops.worldcue.apply_text(overwrite=True)
    assert "angle 90" in logic_text()


def test_a_file_may_name_what_is_in_the_scene_and_a_bad_one_changes_nothing(
    blender, door, tmp_path
):
    file = tmp_path / "more.stedel"
    file.write_text("SpatialGraph Lamp Sphere\nWhen Finished Opn play (Hide Lamp)")
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"more.stedel:2:15: unknown name 'Opn'"):
        blender.ops.worldcue.import_stedel(filepath=str(file))
    assert differences(before) == {}
    file.write_text("Sensors Door < Collision C > When Finished Open play (Move Door by 0 1 0)")
    blender.ops.worldcue.import_stedel(filepath=str(file))
    assert logic_text().splitlines()[-2:] == [
        "Sensors Door < Collision C >",
        "When Finished Open play (Move Door by 0 0 1)",
    ]


def test_an_exported_scene_runs_the_same_outside_blender(blender, door, tmp_path):
    import worldcue

    blender.ops.mesh.primitive_monkey_add(location=(-0.5, 1.2, 1), size=1)
    write_logic(logic_text() + " DetectCollision Door Suzanne is Hit When Enter Hit pause Open")
    blender.ops.worldcue.export_stedel(filepath=str(tmp_path / "out.stedel"))
    engine = worldcue.Engine(worldcue.load(tmp_path / "out.stedel"))
    engine.run(3, "0 touch Handle")
    bake(blender, tmp_path, "0 touch Handle")
    assert not is_open(door)
    assert engine.poses()["Door"] == approx([n for row in door.matrix_world for n in row], abs=1e-4)


@pytest.mark.parametrize("instanced", [True, False])
def test_a_recipe_on_an_empty_measures_what_it_holds(blender, instanced):
    leaf = box("Leaf", (0, 0, 1), (4, 0.1, 2))
    blender.ops.object.empty_add()
    empty = blender.context.object
    if instanced:
        empty.instance_type, empty.instance_collection = (
            "COLLECTION",
            blender.data.collections.new("Parts"),
        )
        empty.instance_collection.objects.link(leaf)
        blender.context.scene.collection.objects.unlink(leaf)
    else:
        leaf.parent = empty
    blender.ops.worldcue.add_recipe(recipe="DOOR_APPROACH")
    assert "size 7 3.1 5 center 0 0 1" in logic_text()
    assert "about -2 0 1" in logic_text()
