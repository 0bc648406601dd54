"""Drop a model on the window, give a mesh its three representations, and open the export dialog."""

import bpy
import driver

PANELS = ["Object"]


def story():
    bpy.data.batch_remove(list(bpy.data.objects))
    with driver.in_view():
        files = [{"name": "swing-v1.model"}]
        bpy.ops.wm.drop_import_file(directory=str(driver.INPUT), files=files)
    yield from driver.wait_until(lambda: "сиденье" in bpy.data.objects, "the dropped model")
    yield from driver.screenshot("warnings")
    yield from driver.press("ESC")

    with driver.in_view():
        bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1))
        bpy.ops.rigidbody.object_add()
        bpy.ops.worldcue.fit_collider(shape="PIECES")
        bpy.ops.worldcue.compute_mass()
    assert len(bpy.context.object.children) > 1
    yield from driver.set_view((2.5, -5, 2.2), (0.9, 0, 1))
    yield from driver.open_sidebar(expand=PANELS)
    yield from driver.screenshot("representations", "view")

    yield from driver.hover(driver.centre())
    with driver.in_view():
        bpy.ops.worldcue.compute_mass("INVOKE_DEFAULT")
    yield from driver.screenshot("mass", "view")
    yield from driver.press("ESC")

    properties = next(area for area in driver.window().screen.areas if area.type == "PROPERTIES")
    properties.type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "Worldcue"
    bpy.ops.preferences.addon_expand(module=driver.PACKAGE)
    with driver.in_view():
        bpy.ops.worldcue.export_model("INVOKE_DEFAULT", filepath=str(driver.OUTPUT / "cart"))
    yield from driver.wait_until(lambda: len(bpy.context.window_manager.windows) == 2, "a dialog")
    for _ in range(20):
        yield
    yield from driver.screenshot("export")


driver.run(story)
