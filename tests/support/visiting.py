"""A published page, open in Chromium."""

import re
import time
import zlib

WIDTH, HEIGHT = 640, 400
SPY = """
  self.trace = [];
  document.addEventListener("worldcue", (event) => trace.push(event.detail));
  document.addEventListener("securitypolicyviolation", (event) => console.error(event.blockedURI));
"""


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

    def color_at(self, x, y):
        """Red, green and blue of a screenshot's pixel."""
        picture = self.page.screenshot(clip={"x": x, "y": y, "width": 2, "height": 2})
        starts = [found.end() for found in re.finditer(b"IDAT", picture)]
        chunks = (picture[at : at + int.from_bytes(picture[at - 8 : at - 4])] for at in starts)
        return tuple(zlib.decompress(b"".join(chunks))[1:4])

    def text(self, selector):
        return self.page.text_content(selector)
