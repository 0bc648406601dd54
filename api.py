"""The public Python names. Everything else in the package is private."""

import warnings
from os import PathLike
from pathlib import Path

from .engine.engine import Engine as _Engine
from .engine.trace import TraceEntry
from .io.formats import write_world
from .io.inputs import parse_inputs
from .io.loading import load_world
from .io.options import Options
from .world.diagnostics import Report
from .world.model import World
from .world.receivers import runnable


def load(path: str | PathLike[str], *, root: str | PathLike[str] | None = None) -> World:
    """Read and check a world. `root` is the folder that its references may not leave."""
    report = Report()
    world = load_world(Path(path), report, Options(root=Path(root) if root else None))
    _warn(report)
    return world


def save(world: World, path: str | PathLike[str]) -> None:
    """Write a world in the format that the extension names."""
    report = Report()
    write_world(world, Path(path), report, Options())
    _warn(report)


def _warn(report: Report) -> None:
    for warning in report.warnings:
        warnings.warn(str(warning), stacklevel=3)


class Engine:
    """Plays a world. Python receivers run only with `trust`."""

    def __init__(self, world: World, *, trust: bool = False) -> None:
        self.trace: list[TraceEntry] = []
        self._world = runnable(world, Report())
        self._engine = _Engine(self._world, self.trace.append, trust)

    def run(self, until: float, inputs: str = "") -> None:
        """Go on to `until` seconds. `inputs` is the text of an input file."""
        self._engine.run(until, parse_inputs(inputs, "inputs", self._world, Report()))

    def poses(self) -> dict[str, list[float]]:
        """Each node's world matrix, row by row, in the world's own axes."""
        return {name: matrix.ravel().tolist() for name, matrix in self._engine.poses().items()}

    @property
    def variables(self) -> dict[str, float]:
        return self._engine.variables

    def explain(self, rule: int) -> str:
        """The state of a rule, counted from 1, in words."""
        return self._engine.explain(rule)
