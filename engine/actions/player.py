"""The controls, and the state that they leave an action in."""

from collections.abc import Callable
from typing import Any

from ...world.diagnostics import NOWHERE, Location, RunError
from ...world.logic import actions as act
from ...world.logic.expressions import State
from ...world.logic.rules import Verb
from ...world.logic.triggers import Event, Finished, Reversed, Started
from ..stage import Stage
from . import following, hierarchy, looks, motions
from .groups import GroupRun
from .runs import MOVING, RUNS, Evaluate, Playable, Run, is_repeated

RUN_MODULES = (following, hierarchy, looks, motions)  # importing them fills RUNS


class Player:
    def __init__(
        self, stage: Stage, evaluate: Evaluate, raise_event: Callable[[Event, int], None]
    ) -> None:
        self.stage, self.evaluate, self._raise = stage, evaluate, raise_event
        self.named: dict[str, Playable] = {}
        self.acting = 0  # the order of declaration of the action that is taking effect
        self._moving: dict[Playable, None] = {}  # in the order in which they were played
        self._groups: dict[Playable, None] = {}
        self._used: set[Playable] = set()

    def reset(self) -> None:
        for action in self._used:
            action.state, action.run, action.backward = State.IDLE, None, False
        self._moving.clear()
        self._groups.clear()
        self._used.clear()

    def control(self, action: Playable, verb: Verb) -> None:
        state = action.state
        if verb is Verb.TOGGLE:
            verb = Verb.FORWARD if action.backward or state is State.IDLE else Verb.REVERSE
        if state is State.KILLED or (verb is Verb.FORWARD and state is State.FINISHED):
            return
        self._used.add(action)
        self.acting = action.order
        try:
            if verb in (Verb.PLAY, Verb.FORWARD):
                self._play(action)
            elif verb is Verb.REVERSE:
                self._reverse(action)
            else:
                self._halt(action, verb)
        except RunError as error:
            raise placed(error, action.where) from None

    def step(self) -> None:
        for action in list(self._moving):
            run = action.run
            assert run is not None
            self.acting = action.order
            run.elapsed += -1 if action.backward else 1
            try:
                run.seek()
            except RunError as error:
                raise placed(error, action.where) from None
            if action.marks and not action.backward:
                self._pass_marks(action, run)
            if run.elapsed == (0 if action.backward else run.duration) and action.lanes is None:
                self.arrive(action)
        for action in list(self._groups):
            if isinstance(action.run, GroupRun) and action.state in MOVING:
                action.run.settle()

    def period(self, action: Playable) -> int | None:
        """The ticks of one pass, or None if it has no end."""
        if action.run is not None:
            return action.run.period
        if not isinstance(action.term, act.Group):
            return RUNS[type(action.term)].period_of(action.term, self.stage)
        longest = 0
        for lane in self.lanes(action):
            periods = [None if is_repeated(m.term) else self.period(m) for m in lane]
            if None in periods:
                return None
            longest = max(longest, sum(filter(None, periods)))
        return longest

    def lanes(self, group: Playable) -> list[list[Playable]]:
        """A group's members as sequences that run side by side. Muted ones are left out."""
        if group.lanes is None:
            assert isinstance(group.term, act.Group)
            group.lanes = [[]]
            for member in group.term.members:
                if not isinstance(member, act.Use):
                    group.lanes[-1].append(Playable("", member, group.order, group.where))
                elif member.target in self.named:
                    group.lanes[-1].append(self.named[member.target])
                if isinstance(group.term, act.Parallel) and not isinstance(member, act.Wait):
                    group.lanes.append([])
        return group.lanes

    def arrive(self, action: Playable) -> None:
        """The run has reached its end, or going backward its start."""
        assert action.run is not None
        action.run.at_end, action.run.at_start = not action.backward, action.backward
        self._enter(action, State.IDLE if action.backward else State.FINISHED)
        self._announce(Reversed if action.backward else Finished, action)

    def _enter(self, action: Playable, state: State) -> None:
        action.state = state
        lists = [self._moving, self._groups] if action.lanes is not None else [self._moving]
        for listed in lists:
            listed.pop(action, None)
            if state in MOVING:
                listed[action] = None

    def _announce(self, kind: Callable[[str], Event], action: Playable) -> None:
        if action.name and self.stage.restart is None:
            self._raise(kind(action.name), action.order)

    def _pass_marks(self, action: Playable, run: Run[Any]) -> None:
        period = run.period
        for mark in action.marks if period is not None else ():
            tick = (run.elapsed - 1) % period + 1 if period else 0
            if not period or tick - 1 < max(mark.fraction * period - 1e-9, 0.5) <= tick:
                self._raise(mark, action.order)

    def _play(self, action: Playable) -> None:
        if action.state is State.RUNNING:
            return
        fresh = action.state not in (State.PAUSED, State.REVERSING)
        if fresh:
            action.run = None
            if isinstance(action.term, act.Group):
                action.run = GroupRun(action, self)
            else:
                action.run = RUNS[type(action.term)](action.term, self.stage, self.evaluate)
            self._announce(Started, action)
        run = action.run
        assert run is not None
        if run.displaces:
            self.stage.graph.moved_by[run.node] = action.where
        action.backward = run.at_end = run.at_start = False
        self._enter(action, State.RUNNING)
        if isinstance(run, GroupRun):
            run.resume()
        elif run.elapsed == run.duration:
            if fresh:
                run.seek()
                self._pass_marks(action, run)
            self.arrive(action)

    def _reverse(self, action: Playable) -> None:
        run = action.run
        if run is None or action.state in (State.IDLE, State.REVERSING):
            return
        action.backward, run.at_end = True, False
        self._enter(action, State.REVERSING)
        if isinstance(run, GroupRun):
            run.resume()
        elif run.elapsed == 0:
            run.undo()
            self.arrive(action)

    def _halt(self, action: Playable, verb: Verb) -> None:
        run, was = action.run, action.state
        if verb is Verb.KILL:
            self._enter(action, State.KILLED)
            for lane in self.lanes(action) if isinstance(action.term, act.Group) else ():
                for member in lane:
                    self.control(member, verb)
        elif verb is Verb.REWIND:
            if run is not None and was is not State.IDLE:
                run.undo()
                run.at_start = True
            action.run, action.backward = None, False
            self._enter(action, State.IDLE)
        elif was in MOVING or (was is State.PAUSED and verb is Verb.STOP):
            self._enter(action, State.PAUSED if verb is Verb.PAUSE else State.STOPPED)
            if isinstance(run, GroupRun):
                run.pass_on(verb)


def placed(error: RunError, where: Location) -> RunError:
    """The error, at `where` unless it has a place already."""
    found = error.diagnostics[0]
    return error if found.where != NOWHERE else RunError(found.message, where)
