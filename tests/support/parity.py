"""Plays a world in the Python engine and in the JavaScript one. pyproject.toml loads the fixtures."""

import json
import re

import numpy as np
import pytest
from javascript import JavaScript
from pytest import approx

from worldcue.engine.engine import Engine
from worldcue.io.inputs import parse_inputs
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import ticks
from worldcue.world.passes.lower import lower
from worldcue.world.passes.receivers import runnable


class Outcome:
    """What a run came to, in either engine. Poses have z up."""

    def __init__(self, trace, error, poses, shown, message, variables, view):
        self.trace = self.entries(trace)
        self.error, self.shown, self.message = error, shown, message
        self.poses, self.variables = np.array(poses).reshape(-1, 12), dict(variables)
        self.view = np.zeros(12) if view is None else np.array(view).ravel()[:12]

    @staticmethod
    def entries(trace):
        return [
            (e["tick"], e.get("event") or e["control"], e["name"], e.get("rule")) for e in trace
        ]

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


def assert_same(python, javascript, tolerance=1e-6):
    assert javascript.trace == python.trace
    assert javascript.error == re.sub(r" \(line \d+\)", "", python.error)
    assert javascript.variables == approx(python.variables, abs=tolerance)
    assert (javascript.message, javascript.shown) == (python.message, python.shown)
    np.testing.assert_allclose(javascript.poses, python.poses, atol=tolerance, rtol=tolerance)
    np.testing.assert_allclose(javascript.view, python.view, atol=tolerance, rtol=tolerance)
