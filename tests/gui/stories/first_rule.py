"""Import a model, write two rules with the panels' operators, press Play, stop, and export."""

import math

import bpy
import driver
from staging import box, differences, select, snapshot

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT
MODEL = driver.INPUT / "deeptown/media/models/cube_dynamic.model.xml"


def author():
    bpy.data.batch_remove([bpy.data.objects["Cube"]])
    ops.import_model(filepath=str(MODEL))
    cube = bpy.data.objects["cube"]
    cube.location.z = 3
    floor, door = box("Floor", (0, 0, -0.1), (9, 9, 0.2)), box("Door", (2.5, 0, 1), (1, 0.1, 2))
    select(cube, floor)
    ops.add_item(kind="DetectCollision")
    select(door)
    ops.add_item(kind="Rotate")
    turn = door.worldcue.logic[-1].terms[0]
    turn.use_about, turn.about = True, (-0.5, 0, 0)
    ops.add_item(kind="Rule")
    ops.add_item(kind="TouchSensor")
    ops.add_item(kind="Move")
    ops.add_item(kind="Rule")
    return cube, door


def story():
    with driver.in_view():
        cube, door = author()
    yield from driver.open_sidebar()
    yield from driver.set_view((7, -8, 4), (1.5, 0, 1.3))
    yield from driver.screenshot("authored")
    before = snapshot()
    with driver.in_view():
        assert ops.play("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from driver.wait_until(lambda: cube.matrix_world.translation.z < 2, "the cube to fall")
    yield from driver.wait_until(
        lambda: abs(door.matrix_world.to_euler().z - math.pi / 2) < 1e-4, "the door to open"
    )
    assert abs(cube.matrix_world.translation.z - 0.5) < 0.03
    for key in ("X", "DEL", "G", "TAB"):  # no editing gets through
        yield from driver.press(key)
    yield from driver.click(cube)
    yield from driver.hover(door)
    yield from driver.wait_until(lambda: CURRENT.playing.visitor.pointed == ["Door"], "the pointer")
    yield from driver.screenshot("open")
    assert abs(door.matrix_world.translation.z - 1) < 1e-6
    yield from driver.click(door)
    yield from driver.wait_until(
        lambda: door.matrix_world.translation.z > 1.9999, "the door to rise"
    )
    yield from driver.screenshot("moved")
    yield from driver.press("ESC")
    assert CURRENT.playing is None
    assert differences(before) == {}
    yield from driver.screenshot("stopped")
    with driver.in_view():
        bpy.data.batch_remove(
            [obj for obj in bpy.data.objects if obj.users_collection[0].name == "Collection"]
        )
        ops.remove_item(section="RULES")
        ops.remove_item(section="SENSORS")
        cube.location.z = 0
        ops.export_model(filepath=str(driver.OUTPUT / "after/media/models/cube.model.xml"))
        bpy.data.batch_remove(list(bpy.data.objects) + list(bpy.data.collections))
        bpy.data.orphans_purge(do_recursive=True)
        ops.import_model(filepath=str(driver.OUTPUT / "after/media/models/cube.model.xml"))
        ops.export_model(filepath=str(driver.OUTPUT / "again/media/models/cube.model.xml"))


driver.run(story)
