"""Plays a world in the Python engine and in the JavaScript one. pyproject.toml loads the fixtures."""

import json
import re

import numpy as np
import pytest
from javascript import JavaScript
from playing import diagnose
from pytest import approx

from worldcue.engine.engine import Engine
from worldcue.io.inputs import parse_inputs
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import ticks
from worldcue.world.passes.lower import lower
from worldcue.world.passes.receivers import runnable


class Outcome:
    """What a run came to, in either engine. Poses have z up."""

    def __init__(self, trace, error, poses, shown, message, variables, view, screen):
        self.trace = self.entries(trace)
        self.screen, self.names = screen, {}
        self.error, self.shown, self.message = error, shown, message
        self.poses, self.variables = np.array(poses).reshape(-1, 12), dict(variables)
        self.view = np.zeros(12) if view is None else np.array(view).ravel()[:12]

    @staticmethod
    def entries(trace):
        return [
            (e["tick"], e.get("event") or e["control"], e["name"], e.get("rule")) for e in trace
        ]

    def matrix(self, node):
        return self.poses[self.names[node]].reshape(3, 4)

    def at(self, node):
        return tuple(self.matrix(node)[:, 3])

    def is_shown(self, node):
        return self.shown[self.names[node]]

    def ticks(self, event, name=None):
        return [
            tick for tick, kind, said, _ in self.trace if kind == event and name in (None, said)
        ]


def screen_of(view):
    screen, nodes, orbit = view.screen, view.program.nodes, view.orbit()
    found = {
        "readouts": screen.readouts(),
        "parts": [(part.name, part.title, part.text, part.value) for part in screen.parts()],
        "question": screen.question() and screen.question()[1:],
        "things": [(thing.name, thing.label, thing.is_chosen) for thing in screen.things()],
        "texts": [(nodes[node].name, text) for node, text in sorted(view.texts.items())],
        "worn": [[view.material(n, own) for own in ("Fabric", "Wood")] for n in range(len(nodes))],
        "result": view.result,
        "orbit": orbit and (orbit.nearest, orbit.highest),
    }
    return json.loads(json.dumps(found))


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
    return Outcome(
        trace, error, poses, shown, view.message, view.variables, view.eye(), screen_of(view)
    )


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
        outcomes = in_python(lowered, until, timed), Outcome(**theirs)
        for outcome in outcomes:
            outcome.names = lowered.node_numbers
        return outcomes

    return play


@pytest.fixture(scope="session")
def agreed(both):
    """Plays text in both engines, with `;` between inputs, and gives what they agree on."""

    def play(text, until=1, inputs="", tolerance=1e-6):
        diagnose(text).raise_errors()
        python, javascript = both(
            parse(text, "test.stedel", Report()), until, inputs.replace(";", "\n")
        )
        assert_same(python, javascript, tolerance)
        return python

    return play


def _rounded(screen):
    return json.loads(json.dumps(screen), parse_float=lambda text: round(float(text), 5))


def assert_same(python, javascript, tolerance=1e-6):
    assert javascript.trace == python.trace
    assert javascript.error == re.sub(r" \(line \d+\)", "", python.error)
    assert javascript.variables == approx(python.variables, abs=tolerance)
    assert (javascript.message, javascript.shown) == (python.message, python.shown)
    assert _rounded(javascript.screen) == _rounded(python.screen)
    np.testing.assert_allclose(javascript.poses, python.poses, atol=tolerance, rtol=tolerance)
    np.testing.assert_allclose(javascript.view, python.view, atol=tolerance, rtol=tolerance)
