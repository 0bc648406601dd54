"""The controls, and what they leave an action at."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...world.diagnostics import RunError
from ...world.logic.expressions import MOVING, Phase
from ...world.logic.families import Computable
from ...world.logic.rules import Verb
from ...world.logic.triggers import Event, Finished, Reversed, Started
from ..limits import LARGEST
from ..stage import Stage
from ..state import GroupMemory, Playback, Run
from . import chance, characters, flow, following, hands, hierarchy, looks, motions, screen
from .groups import GroupRunner
from .runs import RUNNERS, Evaluate, Progressing, Runner, is_repeated

# These fill RUNNERS.
RUNNER_MODULES = (chance, characters, flow, following, hands, hierarchy, looks, motions, screen)
_IDLE = Playback()
_SPARE_RUNS = 16  # that may pile up before a sweep, beyond twice the number in use


class Player:
    """Actions are their numbers in the program."""

    def __init__(self, stage: Stage, evaluate: Evaluate) -> None:
        self.stage, self.evaluate = stage, evaluate
        self.state, self.actions = stage.state, stage.program.actions
        # Each is made when it is first needed, and again when its formulas come to other numbers.
        self._runners: dict[int, tuple[tuple[float, ...], Runner[Any, Any]]] = {}

    def runner(self, action: int, numbers: tuple[float, ...] | None = None) -> Runner[Any, Any]:
        """For the numbers of one of its runs; by default of its latest."""
        if numbers is None:
            numbers = run.numbers if (run := self.run(action)) else ()
        known = self._runners.get(action)
        if known is None or known[0] != numbers:
            entry = self.actions[action]
            if numbers and isinstance(entry.term, Computable):
                entry = replace(entry, term=entry.term.filled(numbers))
            runner = (
                RUNNERS[type(entry.term)](entry, self.stage, self.evaluate)
                if entry.lanes is None
                else GroupRunner(entry, self)
            )
            known = self._runners[action] = (numbers, runner)
        return known[1]

    def playback(self, action: int) -> Playback:
        return self.state.playbacks.get(action, _IDLE)

    def run(self, action: int) -> Run[Any] | None:
        """The action's latest."""
        number = self.playback(action).run
        return None if number is None else self.state.runs[number]

    def period(self, action: int) -> int | None:
        """The ticks of one pass, or None if it has no end."""
        run = self.run(action)
        return self.runner(action).period() if run is None else run.period

    def control(self, action: int, verb: Verb) -> None:
        phase, _, backward = self.playback(action)
        if verb is Verb.TOGGLE:
            verb = Verb.FORWARD if backward or phase is Phase.IDLE else Verb.REVERSE
        if phase is Phase.KILLED or (verb is Verb.FORWARD and phase is Phase.FINISHED):
            return
        self.stage.acting = self.actions[action].order
        try:
            if verb in (Verb.PLAY, Verb.FORWARD):
                self._play(action)
            elif verb is Verb.REVERSE:
                self._reverse(action)
            else:
                self._halt(action, verb)
        except RunError as error:
            raise error.at(self.actions[action].where) from None

    def fraction(self, action: int) -> float:
        """How far along its motion a gradual action is."""
        run = self.run(action)
        return run.progress if run and self.playback(action).phase is not Phase.IDLE else 0.0

    def scrub(self, action: int, fraction: float) -> None:
        """Take a gradual action to a fraction of its motion, and hold it there."""
        entry, phase, before = (
            self.actions[action],
            self.playback(action).phase,
            self.fraction(action),
        )
        if phase is Phase.KILLED or (fraction == before and phase not in MOVING):
            return
        self.stage.acting = entry.order
        try:
            run = (phase is not Phase.IDLE and self.run(action)) or self._begin(action)
            runner = self.runner(action, run.numbers)
            assert isinstance(runner, Progressing)
            runner.scrub(run, fraction)
        except RunError as error:
            raise error.at(entry.where) from None
        run.at_end = run.at_start = False
        self._enter(action, Playback(Phase.PAUSED, run.number, backward=fraction < 0.5))
        for mark in entry.marks:
            if before < max(mark.fraction, 1e-9) <= fraction:
                self.stage.raise_event(mark, entry.order)
        if fraction in (0, 1):
            self.arrive(action)

    def step(self) -> None:
        state, stage = self.state, self.stage
        if len(state.runs) > 2 * state.runs_kept + _SPARE_RUNS:
            self.sweep()
        groups = []
        for action in list(state.moving):
            entry, (_, number, backward) = self.actions[action], state.playbacks[action]
            assert number is not None
            run, stage.acting = state.runs[number], entry.order
            run.elapsed += -1 if backward else 1
            try:
                self.runner(action, run.numbers).seek(run)
            except RunError as error:
                raise error.at(entry.where) from None
            if entry.marks and not backward:
                self._pass_marks(run)
            if entry.lanes is not None:
                groups.append(action)
            elif run.elapsed == (0 if backward else run.duration):
                self.arrive(action)
        for action in groups:
            self.settle_group(action)

    def settle_group(self, action: int) -> None:
        """If the action is a group that is under way, start the members whose turn has come."""
        runner, run = self.runner(action), self.run(action)
        if isinstance(runner, GroupRunner) and run and self.playback(action).phase in MOVING:
            runner.settle(run)

    def arrive(self, action: int) -> None:
        """The run has reached its end, or going backward its start."""
        run, backward = self.run(action), self.playback(action).backward
        assert run is not None
        run.at_end, run.at_start = not backward, backward
        self._enter(
            action, Playback(Phase.IDLE if backward else Phase.FINISHED, run.number, backward)
        )
        self._announce(Reversed if backward else Finished, action)

    def sweep(self) -> None:
        """Forget the runs that are no action's latest, and that no group could take back."""
        runs = self.state.runs
        pending = [found.run for found in self.state.playbacks.values() if found.run is not None]
        kept: set[int] = set()
        while pending:
            if (number := pending.pop()) not in kept:
                kept.add(number)
                if isinstance(memory := runs[number].memory, GroupMemory):
                    pending += [*memory.history, *(n for lane in memory.lanes for n in lane.runs)]
        for number in runs.keys() - kept:
            del runs[number]
        self.state.runs_kept = len(kept)

    def _enter(self, action: int, playback: Playback) -> None:
        self.state.playbacks[action] = playback
        self.state.moving.pop(action, None)
        if playback.phase in MOVING:
            self.state.moving[action] = None

    def _announce(self, kind: Callable[[str], Event], action: int) -> None:
        entry = self.actions[action]
        if entry.name and self.state.restart is None:
            self.stage.raise_event(kind(entry.name), entry.order)

    def _pass_marks(self, run: Run[Any]) -> None:
        entry, period = self.actions[run.action], run.period
        for mark in entry.marks if period is not None else ():
            tick = (run.elapsed - 1) % period + 1 if period else 0
            if not period or tick - 1 < max(mark.fraction * period - 1e-9, 0.5) <= tick:
                self.stage.raise_event(mark, entry.order)

    def _begin(self, action: int) -> Run[Any]:
        state, formulas = self.state, getattr(self.actions[action].term, "formulas", ())
        numbers = tuple(self.evaluate(formula.value) for formula in formulas)
        if numbers and max(map(abs, numbers)) > LARGEST:
            raise RunError("a number of this action has grown too large")
        runner = self.runner(action, numbers)
        state.playbacks[action] = self.playback(action)._replace(run=None)
        period = runner.period()
        duration = None if is_repeated(runner.term) else period
        run = state.runs[state.runs_begun] = Run(state.runs_begun, action, period, duration, None)
        run.numbers = numbers
        state.runs_begun += 1
        runner.begin(run)
        self._announce(Started, action)
        return run

    def _play(self, action: int) -> None:
        if (phase := self.playback(action).phase) is Phase.RUNNING:
            return
        is_fresh = phase not in (Phase.PAUSED, Phase.REVERSING)
        run = self._begin(action) if is_fresh else self.run(action)
        assert run is not None
        runner = self.runner(action, run.numbers)
        if runner.displaces:
            self.state.moved_by[runner.node] = self.actions[action].where
        run.at_end = run.at_start = False
        self._enter(action, Playback(Phase.RUNNING, run.number))
        if isinstance(runner, GroupRunner):
            runner.resume(run)
        elif run.elapsed == run.duration:
            if is_fresh:
                runner.seek(run)
                self._pass_marks(run)
            self.arrive(action)

    def _reverse(self, action: int) -> None:
        run, runner = self.run(action), self.runner(action)
        if run is None or self.playback(action).phase in (Phase.IDLE, Phase.REVERSING):
            return
        run.at_end = False
        self._enter(action, Playback(Phase.REVERSING, run.number, backward=True))
        if isinstance(runner, GroupRunner):
            runner.resume(run)
        elif run.elapsed == 0:
            runner.undo(run)
            self.arrive(action)

    def _halt(self, action: int, verb: Verb) -> None:
        run, runner, before = self.run(action), self.runner(action), self.playback(action)
        if verb is Verb.KILL:
            self._enter(action, before._replace(phase=Phase.KILLED))
            for lane in self.actions[action].lanes or ():
                for member in lane:
                    self.control(member, verb)
        elif verb is Verb.REWIND:
            if run is not None and before.phase is not Phase.IDLE:
                runner.undo(run)
                run.at_start = True
            self._enter(action, _IDLE)
        elif before.phase in MOVING or (before.phase is Phase.PAUSED and verb is Verb.STOP):
            phase = Phase.PAUSED if verb is Verb.PAUSE else Phase.STOPPED
            self._enter(action, before._replace(phase=phase))
            if isinstance(runner, GroupRunner) and run is not None:
                runner.pass_on(run, verb)
