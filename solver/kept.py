"""Kept runs: input files whose comments say what must hold, and when.

`# At 12.5 s: won = 1` must hold. `# Saw 9 Started Open` only helps to say where a run went wrong.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..engine.engine import Engine
from ..engine.logic.rules import facts_of
from ..engine.trace import TraceEntry
from ..io.disk.text import parse_number
from ..io.inputs import parse_inputs, print_inputs
from ..physics.walking import Legs
from ..stedel.term_printer import print_term
from ..world.diagnostics import InputError, Location, Report, RunError, WorldcueError
from ..world.inputs import TICKS_PER_SECOND, Click, Drag, Stand, TimedInput, ticks
from ..world.logic.expressions import Named
from ..world.logic.values import show_value
from ..world.model import World
from ..world.passes.axes import change_of_axes, turn_vector
from ..world.space import transforms as tf
from .deeds import name_of
from .subjects import Subject, with_tests
from .wording import seconds

LONGEST_RUN = 36_000.0  # seconds
MOST_CHECKS = 10_000  # in one run

# Loosely, since a check that is taken for a comment would never break.
_CHECK = re.compile(r"(?i)[\s\ufeff]*#+\s*At\s+([-+.\d]\S*?)\s*+(?:s|secs?|seconds?)\s*+:(.*)")
_SEEN = re.compile(r"\s*#\s*Saw\s+([0-9]{1,9}(?:\.[0-9]*)?)\s+(.*\S)")
_LANDMARKS = {"Started", "Finished", "Reversed", "Signal", "Becomes", "Enter", "Collide", "Used"}
_MOST_LANDMARKS = 200
_LONGEST_STRIDE = 0.5
_WAIST = (0.0, 0.0, -0.6)  # from the eye


class Outcome(NamedTuple):
    name: str
    faults: list[str]  # none, if all that must hold does


class _Check(NamedTuple):
    tick: int
    text: str
    where: Location


def _checks(name: str, text: str) -> Iterator[_Check]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := _CHECK.fullmatch(line):
            time = parse_number(found[1], "the time", where := Location(name, number))
            if not 0 <= time <= LONGEST_RUN:
                raise InputError(f"the time must be between 0 and {LONGEST_RUN:g} seconds", where)
            yield _Check(ticks(time), found[2].strip(), where)


def _landmark(entry: TraceEntry) -> Iterator[tuple[int, str]]:
    if entry.event in _LANDMARKS:
        yield entry.tick, f"{entry.event} {entry.name}"


def replay(name: str, text: str, world: World, subject_of: Callable[[World], Subject]) -> Outcome:
    """`world` is checked and flat."""
    try:
        checks = sorted(_checks(name, text), key=lambda check: check.tick)
        if not checks:
            raise InputError("nothing says what must hold: add `# At 5 s: TEST`", Location(name))
        if len(checks) > MOST_CHECKS:
            message = f"the run has more than {MOST_CHECKS:,} checks"
            raise InputError(message, checks[MOST_CHECKS].where)
        entries = parse_inputs(text, name, world, Report())
        world, tests = with_tests(world, [(check.text, check.where) for check in checks])
        with subject_of(world).started() as engine:
            return Outcome(name, list(_Replay(engine, entries, text).faults(checks, tests)))
    except WorldcueError as error:
        return Outcome(name, [f"{found.where}: {found.message}" for found in error.diagnostics])


class _Replay:
    def __init__(self, engine: Engine, entries: Sequence[TimedInput], text: str) -> None:
        self.engine, self.program = engine, engine.program
        self._due: dict[int, list[TimedInput]] = {}
        for entry in entries:
            self._due.setdefault(entry.tick, []).append(entry)
        self._seen = Counter[tuple[int, str]]()
        matches = (_SEEN.fullmatch(line) for line in text.splitlines())
        self._saw = Counter((ticks(float(found[1])), found[2]) for found in matches if found)
        self._lost: list[str] = []  # the deeds that had no effect
        self._heard: set[str] = set()  # in this tick
        engine.listener = self._hear

    def _hear(self, entry: TraceEntry) -> None:
        self._seen.update(_landmark(entry))
        self._heard.add(entry.name.rpartition(" on ")[2] if entry.event == "Used" else entry.name)

    def faults(self, checks: list[_Check], tests: list[str]) -> Iterator[str]:
        engine = self.engine
        for check, test in zip(checks, tests, strict=True):
            try:
                while engine.tick < check.tick:
                    if wall := self._step():
                        yield wall
                        return
                if not engine.evaluate(Named(test)):
                    when = f"{check.where}: at {seconds(check.tick)} s"
                    yield f"{when}, {check.text} does not hold{self._facts(test)}"
                    yield from self._first_difference()
                    return
            except RunError as error:
                yield f"{check.where.file}: at {seconds(engine.tick)} s the run stopped: {error}"
                return

    def _step(self) -> str:
        engine, due = self.engine, self._due.get(self.engine.tick + 1, ())
        time = seconds(engine.tick + 1)
        for entry in due:
            if isinstance(entry.input, Stand) and (wall := self._wall_before(entry.input)):
                return f"{entry.where}: at {time} s, '{wall}' is in the avatar's way"
        self._heard.clear()
        engine.step(entry.input for entry in due)
        for entry in due:
            if isinstance(deed := entry.input, Click | Drag) and deed.sensor:
                is_taken = deed.sensor in self._heard or engine.view.is_usable(deed.sensor)
                said = (
                    f"{entry.where}: at {time} s, '{deed.sensor}' is hidden, barred or out of reach"
                )
                self._lost += [said] * (not is_taken)
        return ""

    def _wall_before(self, stand: Stand) -> str:
        """Input puts the avatar anywhere, so a recorded walk would pass through a new wall."""
        stage, avatar = self.engine.stage, self.program.avatar
        start = stage.graph.position(avatar)
        way = tf.subtract(turn_vector(stand.eye, change_of_axes(self.program.up, "z")), start)
        if not stage.has_avatar or not 1e-3 < math.hypot(*way) <= _LONGEST_STRIDE:
            return ""
        legs = Legs(stage.dynamics.start(), stage.graph.subtree(avatar))
        part = legs.part_across(tf.add(start, _WAIST), way)
        if part is None or part in stage.dynamics.dynamic:
            return ""
        return next(
            filter(None, (self.program.nodes[n].name for n in stage.graph.lineage(part))),
            name_of(self.program, part),
        )

    def _facts(self, test: str) -> str:
        facts = dict.fromkeys(facts_of(self.program, Named(test)))
        said = (f"{print_term(f)} is {show_value(self.engine.evaluate.value(f))}" for f in facts)
        return f" ({', '.join(said)})" if facts else ""

    def _first_difference(self) -> list[str]:
        missing = [
            (tick, what) for tick, what in self._saw - self._seen if tick <= self.engine.tick
        ]
        if not missing:
            return self._lost[:1]
        tick, what = min(missing)
        return [
            f"it first differs at {seconds(tick)} s: '{what}' no longer happens",
            *self._lost[:1],
        ]


def end_of(text: str) -> int:
    """The tick of its last check."""
    return max((check.tick for check in _checks("", text)), default=0)


def kept_text(entries: Iterable[TimedInput], end: int, holds: str, up: tf.Up) -> str:
    return f"# At {seconds(end)} s: {' '.join(holds.split())}\nUp {up}\n{print_inputs(entries)}"


def landmarks(engine: Engine, entries: Iterable[TimedInput], end: int) -> str:
    """Plays the input, and gives the lines that say what happened on the way."""
    seen = list[tuple[int, str]]()
    engine.listener = lambda entry: seen.extend(_landmark(entry))
    engine.run(end / TICKS_PER_SECOND, entries)
    return "".join(f"# Saw {seconds(tick)} {what}\n" for tick, what in seen[:_MOST_LANDMARKS])
