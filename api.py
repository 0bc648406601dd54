"""The public Python names. Everything else in the package is private."""

import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

from .engine.engine import Engine as _Engine
from .engine.engine import Snapshot as _EngineSnapshot
from .engine.trace import TraceEntry
from .io.formats import load_world, write_world
from .io.inputs import parse_inputs
from .io.options import Options
from .solver.publishing import prepare_page
from .world.diagnostics import InputError, Report
from .world.inputs import Input, TimedInput
from .world.model import World
from .world.passes.lower import lower_flat
from .world.passes.receivers import runnable


def load(path: str | PathLike[str], *, root: str | PathLike[str] | None = None) -> World:
    """Read and check a world. `root` is the folder that its references may not leave."""
    report = Report()
    world = load_world(Path(path), report, Options(root=Path(root) if root else None))
    _warn(report)
    return world


def save(world: World, path: str | PathLike[str]) -> None:
    """Write a world in the format that the extension names."""
    report = Report()
    write_world(world, Path(path), report, Options(solve=prepare_page))
    _warn(report)


def _warn(report: Report) -> None:
    for warning in report.warnings:
        warnings.warn(str(warning), stacklevel=3)


@dataclass(frozen=True, slots=True)
class _Snapshot:
    """A moment of a run. It can be compared, hashed and pickled; its fields are private."""

    outline: tuple[object, ...]
    run: _EngineSnapshot
    given: frozenset[tuple[tuple[int, Input], int]]
    waiting: tuple[TimedInput, ...]
    trace: tuple[TraceEntry, ...] = field(repr=False)


class Engine:
    """Plays a world. Python receivers run only with `trust`."""

    def __init__(self, world: World, *, trust: bool = False) -> None:
        self.trace: list[TraceEntry] = []
        self._world, self._trust = runnable(world, Report()), trust
        self._engine = _Engine(lower_flat(self._world), self.trace.append, trust)
        self._given: Counter[tuple[int, Input]] = Counter()
        self._waiting: list[TimedInput] = []

    def run(self, until: float, inputs: str = "") -> None:
        """Go on to `until` seconds. `inputs` is the text of an input file.

        Its times count from the start. An entry that an earlier call gave happens only once.
        """
        report, count = Report(), Counter[tuple[int, Input]]()
        for entry in parse_inputs(inputs, "inputs", self._world, report):
            count[key := (entry.tick, entry.input)] += 1
            if count[key] > self._given[key]:
                self._given[key] = count[key]
                self._waiting.append(entry)
                if entry.tick <= self._engine.tick:
                    report.warn("this time has passed, so the entry is left out", entry.where)
        _warn(report)
        self._engine.run(until, self._waiting)
        self._waiting = [entry for entry in self._waiting if entry.tick > self._engine.tick]

    def snapshot(self) -> _Snapshot:
        """The run as it is now, for `restore`."""
        given, waiting = frozenset(self._given.items()), tuple(self._waiting)
        return _Snapshot(self._outline, self._engine.snapshot(), given, waiting, tuple(self.trace))

    def restore(self, snapshot: _Snapshot) -> None:
        """Go back, or forward, to a snapshot of any engine that plays the same world."""
        if not isinstance(snapshot, _Snapshot) or snapshot.outline != self._outline:
            raise InputError("this is not a snapshot of the world that this engine plays")
        self._engine.restore(snapshot.run)
        self._given, self._waiting = Counter(dict(snapshot.given)), list(snapshot.waiting)
        self.trace[:] = snapshot.trace

    def __getstate__(self) -> tuple[World, bool, _Snapshot]:
        return self._world, self._trust, self.snapshot()

    def __setstate__(self, state: tuple[World, bool, _Snapshot]) -> None:
        world, trust, snapshot = state
        Engine.__init__(self, world, trust=trust)
        self.restore(snapshot)

    @cached_property
    def _outline(self) -> tuple[object, ...]:
        """Enough of the world to tell whether a snapshot fits it."""
        program = self._engine.program
        nodes = ((node.name, node.placement, node.body) for node in program.nodes)
        return (program.parents, *nodes, *program.terms())

    def poses(self) -> dict[str, list[float]]:
        """Each node's world matrix, row by row, in the world's own axes."""
        return {name: matrix.ravel().tolist() for name, matrix in self._engine.poses().items()}

    @property
    def variables(self) -> dict[str, float | str]:
        return self._engine.view.variables

    def explain(self, rule: int) -> str:
        """The state of a rule, counted from 1, in words."""
        count = self._engine.program.rule_count
        if not 1 <= rule <= count:
            raise InputError(f"there is no rule {rule}; the world has {count}, counted from 1")
        return self._engine.view.explain(rule)
