"""Imports a set and shows its panel. Debian's Blender has no Alembic, so geometry is boxes."""

import bpy
import driver


def browser():
    windows = bpy.context.window_manager.windows
    return next((w for w in windows if w.screen.areas[0].type == "FILE_BROWSER"), None)


def story():
    bpy.data.batch_remove(list(bpy.data.objects))
    statue = '<instance name="{}" type="reference" refType="abc" refFile="statue.abc">{}</instance>'
    bounds = '<bounds minx="-1.4" maxx="1.4" miny="-1" maxy="1" minz="-0.9" maxz="0.9"/>'
    extras = (
        '<proxyList><proxy name="viewer" ref="statue.abc"/></proxyList><lookFile ref="stone.klf"/>'
        '<arbitraryList><attribute name="mass" type="float" value="80"/></arbitraryList>'
    )
    levels = statue.format("hi", f'{bounds}<lodData tag="hi" weight="1"/>{extras}')
    levels += statue.format("lo", f'{bounds}<lodData tag="lo" weight="0"/>')
    (driver.OUTPUT / "set.xml").write_text(
        '<scenegraphXML><instanceList><instance name="statue" type="group" groupType="lodGroup">'
        f"<instanceList>{levels}</instanceList></instance></instanceList></scenegraphXML>"
    )
    scene = bpy.context.scene
    with driver.in_view():
        bpy.ops.worldcue.import_scenegraph(filepath=str(driver.OUTPUT / "set.xml"), display="BOX")
        bpy.ops.worldcue.scenegraph_display(mode="FULL")
    assert bpy.context.scene == scene and len(bpy.data.scenes) == 1
    yield from driver.set_view(eye=(2, -7, 2), target=(0, 0, 0))
    bpy.context.view_layer.objects.active = bpy.data.objects["hi"]
    yield from driver.open_sidebar(expand=EXPANDED)
    yield from driver.hover((driver.region("UI").x + 100, driver.region("UI").y + 200))
    for name in ("panel", "panel_end"):
        for _ in range(13):
            yield from driver.press("WHEELDOWNMOUSE")
        yield from driver.screenshot(name, "sidebar")
    with driver.in_view():
        bpy.ops.worldcue.export_scenegraph(filepath=str(driver.OUTPUT / "out.xml"))
        bpy.ops.worldcue.scenegraph_remap("INVOKE_DEFAULT")
    yield from driver.screenshot("remap", "window")
    yield from driver.press("ESC")
    with driver.in_view():
        bpy.ops.worldcue.scenegraph_lod("INVOKE_DEFAULT")
    yield from driver.screenshot("levels", "window")
    yield from driver.press("ESC")
    for name in ("import_scenegraph", "import_path", "export_path"):
        with driver.in_view():
            getattr(bpy.ops.worldcue, name)("INVOKE_DEFAULT")
        window = yield from driver.wait_until(browser, "the file browser")
        yield from driver.screenshot(name)
        with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
            bpy.ops.file.cancel()
        yield from driver.wait_until(lambda: not browser(), "the file browser to close")


EXPANDED = [
    "ScenegraphXML",
    "Level of Detail",
    "Bounds",
    "Proxies",
    "Look and Attribute Files",
    "Attributes",
]

driver.run(story)
