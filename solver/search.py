"""Goes through the states of a trial, those that take the fewest deeds first."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from ..engine.engine import Snapshot
from ..world.diagnostics import RunError
from ..world.logic import expressions as ex
from ..world.logic.actions import Restart
from ..world.logic.families import Expression
from ..world.logic.values import Value
from .counters import COMPARISONS
from .deeds import Deed
from .likeness import Likeness
from .limits import Steps
from .relevance import Of
from .trial import Moment, Trial
from .ways import Anywhere, Option

_LONGEST_WAIT = 1200  # ticks or beats in which nothing that matters changes
_SHORT_WAIT = 12
_PATIENCE = 4000  # beats that a whole search waits through, before it only waits a short while
_WAITS_IN_A_ROW = (4000, 200)  # in an exact and a loose search, before deeds get their turn
_ASKED_AT_ONCE = 40
_BYTES_A_STATE, _BYTES_A_STEP = 700, 160


class Step(NamedTuple):
    deed: Deed | None  # None is the last wait
    wait: int  # ticks since the deed before, until setting out
    walk: int  # ticks from then until this one


@dataclass(slots=True)
class Found:
    """A state, and the first way that led to it."""

    before: "Found | None"
    deed: Deed | None  # None is a wait
    walk: int
    deeds: int
    tick: int
    variables: tuple[Value, ...]
    moment: Moment | None  # until all that follows from it is known
    where: Any
    is_goal: bool
    sources: list[tuple["Found", Deed | None]]  # those that lead to it without a restart
    logic: Hashable = None  # its key as to the goal's own slice, if nothing is under way
    mark: Any = None

    def plan(self) -> list[Step]:
        found, chain = self, []
        while found.before is not None:
            chain += [found] * (found.deed is not None)
            found = found.before
        steps, tick = [], found.tick
        for link in reversed(chain):
            steps.append(Step(link.deed, link.tick - tick - link.walk - 1, link.walk))
            tick = link.tick
        return [*steps, Step(None, self.tick - tick, 0)]


class Search:
    """An exact one tries every deed on every tick. A loose one waits for the next change."""

    def __init__(
        self,
        ways: Anywhere,
        is_loose: bool,
        origin: Snapshot | None = None,
        *,
        goes_on: bool = False,
        fewer_than: int | None = None,
        patience: float = _PATIENCE,
        mark: Callable[[], object] | None = None,
    ) -> None:
        """With `goes_on`, it does not end at the goal. From an `origin`, it takes no restart.

        `mark` is asked what to note of each state.
        """
        self._mark, self._tries = mark, 0
        self.ways, self.trial, self.allowance = ways, ways.trial, ways.setting.allowance
        self.is_loose, self._goes_on, self._fewer_than = is_loose, goes_on, fewer_than
        self._likeness = Likeness(self.trial, is_loose)
        self._logic = Likeness(self.trial, True, ways.setting.logic) if goes_on else None
        self.states: dict[Hashable, Found] = {}
        self.doubts = ways.doubts  # shared, since the ways learn of more
        self.goal: Found | None = None
        self.error: RunError | None = None  # the first that stopped a run
        self.best: tuple[float, Found] | None = None
        self.is_timed = self.trial.part.is_continuous  # whether time has mattered anywhere
        self.is_over = self.is_complete = self.has_cut_waits = False
        self.is_in_order = True  # whether no state was found by a longer way than its shortest
        self._patience = patience
        self._aims = list(self._conjuncts(self.trial.part.goal))
        self._takes_restarts = origin is None and self._restarts_matter()
        self._steps = self._go(origin)

    @property
    def is_exact(self) -> bool:
        return not (self.is_loose and self.is_timed)

    def _restarts_matter(self) -> bool:
        part = self.trial.part
        terms = (entry.term for entry in part.program.actions)
        names = {kept.target for term in terms if isinstance(term, Restart) for kept in term.keep}
        variables = (part.program.variables[number] for number in part[Of.VARIABLE])
        lasts = any(found.saved or found.name in names for found in variables)
        has_hands = part[Of.KEY] or self.trial.watched
        return lasts or (not self._goes_on and bool(part[Of.CHANCE] or has_hands))

    def run(self, steps: float) -> Iterator[None]:
        """Go on for about so many tries. It yields often, for whoever shows the progress."""
        last = self._tries + steps
        while not self.is_over and self._tries < last:
            self.is_over = next(self._steps, True) is True
            yield

    def _count(self) -> None:
        self._tries += 1
        self.allowance.step()

    def _go(self, origin: Snapshot | None) -> Iterator[None]:
        where = self.ways.begin(origin)
        if where is None and type(self.ways) is not Anywhere:
            self.doubts["the avatar does not fit where it stands"] = None
            return
        level: list[Found] = []
        self._note(None, None, where, self.trial.state.restarts, level)
        while level:
            following: list[Found] = []
            last = len(level) + _WAITS_IN_A_ROW[self.is_loose]
            for count, found in enumerate(level):
                if self.goal and not self._goes_on:
                    return
                self._wait(found, following if count > last else level)
                self.is_in_order &= not following
                yield
            if self._fewer_than is not None and level[0].deeds + 1 >= self._fewer_than:
                break
            for found in level:
                if self.goal and not self._goes_on:
                    return
                self._act(found, following)
                found.moment = found.where = None
                yield
            level = following
        self.is_complete = True

    def _wait(self, found: Found, into: list[Found]) -> None:
        if found.moment is None:
            return
        trial, where = self.trial, found.where
        trial.go_to(found.moment)
        restarts, is_busy = trial.state.restarts, self._is_busy()
        self.is_timed |= is_busy
        if self._logic is not None and not (is_busy and any(trial.ticks_to_go())):
            found.logic = self._logic.key()
        key = self._key(where) if self.is_loose and is_busy else None
        try:
            for count in range(_LONGEST_WAIT):
                self._pass(self._gap() if self.is_loose else 1)
                is_over = key is None or trial.state.restarts != restarts or self._holds()
                where = self.ways.after(where, trial.state.restarts != restarts)
                if (
                    is_over
                    or self._is_lost(where)
                    or self._key(where) != key
                    or not self._is_busy()
                ):
                    break
                if not any(trial.ticks_to_go()) and count > _SHORT_WAIT:
                    self._patience -= 1
                    if self._patience < 0:
                        self.has_cut_waits = True
                        break
            self._note(found, None, where, restarts, into)
        except RunError as error:
            self._fail(error)

    def _is_busy(self) -> bool:
        """Whether the passing of time can change anything."""
        trial, state = self.trial, self.trial.state
        if trial.beats or any(trial.ticks_to_go()):
            return True
        if trial.part.is_continuous:
            is_moving = trial.has_tracks or bool((state.world != state.previous).any())
            is_falling = bool(trial.part.bodies) and (bool(state.impulses) or state.clock < 3)
            is_counting = state.clock < self._likeness.last_tick or bool(state.running.any())
            return bool(state.moving) or is_moving or is_falling or is_counting
        return any(map(trial.part.wiring.can_be_undone, state.moving))

    def _gap(self) -> int:
        """The ticks to the next at which something can happen."""
        trial = self.trial
        if trial.part.is_continuous:
            return 1
        beats = (beat - trial.state.clock % beat for beat in trial.beats)
        return min((*filter(None, trial.ticks_to_go()), *beats), default=1)

    def _pass(self, ticks: int) -> None:
        self._count()
        self.trial.skip(ticks - 1)
        self.trial.step()

    def _act(self, found: Found, into: list[Found]) -> None:
        if found.moment is None:
            return
        trial = self.trial
        trial.go_to(found.moment)
        restarts = trial.state.restarts
        for option in self._options(found):
            self._count()
            trial.go_to(found.moment)
            try:
                if not option.walk or self._walk(found, option.walk):
                    self.ways.perform(option)
                    where = self.ways.after(option.where, trial.state.restarts != restarts)
                    self._note(found, option, where, restarts, into)
            except RunError as error:
                self._fail(error)
            if self.goal and not self._goes_on:
                break

    def _options(self, found: Found) -> list[Option]:
        try:
            return list(self.ways.options(found.where))
        except RunError as error:
            self._fail(error)
            return []

    def leads_on(self, moment: Moment, where: Any, safe: set[Hashable]) -> Steps[bool]:
        """Whether the goal or a `safe` rest can be reached from a rest, which is then safe too."""
        self.states, self.goal, self._takes_restarts = {}, None, False
        self.trial.go_to(moment)
        key, pending = self._key(where), list[Found]()
        self._note(None, None, where, self.trial.state.restarts, pending)
        for found in pending:
            assert found.moment is not None
            self.trial.go_to(found.moment)
            if self.goal or (not self._is_busy() and self._key(found.where) in safe):
                safe.add(key)
                return True
            self._wait(found, pending)
            self._act(found, pending)
            yield
        safe.update([key] * bool(self.goal))
        return self.goal is not None

    def _walk(self, found: Found, ticks: int) -> bool:
        """Let the time go by. False if the way has changed meanwhile."""
        trial, restarts = self.trial, self.trial.state.restarts
        while ticks and self._is_busy():
            self._pass(gap := min(self._gap(), ticks))
            ticks -= gap
            if trial.state.restarts != restarts or self._holds():
                return False
            if self.ways.after(found.where, False) != found.where:
                return False
        trial.skip(ticks)
        return True

    def _fail(self, error: RunError) -> None:
        self.error = self.error or error
        self.doubts[f"a run can stop: {error}"] = None

    def _is_lost(self, where: Any) -> bool:
        return where is None and type(self.ways) is not Anywhere

    def _key(self, where: Any) -> Hashable:
        key = self._likeness.key()
        return key if where is None else (key, self.ways.key(where))

    def _holds(self) -> bool:
        return self.trial.evaluate(self.trial.part.goal) != 0

    def _note(
        self,
        before: Found | None,
        option: Option | None,
        where: Any,
        restarts: int,
        into: list[Found],
    ) -> Found | None:
        state, is_goal = self.trial.state, self._holds()
        has_restarted = state.restarts != restarts
        if self._is_lost(where):
            self.doubts["the visitor can be left with nowhere to stand"] = None
            return None
        if has_restarted and not self._takes_restarts:
            return None
        motion = self._likeness.motion() if self.trial.part.bodies else None
        key = (is_goal, self._key(where), motion)
        if (found := self.states.get(key)) is None:
            held = self.trial.bytes_held
            moment = None if is_goal else self.trial.keep()
            deeds = before.deeds + (option is not None) if before else 0
            deed, _, walk = option or (None, None, 0)
            way = (before, deed, walk, deeds, state.tick, tuple(state.variables))
            found = self.states[key] = Found(*way, moment, where, is_goal, [])
            parts = len(state.runs) + len(state.playbacks) + len(state.rules)
            size = _BYTES_A_STATE + 250 * parts + 48 * len(state.variables)
            self.allowance.bytes_held += size + self.trial.bytes_held - held
            self.allowance.states += 1
            found.mark = self._mark and self._mark()
            if is_goal:
                self.goal = self.goal or found
            else:
                into.append(found)
                self._rate(found)
        is_way_on = not (has_restarted or (option and option.deed.is_doubtful))
        if self._goes_on and before is not None and before is not found and is_way_on:
            found.sources.append((before, option and option.deed))
            self.allowance.bytes_held += _BYTES_A_STEP
        return found

    def _conjuncts(self, term: Expression) -> Iterator[Expression]:
        program = self.trial.program
        if isinstance(term, ex.Operation) and term.operator is ex.Operator.AND:
            yield from (*self._conjuncts(term.left), *self._conjuncts(term.right))
        elif isinstance(term, ex.Named) and term.target in program.condition_numbers:
            yield from self._conjuncts(
                program.conditions[program.condition_numbers[term.target]].value
            )
        else:
            yield term

    def _rate(self, found: Found) -> None:
        """Keep the state in which the parts of the goal are nearest to holding."""
        value, nearness = self.trial.evaluate.value, 0.0
        try:
            for aim in self._aims:
                if value(aim):
                    nearness += 1
                elif isinstance(aim, ex.Operation) and aim.operator in COMPARISONS:
                    left, right = value(aim.left), value(aim.right)
                    if not (isinstance(left, str) or isinstance(right, str)):
                        nearness += 1 / (2 + abs(left - right))
        except RunError:
            return
        if self.best is None or nearness > self.best[0]:
            self.best = (nearness, found)

    def give_up_on(self, is_hopeless: Callable[[Trial], bool]) -> None:
        """Go no farther from the next states that have this. What follows them may have no end."""
        waiting = (found for found in self.states.values() if found.moment is not None)
        for found in islice(waiting, _ASKED_AT_ONCE):
            self.trial.go_to(found.moment)  # type: ignore[arg-type]
            if is_hopeless(self.trial):
                found.moment = None

    def stranded(self, so_far: bool = False) -> list[Found]:
        """The states from which no way to the goal was found, those of the fewest deeds first.

        With `so_far`, without those that lead to a state that the search has yet to go on from.
        """
        pending = [s for s in self.states.values() if s.is_goal or (so_far and s.moment)]
        safe = set(map(id, pending))
        for found in pending:
            for source, _ in found.sources:
                if id(source) not in safe:
                    safe.add(id(source))
                    pending.append(source)
        left = (found for found in self.states.values() if id(found) not in safe)
        return sorted(left, key=lambda found: found.deeds)

    def busiest_variable(self) -> tuple[str, int] | None:
        """The one that has taken the most values, if those are very many."""
        values: defaultdict[int, set[Value]] = defaultdict(set)
        for found in self.states.values():
            for number in self.trial.part[Of.VARIABLE]:
                values[number].add(found.variables[number])
        number = max(values, key=lambda n: len(values[n]), default=None)
        if number is None or len(values[number]) < 20:
            return None
        return self.trial.program.variables[number].name, len(values[number])
