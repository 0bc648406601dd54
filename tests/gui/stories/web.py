"""The export dialog names sizes and losses; publishing shows its progress, and Esc cancels it."""

import webbrowser
from pathlib import Path

import bpy
import driver


def browser():
    windows = bpy.context.window_manager.windows
    return next((w for w in windows if w.screen.areas[0].type == "FILE_BROWSER"), None)


def publish(name, **options):
    """Opens the dialog, takes its picture, and confirms it."""
    path = driver.OUTPUT / name
    with driver.in_view():
        bpy.ops.worldcue.export_web("INVOKE_DEFAULT", filepath=str(path), **options)
    window = yield from driver.wait_until(browser, "the file browser")
    area = window.screen.areas[0]
    yield from driver.wait_until(lambda: area.spaces.active.active_operator, "its operator")
    assert area.spaces.active.active_operator.format == path.suffix
    yield from driver.screenshot(f"dialog-{path.stem}")
    assert not path.exists()
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.file.execute()
    yield from driver.wait_until(lambda: not browser(), "the file browser to close")
    return path


def is_publishing():
    return "WORLDCUE_OT_export_web" in [
        found.bl_idname for found in driver.window().modal_operators
    ]


def block_names():
    return [
        blocks.keys()
        for blocks in (bpy.data.scenes, bpy.data.objects, bpy.data.materials, bpy.data.images)
    ]


def story():
    with driver.in_view():
        bpy.ops.worldcue.import_stedel(filepath=str(driver.INPUT / "crate.stedel"))
    tree = bpy.data.objects["Cube"].active_material.node_tree
    shader = tree.nodes["Principled BSDF"]
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs["Color"], shader.inputs[0])
    shader.inputs["Subsurface Weight"].default_value = 1
    before, scene = block_names(), driver.window().scene
    path = yield from publish("cancelled.html", bake_light=True)
    yield from driver.wait_until(is_publishing, "publishing to begin")
    yield from driver.screenshot("progress")
    assert is_publishing()
    yield from driver.press("ESC")
    yield from driver.wait_until(lambda: not is_publishing(), "Esc to cancel")
    yield from driver.screenshot("cancelled")
    assert not path.exists() and block_names() == before

    shader.inputs["Subsurface Weight"].default_value = 0
    path = yield from publish("page.html", bake_light=False, texture_limit="256")
    yield from driver.wait_until(path.exists, "the page")
    assert (block_names(), driver.window().scene) == (before, scene)

    # A "browser" that only notes the address that it is given.
    noted = driver.OUTPUT / "opened.txt"
    command = ["sh", "-c", f'echo "$0" > {noted}', "%s"]
    webbrowser.register("note", None, webbrowser.GenericBrowser(command), preferred=True)
    yield from driver.open_sidebar()
    yield from driver.screenshot("button", "sidebar")
    with driver.in_view():
        bpy.ops.worldcue.export_web("INVOKE_DEFAULT", preview=True)
    yield from driver.wait_until(lambda: noted.exists() and noted.read_text(), "the browser")
    opened = Path(noted.read_text().strip().removeprefix("file://"))
    assert opened.parent == Path(bpy.app.tempdir) and "scene.glb" in opened.read_text()

    path = yield from publish("crate.wrl")
    yield from driver.wait_until(path.exists, "the file")


driver.run(story)
