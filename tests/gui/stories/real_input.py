"""Turning with a real mouse, and walking with the keys of the user's Walk keymap."""

import itertools
import math
import subprocess

import bpy
import driver
from staging import box

CURRENT = driver.addon("scene.play.current").CURRENT


def play():
    yield from driver.hover(driver.centre())
    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 40, "the avatar to land")


def view():
    """Where the eye is, and by how many degrees it has turned to the right and up."""
    matrix = driver.region().data.view_matrix.inverted()
    x, y, z = -matrix.col[2].xyz
    return matrix.translation.copy(), math.degrees(math.atan2(x, y)), math.degrees(math.asin(z))


def settle():
    tick = CURRENT.playing.engine.tick
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > tick + 1)


def turns(right, step):
    """The turn from each frame to the next, while the mouse moves."""
    yield from settle()
    seen = [view()[1]]
    for _ in itertools.chain(driver.move_mouse(right, step=step), settle()):
        seen.append(view()[1])
        yield
    seen.append(view()[1])
    return [(now - then + 180) % 360 - 180 for then, now in itertools.pairwise(seen)]


def look_around():
    for right, step, degrees in ((1500, 10, 225), (-1500, 300, -225)):
        found = yield from turns(right, step)
        print(f"{right} px in steps of {step} turned {sum(found):.2f} degrees")
        assert abs(sum(found) - degrees) < 2, sum(found)
        assert all(turn * degrees > -1 for turn in found), f"it jerked backwards: {found}"
    before = view()[2]
    yield from driver.move_mouse(0, 200)
    yield from settle()
    assert abs(view()[2] - before - 30) < 2

    bpy.context.preferences.view.ui_scale = 2
    yield from driver.redraw()
    assert abs(sum((yield from turns(600, 20))) - 45) < 2
    bpy.context.preferences.view.ui_scale = 1


def stride(*keys):
    """The avatar's velocity while keys are held: rightward and forward, in metres a second."""
    for key in keys:
        yield from driver.hold(key)
    yield from settle()
    (start, yaw, _), tick = view(), CURRENT.playing.engine.tick
    yield from settle()
    x, y, _ = (view()[0] - start) * 60 / (CURRENT.playing.engine.tick - tick)
    for key in reversed(keys):
        yield from driver.release(key)
    sine, cosine = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    return round(x * cosine - y * sine, 1), round(x * sine + y * cosine, 1)


def walk_on_azerty():
    subprocess.run(["setxkbmap", "fr"], check=True)
    keymap = bpy.context.window_manager.keyconfigs.user.keymaps["View3D Walk Modal"]
    changes = {"W": "Z", "A": "Q", "Q": "A", "Z": "W", "LEFT_SHIFT": "X"}
    for item in keymap.keymap_items:
        item.type = changes.get(item.type, item.type)
    yield from play()
    assert CURRENT.playing.visitor.walk_keys.hints() == ["ZQSD walk", "X run"]
    yield from driver.screenshot("azerty")
    for keys, velocity in {
        ("Z",): (0, 2.5),
        ("Q",): (-2.5, 0),
        ("S",): (0, -2.5),
        ("D", "X"): (5, 0),
        ("UP_ARROW", "Z"): (0, 2.5),
        ("W", "A"): (0, 0),
    }.items():
        assert (found := (yield from stride(*keys))) == velocity, (keys, found)
    height = view()[0].z
    yield from driver.press("SPACE")
    yield from driver.wait_until(lambda: view()[0].z > height + 0.3, "the jump")


def story():
    with driver.in_view():
        box("Post", (0, 60, 2), (1, 1, 4))
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.context.scene.worldcue.play.mode = "WALK"
    yield from driver.set_view(eye=(0, 0, 1.7), target=(0, 5, 1.7))
    yield from play()
    assert (yield from stride("LEFT_SHIFT", "W")) == (0, 5)
    yield from look_around()
    yield from driver.press("ESC")
    assert CURRENT.playing is None
    yield from walk_on_azerty()


driver.run(story)
