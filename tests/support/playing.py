"""Plays STEDEL text, for tests."""

import numpy as np

from worldcue.engine.engine import Engine
from worldcue.io.inputs import parse_inputs
from worldcue.stedel.checker import check
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.passes.receivers import runnable


def diagnose(text):
    report = Report()
    check(runnable(parse(text, "test.stedel", report), report), report)
    return report


class Played:
    """`inputs` is an input file's text, with `;` between entries."""

    def __init__(self, text, until=0, inputs=""):
        diagnose(text).raise_errors()
        report = Report()
        world = runnable(parse(text, "test.stedel", report), report)
        self.trace = []
        self.inputs = parse_inputs(inputs.replace(";", "\n"), "test.input", world, report)
        self.engine = Engine(world, self.trace.append)
        self.until(until)

    def until(self, seconds):
        self.engine.run(seconds, self.inputs)
        return self

    def matrix(self, node):
        return self.engine.poses()[node]

    def at(self, node):
        return tuple(self.matrix(node)[:3, 3])

    def ticks(self, event, name=None):
        return [e.tick for e in self.trace if e.event == event and name in (None, e.name)]

    def fired(self, rule=1):
        return [e.tick for e in self.trace if e.rule == rule]

    def value(self, variable):
        return self.engine.view.variables[variable]


def rotation(axis, degrees):
    """Rodrigues' formula."""
    x, y, z = np.array(axis) / np.linalg.norm(axis)
    cross, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
