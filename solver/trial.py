"""The engine, cut down to a slice, with moments that are quick to keep and to go back to."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

from ..engine.actions.runs import RUNNERS, Progressing, runs
from ..engine.engine import Engine, Snapshot
from ..engine.logic.triggers import Waiting
from ..engine.space.dynamics import BodiesSnapshot
from ..engine.state import FIELDS, Run
from ..world.inputs import Input, Seed, ticks
from ..world.logic import actions as act
from ..world.logic import triggers as tr
from ..world.logic.effects import declared_effects
from ..world.logic.expressions import Phase
from ..world.logic.families import Computable, Expression
from ..world.logic.rules import Verb
from ..world.logic.sensors import VisibilitySensor
from ..world.logic.terms import Term
from ..world.program import ActionEntry, Command, Program
from .relevance import Of, Slice

_LOGIC = (
    *("variables", "on_screen", "true_conditions", "due_conditions", "rules", "inside", "random"),
    *("playbacks", "moving", "runs", "runs_begun", "runs_kept", "waits", "waits_begun"),
    *("clock", "tick", "restarts", "pointed", "held", "dragged", "chosen"),
)
_SPACE = tuple(name for name in FIELDS if name not in _LOGIC)


@dataclass(frozen=True)
class _Inert(Computable):
    """Stands for an action whose effect does not matter. It only takes the same time."""

    inner: Any = Term()

    def filled(self, numbers: Iterable[float]) -> Self:
        return type(self)(self.inner.filled(numbers))

    def __getattr__(self, name: str) -> Any:
        if name not in ("repeat", "loop", "law", "cycles"):
            raise AttributeError(name)
        return getattr(self.inner, name)


@runs(_Inert)
class _InertRunner(Progressing[_Inert, None]):
    def period(self) -> int | None:
        entry = replace(self.program.actions[0], term=self.term.inner, node=self.node)
        return RUNNERS[type(entry.term)](entry, self.stage, self.evaluate).period()

    def advance(self, run: Run[None], step: float, progress: float) -> None:
        pass


def _cut_down(part: Slice) -> Program:
    """Everything keeps its number."""
    program = part.program

    def action(number: int, entry: ActionEntry) -> ActionEntry:
        entry = replace(entry, marks=tuple(m for m in entry.marks if m in part[Of.EVENT]))
        if number not in part[Of.TIMING]:
            return replace(entry, term=_Inert(act.Wait(0.0)), lanes=None)
        if number in part[Of.EFFECT] or entry.lanes is not None:
            return entry
        return replace(entry, term=_Inert(entry.term, formulas=getattr(entry.term, "formulas", ())))

    def kept(commands: tuple[Command, ...]) -> tuple[Command, ...]:
        return tuple(
            c for c in commands if c.action in part[Of.CONTROLS] or c.detector in part[Of.DETECTOR]
        )

    rules = {
        number: replace(rule, then=kept(rule.then), otherwise=kept(rule.otherwise))
        for number, rule in program.rules.items()
        if number in part[Of.RULE]
    }
    awaited = {n for n, c in enumerate(program.conditions) if tr.Becomes(c.name) in part[Of.EVENT]}
    return replace(
        program,
        nodes=tuple(
            replace(
                node,
                body=node.body if part.bodies else None,
                body_joint=node.body_joint if part.bodies else None,
                track=node.track if number in part[Of.PLACE] else None,
            )
            for number, node in enumerate(program.nodes)
        ),
        actions=tuple(action(*entry) for entry in enumerate(program.actions)),
        rules=rules,
        listeners={
            event: tuple(number for number in numbers if number in rules)
            for event, numbers in program.listeners.items()
            if event in part[Of.EVENT]
        },
        conditions=tuple(
            replace(found, is_awaited=n in awaited, is_restless=found.is_restless and n in awaited)
            for n, found in enumerate(program.conditions)
        ),
        variables=tuple(
            replace(found, readers=tuple(n for n in found.readers if n in awaited))
            for found in program.variables
        ),
        pointer_sensors={n: replace(s, reach=None) for n, s in program.pointer_sensors.items()},
        probes=program.probes and part.is_continuous,
    )


_Space: TypeAlias = tuple[tuple[Hashable, ...], BodiesSnapshot | None]


class Moment(NamedTuple):
    logic: tuple[Hashable, ...]
    space: _Space  # shared while nothing in it changes
    zones: frozenset[int]
    receivers: tuple[dict[str, Any], ...]


class Trial(Engine):
    """It needs no avatar: `zones` says which sensors' boxes the visitor is in or looks at."""

    def __init__(self, part: Slice, trust: bool = False) -> None:
        super().__init__(_cut_down(part), trust=trust)
        program = self.program
        self.part, self.state = part, self._state
        self.zones: frozenset[int] = frozenset()
        self.watched = [
            number
            for number, zone in enumerate(program.zones)
            if not part[Of.EVENT].isdisjoint(self.zone_events(number))
        ]
        self.detectors = sorted(
            n for n in part[Of.DETECTOR] if type(program.detectors[n].on_enter) is not tr.Collide
        )
        self._silence_detectors()
        self._start = self.state.frozen()
        self.has_tracks = bool(self._tracks)
        self.alarms, self.beats = (
            sorted({ticks(event.seconds) for event in program.listeners if type(event) is kind})
            for kind in (tr.Time, tr.Every)
        )
        # Nothing can tell that such a `Set` has run, so it needs no run of its own.
        self._plain_sets: dict[int | None, tuple[int, Expression]] = {
            number: (program.variable_numbers[entry.term.target], entry.term.value)
            for number, entry in enumerate(program.actions)
            if isinstance(entry.term, act.Set) and not entry.name
        }
        # These change the state of space, and leave the graph's version as it is.
        self._is_stirred_unseen = bool(self.detectors or part[Of.LOOK] or part.bodies)
        self.has_space = self._is_stirred_unseen or any(
            declared_effects(type(entry.term)) for entry in program.actions
        )
        self.due_next: list[tr.Event] | None = None  # in place of what the clock raises next
        self._shared: dict[Hashable, Hashable] = {}
        self.bytes_held = 0
        self._version = -1  # of the graph, when it was as `_space` has it
        self._space: _Space = ((), None)

    def _silence_detectors(self) -> None:
        for number in set(range(len(self.program.detectors))).difference(self.detectors):
            self.state.detector_phases[number], self.state.running[number] = Phase.KILLED, False

    def zone_events(self, number: int) -> tuple[tr.Event, tr.Event]:
        """Those of leaving it and of entering it."""
        zone = self.program.zones[number]
        if isinstance(zone.term, VisibilitySensor):
            return tr.NotVisible(zone.name), tr.Visible(zone.name)
        return tr.Exit(zone.name), tr.Enter(zone.name)

    def begin(self, seed: int, zones: frozenset[int], inputs: Iterable[Input] = ()) -> None:
        """Run the first tick."""
        self._load(self._start, None)
        self.zones = zones
        self.step([Seed(seed), *inputs])

    def adopt(self, snapshot: Snapshot) -> None:
        """Go on from a moment of the whole world."""
        self._load(snapshot.state, snapshot.bodies if self.part.bodies else None)
        state, timed = self.state, self.part[Of.TIMING]
        for action in state.playbacks.keys() - timed:
            state.moving.pop(action, None)
            state.playbacks[action] = state.playbacks[action]._replace(phase=Phase.IDLE, run=None)
        state.waits[:] = sorted(wait for wait in state.waits if wait[1] in self.program.rules)
        state.due_conditions.clear()
        self._silence_detectors()
        self.zones = frozenset(number for number in self.watched if state.inside[number])

    def keep(self) -> Moment:
        if self.state.runs:
            self._player.sweep()
        space = self._space
        if self._version != self.stage.graph.version or self._is_stirred_unseen:
            bodies = self.stage.dynamics.snapshot()
            self.bytes_held += Snapshot((), bodies, ()).size
            space = self._space = (tuple(map(self._share, self.state.frozen(_SPACE))), bodies)
            self._version = self.stage.graph.version
        receivers = tuple(script.attributes() for script in self._scripts)
        return Moment(self.state.frozen(_LOGIC), space, self.zones, receivers)

    def _share(self, value: Hashable) -> Hashable:
        if not isinstance(value, bytes):
            self.bytes_held += 16 * len(value) if isinstance(value, tuple) else 8
        elif value not in self._shared:
            self._shared[value] = value
            self.bytes_held += len(value)
        return self._shared[value] if isinstance(value, bytes) else value

    def go_to(self, moment: Moment) -> None:
        graph, space = self.stage.graph, moment.space
        self.state.load(moment.logic, _LOGIC)
        self.stage.queue.clear()
        if space is not self._space or self._version != graph.version or self._is_stirred_unseen:
            self.state.load(space[0], _SPACE)
            graph.note_restored()
            self.stage.dynamics.restore(space[1])
            self._space, self._version = space, graph.version
        self.zones = moment.zones
        for script, attributes in zip(self._scripts, moment.receivers, strict=True):
            script.set_attributes(attributes)

    def receivers(self) -> str:
        return repr([script.attributes() for script in self._scripts])

    def ticks_to_go(self) -> Iterator[int]:
        """Until the next thing that each running action or wait does. 0 is one without an end."""
        state = self.state
        for action in state.moving:
            entry, (_, number, backward) = self.program.actions[action], state.playbacks[action]
            run = state.runs[number or 0]
            if backward:
                yield 1 if entry.lanes else max(run.elapsed, 1)
            else:
                yield 0 if run.duration is None else max(run.duration - run.elapsed, 1)
            for mark in entry.marks if run.period and not backward else ():
                period = run.period or 1
                yield max((int(mark.fraction * period) - run.elapsed) % period, 1)
        for rule in state.rules.values():
            for cell in rule.cells:
                if type(cell) is Waiting and cell.until and cell.until.deadline >= state.clock:
                    yield max(cell.until.deadline - state.clock, 1)
        yield from (alarm - state.clock for alarm in self.alarms if alarm > state.clock)

    def skip(self, count: int) -> None:
        """Pass over ticks in which nothing but time would change."""
        state = self.state
        state.clock += count
        state.tick += count
        for action in state.moving:
            _, number, backward = state.playbacks[action]
            state.runs[number or 0].elapsed += -count if backward else count

    def _apply(self, command: Command) -> None:
        if command.verb is Verb.PLAY and (plain := self._plain_sets.get(command.action)):
            self.stage.assign(plain[0], self.evaluate.value(plain[1]))
        else:
            super()._apply(command)

    def _clock_events(self) -> list[tr.Event]:
        due, self.due_next = self.due_next, None
        return super()._clock_events() if due is None else due

    def _sense(self) -> None:
        if self.detectors:
            self.stage.in_declared_order(self._check_zones, self._detectors.check)
        else:
            self._check_zones()
        self._conditions.check()

    def _check_zones(self) -> None:
        for number in self.watched:
            zone = self.program.zones[number]
            inside = number in self.zones and bool(self.state.shown[zone.node])
            if inside != self.state.inside[number]:
                self.state.inside[number] = inside
                self.stage.raise_event(self.zone_events(number)[inside], zone.order)
