"""A .x3d and a .wrl in X_ITE as it is published, with real clicks and keys."""

import base64

import numpy as np
import pytest
from pages import npm_file
from playing import rotation
from pytest import approx
from visiting import ROOM, Visit, world_of

from worldcue.io.formats import write_world
from worldcue.io.options import Options
from worldcue.io.web.program import as_json
from worldcue.world.diagnostics import Report

NODE = """name => [...document.getElementById("view").browser.currentScene.namedNodes]
  .find((node) => node.getNodeName().replace(/_\\d+$/, "") === name)"""
VIEWER = """<!DOCTYPE html><meta charset="utf-8"><body style="margin: 0">
<style>#view, #view div, canvas { width: 100vw; height: 100vh } #view :is(div:not(:has(canvas)), ul) { display: none }</style>
<div id="view" tabindex="0"></div>
<script type="importmap">%(components)s</script>
<script>Object.defineProperty(document.currentScript, "src", { value: "file:///x_ite.min.js" }); %(x_ite)s</script>
<script>
  const files = %(files)s;
  X3D.URLs.getFontsURL = X3D.URLs.getLibraryURL = (name) => files[name];
  X3D.URLs.getLinetypeURL = () => files.linetypes;
  const browser = new X3D.X3DBrowser(document.getElementById("view"));
  browser.createX3DFromString(files.scene).then((scene) => browser.replaceWorld(scene)).then(() => self.isLoaded = true);
</script>"""


def in_x_ite(path):
    """Wraps a scene file in X_ITE alone. A page on disk can fetch nothing, so its parts are inside."""
    assets = npm_file("x_ite/dist/assets")

    def inline(name, kind="text/javascript"):
        return f"data:{kind};base64,{base64.b64encode((assets / name).read_bytes()).decode()}"

    names = ("Scripting", "Text", "KeyDeviceSensor", "EventUtilities", "Geometry2D")
    parts = [f"components/{name}Component.min.js" for name in names]
    files = {name: inline(f"lib/{name}") for name in ("woff2_decoder.js", "mikktspace_bg.wasm")}
    for font in ("Ubuntu/Ubuntu-R.woff2", "Droid/DroidSerif-Regular.woff2"):
        files[font] = inline(f"fonts/{font}", "font/woff2")
    files |= {
        "linetypes": inline("linetype/linetypes.png", "image/png"),
        "scene": path.read_text(),
    }
    components = {"imports": {f"file:///assets/{part}": inline(part) for part in parts}}
    values = {"components": as_json(components), "files": as_json(files)}
    path.with_suffix(".html").write_text(
        VIEWER % (values | {"x_ite": npm_file("x_ite/dist/x_ite.min.js").read_text()})
    )
    return path.with_suffix(".html")


class X3DVisit(Visit):
    def field(self, node, name):
        """A field of the X3D node that was named after `node`."""
        read = f"([node, name]) => {{ const v = ({NODE})(node)[name]; return v?.[Symbol.iterator] ? [...v] : v; }}"
        return self.page.evaluate(read, [node, name])

    def pixel_of(self, point, angle=60):
        """Where a point, with y up, is seen through a lens of this angle."""
        *axis, radians = self.field("Tracker", "orientation_changed")
        offset = np.array(point) - self.field("Tracker", "position_changed")
        x, y, z = rotation(axis, np.degrees(radians)).T @ offset
        size = self.page.viewport_size
        focal = size["height"] / 2 / np.tan(np.radians(angle) / 2)
        return size["width"] / 2 - focal * x / z, size["height"] / 2 + focal * y / z


@pytest.mark.parametrize("extension", [".x3d", ".wrl"])
def test_a_scene_file_plays_in_a_stock_x3d_browser(visit, tmp_path, extension):
    text = f"""{ROOM} Variable rings 0 shown
        translation 0 1.6 0 SpatialGraph < Touch Bell Collision Bump > Door Box {{ size 2 3 0.2 }}
        When Touch Bell play (Move Door by 0 0 -1 For 0.1 sec), play (Say "a \\"b\\" ]]>"), play (Set rings to 1)
        When Key K Or Collide Bump play (Set rings to rings + 1)"""
    path = tmp_path / f"door{extension}"
    write_world(world_of(text), path, Report(), Options())
    page = visit(in_x_ite(path), X3DVisit)
    caption = (
        "() => document.getElementById('view').browser.currentScene.getNamedNode('Caption').string"
    )

    def wait_for_caption(*lines):
        page.until(f"lines => self.isLoaded && [...({caption})()].join() === lines.join()", lines)

    wait_for_caption("rings: 0", "")
    page.frames(2)
    page.page.mouse.move(*page.pixel_of((0, 1.6, 0)))
    page.frames(2)
    page.page.mouse.click(*page.pixel_of((0, 1.6, 0)))
    wait_for_caption("rings: 1", 'a "b" ]]>')
    page.frames(10)
    assert page.field("Door", "translation") == approx([0, 1.6, -1])
    if extension == ".x3d":
        page.page.keyboard.press("k")
        wait_for_caption("rings: 2", 'a "b" ]]>')
    page.page.mouse.move(30, 380)
    page.page.mouse.down()
    page.page.mouse.move(30, 230)
    page.until("() => view.browser.currentScene.getNamedNode('Tracker').position_changed.z < 0.4")
    page.page.mouse.move(30, 355)  # X_ITE by itself stops a whole step short of a wall
    wait_for_caption(f"rings: {3 if extension == '.x3d' else 2}", 'a "b" ]]>')
    page.frames(20)  # leaning on the door is one contact
    assert page.field("Caption", "string")[0] == f"rings: {3 if extension == '.x3d' else 2}"


def test_the_rules_go_on_past_what_only_a_page_shows(visit, tmp_path):
    text = f"""{ROOM} Variable n 0 shown SpatialGraph Dog Box SpatialGraph Key Box hidden SpatialGraph < Touch Pop > Ball Box
        ScreenButton B "b" When Startup play (Spawn Ball at Dog), play (Chase Dog after Avatar), play (Carry Key),
        play (Dress Dog with "Fur"), play (Write Dog "w"), play (Ask "q" {{ "a" Go }}), play (Report score 1 of 2)
        When Time 0.1 sec play (Drop Key), play (Pick n from 7 to 7)"""
    write_world(world_of(text), path := tmp_path / "dog.x3d", Report(), Options())
    page = visit(in_x_ite(path), X3DVisit)
    page.until(
        "self.isLoaded && view.browser.currentScene.getNamedNode('Caption').string[0] === 'n: 7'"
    )
