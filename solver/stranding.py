"""Whether a visitor can get stuck on the way to a goal that can be reached."""

from collections.abc import Hashable, Iterator

from ..world.passes.walking import is_for_walking
from .bounds import Bounds, can_hold
from .hazards import ways_to_stop
from .inquiry import FIRST_TURN, LONGEST_TURN, Answer, Inquiry, told
from .limits import Steps
from .relevance import Of
from .replay import Route
from .search import Found, Search
from .untimed import Untimed, suits
from .walking.careful import Careful
from .walking.generous import Generous
from .ways import Anywhere

_SUSPECTS = 12  # states that are tried as dead ends, of one search
_PROOF = 200_000  # tries, for one of them


class Stranding:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, setting = inquiry, inquiry.setting
        self._has_walls = setting.home is not None
        ways = Careful(setting, strays=True, slips=True) if self._has_walls else Anywhere(setting)
        self._loose = inquiry.begun(Search(ways, True, goes_on=True))
        self._exact = inquiry.begun(Search(inquiry.widest(), False, goes_on=True))
        ways = inquiry.widest()
        self._untimed = Untimed(ways, goes_on=True) if suits(ways) else None
        self._tried: set[int] = set()

    def answer(self) -> Steps[Answer]:
        inquiry, loose, exact, turn = self.inquiry, self._loose, self._exact, FIRST_TURN
        while True:
            yield from loose.run(2 * turn)
            judge = exact if self._has_walls or not loose.is_exact else loose
            if judge is exact and not self._has_walls:  # in a small world, it knows the shortest
                yield from exact.run(turn)
            if (yield from self._finds(*((exact, loose) if exact.is_complete else (loose, exact)))):
                return Answer.NO
            if loose.is_over and not judge.is_over:
                untimed = self._untimed if loose.is_timed else None
                if untimed and (yield from self._is_safe_at_any_pace(untimed, turn)):
                    return (yield from self._verdict(untimed, []))
                yield from exact.run(turn)
                if (yield from self._finds(exact)):
                    return Answer.NO
            is_futile = (inquiry.unseen or judge.doubts) and loose.is_over and turn == LONGEST_TURN
            if is_futile or (judge.is_over and (loose.is_over or not self._has_walls)):
                suspects = judge.stranded() if judge.is_complete else []
                return (yield from self._verdict(judge, suspects))
            turn = min(2 * turn, LONGEST_TURN)

    def _verdict(self, judge: Search, suspects: list[Found]) -> Steps[Answer]:
        inquiry = self.inquiry
        inquiry.doubt(judge.doubts)
        inquiry.doubt(self._unwalked(judge))
        for found in (suspects + self._loose.stranded() * self._has_walls)[:1]:
            inquiry.doubt([f"no way on was found after this, nor ruled out: {told(found)}"])
        if inquiry.doubts or not inquiry.is_thorough(judge):
            return Answer.UNKNOWN
        inquiry.doubt((yield from ways_to_stop(inquiry)))
        return Answer.UNKNOWN if inquiry.doubts else Answer.YES

    def _unwalked(self, judge: Search) -> Iterator[str]:
        """Where a visitor's feet could bring about more than the searches have seen."""
        loose, trial = self._loose, judge.trial
        if not isinstance(loose.ways, Careful):
            sensors = (trial.part.program.pointer_sensors[name] for name in trial.part[Of.SENSOR])
            if trial.watched and (trial.watched[1:] or any(s.reach is not None for s in sensors)):
                yield "without a Start, it is not known which boxes a walk passes through"
            return
        yield from loose.doubts
        if loose.ways.can_halt_midway:
            yield "something solid can be stopped at any point of its way"
        if door := loose.ways.unfollowed_door():
            yield f"'{door}' could shut the way, and its motion is not followed"
        if judge.is_complete and isinstance(judge.ways, Generous):
            pitfalls = (judge.ways.pitfall(*walked) for walked in loose.ways.visited.items())
            if pitfall := next(filter(None, pitfalls), None):
                place = self.inquiry.setting.coordinates(pitfall)
                yield f"a jump or a tight squeeze might lead to {place}, with no way back"
        walked = {None, *(found.logic for found in loose.states.values())}
        others = (found for found in judge.states.values() if found.logic not in walked)
        if judge.is_complete and (found := next(others, None)):
            yield f"it is not known whether a visitor can do this, or what follows: {told(found)}"

    def _is_safe_at_any_pace(self, untimed: Untimed, tries: int) -> Steps[bool]:
        """It is if waiting always brings things to rest, and from each rest there is a real way."""
        yield from untimed.run(tries)
        if not untimed.is_over:
            return False
        safe: set[Hashable] = set()
        is_safe = self.inquiry.is_thorough(untimed) and untimed.always_comes_to_rest
        is_safe = is_safe and not untimed.stranded()
        witness = Search(untimed.ways, True)
        for _, moment, where in reversed(untimed.at_rest):
            is_safe = is_safe and (yield from witness.leads_on(moment, where, safe))
        self._untimed = untimed if is_safe else None
        return is_safe

    def _finds(self, *searches: Search) -> Steps[bool]:
        """Each suspect is played in the real engine, and the proof starts where that has got to."""
        inquiry = self.inquiry
        for search in searches:
            if not (search.is_over or inquiry.unseen):
                search.give_up_on(lambda trial: not can_hold(Bounds(trial).of(trial.part.goal)))
            for found in search.stranded(so_far=True)[:_SUSPECTS]:
                if id(found) not in self._tried and (yield from self._confirms(found, search)):
                    return True
                self._tried.add(id(found))
        return False

    def _confirms(self, found: Found, search: Search) -> Steps[bool]:
        """At the plan's own pace, and then at one that can be watched."""
        inquiry = self.inquiry
        is_plain = type(search.ways) is Anywhere and not is_for_walking(inquiry.program.world)
        is_known = is_plain and search.is_exact and not (search.doubts or inquiry.unseen)
        for is_leisurely in (False, True)[: 1 + (0 < found.tick <= 60 * 60 and found.deeds > 0)]:
            route = inquiry.act(found, wins=False, is_leisurely=is_leisurely)
            is_known &= not (is_leisurely and search.is_timed)
            tries = FIRST_TURN if is_leisurely else _PROOF
            if isinstance(route, str) or not (is_known or (yield from self._is_dead(route, tries))):
                break
            inquiry.verdict.dead_end = route
        return inquiry.verdict.dead_end is not None

    def _is_dead(self, route: Route, tries: int) -> Steps[bool]:
        inquiry = self.inquiry
        if inquiry.is_ruled_out(route.moment):
            return True
        for kind in (Anywhere, Generous)[: (1 + self._has_walls) * (not inquiry.unseen)]:
            ways = kind(inquiry.setting)
            proofs = [Untimed(ways, route.moment)] if suits(ways) else []
            for proof in (*proofs, Search(ways, False, route.moment)):
                yield from proof.run(tries)
                if not proof.goal and inquiry.is_thorough(proof):
                    return True
        return False
