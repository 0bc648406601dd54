"""A rigged OGRE mesh comes in through the File menu's operator, and its export dialog draws."""

import bpy
import driver


def browser():
    windows = bpy.context.window_manager.windows
    return next((w for w in windows if w.screen.areas[0].type == "FILE_BROWSER"), None)


def story():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with driver.in_view():
        bpy.ops.worldcue.import_ogre(
            "EXEC_DEFAULT", True, filepath=str(driver.INPUT / "arm.mesh.xml")
        )
    assert bpy.context.mode == "OBJECT"
    assert len(bpy.data.armatures["arm"].bones) == 3
    yield from driver.set_view(eye=(5, -7, 4), target=(0, 0, 1))
    yield from driver.screenshot("imported", "view")

    for name in ("import", "export"):
        with driver.in_view():
            getattr(bpy.ops.worldcue, f"{name}_ogre")("INVOKE_DEFAULT")
        window = yield from driver.wait_until(browser, "the file browser")
        yield from driver.screenshot(name)
        with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
            bpy.ops.file.cancel()
        yield from driver.wait_until(lambda: not browser(), "the file browser to close")


driver.run(story)
