"""Debian's headless Chromium, and the runtime in it."""

import base64
import json
import os
import re
import shutil
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from playing import rotation
from playwright.sync_api import sync_playwright

from worldcue.engine.engine import Engine
from worldcue.io.formats import write_world
from worldcue.io.inputs import parse_inputs
from worldcue.io.options import Options
from worldcue.io.web.linking import link
from worldcue.io.web.page import library
from worldcue.io.web.program import as_json, world_data
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import Stand, ticks
from worldcue.world.passes.axes import change_of_axes, turn_vector
from worldcue.world.passes.receivers import runnable

FLAGS = [
    *("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    *("--disable-component-update", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
]
REPLAY = """text => {
  const { world, inputs, last } = JSON.parse(text);
  const trace = [];
  const engine = new runtime.Engine(world, { rapier, listener: (entry) => trace.push(entry) });
  let error = "";
  try {
    for (let tick = 0; tick <= last; tick++) engine.step(inputs[tick] ?? []);
    engine.finish();
  } catch (thrown) {
    if (thrown.constructor.name !== "RunError") throw thrown;
    error = thrown.message;
  }
  const { graph, stage } = engine;
  const poses = graph.nodes.map((node) => graph.matrix(node));
  const shown = graph.nodes.map((node) => node.shown);
  const { message, variables } = stage;
  stage.dynamics.reset();
  return JSON.stringify({ trace, error, poses, shown, message, variables: [...variables], view: stage.view() ?? null });
}"""


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or lacking(f"{name} on the path")


@pytest.fixture(scope="module")
def chromium():
    path = program(os.environ.get("CHROMIUM", "chromium"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def tovrmlx3d():
    return program("tovrmlx3d")


class Outcome:
    """What a run came to, in either engine. Poses have z up."""

    def __init__(self, trace, error, poses, shown, message, variables, view):
        self.trace = [
            (e["tick"], e.get("event") or e["control"], e["name"], e.get("rule")) for e in trace
        ]
        self.error, self.shown, self.message = error, shown, message
        self.poses, self.variables = np.array(poses).reshape(-1, 12), dict(variables)
        self.view = np.zeros(12) if view is None else np.array(view).ravel()[:12]

    def ticks(self, event, name=None):
        return [
            tick for tick, kind, said, _ in self.trace if kind == event and name in (None, said)
        ]


def in_python(world, until, inputs):
    trace, error = [], ""
    engine = Engine(world, lambda entry: trace.append(json.loads(entry.to_json())))
    try:
        engine.run(until, inputs)
        engine.finish()
    except RunError as stopped:
        error = stopped.diagnostics[0].message
    stage, graph = engine.stage, engine.stage.graph
    poses = [graph.matrix(node)[:3] for node in range(len(graph.nodes))]
    shown = graph.shown[:-1].tolist()
    return Outcome(trace, error, poses, shown, stage.message, stage.variables, stage.view())


@pytest.fixture(scope="module")
def both(chromium, tmp_path_factory):
    """Plays a world, with the text of an input file, in Python and in JavaScript."""
    blank = tmp_path_factory.mktemp("runtime") / "blank.html"
    blank.write_text("<!DOCTYPE html>")
    page = chromium.new_page()
    page.goto(blank.as_uri())
    page.add_script_tag(content=f"const runtime = {link('engine.js')};")
    load = """async source => {
      self.rapier = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
      await rapier.init();
    }"""
    page.evaluate(load, library("rapier.mjs"))

    def play(world, until, inputs=""):
        world = runnable(world, Report())
        timed = parse_inputs(inputs, "test.input", world, Report())
        due = {}
        for entry in timed:
            deed = entry.input
            fields = {name: getattr(deed, name) for name in deed.__slots__}
            if isinstance(deed, Stand):
                fields["eye"] = turn_vector(deed.eye, change_of_axes(world.up, "z"))
            due.setdefault(entry.tick, []).append(fields | {"kind": type(deed).__name__})
        data = {"world": world_data(world, True), "inputs": due, "last": ticks(until)}
        in_javascript = Outcome(**json.loads(page.evaluate(REPLAY, as_json(data))))
        return in_python(world, until, timed), in_javascript

    return play


WIDTH, HEIGHT = 640, 400
SPY = """
  self.trace = [];
  document.addEventListener("worldcue", (event) => trace.push(event.detail));
  document.addEventListener("securitypolicyviolation", (event) => console.error(event.blockedURI));
"""
NODE = """name => [...document.getElementById("view").browser.currentScene.namedNodes]
  .find((node) => node.getNodeName().replace(/_\\d+$/, "") === name)"""


class Visit:
    """A page, opened from disk. It fails the test on any error, and on any request for a file."""

    def __init__(self, context, path):
        self.page, self.faults = context.new_page(), []
        self.page.add_init_script(SPY)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        self.page.on(
            "request",
            lambda asked: (
                asked.url.startswith((path.as_uri(), "data:", "blob:"))
                or self.faults.append(asked.url)
            ),
        )
        self.page.goto(path.as_uri())

    def until(self, test, argument=None):
        """Wait until a JavaScript function gives something true. The page allows no `eval`."""
        deadline = time.monotonic() + 60
        while not (result := self.page.evaluate(test, argument)):
            assert not self.faults
            assert time.monotonic() < deadline, f"never {test} with {argument}"
            self.page.wait_for_timeout(30)
        return result

    def ticks(self, event, name=""):
        found = self.page.evaluate("trace")
        return [e["tick"] for e in found if (e.get("event"), e["name"]) == (event, name)]

    def wait_for(self, event, name="", times=1):
        test = "([event, name, n]) => trace.filter((e) => e.event === event && e.name === name).length >= n"
        self.until(test, [event, name, times])
        self.frames(2)

    def frames(self, count):
        self.page.evaluate(
            "async n => { while (n--) await new Promise(requestAnimationFrame); }", count
        )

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

    def click(self, point, sensor, angle=60, tap=False):
        before = len(self.ticks("Touch", sensor))
        (self.page.touchscreen.tap if tap else self.page.mouse.click)(*self.pixel_of(point, angle))
        self.wait_for("Touch", sensor, before + 1)

    def color_at(self, x, y):
        """Red, green and blue of a screenshot's pixel."""
        picture = self.page.screenshot(clip={"x": x, "y": y, "width": 2, "height": 2})
        starts = [found.end() for found in re.finditer(b"IDAT", picture)]
        chunks = (picture[at : at + int.from_bytes(picture[at - 8 : at - 4])] for at in starts)
        return tuple(zlib.decompress(b"".join(chunks))[1:4])

    def text(self, selector):
        return self.page.text_content(selector)


@pytest.fixture
def visit(chromium, tmp_path):
    """Publishes a world and opens the page, or opens a page that is there."""
    context = chromium.new_context(
        viewport={"width": WIDTH, "height": HEIGHT},
        has_touch=True,
        offline=True,
        device_scale_factor=0.5,
    )
    visits = []

    def open_page(world):
        path = world if isinstance(world, Path) else tmp_path / "world.html"
        if path is not world:
            write_world(world, path, Report(), Options())
        visits.append(Visit(context, path))
        if path is not world:
            visits[-1].wait_for("Startup")
            # There is no graphics card here, and smooth edges cost most of a frame.
            visits[-1].page.evaluate("view.browser.setBrowserOption('Antialiased', false)")
        return visits[-1]

    yield open_page
    context.close()
    assert [fault for one in visits for fault in one.faults] == []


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


@pytest.fixture
def stock_viewer():
    """Wraps a scene file in X_ITE alone. A page on disk can fetch nothing, so its parts are inside."""
    assets = Path(__file__).resolve().parents[2] / "node_modules/x_ite/dist/assets"
    if not assets.is_dir():
        lacking("all of X_ITE, which `python tools/lint.py` or `npm ci` installs")

    def inline(name, kind="text/javascript"):
        return f"data:{kind};base64,{base64.b64encode((assets / name).read_bytes()).decode()}"

    def wrap(path):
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
        path.with_suffix(".html").write_text(VIEWER % (values | {"x_ite": library("x_ite.min.js")}))
        return path.with_suffix(".html")

    return wrap
