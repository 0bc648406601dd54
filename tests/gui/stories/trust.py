"""In a window, Blender's decision on scripts is learnt silently, or else Blender asks the user."""

import tempfile

import bpy
import driver

is_trusted = driver.addon("scene.blender.trust").is_trusted


def story():
    settings = bpy.context.preferences.filepaths
    for allowed in (True, False):
        settings.use_scripts_auto_execute = allowed
        assert (is_trusted(), bpy.app.autoexec_fail) == (allowed, False)
    tempfile.tempdir = str(driver.OUTPUT / "missing")
    for allowed in (True, False):
        settings.use_scripts_auto_execute = allowed
        assert (is_trusted(), bpy.app.autoexec_fail) == (allowed, not allowed)
    tempfile.tempdir = None
    assert len(bpy.data.scenes) == 1
    yield from driver.wait_until(lambda: bpy.app.autoexec_fail_quiet)  # set as its prompt opens
    yield from driver.screenshot("asking", "window")


driver.run(story)
