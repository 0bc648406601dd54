"""Rewind the hunt in the middle of a throw, change a number, and continue."""

import bpy
import driver
from mathutils import Vector
from staging import differences, snapshot

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT


def spear():
    return bpy.data.objects["Spear"].matrix_world.translation.copy()


def logged(what):
    return next((line for line in CURRENT.playing.record.log if line.what == what), None)


def on_bar(tick):
    bar, view = CURRENT.playing.time_bar(), driver.region()
    return view.x + bar.x_of(tick), view.y + (bar.bar.bottom + bar.bar.top) / 2


def active_rule():
    return bpy.context.window_manager.worldcue.rules.active + 1


def at(tick):
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick == tick, f"tick {tick}")


def throw():
    yield from driver.hold("W")
    yield from driver.wait_until(lambda: logged("Enter Beside"), "the hunter")
    yield from driver.release("W")
    watched = CURRENT.playing.engine.tick + 95
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > watched, "the view")
    yield from driver.click(bpy.data.objects["RightArm"])
    yield from driver.wait_until(lambda: logged("Finished Flight"), "the spear to land")
    yield from driver.press("P")


def scrub(tick):
    """Drag from the end of the bar to near a tick, and step the rest."""
    yield from driver.hover(on_bar(CURRENT.playing.recorder.history.end))
    yield from driver.hold("LEFTMOUSE")
    for way in (0, tick):
        yield from driver.hover(on_bar(way))
        yield from driver.wait_until(lambda way=way: abs(CURRENT.playing.engine.tick - way) < 2)
    yield from driver.release("LEFTMOUSE")
    while (now := CURRENT.playing.engine.tick) != tick:
        yield from driver.press("COMMA" if now > tick else "PERIOD")
        yield from at(now + (-1 if now > tick else 1))


def change_the_speed():
    with bpy.context.temp_override(area=None):
        ops.edit_text()
        text = bpy.context.scene.worldcue.text
        text.from_string(text.as_string().replace("-0.4 11 0.5", "-0.4 14 0.5"))
        ops.apply_text()


def story():
    with driver.in_view():
        ops.open_sample(name="hunt")
    yield from driver.open_sidebar()
    before = snapshot()
    with driver.in_view():
        ops.play("INVOKE_DEFAULT")
    yield from throw()
    landed, end = spear(), CURRENT.playing.engine.tick
    touch, flown = logged("Touch Arm"), logged("Finished Flight").tick

    box = next(box for box, line in CURRENT.playing.time_bar().lines if line.what == "play Throw")
    yield from driver.click((driver.region().x + box.left + 80, driver.region().y + box.top - 8))
    yield from at(touch.tick)
    assert active_rule() == touch.rule == logged("play Throw").rule
    assert (spear() - Vector((0.29, 0, 0.98))).length < 0.1, f"it is in his hand: {spear()}"

    yield from scrub(end)
    assert (spear() - landed).length < 1e-5
    yield from scrub(flown - 41 + 18)  # 0.3 s into a flight of 41 ticks
    moment, flying = CURRENT.playing.engine.tick, spear()
    yield from driver.screenshot("rewound")
    yield from driver.press("ESC")
    assert differences(before) == {}

    change_the_speed()
    yield from driver.screenshot("stopped")
    with driver.in_view():
        ops.continue_run("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: not CURRENT.playing.resumption, "it to catch up")
    assert (CURRENT.playing.engine.tick, CURRENT.playing.paused) == (moment, True)
    assert abs((spear() - flying).length - 3 * 0.3) < 0.01, "3 m/s faster for 0.3 s"
    assert CURRENT.playing.recorder.history.end == end, "the rest of the run is still there"
    said = CURRENT.playing.record.differences[0]
    assert "'Spear' is" in said, said
    yield from driver.screenshot("continued")
    yield from driver.press("P")
    yield from driver.wait_until(lambda: logged("Finished Fetch"), "the run to go on")
    yield from driver.click(bpy.data.objects["LeftSign"])
    yield from driver.wait_until(lambda: logged("play TurnLeft"), "him to turn")
    yield from driver.press("ESC")

    last = CURRENT.last
    with driver.in_view():
        ops.go_to_moment("INVOKE_DEFAULT", tick=touch.tick, rule=touch.rule - 1)
    yield from driver.wait_until(lambda: not CURRENT.playing.resumption, "it to catch up")
    playing = CURRENT.playing
    assert (playing.engine.tick, playing.recorder.history.end) == (touch.tick, last.end)
    assert active_rule() == touch.rule - 1
    assert playing.record.differences[0].endswith("the run is as it was.")
    yield from driver.press("P")  # another future, in which he never turns
    yield from driver.wait_until(lambda: playing.engine.tick > touch.tick)
    assert not logged("play TurnLeft")
    yield from driver.press("ESC")


driver.run(story)
