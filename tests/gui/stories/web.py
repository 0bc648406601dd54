"""The export dialog names what a format would lose, before anything is written."""

import bpy
import driver


def browser():
    windows = bpy.context.window_manager.windows
    return next((w for w in windows if w.screen.areas[0].type == "FILE_BROWSER"), None)


def story():
    with driver.in_view():
        bpy.ops.worldcue.import_stedel(filepath=str(driver.INPUT / "crate.stedel"))
        bpy.ops.worldcue.export_web("INVOKE_DEFAULT", filepath=str(driver.OUTPUT / "crate.wrl"))
    window = yield from driver.wait_until(browser, "the file browser")
    area = window.screen.areas[0]
    yield from driver.wait_until(lambda: area.spaces.active.active_operator, "its operator")
    assert area.spaces.active.active_operator.format == ".wrl"
    yield from driver.screenshot("dialog")
    assert not (driver.OUTPUT / "crate.wrl").exists()
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.file.execute()
    yield from driver.wait_until((driver.OUTPUT / "crate.wrl").exists, "the file")
    # The installed zip has the libraries that a page needs.
    bpy.ops.worldcue.export_web(filepath=str(driver.OUTPUT / "crate.html"))


driver.run(story)
