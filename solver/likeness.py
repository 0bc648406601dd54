"""Says which moments of a trial are the same state, so that a search goes on from only one."""

import math
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from ..engine.actions.hierarchy import Before
from ..engine.logic.hints import gist_of
from ..engine.logic.triggers import Combination, Counter, Machine, Succession, build
from ..engine.state import GroupMemory, Run
from ..world.diagnostics import RunError
from ..world.inputs import TICKS_PER_SECOND, ticks
from ..world.logic import actions as act
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from ..world.logic.expressions import MOVING, Phase
from ..world.logic.families import Expression
from ..world.logic.terms import descend
from ..world.space.transforms import Array
from .counters import COMPARISONS, Counters
from .relevance import MOVES, Of, Slice, is_gradual
from .trial import Trial


def _rounded(value: Any) -> Hashable:
    """So that what has gone there and back is where it was."""
    if isinstance(value, float):
        return round(value, 7) + 0.0
    found: Hashable = tuple(map(_rounded, value)) if isinstance(value, tuple) else value
    return found


def _bytes(array: Array) -> bytes:
    return (array.round(7) + 0.0).tobytes()


def successions(machine: Machine) -> Iterator[Succession]:
    if isinstance(machine, Succession):
        yield machine
    if isinstance(machine, Counter):
        yield from successions(machine.inner)
    elif isinstance(machine, Combination | Succession):
        yield from successions(machine.left)
        yield from successions(machine.right)


class Likeness:
    """Moments with the same exact key have the same future, as far as the slice goes.

    A loose key leaves out how far time has come. That loses ways, and never makes one up.
    """

    def __init__(self, trial: Trial, is_loose: bool, part: Slice | None = None) -> None:
        """`part` may be narrower than the trial's slice. Its key leaves out the sensors' boxes."""
        self._knows_zones = part is None
        part = self._part = part or trial.part
        self._trial, self._state, self._is_loose = trial, trial.state, is_loose
        program, wiring, counters = part.program, part.wiring, Counters(part)
        self.ticking = self._ticking_variables() if is_loose else set()
        gists = {number: counters.gist(number) for number in sorted(part[Of.VARIABLE])}
        self._plain = [n for n, gist in gists.items() if not gist and n not in self.ticking]
        self._gists = [gist for n, gist in gists.items() if gist and n not in self.ticking]
        self.tests = list(self._tests_of_time()) if is_loose else []
        machines = {number: build(program.rules[number].trigger) for number in part[Of.RULE]}
        self._rules = [
            (number, blank, list(successions(machine)))
            for number, (machine, blank) in sorted(machines.items())
            if blank
        ]
        self._clocked, asked = (
            {program.action_numbers.get(t.target) for t in part.terms if isinstance(t, kind)}
            for kind in (ex.ActionTime, ex.ActionIs)
        )
        self._undone = {number for number in part[Of.TIMING] if wiring.can_be_undone(number)}
        self.remembered = {
            number
            for number in part[Of.TIMING]
            if number in asked or number in self._clocked or not wiring.is_only_played(number)
        }
        # The tick after which an action's own time, or the clock, can make no more difference.
        self._horizons = {
            action: self._horizon(counters, ex.ActionTime(ex.Timing.ELAPSED, name))
            for name, action in program.action_numbers.items()
            if action in self._clocked
        }
        self.last_tick = max([self._horizon(counters, ex.Clock()), *trial.alarms])
        self.last_tick = math.inf if trial.has_tracks else self.last_tick
        self._awaited = {n for n in part[Of.CONDITION] if trial.program.conditions[n].is_awaited}
        self._parts = sorted(part[Of.PART] - {None})
        changed = [found for action in part[Of.EFFECT] for found in wiring.effects(action)]
        self._switched = sorted({node for node, _ in changed} & part[Of.PRESENCE])
        moved = {node for node, effect in changed if effect & MOVES} | part.bodies
        self._placed = sorted((moved | {program.avatar}) & part[Of.PLACE])
        self._followers = {
            program.actions[action].node
            for action in part[Of.EFFECT]
            if isinstance(program.actions[action].term, act.Following)
        }

    @staticmethod
    def _horizon(counters: Counters, term: Expression) -> float:
        limits = counters.thresholds(term)
        return math.inf if limits is None else max((ticks(t) + 2 for t in limits), default=0)

    def _ticking_variables(self) -> set[int]:
        """Those that rules set again and again, as time goes by."""
        program, wiring = self._part.program, self._part.wiring
        pending = [
            command.action
            for rule in self._trial.program.rules.values()
            if any(isinstance(term, tr.Every) for term in descend(rule.trigger))
            for command in (*rule.then, *rule.otherwise)
            if command.action is not None
        ]
        for action in pending:
            pending += wiring.members(action)
        terms = (program.actions[action].term for action in pending)
        return {program.variable_numbers[t.target] for t in terms if isinstance(t, act.Set)}

    def _tests_of_time(self) -> Iterator[Expression]:
        """A moment matters when one of these changes."""
        part = self._part
        ticking = {part.program.variables[number].name for number in self.ticking}
        rules = (part.program.rules[number] for number in part[Of.RULE])
        wholes = [part.goal, *(rule.test for rule in rules if rule.test is not None)]
        inner = (
            term
            for term in part.terms
            if isinstance(term, ex.Related | ex.HasColor | ex.NodeIs | ex.Not)
            or (isinstance(term, ex.Operation) and term.operator in COMPARISONS)
        )
        for test in dict.fromkeys((*wholes, *inner)):
            terms = part.wiring.terms(test)
            if any(is_gradual(t) or (type(t) is ex.Named and t.target in ticking) for t in terms):
                yield test

    def key(self) -> Hashable:
        state, trial = self._state, self._trial
        values = state.variables
        key = [
            *[values[number] for number in self._plain],
            *[gist_of(gist, values) for gist in self._gists],
            *[state.on_screen[number] for number in self._parts],
            *map(self._holds, self.tests),
            *[state.inside[number] for number in trial.watched if self._knows_zones],
            *(self._knows_zones and trial.zones, state.pointed, state.dragged),
            frozenset(state.true_conditions & self._awaited) if self._awaited else None,
            frozenset(state.held & self._part[Of.KEY]) if state.held else frozenset(),
            state.random if self._part[Of.CHANCE] else None,
            tuple(self._triggers()) if self._rules else (),
            tuple(self._actions()) if state.playbacks else (),
        ]
        if self._is_loose:
            key += [state.clock >= alarm for alarm in trial.alarms]
        else:
            key += [min(state.clock, self.last_tick), *[state.clock % b for b in trial.beats]]
        if trial.has_space or self._placed:
            key += self._space()
        if trial.has_scripts:
            key.append(trial.receivers())
        return tuple(key)

    def motion(self) -> Hashable:
        """How the free bodies go. It changes on every tick, so no wait ends for it."""
        state, bodies = self._state, sorted(self._part.bodies)
        now, before = state.world[bodies, :3, 3], state.previous[bodies, :3, 3]
        rows = np.hstack([now, (now - before) * TICKS_PER_SECOND])
        return (rows.round(0 if self._is_loose else 4) + 0.0).tobytes(), tuple(state.impulses)

    def _holds(self, test: Expression) -> bool | None:
        try:
            return self._trial.evaluate.value(test) != 0
        except RunError:
            return None

    def _triggers(self) -> Iterator[Hashable]:
        state, due = self._state, []
        for number, blank, machines in self._rules:
            known = state.rules.get(number)
            cells: list[Any] = list((known and known.cells) or blank)
            for machine in machines:
                waiting = cells[machine.cell]
                if waiting.until is None or machine.has_expired(waiting, state.clock):
                    machine.right.reset(cells) if waiting.until else None
                    cells[machine.cell] = None
                elif self._is_loose or isinstance(machine.term, tr.Seq):
                    cells[machine.cell] = True
                else:
                    cells[machine.cell] = waiting.until.deadline - state.clock
                    if isinstance(machine.term, tr.NotIntime):
                        due.append((waiting.until, number, machine.cell))
            yield tuple(cells)
        # Of two that end together, the older is first.
        yield from (wait[1:] for wait in sorted(due))

    def _actions(self) -> Iterator[Hashable]:
        state, timed = self._state, self._part[Of.TIMING]
        for action, (phase, number, backward) in sorted(state.playbacks.items()):
            if action not in timed or number is None:
                if phase is Phase.KILLED and action in timed:
                    yield action, phase
            elif phase in MOVING or phase is Phase.PAUSED or action in self._clocked:
                yield action, phase, backward, self._run(state.runs[number])
            elif action in self.remembered and phase is not Phase.IDLE:
                is_needed = action in self._undone and phase is not Phase.KILLED
                yield action, phase, backward, is_needed and self._run(state.runs[number])
        if not self._is_loose:
            yield from (action for action in state.moving if action in timed)
        asking = (a for a in self._part.program.questions if a in state.moving and a in timed)
        yield from sorted(asking, key=lambda action: state.playbacks[action].run or 0)

    def _run(self, run: Run[Any]) -> Hashable:
        action, state, memory = run.action, self._state, run.memory
        is_undone, playback = action in self._undone, state.playbacks[action]
        is_running = playback.run == run.number and playback.phase in MOVING
        key: list[Hashable] = [action, run.at_end, run.at_start, playback.run == run.number]
        if isinstance(memory, GroupMemory):
            key.append(memory.picked)
            for numbers, ended_at in memory.lanes:
                key += (len(numbers), ended_at if is_undone else ended_at is None)
                key += (self._run(state.runs[n]) for n in (numbers if is_undone else numbers[-1:]))
            key += (self._run(state.runs[n]) for n in memory.history if is_undone)
        elif run.at_end and not is_undone and action not in self._clocked:
            return tuple(key)
        elif action in self._part[Of.EFFECT] and not (self._is_loose and is_running):
            key.append(self._memory(run))
        if not self._is_loose or not (is_running or self._part.is_continuous):
            key += (run.period, run.numbers, self._elapsed(run))
        if action in self._part.wiring.dragged and not is_running:
            key.append(round(run.progress, 7))
        return tuple(key)

    def _memory(self, run: Run[Any]) -> Hashable:
        term, memory = self._part.program.actions[run.action].term, run.memory
        if isinstance(term, act.Set) and not isinstance(memory[0], str):
            return _rounded(memory[1] - memory[0])  # taking it back subtracts this
        is_placed = self._part.program.actions[run.action].node in self._placed
        if isinstance(memory, Before) and not is_placed:
            return memory.presence, tuple(place.parent for place in memory.places)
        if isinstance(term, act.Rotate) and run.duration is None:
            return None  # its degrees follow from its time
        return _rounded((memory, run.shifted))

    def _elapsed(self, run: Run[Any]) -> float:
        action, entry = run.action, self._trial.program.actions[run.action]
        if run.duration is not None or action in self._undone:
            return run.elapsed
        horizon = self._horizons.get(action, 0)
        if run.period is None:  # a stopwatch, a question, or motion without end
            is_moving = action in self._part[Of.EFFECT] and entry.node in self._placed
            return run.elapsed if is_moving else min(run.elapsed, horizon)
        if entry.lanes is not None:
            return run.elapsed if entry.marks or action in self._clocked else 0
        start = max(horizon, 2 * run.period + ticks(abs(getattr(entry.term, "offset", 0.0))))
        if isinstance(entry.term, act.Following) or run.elapsed < start:
            return run.elapsed
        return start + (run.elapsed - start) % (2 * run.period)

    def _space(self) -> Iterator[Hashable]:
        state, part, detectors = self._state, self._part, self._trial.detectors
        yield from [(state.presence[node], int(state.parents[node])) for node in self._switched]
        yield from [node in state.taken for node in self._switched]
        if state.births:
            yield tuple(sorted(state.births, key=state.births.__getitem__))
        for number in detectors:
            yield state.detector_phases[number], bool(state.close[number])
        busy = {part.program.actions[a].node for a in state.moving} if self._is_loose else set()
        for node in sorted(part[Of.LOOK] - busy):
            yield _rounded(tuple(self._trial.stage.look(node))) if node in part.program.looks else 0
        if self._is_loose:
            for node in self._placed:
                is_moving = node in busy or (state.world[node] != state.previous[node]).any()
                yield None if is_moving else (state.local[node].round(2) + 0.0).tobytes()
            return
        for number in detectors:
            found, count = part.program.detectors[number], int(state.detector_ticks[number])
            is_read = ex.ActionTime in map(type, part.terms)
            yield count if found.duration or is_read else count % found.step
            yield bool(state.unchecked[number]), number in state.unstarted, state.gaps.get(number)
        for node in self._placed:
            yield _bytes(
                np.vstack(
                    [state.local[node, :3, :3], state.local[node, :3, 3], state.stretch[node]]
                )
            )
            yield int(state.parents[node]), _rounded(state.joints.get(node))
            yield bool(np.abs(state.world[node] - state.previous[node]).max() > 1e-9)
            yield _rounded(state.taken[node].matrix) if node in state.taken else None
            if pose := state.poses.get(node):
                turns = [turn for turn in pose.log if turn.run in state.runs]
                actions = (state.runs[turn.run].action for turn in turns)
                order = tuple(action for action in actions if action in self._undone)
                yield order if len(order) > 1 else ()
                if node in self._followers:
                    yield _rounded((pose.followed, pose.anchor, pose.outer, pose.inner))
            else:
                yield ()
