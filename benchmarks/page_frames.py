"""What a frame of a published page costs in script, and how many calls draw it. Needs Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from comparing import FLAGS, wait_until
from playback import FRAMES, ROUNDS, moving_world, open_scene
from playwright.sync_api import sync_playwright

# Each frame is one tick. Draw calls are counted and not made, since there is no graphics card.
HARNESS = """
const real = performance.now.bind(performance);
let now = 0, began = 0, due = [];
performance.now = () => now + real() - began;
window.requestAnimationFrame = (callback) => due.push(callback);
window.calls = [];
for (const name of ["drawArrays", "drawElements", "drawElementsInstanced"])
  WebGL2RenderingContext.prototype[name] = (...given) => calls.push(given[4] ?? 1);
window.advance = (count) => {
  for (let frame = 0; frame < count; frame++) {
    [now, began, window.calls] = [now + 1000 / 60, real(), []];
    for (const callback of due.splice(0)) callback(now);
  }
};
"""


def frame_of(browser, path):
    """The main thread's seconds for one frame, and the instances in each of its draw calls."""
    page = browser.new_page()
    page.add_init_script(HARNESS)
    page.goto(path.as_uri())
    wait_until(page, "(advance(1), calls.includes(1000))")
    page.evaluate("advance(30)")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    before = spent()
    page.evaluate("advance", FRAMES)
    seconds, calls = (spent() - before) / FRAMES, page.evaluate("calls")
    page.close()
    return seconds, calls


def measure():
    open_scene(moving_world(1000, detectors=True, idle_rules=10_000))
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        bpy.ops.worldcue.export_web(filepath=str(path := Path(folder, "page.html")))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        seconds, calls = min(frame_of(browser, path) for _ in range(ROUNDS))
    yield "page frame: 1,000 moving, 1,000 detectors, 10,000 idle rules", "4 ms", seconds, 0.004
    yield "its draw calls", "those that draw all 1,000 boxes", len(calls), calls.count(1000)
