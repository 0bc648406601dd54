"""Debian's headless Chromium, and the runtime in it."""

import json
import os

import numpy as np
import pytest
from pages import link, npm_file, program
from playwright.sync_api import sync_playwright

from worldcue.engine.engine import Engine
from worldcue.io.inputs import parse_inputs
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
    page.evaluate(load, npm_file("@dimforge/rapier3d-compat/dist/rapier.mjs").read_text())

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
