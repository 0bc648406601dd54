"""The controls, and the tick of each action."""

from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from ....world.logic import actions as act
from ....world.logic.expressions import ActionTime, Phase
from ....world.logic.rules import Verb
from ....world.logic.triggers import Finished, Reversed, Started
from ..choice.kinds import MOTIONS
from ..graph.flows import Block, Routine, in_turn, put, put_all, when
from ..graph.values import FALSE, NEVER, Value, least, math, modulo, select, value, variable
from . import changes, following, motions
from .expressions import Expressions
from .groups import GroupRunner
from .runs import PHASES, RUNNERS, Playback, Runner
from .stage import Stage

RUNNER_MODULES = (changes, following, motions)  # these fill RUNNERS


class Player:
    """Each of its blocks is made once for an action, and called from wherever it is needed."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.plan = stage, stage.plan
        self.playback = cache(lambda action: Playback(stage, action))
        self.expressions = Expressions(stage, self.playback)
        self.runners: dict[int, Runner[Any]] = {}
        self._copies: defaultdict[int, list[list[Value]]] = defaultdict(list)  # of each one's runs
        self._routines: dict[tuple[int, str], Routine] = {}
        # A group's places copy its members' memory, so those come first.
        members = {action: self.plan.members(action) for action in self.plan.actions}
        for action in TopologicalSorter(members).static_order():
            playback = self.playback(action)
            kind = GroupRunner if playback.is_group else RUNNERS[type(playback.entry.term)]
            runner = self.runners[action] = kind(playback, stage, self.expressions)
            if isinstance(runner, GroupRunner):
                runner.seat(self)

    def copy_of_run(self, playback: Playback) -> tuple[list[Value], list[tuple[int, list[Value]]]]:
        """Room for a run, and the runs that are in it: itself, and those of its members."""
        twins = {found: variable(found.at_start) for found in playback.run}
        originals = ((playback.action, playback.run), *playback.copies)
        copies = [(action, [twins[found] for found in run]) for action, run in originals]
        for action, run in copies:
            self._copies[action].append(run)
        return copies[0][1], copies

    def routine(self, action: int, name: str) -> Routine:
        """The method of this name, or else its runner's."""
        if (action, name) not in self._routines:
            own = getattr(self, f"_{name}", None)
            body = own(self.playback(action)) if own else getattr(self.runners[action], name)()
            self._routines[action, name] = Routine(body)
        return self._routines[action, name]

    def control(self, action: int, verb: Verb) -> Block:
        return self.routine(action, verb.value)

    def _own(self, playback: Playback, name: str) -> Block:
        return self.routine(playback.action, name)

    def _enter(self, playback: Playback, phase: Phase, is_back: bool | None = None) -> Block:
        is_moving = phase in (Phase.RUNNING, Phase.REVERSING)
        return [
            put(playback.phase, PHASES[phase]),
            () if is_back is None else put(playback.is_back, is_back),
            self.stage.take_turn(playback.turn) if is_moving else put(playback.turn, NEVER),
        ]

    def _announce(self, playback: Playback, kind: type[Started | Finished | Reversed]) -> Block:
        entry = playback.entry
        raised = self.stage.queue.raise_event(kind(entry.name), entry.order) if entry.name else ()
        return when(self.stage.restart.equals(0), raised)

    def _toggle(self, playback: Playback) -> Block:
        goes_on = playback.is_back | playback.is_in(Phase.IDLE)
        return when(goes_on, self._own(playback, "forward"), self._own(playback, "reverse"))

    def _forward(self, playback: Playback) -> Block:
        return when(~playback.is_in(Phase.FINISHED), self._own(playback, "play"))

    def _play(self, playback: Playback) -> Block:
        formulas = getattr(playback.entry.term, "formulas", ())
        numbers = [self.expressions.number(formula.value) for formula in formulas]
        begin = [
            self._own(playback, "keep"),
            put_all(list(playback.formulas.values()), numbers),
            put(playback.elapsed, 0),
            self.stage.take_turn(playback.number),
            self._own(playback, "begin"),
            self._announce(playback, Started),
        ]
        start = [put(playback.at_end, False), put(playback.at_start, False)]
        start.append(self._enter(playback, Phase.RUNNING, is_back=False))
        show, arrive = self._own(playback, "show"), self._own(playback, "arrive")
        if playback.is_group:
            fresh: Block = self._own(playback, "settle")
            resumed: Block = self._own(playback, "resume")
        else:
            end = playback.duration
            at_once = [self._own(playback, "seek"), self._own(playback, "pass_marks"), arrive]
            fresh = when(FALSE if end is None else end.equals(0), at_once, show)
            resumed = when(FALSE if end is None else end.equals(playback.elapsed), arrive, show)
        is_held = playback.is_in(Phase.PAUSED, Phase.REVERSING)
        played = when(is_held, [start, resumed], [begin, start, fresh])
        return when(~playback.is_in(Phase.RUNNING, Phase.KILLED), played)

    def _reverse(self, playback: Playback) -> Block:
        if playback.is_group:
            goes: Block = self._own(playback, "resume_back")
        else:
            # Only what took no time has anything to take back at its start.
            takes_time = playback.period is not None and (playback.period > 0).is_always(True)
            is_done = takes_time and not isinstance(
                playback.entry.term, act.Animate | act.Following
            )
            at_once = [
                () if is_done else self._own(playback, "undo"),
                self._own(playback, "arrive"),
            ]
            goes = when(playback.elapsed.equals(0), at_once, self._own(playback, "show"))
        turn = [put(playback.at_end, False), self._enter(playback, Phase.REVERSING, is_back=True)]
        return when(~playback.is_in(Phase.IDLE, Phase.REVERSING, Phase.KILLED), [turn, goes])

    def _halt(self, playback: Playback, phase: Phase, verb: Verb) -> Block:
        runner = self.runners[playback.action]
        rest = runner.pass_on(verb) if isinstance(runner, GroupRunner) else runner.show()
        return [self._enter(playback, phase), rest]

    def _pause(self, playback: Playback) -> Block:
        return when(playback.is_moving, self._halt(playback, Phase.PAUSED, Verb.PAUSE))

    def _stop(self, playback: Playback) -> Block:
        is_under_way = playback.is_moving | playback.is_in(Phase.PAUSED)
        return when(is_under_way, self._halt(playback, Phase.STOPPED, Verb.STOP))

    def _kill(self, playback: Playback) -> Block:
        kill = self._enter(playback, Phase.KILLED)
        members = dict.fromkeys(self.plan.members(playback.action))
        return [
            when(playback.is_moving, [kill, self._own(playback, "show")], kill),
            [self.control(member, Verb.KILL) for member in members],
        ]

    def _rewind(self, playback: Playback) -> Block:
        idle = self._enter(playback, Phase.IDLE, is_back=False)
        undo = [self._own(playback, "undo"), put(playback.at_start, True)]
        forgotten = [playback.number, playback.elapsed, *playback.formulas.values()]
        rewind = [
            when(playback.is_in(Phase.IDLE), idle, [undo, idle, self._own(playback, "show")]),
            self._own(playback, "keep"),
            put_all(forgotten, [value(0)] * len(forgotten)),
        ]
        return when(~playback.is_in(Phase.KILLED), rewind)

    def _keep(self, playback: Playback) -> Block:
        """Before its latest run gives way to another: the groups that began it get a copy."""
        place = playback.run.index(playback.number)
        return [
            when(copy[place].equals(playback.number), put_all(copy, playback.run))
            for copy in self._copies[playback.action]
        ]

    def _arrive(self, playback: Playback) -> Block:
        def end(is_back: bool) -> Block:
            return [
                put(playback.at_end, not is_back),
                put(playback.at_start, is_back),
                self._enter(playback, Phase.IDLE if is_back else Phase.FINISHED),
                self._announce(playback, Reversed if is_back else Finished),
            ]

        return [when(playback.is_back, end(True), end(False)), self._own(playback, "show")]

    def _pass_marks(self, playback: Playback) -> Block:
        if (period := playback.period) is None:
            return ()
        tick = modulo(playback.elapsed - 1, math("max", period, 1)) + 1
        return [
            when(
                period.equals(0)
                | tick.equals(math("ceil", math("max", period * mark.fraction - 1e-9, 0.5))),
                self.stage.queue.raise_event(mark, playback.entry.order),
            )
            for mark in playback.entry.marks
        ]

    def _step(self, playback: Playback) -> Block:
        elapsed, gap = playback.elapsed, self.stage.gap
        end = select(playback.is_back, 0, playback.duration or NEVER)
        has_end = not (playback.is_group or end.is_always(NEVER))
        arrive, go_on = self._own(playback, "arrive"), self._own(playback, "go_on")
        step = [
            put(elapsed, elapsed + select(playback.is_back, -gap, gap)),
            self._own(playback, "seek"),
            when(~playback.is_back, self._own(playback, "pass_marks")),
            when(elapsed.equals(end) & has_end, arrive, go_on),
        ]
        return when(playback.is_moving, step)

    def _rivals(self, playback: Playback) -> tuple[str, int]:
        """What it shares with the actions whose order within a tick matters to it."""
        term, node = playback.entry.term, playback.entry.node
        if isinstance(term, MOTIONS) and node in self.plan.sensed and self.plan.has(act.MoveTo):
            return ("space", 0)
        if isinstance(term, act.Animate):
            return ("clips", node)
        turning = self.plan.acting_on(node, act.Rotate, act.Follow, act.FollowCurve, act.Resize)
        is_followed = len(self.plan.acting_on(node, act.Following)) > 1
        is_stepped = isinstance(term, MOTIONS) and not self.runners[playback.action].show()
        if is_stepped and (turning or is_followed):
            return ("node", node)
        return ("alone", playback.action)

    def step(self) -> Block:
        timed = [found for found in map(self.playback, self.plan.actions) if not found.is_instant]
        rivals = defaultdict[tuple[str, int], list[tuple[Value, Block]]](list)
        for playback in timed:
            rivals[self._rivals(playback)].append((playback.turn, self._own(playback, "step")))
        # A group that only its own group controls is settled by that one.
        groups = [
            (found.turn, self._own(found, "settle"))
            for found in timed
            if found.is_group
            and (found.action in self.plan.controlled or self.plan.is_shared(found.action))
        ]
        return [*map(in_turn, rivals.values()), in_turn(groups)]

    def wait(self) -> Value:
        """The ticks until an action has something to do."""
        timed = {term.target for term in self.plan.watched if isinstance(term, ActionTime)}
        waits = []
        for runner in self.runners.values():
            entry = runner.playback.entry
            is_watched = entry.name in timed or any(m in self.plan.listeners for m in entry.marks)
            wait = value(1) if is_watched else runner.wait()
            waits += (
                [] if wait.is_always(NEVER) else [select(runner.playback.is_moving, wait, NEVER)]
            )
        return least(waits)
