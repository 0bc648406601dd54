"""Walk through the lock sample, open it, and replay and bake the run."""

import math

import bpy
import driver
from mathutils import Vector
from staging import differences, snapshot

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT


def eye():
    return driver.region().data.view_matrix.inverted().translation


def aim_at_button(name, sensor):
    yield from driver.aim_at(bpy.data.objects[name].matrix_world.translation)
    yield from driver.wait_until(lambda: CURRENT.playing.visitor.pointed == [sensor], name)


def state():
    return CURRENT.playing.engine.view.explain(1)


def walk_until(predicate, what, key="W"):
    yield from driver.hold(key)
    yield from driver.wait_until(predicate, what)
    yield from driver.release(key)


def open_the_lock(door):
    yield from aim_at_button("Red", "B1")
    for _ in range(2):
        yield from driver.press("LEFTMOUSE")
    yield from driver.wait_until(lambda: state() == "has 2 of 3 touches of B1", "two touches")
    yield from driver.screenshot("two_touches")
    yield from driver.press("LEFTMOUSE")
    yield from driver.wait_until(lambda: state().startswith("waiting, "), "the wait")
    yield from driver.press("RIGHT_BRACKET")
    yield from driver.wait_until(lambda: state().startswith("has its first part"), "the wait's end")
    for _ in range(4):  # an eighth of the speed, so that a slow machine has time for the next two
        yield from driver.press("LEFT_BRACKET")
    assert CURRENT.playing.speed == 1 / 8
    for name, sensor in (("Green", "B3"), ("Blue", "B4")):
        yield from aim_at_button(name, sensor)
        yield from driver.press("LEFTMOUSE")
    for _ in range(4):
        yield from driver.press("RIGHT_BRACKET")
    yield from driver.wait_until(
        lambda: door.matrix_world.to_euler().z > math.radians(94.9), "the door"
    )


def pause_and_step():
    engine = CURRENT.playing.engine
    yield from driver.press("P")
    tick = engine.tick
    yield from driver.screenshot("paused")
    assert engine.tick == tick
    yield from driver.press("PERIOD")
    yield from driver.wait_until(lambda: engine.tick > tick, "a single step")
    yield from driver.redraw()
    assert engine.tick == tick + 1
    yield from driver.press("P")


def story():
    with driver.in_view():
        ops.open_sample(name="lock")
    yield from driver.open_sidebar(expand=["Record"])
    yield from driver.screenshot("sample")
    door, before, own_eye = bpy.data.objects["Door"], snapshot(), eye().copy()
    with driver.in_view():
        ops.play("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 10, "the avatar to land")
    assert (eye() - Vector((0.8, -3.4, 1.61))).length < 0.03, eye()
    yield from open_the_lock(door)
    yield from pause_and_step()
    yield from driver.aim_at((0.1, 0, 1.6))
    yield from walk_until(lambda: eye().y > -1, "the doorway")
    yield from driver.aim_at((0, 3.2, 1.6))
    yield from walk_until(lambda: "yours" in CURRENT.playing.engine.view.message, "the gem")
    yield from driver.screenshot("inside")
    assert eye().y < 3.2 - 0.4 - 0.2, "it walked into the plinth"
    yield from driver.press("ESC")
    assert differences(before) == {}
    yield from driver.screenshot("stopped")
    assert (eye() - own_eye).length < 1e-4

    first = CURRENT.last
    bpy.context.scene.worldcue.play.speed = 8
    with driver.in_view():
        ops.save_inputs(filepath=str(driver.OUTPUT / "walk.input"))
        ops.play("INVOKE_DEFAULT", inputs=str(driver.OUTPUT / "walk.input"))
    yield from driver.wait_until(
        lambda: CURRENT.playing.engine.tick > first.seconds * 60, "the replay"
    )
    yield from driver.press("ESC")
    assert [(line.time, line.text) for line in CURRENT.last.log][: len(first.log)] == [
        (line.time, line.text) for line in first.log
    ]
    with driver.in_view():
        ops.bake(seconds=first.seconds, last_run=True)
    bpy.context.scene.frame_set(math.ceil(first.seconds * 24))
    assert door.matrix_world.to_euler().z > math.radians(94.9)
    assert bpy.data.objects["Worldcue View"].matrix_world.translation.y > 1.5
    bpy.context.scene.frame_set(1)
    with driver.in_view():
        ops.remove_bake()
    assert "Worldcue View" not in bpy.data.objects
    assert door.animation_data is None


driver.run(story)
