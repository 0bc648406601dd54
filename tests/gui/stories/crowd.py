"""Objects look the same as a crowd or in a batch, also when they have turned, shadows included."""

import bpy
import driver
import numpy as np
from staging import differences, snapshot, write_logic

CURRENT = driver.addon("scene.play.current").CURRENT
crowd = driver.addon("scene.play.moving.crowd")
session = driver.addon("scene.play.session")
drawn_in = set()


def views():
    return [area for area in driver.window().screen.areas if area.type == "VIEW_3D"]


def picture(name, as_crowd=False, in_batch=False):
    """The motion begins once the view has come to rest, with its shadows and smoothed edges."""
    crowd.FEWEST, session.FEWEST = (1 if used else 1000 for used in (as_crowd, in_batch))
    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    assert (CURRENT.playing.session.crowd is not None) == as_crowd
    assert bool(bpy.data.objects["Suzanne"].constraints) == in_batch
    yield from driver.screenshot(name, "view")
    yield from driver.press("E")
    drawn_in.clear()
    began = CURRENT.playing.engine.tick
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > began + 15, "the end")
    yield from driver.wait_until(lambda: len(drawn_in) == len(views()), "every view to be drawn")
    image = bpy.data.images.load(str((yield from driver.screenshot(name, "view"))))
    yield from driver.press("ESC")
    return np.array(image.pixels[:]).reshape(image.size[1], -1)[80:]  # above the clock


def story():
    with bpy.context.temp_override(area=None):
        bpy.data.objects["Cube"].location.z, bpy.data.objects["Cube"].scale = -2, (6, 6, 1)
        bpy.ops.mesh.primitive_monkey_add()
        write_logic("""When Key E play (Move Suzanne by 1.5 0 0 For 0.2 sec),
            play (Rotate Suzanne axis 0 0.2 1 angle 130 For 0.2 sec)""")
    driver.area().spaces.active.overlay.show_overlays = False
    bpy.context.scene.eevee.taa_samples = 1
    bpy.types.SpaceView3D.draw_handler_add(
        lambda: drawn_in.add(bpy.context.area), (), "WINDOW", "POST_PIXEL"
    )
    before, system = snapshot(), bpy.context.preferences.system
    yield from driver.set_view((0, -7, 3), (0, 0, 0))
    for shading in ("SOLID", "RENDERED"):
        driver.area().spaces.active.shading.type = shading
        real = yield from picture(f"real-{shading}")
        batched = yield from picture(f"batch-{shading}", in_batch=True)
        system.viewport_aa = "8"  # Blender's default, which builds on earlier pictures
        drawn = yield from picture(f"crowd-{shading}", as_crowd=True)
        assert system.viewport_aa == "8"
        system.viewport_aa = "FXAA"
        # EEVEE jitters the edge of a shadow. One that stayed behind would be 2% of the picture.
        for seen in (drawn, batched):
            assert (np.abs(seen - real) > 0.1).mean() <= (0 if shading == "SOLID" else 0.003)
    driver.area().spaces.active.shading.type = "SOLID"
    next(a for a in driver.window().screen.areas if a.type == "OUTLINER").type = "VIEW_3D"
    yield from driver.redraw()
    yield from picture("two-views", as_crowd=True)
    assert differences(before) == {}


driver.run(story)
