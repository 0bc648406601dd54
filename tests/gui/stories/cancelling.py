"""Play, bake, imports and exports show their progress, and Esc in any window takes them back."""

import gc

import bpy
import driver
from staging import at, differences, snapshot

ops = bpy.ops.worldcue


def windows():
    return bpy.context.window_manager.windows


def doing(label):
    def is_shown():
        job = driver.addon("operators.stepping")._Job.current
        return job is not None and job.step.label == label

    yield from driver.wait_until(is_shown, label)


def done():
    yield from driver.wait_until(lambda: not any(w.modal_operators for w in windows()), "the end")


def escape(window):
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("ESC", value, x=window.width // 2, y=window.height // 2)
    yield from done()


def start(operator, **arguments):
    with driver.in_view():
        assert operator("INVOKE_DEFAULT", True, **arguments) == {"RUNNING_MODAL"}


def importing(main):
    before, path = snapshot(), str(driver.INPUT / "crates.stedel")
    rules = bpy.data.objects["Cube"].worldcue.logic
    start(ops.import_stedel, directory=str(driver.INPUT), files=[{"name": "crates.stedel"}] * 500)
    yield from driver.wait_until(lambda: len(rules) > 2, "the third file")
    yield from escape(main)
    assert not rules
    assert not (changed := differences(before)), changed
    with driver.in_view():
        bpy.ops.ed.undo_push()
    start(ops.import_stedel, filepath=path)
    yield from done()
    assert "Crate" in bpy.data.objects
    yield from driver.press("Z", ctrl=True)
    assert "Crate" not in bpy.data.objects
    yield from driver.press("Z", ctrl=True, shift=True)


def playing(main):
    current = driver.addon("scene.play.current").CURRENT
    driver.addon("operators.play").QUICK_START = 0
    before, steps = snapshot(), bpy.context.preferences.edit.undo_steps
    with driver.in_view():  # the key is there before the second step
        assert ops.play("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from escape(main)
    assert current.playing is None and current.last is None
    assert not (changed := differences(before)), changed
    assert bpy.context.preferences.edit.undo_steps == steps and gc.isenabled()

    with driver.in_view():
        ops.play("INVOKE_DEFAULT")
    yield from doing("Checking")
    yield from driver.wait_until(lambda: bpy.data.objects["Cube"].delta_location.z, "motion")
    yield from driver.press("P")
    assert current.playing.paused and len(main.modal_operators) == 1
    yield from escape(main)
    assert current.last.end and not (changed := differences(before)), changed

    with driver.in_view():  # a script's call has begun the run when it returns
        ops.play()
    assert current.playing is not None
    yield from escape(main)


def baking(main):
    before = snapshot()
    start(ops.bake, seconds=86400)
    yield from driver.redraw()
    yield from driver.press("RET")
    yield from doing("Baking")
    yield from driver.screenshot("baking")
    yield from escape(main)
    yield from driver.screenshot("cancelled")
    assert not (changed := differences(before)), changed

    start(ops.bake, seconds=86400)
    yield from driver.redraw()
    yield from driver.press("RET")
    yield from driver.wait_until(lambda: bpy.data.objects["Cube"].delta_location.z, "motion")
    bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + "half.blend", copy=True)
    assert not (changed := differences(before)), changed
    yield from done()

    start(ops.bake, seconds=2)
    yield from driver.redraw()
    yield from driver.press("RET")
    yield from driver.wait_until(ops.remove_bake.poll, "the bake")
    yield from done()
    assert abs(at(bpy.data.objects["Cube"], 49)[2] - 3) < 1e-4
    start(ops.remove_bake)
    yield from done()
    assert not ops.remove_bake.poll()


def exporting(main):
    with driver.in_view():
        bpy.ops.wm.window_new("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: len(windows()) == 2, "a second window")
    other, path = windows()[1], driver.OUTPUT / "set.xml"
    main.scene.frame_set(1)
    main.scene.frame_end = 50_000
    bpy.data.objects["Cube"].keyframe_insert("scale")
    before = snapshot()
    start(ops.export_scenegraph, filepath=str(path))
    yield from driver.wait_until(lambda: len(windows()) == 3, "the file browser")
    area = windows()[2].screen.areas[0]
    yield from driver.wait_until(lambda: area.spaces.active.active_operator, "its operator")
    yield from driver.redraw()  # Blender crashes if a browser is confirmed before it is drawn
    with bpy.context.temp_override(window=windows()[2], area=area):
        bpy.ops.file.execute()
    yield from doing("Sampling animation")
    yield from escape(other)
    assert not (changed := differences(before)), changed
    assert not list(driver.OUTPUT.glob("set*"))

    with driver.in_view():  # a script's call is over when it returns
        assert ops.export_stedel(filepath=str(driver.OUTPUT / "a.stedel")) == {"FINISHED"}


def story():
    yield from driver.open_sidebar()
    for part in (importing, baking, playing, exporting):
        yield from part(driver.window())


driver.run(story)
