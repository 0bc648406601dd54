"""A crowd of instances looks as its objects do, also when they have turned."""

import bpy
import driver
import numpy as np
from staging import differences, snapshot, write_logic

CURRENT = driver.addon("scene.play.current").CURRENT
crowd = driver.addon("scene.play.crowd")


def picture(name, fewest):
    crowd.FEWEST = fewest
    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 20, "the motion's end")
    assert (CURRENT.playing.session.crowd is not None) == (fewest == 1)
    image = bpy.data.images.load(str((yield from driver.screenshot(name, "view"))))
    yield from driver.press("ESC")
    return np.array(image.pixels[:]).reshape(image.size[1], -1)[80:]  # above the clock


def story():
    with bpy.context.temp_override(area=None):
        bpy.data.objects["Cube"].location.z, bpy.data.objects["Cube"].scale = -2, (6, 6, 1)
        bpy.ops.mesh.primitive_monkey_add()
        write_logic("""When Startup play (Move Suzanne by 1.5 0 0 For 0.2 sec),
            play (Rotate Suzanne axis 0 0.2 1 angle 130 For 0.2 sec)""")
    driver.area().spaces.active.overlay.show_overlays = False
    before = snapshot()
    yield from driver.set_view((0, -7, 3), (0, 0, 0))
    real = yield from picture("real", 1000)
    drawn = yield from picture("crowd", 1)
    assert np.abs(drawn - real).max() < 0.1
    assert differences(before) == {}


driver.run(story)
