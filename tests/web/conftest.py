"""Debian's headless Chromium, and the JavaScript engine under Node.js."""

import json
import os

import numpy as np
import pytest
from javascript import JavaScript
from pages import program
from playwright.sync_api import sync_playwright

from worldcue.engine.engine import Engine
from worldcue.io.inputs import parse_inputs
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import ticks
from worldcue.world.passes.lower import lower
from worldcue.world.passes.receivers import runnable

FLAGS = [
    *("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    *("--disable-component-update", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
]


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
    view = engine.view
    assert view.version
    poses, shown = list(view.world[:-1, :3]), view.shown[:-1].tolist()
    return Outcome(trace, error, poses, shown, view.message, view.variables, view.eye())


@pytest.fixture(scope="session")
def javascript():
    with JavaScript() as process:
        yield process


@pytest.fixture(scope="session")
def both(javascript):
    """Plays a world, with the text of an input file, in Python and in JavaScript."""

    def play(world, until, inputs=""):
        world = runnable(world, Report())
        timed, lowered = parse_inputs(inputs, "test.input", world, Report()), lower(world)
        theirs = javascript.run("play", lowered, timed, last=ticks(until))
        return in_python(lowered, until, timed), Outcome(**theirs)

    return play
