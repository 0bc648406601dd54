"""A published page, open in Chromium."""

import json
import re
import struct
import time
import zlib
from pathlib import Path

import numpy as np

from worldcue.cli import main
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report

WIDTH, HEIGHT = 640, 400
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
SIDEWAYS = PHONE | {"viewport": {"width": 640, "height": 360}}
# Two stages for a test, with y up. The visitor's eye is at EYE in both, and looks along -z.
ROOM = """translation 0 -0.5 0 SpatialGraph Floor Box { size 40 1 40 }
    translation 0 0 4 SpatialGraph Entrance Start """
STUDIO = "translation 0 1.6 4 SpatialGraph Lens Camera "
EYE = (0, 1.6, 4)
SPY = """
  self.trace = [];
  document.addEventListener("worldcue", (event) => trace.push(event.detail));
  document.addEventListener("securitypolicyviolation", (event) => console.error(event.blockedURI));
"""


def world_of(text):
    return parse(text, "test.stedel", Report())


def png(rows):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + bytes(np.ravel(row).tolist()) for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def told(entries):
    return [(e["tick"], e.get("event") or e["control"], e["name"], e.get("rule")) for e in entries]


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
        self.devtools = context.new_cdp_session(self.page)

    def until(self, test, argument=None):
        """Wait until a JavaScript function gives something true. The page allows no `eval`."""
        deadline = time.monotonic() + 40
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

    def color_at(self, x, y):
        """Red, green and blue of a screenshot's pixel."""
        picture = self.page.screenshot(clip={"x": x, "y": y, "width": 2, "height": 2})
        starts = [found.end() for found in re.finditer(b"IDAT", picture)]
        chunks = (picture[at : at + int.from_bytes(picture[at - 8 : at - 4])] for at in starts)
        return tuple(zlib.decompress(b"".join(chunks))[1:4])

    def text(self, selector):
        return self.page.text_content(selector)

    def names(self, event):
        return [e["name"] for e in self.page.evaluate("trace") if e.get("event") == event]

    def pixel_of(self, point, eye=EYE, angle=60, yaw=0):
        """Where a point, with y up, is seen from a level eye through a lens of this angle."""
        x, y, z = np.subtract(point, eye)
        cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
        x, z = cos * x - sin * z, sin * x + cos * z
        size = self.page.viewport_size
        focal = size["height"] / 2 / np.tan(np.radians(angle) / 2)
        return size["width"] / 2 - focal * x / z, size["height"] / 2 + focal * y / z

    def click(self, point, sensor, **view):
        before = len(self.ticks("Touch", sensor))
        self.page.mouse.click(*self.pixel_of(point, **view))
        self.wait_for("Touch", sensor, before + 1)

    def drag(self, start, end, **button):
        self.page.mouse.move(*start)
        self.page.mouse.down(**button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(**button)
        self.frames(2)

    def fingers(self, *moments, lift=True):
        """Each moment is a list of pixels, one for each finger."""
        for number, places in enumerate(moments):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
            kind = "touchMove" if number else "touchStart"
            self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            self.frames(1)
        if lift:
            self.lift()

    def lift(self):
        self.devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.frames(2)

    def saved(self):
        """The visit so far, as the input file that the page saves."""
        with self.page.expect_download() as download:
            self.page.evaluate("document.getElementById('save').click()")
        return Path(download.value.path()).read_text(encoding="utf-8")

    def focused(self):
        """The name that the focused element has for a screen reader."""
        tree = self.devtools.send("Accessibility.getFullAXTree")["nodes"]
        states = (
            (n, {p["name"]: p["value"].get("value") for p in n.get("properties", ())}) for n in tree
        )
        return [node["name"]["value"] for node, state in states if state.get("focused")][-1]

    def check_replay(self, text, folder, earlier=()):
        """The saved visit gives the page's trace in the Python engine, after `earlier` entries."""
        world, inputs, output = (folder / name for name in ("a.stedel", "a.input", "a.jsonl"))
        trace = [*earlier, *told(self.page.evaluate("trace"))]
        world.write_text(text, encoding="utf-8")
        inputs.write_text(self.saved(), encoding="utf-8")
        options = [f"--input={inputs}", f"--until={trace[-1][0] / 60}", f"--trace={output}"]
        assert main(["run", str(world), *options]) == 0
        assert told(map(json.loads, output.read_text(encoding="utf-8").splitlines())) == trace

    def stands(self):
        """A row for each step of the avatar: its tick, its eye with y up, its yaw and its pitch."""
        lines = (line.split() for line in self.saved().splitlines() if " avatar " in line)
        rows = np.array([[words[0], *words[2:]] for words in lines], float)
        return rows[:, [0, 1, 3, 2, 4, 5]] * (60, 1, 1, -1, 1, 1)
