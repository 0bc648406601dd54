"""Answers whether a goal can be reached, and whether a visitor can get stuck on the way.

Quick searches that may miss a way come first. Only one that cannot miss any may say "cannot".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from ..engine.engine import Snapshot
from ..world.logic import triggers as tr
from ..world.logic.actions import Animate
from ..world.logic.families import Expression
from ..world.passes.walking import is_for_walking
from .bounds import Bounds, can_hold
from .deeds import name_of
from .limits import Allowance, SpentError, Steps
from .relevance import Of, Slice, Wiring
from .replay import Actor, Route
from .search import Found, Search
from .subjects import Subject, python_receivers
from .trial import Trial
from .ways import Anywhere, Careful, Generous, Setting

_TURN = 2000  # tries that a search gets before another has its turn
_SECOND_LOOK = 2500  # tries for a shorter way, once there is one
_IN_DOUBT = 40_000  # tries for a search that can find a way, but prove nothing
_SUSPECTS = 12  # states that are tried as dead ends, of one search
_LAST_REPLAY = 3.0  # seconds


class Answer(IntEnum):
    """Also the exit status."""

    YES = 0
    NO = 3
    UNKNOWN = 4


@dataclass
class Verdict:
    answer: Answer = Answer.UNKNOWN
    way: Route | None = None  # to the goal
    is_shortest: bool = False
    dead_end: Route | None = None
    attempt: Route | None = None  # the nearest to the goal, if no way was found
    doubts: list[str] = field(default_factory=list)  # why the answer is not known


class Solver:
    def __init__(
        self, subject: Subject, goal: Expression, allowance: Allowance, seed: int = 0
    ) -> None:
        self.subject, self.program, self.allowance = subject, subject.program, allowance
        wiring = Wiring(self.program)
        logic = Slice(
            wiring, goal, wiring.everything() if subject.trust and self.program.scripts else ()
        )
        self.setting = Setting(logic, seed, allowance, subject.trust, subject.driven)
        self.verdict = Verdict()
        self._unseen = list(self._unseen_forces())
        self._doubts: dict[str, None] = {}
        self._searches: list[Search] = []

    def _unseen_forces(self) -> Iterator[str]:
        """What can change the outcome in ways that no search follows to the end."""
        program, logic = self.program, self.setting.logic
        yield from (
            f"the Python receiver {url} could do anything" for url in python_receivers(program)
        )
        for node in sorted(logic.bodies)[:3]:
            yield f"free physics moves '{name_of(program, node)}'"
        played = {a.node for a in program.actions if isinstance(a.term, Animate)} & logic[Of.PLACE]
        driven = self.subject.driven & (logic[Of.PLACE] | logic[Of.PRESENCE])
        for node in sorted(driven | played if self.subject.plays_clips else driven)[:3]:
            yield f"Blender's own animation moves or hides '{name_of(program, node)}'"
        if program.page.origins and any(isinstance(e, tr.Signal) for e in logic[Of.EVENT]):
            yield "a host page can send signals"

    def solve(self, dead_ends: bool = False) -> Steps[Verdict]:
        verdict = self.verdict
        try:
            verdict.answer = yield from self._reach()
            if dead_ends and verdict.answer is Answer.YES:
                verdict.answer, self._doubts, self._searches = Answer.UNKNOWN, {}, []
                verdict.answer = yield from self._strand()
        except SpentError as limit:
            if verdict.way and not dead_ends:
                verdict.answer = Answer.YES
            self._blame(limit)
        if verdict.answer is Answer.UNKNOWN:
            verdict.doubts = [*self._unseen, *self._doubts] or ["the search was not complete"]
            verdict.attempt = None if verdict.way else self._best_attempt()
        return verdict

    def _blame(self, limit: SpentError) -> None:
        self._doubts[f"the search reached {limit}, after {self.allowance.states:,} states"] = None
        for search in self._searches:
            self._doubts.update(search.doubts)
        for search in self._searches:
            if not search.is_over and (busiest := search.busiest_variable()):
                name, count = busiest
                self._doubts[
                    f"the variable '{name}' may be an unbounded counter: it took {count:,} values"
                ] = None
                break
        if any(search.is_timed for search in self._searches):
            self._doubts["timing matters, and not every moment was tried"] = None

    def _best_attempt(self) -> Route | None:
        rated = [search.best for search in self._searches if search.best and search.best[1].before]
        if not rated:
            return None
        self.allowance.extend(_LAST_REPLAY)
        try:
            return self._act(max(rated, key=lambda best: best[0])[1], wins=False, is_noted=False)
        except SpentError:
            return None

    def _search(self, ways: Anywhere, is_loose: bool, **options: object) -> Search:
        self._searches.append(Search(ways, is_loose, **options))  # type: ignore[arg-type]
        return self._searches[-1]

    def _widest(self) -> Anywhere:
        return Generous(self.setting) if self.setting.home else Anywhere(self.setting)

    def _act(self, found: Found, wins: bool, is_noted: bool = True) -> Route | None:
        """At a pace that can be watched, or else at the plan's own."""
        for is_leisurely in (True, False) if wins else (False,):
            with self.subject.started() as engine:
                actor = Actor(self.setting, engine, is_leisurely)
                if route := actor.act(found.plan(), wins):
                    return route
        if is_noted:
            deeds = ", ".join(str(step.deed) for step in found.plan()[:-1][:8]) or "wait"
            self._doubts[
                f"a way that seemed possible ({deeds}) failed when played: {actor.fault}"
            ] = None
        return None

    def _is_ruled_out(self, origin: Snapshot | None) -> bool:
        trial = Trial(self.setting.logic)
        if origin is not None:
            trial.adopt(origin)
        is_driven = self.subject.driven & self.setting.logic[Of.PRESENCE]
        is_foreseeable = not (python_receivers(self.program) or is_driven)
        bounds = Bounds(trial, bool(self.program.page.origins))
        return is_foreseeable and not can_hold(bounds.of(self.setting.logic.goal))

    def _proves(self, search: Search) -> bool:
        """Whether a search has been through every state that there is."""
        if search.is_complete and search.is_exact:
            self._doubts.update(search.doubts)
            return not (search.doubts or self._unseen)
        return False

    def _reach(self) -> Steps[Answer]:
        if self._is_ruled_out(None):
            return Answer.NO
        # The first has no walls. If the avatar can follow its way all the same, that is enough.
        pending, turn = [self._search(Anywhere(self.setting), True)], _TURN
        while pending:
            for search in list(pending):
                yield from search.run(turn if search.is_loose or len(pending) == 1 else turn // 4)
                is_rough = bool(self.setting.home) and type(search.ways) is Anywhere
                if search.goal and (way := self._act(search.goal, True, not is_rough)):
                    yield from self._shorten(way, search)
                    return Answer.YES
                if not search.goal and type(search.ways) is not Careful and self._proves(search):
                    return Answer.NO
                is_futile = not search.is_loose and (search.doubts or self._unseen)
                if search.is_over or (is_futile and turn >= _IN_DOUBT and len(pending) == 1):
                    self._doubts.update(search.ways.reasons if search.goal else search.doubts)
                    pending.remove(search)
                    pending += self._next_finders(search)
                if search.is_loose and (search.is_over or turn > 4 * _TURN):
                    pending += self._exact_twin(search)
                if not search.is_loose and search.goal and is_rough:
                    pending += self._exact_search(Generous)
            turn = min(2 * turn, _IN_DOUBT)
        return Answer.UNKNOWN

    def _exact_twin(self, loose: Search) -> list[Search]:
        """The search that tries what a loose one leaves out."""
        if isinstance(loose.ways, Careful):
            return self._exact_search(Generous)
        has_walls = bool(loose.goal and self.setting.home)
        return [] if loose.is_exact or has_walls else self._exact_search(Anywhere)

    def _exact_search(self, ways: type[Anywhere]) -> list[Search]:
        is_begun = any(type(s.ways) is ways and not s.is_loose for s in self._searches)
        return [] if is_begun else [self._search(ways(self.setting), False)]

    def _next_finders(self, search: Search) -> Iterator[Search]:
        is_careful = isinstance(search.ways, Careful)
        if not search.is_loose:
            return
        if search.goal and self.setting.home and not is_careful:
            yield self._search(Careful(self.setting, strays=False), True)
        elif not search.goal and search.has_cut_waits:
            ways = Careful(self.setting, strays=False) if is_careful else Anywhere(self.setting)
            yield self._search(ways, True, is_patient=True)
        elif not search.goal and is_careful and not search.ways.strays:  # type: ignore[attr-defined]
            yield self._search(Careful(self.setting, strays=True), True)

    def _shorten(self, way: Route, search: Search) -> Steps[None]:
        """Good timing can save a deed."""
        verdict, count = self.verdict, len(way.deeds)
        verdict.way, is_careful = way, isinstance(search.ways, Careful)
        is_sure = search.is_exact and search.is_in_order and not is_careful and not search.doubts
        verdict.is_shortest = not count or (is_sure and not self._unseen)
        if verdict.is_shortest:
            return
        closer = Search(
            self._widest() if is_careful else Anywhere(self.setting), False, fewer_than=count
        )
        if not (is_careful and search.is_timed and search.trial.beats):
            yield from closer.run(_SECOND_LOOK * (4 if is_careful else 1))
        if closer.goal and (shorter := self._act(closer.goal, True, is_noted=False)):
            verdict.way = min(way, shorter, key=lambda route: len(route.deeds))
        is_settled = closer.is_complete or verdict.way is not way
        verdict.is_shortest = (
            is_settled and closer.is_in_order and not (closer.doubts or self._unseen)
        )

    def _strand(self) -> Steps[Answer]:
        setting = self.setting
        loose = self._search(
            Careful(setting, True) if setting.home else Anywhere(setting), True, goes_on=True
        )
        exact = self._search(self._widest(), False, goes_on=True)
        tried: set[int] = set()
        turn = _TURN
        while True:
            yield from loose.run(2 * turn)
            needs_exact = setting.home or not loose.is_exact
            if needs_exact and not setting.home:  # in a small world, it knows the shortest way
                yield from exact.run(turn)
            for search in (exact, loose) if exact.is_complete else (loose, exact):
                if (yield from self._try_suspects(search, tried)):
                    return Answer.NO
            if setting.home and loose.is_over and not exact.is_over:
                yield from exact.run(turn)
                if (yield from self._try_suspects(exact, tried)):
                    return Answer.NO
            judge = exact if needs_exact else loose
            is_hopeless = (self._unseen or judge.doubts) and loose.is_over and turn >= _IN_DOUBT
            if is_hopeless or (judge.is_over and (loose.is_over or not setting.home)):
                break
            turn = min(2 * turn, _IN_DOUBT)
        self._doubts.update(judge.doubts)
        suspects = judge.stranded() if judge.is_complete else []
        if isinstance(loose.ways, Careful):
            suspects += loose.stranded()
            self._doubts.update(dict.fromkeys(self._unwalked(loose, exact)))
        elif not setting.home and judge.trial.watched and self._has_several_places(judge):
            self._doubts["without a Start, it is not known which boxes a walk passes through"] = (
                None
            )
        for found in suspects[:1]:
            deeds = ", ".join(str(step.deed) for step in found.plan()[:-1]) or "wait"
            self._doubts[f"no way on was found after this, nor ruled out: {deeds}"] = None
        return Answer.YES if self._proves(judge) and not self._doubts else Answer.UNKNOWN

    def _has_several_places(self, search: Search) -> bool:
        sensors = (self.program.pointer_sensors[name] for name in search.trial.part[Of.SENSOR])
        return len(search.trial.watched) > 1 or any(s.reach is not None for s in sensors)

    def _unwalked(self, loose: Search, exact: Search) -> Iterator[str]:
        """Where the search with walls has seen less than a visitor could bring about."""
        assert isinstance(loose.ways, Careful)
        yield from loose.doubts
        if loose.ways.can_halt_midway:
            yield "something solid can be stopped at any point of its way"
        walked = {found.logic for found in loose.states.values()}
        for found in exact.states.values() if exact.is_complete else ():
            if found.logic is not None and found.logic not in walked:
                deeds = ", ".join(str(step.deed) for step in found.plan()[:-1])
                yield f"it is not known whether a visitor can do this, or what follows: {deeds}"
                break

    def _try_suspects(self, search: Search, tried: set[int]) -> Steps[bool]:
        """Each is played in the real engine, and the proof starts from where that has got to."""
        if not search.is_over:
            search.give_up_on(lambda trial: not can_hold(Bounds(trial).of(trial.part.goal)))
        for found in search.stranded(so_far=True)[:_SUSPECTS]:
            if id(found) not in tried:
                tried.add(id(found))
                route = self._act(found, wins=False, is_noted=False)
                if route and (yield from self._is_dead(route, search)):
                    self.verdict.dead_end = route
                    return True
        return False

    def _is_dead(self, route: Route, search: Search) -> Steps[bool]:
        if self._is_ruled_out(route.moment):
            return True
        if self._unseen:
            return False
        is_plain = type(search.ways) is Anywhere and not is_for_walking(self.program.world)
        if is_plain and search.is_exact and not search.doubts:
            return True  # it has been through all that follows, and its plan has no slack
        for ways in (Anywhere, Generous)[: 1 + bool(self.setting.home)]:
            proof = Search(ways(self.setting), False, route.moment)
            yield from proof.run(5 * _IN_DOUBT)
            if proof.is_complete and not proof.goal and not proof.doubts:
                return True
        return False
