"""Whatever ends a run, the scene comes back and the played state is never stored."""

import gc

import addon_utils
import bpy
import driver
from staging import box, differences, snapshot, write_logic

ops = bpy.ops.worldcue
FILE = str(driver.OUTPUT / "saved.blend")


def runs():
    return driver.addon("scene.play.current").CURRENT


def start(operator=None, **arguments):
    with driver.in_view():
        assert (operator or ops.play)("INVOKE_DEFAULT", **arguments) == {"RUNNING_MODAL"}
    yield from driver.wait_until(lambda: bpy.data.objects["Box"].delta_location.x > 0.05, "motion")


def has_ended():
    return runs().playing is None and not driver.window().modal_operators


def undo():
    with driver.in_view():
        bpy.ops.ed.undo()


def after(interrupt):
    before = snapshot()
    yield from start()
    interrupt()
    assert not (changed := differences(before)), changed
    yield from driver.wait_until(has_ended, "the operator to end")


def many_runs(count):
    """Each is stopped as a save would stop it, and its operator then ends by itself."""
    for number in range(count):
        with driver.in_view():
            ops.play("INVOKE_DEFAULT")
        driver.addon("scene.play.current").stop()
        if number % 50 == 49:
            yield from driver.wait_until(has_ended, "the operators to end")


def leftovers():
    gc.collect()
    handlers = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return [len(found) for found in handlers if isinstance(found, list)], len(gc.get_objects())


def story():
    with driver.in_view():
        box("Box", (0, 3, 0))
        bpy.data.orphans_purge()  # as saving would
    with bpy.context.temp_override(area=None):
        write_logic("""Variable n 0 shown Move Box by 2 0 0 For 1 sec swing is Go Move Box by 1 0 0 For 0.5 sec is Nudge
            When Startup play Go, play (Paint Box color 1 0 0) When Key 1 play Nudge, play (Set n to 1 / n)""")
    yield from driver.open_sidebar()
    with driver.in_view():
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo_push()

    yield from after(undo)
    yield from after(lambda: bpy.ops.wm.save_as_mainfile(filepath=FILE))
    yield from after(
        lambda: bpy.ops.wm.open_mainfile(filepath=FILE, load_ui=False)
    )  # as it was saved

    before = snapshot()
    yield from driver.hover(driver.centre())
    yield from start()
    yield from driver.press("ONE")
    yield from driver.wait_until(has_ended, "the error")
    assert "division by zero" in runs().last.error
    assert not (changed := differences(before)), changed
    yield from driver.screenshot("error")
    yield from driver.press("ESC")

    bpy.context.window_manager.worldcue.actions.active = 1
    yield from start(ops.preview, section="ACTIONS")
    yield from driver.wait_until(has_ended, "the preview's end")
    assert not (changed := differences(before)), changed

    yield from many_runs(50)
    handlers, objects = leftovers()
    yield from many_runs(1000)
    assert not (changed := differences(before)), changed
    assert leftovers()[0] == handlers
    assert leftovers()[1] - objects < 200, "every run leaves Python objects behind"

    yield from start()
    view = driver.region().data
    distance = view.view_distance
    yield from driver.press("WHEELUPMOUSE")
    yield from driver.wait_until(lambda: view.view_distance < distance, "the view to zoom")
    addon_utils.disable(driver.PACKAGE)
    assert not (changed := differences(before)), changed
    yield from driver.hover(driver.centre("UI"))
    yield from driver.redraw()
    assert not driver.window().modal_operators


driver.run(story)
