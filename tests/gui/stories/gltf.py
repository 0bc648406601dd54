"""The dialog for interactive glTF lists what is left out, by rule, before anything is written."""

import bpy
import driver


def browser():
    windows = bpy.context.window_manager.windows
    return next((w for w in windows if w.screen.areas[0].type == "FILE_BROWSER"), None)


def story():
    path = driver.OUTPUT / "door.glb"
    with driver.in_view():
        bpy.ops.worldcue.import_stedel(filepath=str(driver.INPUT / "door.stedel"))
        bpy.ops.worldcue.export_gltf("INVOKE_DEFAULT", filepath=str(path))
    window = yield from driver.wait_until(browser, "the file browser")
    area = window.screen.areas[0]
    operator = yield from driver.wait_until(lambda: area.spaces.active.active_operator, "it")
    yield from driver.screenshot("dialog")
    assert "rule 3 on Door: it is left out: Key is not carried" in operator._draft
    assert not path.exists()
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.file.execute()
    yield from driver.wait_until(path.exists, "the file")
    yield from driver.wait_until(lambda: not browser(), "the file browser to close")
    with driver.in_view():
        bpy.ops.wm.call_menu(name="TOPBAR_MT_file_export")
    yield from driver.screenshot("menu")


driver.run(story)
