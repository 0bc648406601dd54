"""The part of window_frames.py that runs in the window. It takes CPU time, drawing included."""

import json
import time

import bpy
import driver

FRAMES = 90
CURRENT = driver.addon("scene.play.current").CURRENT


def per_frame(name, start, stop, steps_made):
    """Both run as fast as they can be drawn, and go one step for each frame."""
    bpy.ops.wm.open_mainfile(filepath=str(driver.INPUT / f"{name}.blend"), load_ui=False)
    yield from driver.set_view((-60, -60, 90), (40, 40, 0), "SOLID")
    with driver.in_view():
        start()
    yield from driver.wait_until(lambda: steps_made() > 5)
    began, first = time.process_time(), steps_made()
    yield from driver.wait_until(lambda: steps_made() >= first + FRAMES, timeout=300)
    seconds = (time.process_time() - began) / (steps_made() - first)
    with driver.in_view():
        stop()
    yield from driver.redraw()
    return seconds


def played(name):
    def start():
        driver.addon("scene.play.live")._MOST_TICKS = 1
        bpy.ops.worldcue.play("INVOKE_DEFAULT")

    stop = driver.addon("scene.play.current").stop
    return per_frame(name, start, stop, lambda: CURRENT.playing.engine.tick)


def by_blender(name):
    screen = bpy.ops.screen
    return per_frame(
        name,
        screen.animation_play,
        screen.animation_cancel,
        lambda: bpy.context.scene.frame_current,
    )


def story():
    seconds = {}
    for ours, theirs in (("moving", "keyframes"), ("falling", "falling")):
        seconds[ours] = [(yield from played(ours)), (yield from by_blender(theirs))]
    (driver.OUTPUT / "seconds.json").write_text(json.dumps(seconds))


driver.run(story)
