"""A search in which any wait may end on any tick.

That allows all that the real timing does, and more, in far fewer states. So it can rule things out,
but a way that it finds may not exist.
"""

from collections.abc import Iterator, Set
from graphlib import CycleError, TopologicalSorter
from itertools import chain, combinations
from typing import Any, TypeAlias

from ..engine.engine import Snapshot
from ..engine.logic.triggers import Succession, build
from ..engine.state import Run, Timeout
from ..world.diagnostics import RunError
from ..world.inputs import ticks
from ..world.logic import triggers as tr
from ..world.logic.expressions import Phase
from .likeness import successions
from .relevance import Of
from .search import Found, Search
from .trial import Moment
from .ways import Anywhere, Option

_MOST_TIMERS = 6  # at once
_OVER = -1  # the deadline of a wait that has run out

# An action, a rule with the cell of its wait, or the ticks of an `Every` or a `Time`.
Timer: TypeAlias = tuple[str, int, int]


def suits(ways: Anywhere) -> bool:
    """Whether all that time does to the slice is to end things."""
    part, actions = ways.trial.part, ways.trial.program.actions
    return not (part.is_continuous or ways.doubts or ways.trial.has_scripts) and not any(
        (actions[n].marks and part.wiring.verbs[n])
        or (actions[n].lanes and part.wiring.can_be_undone(n))
        for n in part[Of.TIMING]
    )


class Untimed(Search):
    def __init__(self, ways: Anywhere, origin: Snapshot | None = None, **options: Any) -> None:
        super().__init__(ways, False, origin, **options)
        self.at_rest: list[tuple[Found, Moment, Any]] = []  # these are real, if they are reached
        self._aims = []  # its ways are no attempts
        self._waits: dict[int, set[int]] = {}  # by the id of each state, those that time leads to
        self._may_not_rest = False
        self._machines: list[tuple[int, Succession]] = [
            (number, machine)
            for number, rule in self.trial.program.rules.items()
            for machine in successions(build(rule.trigger)[0])
            if not isinstance(machine.term, tr.Seq)
        ]

    @property
    def always_comes_to_rest(self) -> bool:
        """Whether waiting, from any state, ends at the goal or in one of `at_rest`."""
        try:
            TopologicalSorter(self._waits).prepare()
        except CycleError:
            return False
        return not self._may_not_rest

    def _runs(self) -> Iterator[Run[Any]]:
        state, program = self.trial.state, self.trial.program
        for action, (_, number, _) in state.playbacks.items():
            is_played = self.trial.part.wiring.verbs[action] and not program.actions[action].lanes
            if number is not None and is_played:
                yield state.runs[number]

    def _hides_time(self, run: Run[Any]) -> bool:
        """Whether it stands midway, and how far it has come can still matter."""
        is_paused = self.trial.state.playbacks[run.action].phase is Phase.PAUSED
        can_go_on = is_paused or self.trial.part.wiring.can_be_undone(run.action)
        return can_go_on and run.elapsed not in (0, run.duration)

    def _open_waits(self) -> Iterator[tuple[int, Succession, Timeout]]:
        for number, machine in self._machines:
            cells: Any = getattr(self.trial.state.rules.get(number), "cells", ())
            if cells and cells[machine.cell].until is not None:
                yield number, machine, cells[machine.cell].until

    def _set_deadlines(self, ending: Set[Timer], now: int, before: int) -> None:
        """Those that are `ending` run out at the tick `now`. The clock stood at `before`."""
        state, heap = self.trial.state, []
        for number, machine, until in list(self._open_waits()):
            ends, raises = (
                ("wait", number, machine.cell) in ending,
                type(machine.term) is tr.NotIntime,
            )
            is_over = not raises and (ends or until.deadline < before)
            until = until._replace(deadline=_OVER if is_over else now + (not ends))
            cells: list[Any] = list(state.rules[number].cells)
            cells[machine.cell] = cells[machine.cell]._replace(until=until)
            state.rules[number] = state.rules[number]._replace(cells=tuple(cells))
            heap += [(until, number)] * raises
        state.waits[:] = sorted(heap)

    def _forget_time(self) -> None:
        """All that is under way is one tick along, and the clock stands at the last `Time`."""
        state, before = self.trial.state, self.trial.state.clock
        for run in self._runs():
            run.elapsed = run.elapsed if run.elapsed in (0, run.duration) else 1
        state.clock = max((alarm for alarm in self.trial.alarms if alarm <= before), default=0)
        self._set_deadlines(frozenset(), state.clock, before)

    def _timers(self) -> tuple[list[Timer], list[Timer]]:
        """Those that may end on the next tick, and those that must."""
        trial, state = self.trial, self.trial.state
        may, must = [("beat", beat, 0) for beat in trial.beats], list[Timer]()
        may += [("alarm", alarm, 0) for alarm in trial.alarms if alarm > state.clock][:1]
        may += [
            ("wait", n, m.cell) for n, m, until in self._open_waits() if until.deadline != _OVER
        ]
        for run in self._runs():
            if run.action in state.moving and (
                run.duration or state.playbacks[run.action].backward
            ):
                (must if run.duration == 1 else may).append(("action", run.action, 0))
        return may, must

    def _endings(self) -> list[frozenset[Timer]]:
        may, must = self._timers()
        if len(may) > _MOST_TIMERS:
            self.doubts["too many things take time at once"] = None
            may = []
        subsets = chain.from_iterable(combinations(may, size) for size in range(len(may) + 1))
        return [frozenset((*subset, *must)) for subset in subsets]

    def _arrange(self, ending: Set[Timer]) -> None:
        """So that just these end on the next tick."""
        trial, state = self.trial, self.trial.state
        for run in self._runs():
            ends, backward = (
                ("action", run.action, 0) in ending,
                state.playbacks[run.action].backward,
            )
            if run.action in state.moving and (run.duration or backward):
                run.elapsed = 2 - ends if backward else ((run.duration or 1) - 1) * ends
        now = next((tick for kind, tick, _ in ending if kind == "alarm"), state.clock)
        self._set_deadlines(ending, now, state.clock)
        state.clock = now - 1
        trial.due_next = [
            event
            for event in trial.program.listeners
            if isinstance(event, tr.Time | tr.Every)
            and ("beat" if type(event) is tr.Every else "alarm", ticks(event.seconds), 0) in ending
        ]

    def _try(
        self, found: Found, option: Option | None, ending: Set[Timer], into: list[Found]
    ) -> Found | None:
        assert found.moment is not None
        trial = self.trial
        self._count()
        trial.go_to(found.moment)
        restarts = trial.state.restarts
        try:
            self._arrange(ending)
            trial.step() if option is None else self.ways.perform(option)
            where = self.ways.after(found.where, trial.state.restarts != restarts)
            self._may_not_rest |= option is None and trial.state.restarts != restarts
            return self._note(found, option, where, restarts, into)
        except RunError as error:
            self._fail(error)
            return None

    def _note(self, *arguments: Any) -> Found | None:
        self._forget_time()
        return super()._note(*arguments)

    def _wait(self, found: Found, into: list[Found]) -> None:
        if found.moment is None:
            return
        self.trial.go_to(found.moment)
        endings, following = self._endings(), self._waits.setdefault(id(found), set())
        if not any(endings):
            self._may_not_rest |= any(map(self._hides_time, self._runs()))
            found.logic = self._logic and self._logic.key()
            self.at_rest += [(found, found.moment, found.where)] * self._goes_on
        for ending in endings:
            after = self._try(found, None, ending, into)
            if after is not None and (ending or after is not found):
                following.add(id(after))

    def _act(self, found: Found, into: list[Found]) -> None:
        if found.moment is None:
            return
        self.trial.go_to(found.moment)
        endings = self._endings()
        for option in self._options(found):
            for ending in endings:
                self._try(found, option, ending, into)
