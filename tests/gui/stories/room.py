"""Walking with a real mouse through rooms made of scaled cubes, with a Boolean doorway."""

import bpy
import driver
from staging import box, differences, snapshot, write_logic

CURRENT = driver.addon("scene.play.current").CURRENT


def eye():
    return driver.region().data.view_matrix.inverted().translation


def build():
    """A plain cube for the hall, and in it a cabin whose wall has a doorway and a sliding door."""
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    box("Hall", (0, 0, 2), (12, 16, 4))
    cabin = box("Cabin", (0, 4, 1.4), (4, 4, 3))
    bpy.ops.object.transform_apply()
    cabin.modifiers.new("Walls", "SOLIDIFY").thickness = 0.1
    cutter = box("Cutter", (0, 2, 1.05), (1.2, 1, 2.1))
    cutter.display_type, cutter.hide_render = "WIRE", True
    cabin.modifiers.new("Doorway", "BOOLEAN").object = cutter
    box("Guide", (0, 0, 1), (3, 0.1, 2)).hide_render = True
    box("Door", (0, 1.9, 1.05), (1.2, 0.08, 2.1))
    bpy.ops.mesh.primitive_monkey_add(size=0.8, location=(0, 5, 1.4))
    bpy.ops.object.empty_add(location=(3, -4, 0))
    bpy.context.object.worldcue.node.is_start = True


def walk_until(arrived, what):
    yield from driver.hold("W")
    yield from driver.wait_until(arrived, what)
    yield from driver.release("W")


def walk_for(ticks):
    end = CURRENT.playing.engine.tick + ticks
    yield from walk_until(lambda: CURRENT.playing.engine.tick > end, "time to pass")


def story():
    with driver.in_view():
        build()
    with bpy.context.temp_override(area=None):
        write_logic("""Sensors Door < Touch Handle >  Move Door by 1.2 0 0 For 0.5 sec is Open
            When Touch Handle forward Open""")
    driver.region().data.view_perspective = "PERSP"
    before = snapshot()
    yield from driver.hover(driver.centre())
    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 20, "the avatar to land")
    assert abs(eye().z - 1.61) < 0.02, "it stands on the hall's floor"

    yield from driver.aim_at((9, -4, 1.6))
    yield from walk_for(120)
    assert 5.7 < eye().x < 5.76, f"the hall's wall stops it from inside: {eye()}"
    yield from driver.aim_at((0, -1.5, 1.6))
    yield from walk_until(lambda: eye().x < 0.3, "the middle of the hall")
    yield from driver.aim_at((0, 1.9, 1.5))
    yield from walk_for(120)
    assert 1.5 < eye().y < 1.65, f"it passes the guide, and the door stops it: {eye()}"
    yield from driver.wait_until(lambda: CURRENT.playing.visitor.pointed == ["Handle"], "the door")
    yield from driver.press("LEFTMOUSE")
    yield from driver.wait_until(lambda: bpy.data.objects["Door"].delta_location.x > 1.19, "it")
    yield from driver.aim_at((0, 5, 1.4))
    yield from driver.screenshot("doorway", "view")
    yield from walk_until(lambda: eye().y > 3, "the inside of the cabin")
    yield from driver.screenshot("inside", "view")
    yield from driver.press("ESC")
    assert not (changed := differences(before)), changed


driver.run(story)
