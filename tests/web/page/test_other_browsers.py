"""One short visit each in Firefox and in WebKitGTK, on a virtual screen, by WebDriver."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest
from pages import program
from visiting import ROOM, world_of

import worldcue

WORLD = f"""{ROOM} translation 0 1.6 0 SpatialGraph < Touch Bell Collision Bump > Door Box {{ size 3 3 5 color 1 0 0 }}
    When Startup play (Say "ready") When Touch Bell play (Say "touched") When Collide Bump play (Say "bumped")"""
# Notes the colour in the middle of the next picture. It can be read only in the frame that drew it.
WATCH = """(function look() {
  const view = document.getElementById("view"), pen = document.createElement("canvas").getContext("2d");
  pen.drawImage(view, view.width >> 1, view.height >> 1, 1, 1, 0, 0, 1, 1);
  const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
  if (red + green + blue) document.body.dataset.color = JSON.stringify([red, green, blue]);
  else requestAnimationFrame(look);
})()"""


def until(test, what):
    deadline = time.monotonic() + 90
    while not test():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(command, port, home):
    """Runs a command on a screen of its own, and afterwards ends it with all that it started."""
    screen = [program("xvfb-run"), "-a", "-s", "-screen 0 600x500x24 -nolisten tcp"]
    env = os.environ | {"HOME": str(home), "TMPDIR": str(home)}
    with subprocess.Popen([*screen, *command], start_new_session=True, env=env) as process:
        try:
            until(lambda: is_open(port), command[0])
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(port, home):
    """It takes WebDriver's commands as JSON, each after its length and a colon."""
    settings = {"marionette.port": port, "webgl.force-enabled": True, "network.dns.disabled": True}
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items())
    (home / "user.js").write_text("\n".join(lines))
    command = [program("firefox-esr"), "--marionette", "--offline", "--profile", home]
    with serving(command, port, home), socket.create_connection(("127.0.0.1", port), 90) as line:
        answers = line.makefile("rb")

        def answer():
            return json.loads(
                answers.read(int(b"".join(iter(lambda: answers.read(1) or b":", b":"))))
            )

        def send(name, **body):
            text = json.dumps([0, 0, f"WebDriver:{name}", body])
            line.sendall(f"{len(text)}:{text}".encode())
            *_, error, result = answer()
            assert error is None
            return result.get("value")

        answer()  # its greeting
        send("NewSession")
        yield send


@contextmanager
def webkit(port, home):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    paths = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}

    def post(path, **body):
        address = f"http://127.0.0.1:{port}/{path}"
        with direct.open(address, json.dumps(body).encode(), timeout=90) as answer:
            return json.load(answer)["value"]

    with serving([program("WebKitWebDriver"), f"--port={port}"], port, home):
        session = post("session", capabilities={})["sessionId"]
        yield lambda name, **body: post(f"session/{session}/{paths[name]}", **body)


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_the_page_draws_takes_a_click_and_walks(browser, tmp_path):
    worldcue.save(world_of(WORLD), tmp_path / "door.html")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def value(expression):
        return send("ExecuteScript", script=f"return {expression}", args=[])

    def act(kind, *actions):
        send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def says(words):
        assert value("document.getElementById('notice').textContent") == ""
        return value("document.getElementById('message').textContent") == words

    with browser(port, tmp_path) as send:
        send("Navigate", url=(tmp_path / "door.html").as_uri())
        until(lambda: says("ready"), "the start")
        click = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        act("pointer", {"type": "pointerMove", "x": 250, "y": 150}, *click)
        until(lambda: says("touched"), "the click")
        value(WATCH)
        act("key", {"type": "keyDown", "value": "w"})
        until(lambda: says("bumped"), "the door")
        red, green, blue = json.loads(value("document.body.dataset.color"))
    assert red > 1.5 * max(green, blue)
