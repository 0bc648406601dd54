"""Open the asset library, drag a door from it into the scene twice, and open one of them."""

import bpy
import driver
from staging import differences, snapshot

ops = bpy.ops.worldcue


def browser():
    return next((a for a in driver.window().screen.areas if a.ui_type == "ASSETS"), None)


def listed():
    with bpy.context.temp_override(window=driver.window(), area=browser()):
        return getattr(bpy.context.asset, "name", None)


def drag_in(place):
    files = next(region for region in browser().regions if region.type == "WINDOW")
    first = (files.x + 60, files.y + files.height - 60)
    had = set(bpy.context.scene.objects)
    while listed() is None:
        yield from driver.click(first)
        yield from driver.redraw()
    yield from driver.hover(first)
    yield from driver.hold("LEFTMOUSE")
    for stop in ((first[0] + 30, first[1]), driver.centre(), place):
        yield from driver.hover(stop)
    yield from driver.release("LEFTMOUSE")
    yield from driver.wait_until(lambda: set(bpy.context.scene.objects) - had, "the asset")


def story():
    with driver.in_view():
        bpy.data.batch_remove(list(bpy.data.objects))
        ops.open_assets()
    yield from driver.wait_until(
        lambda: getattr(browser().spaces.active.params, "asset_library_reference", "") == "Worldcue"
    )
    yield from driver.set_view((1, -8, 3), (0, 0, 1))
    for x in (-2, 2):
        yield from drag_in((x, 0, 0))
    yield from driver.screenshot("assets")
    before = snapshot()
    with driver.in_view():
        assert ops.play("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    zones = driver.addon("scene.play.current").CURRENT.playing.engine.program.zones
    assert len({zone.node for zone in zones}) == 2, "each automatic door has its own sensors"
    yield from driver.press("ESC")
    assert differences(before) == {}


driver.run(story)
