"""Answers whether a goal can be reached, and whether a visitor can get stuck on the way."""

from collections.abc import Iterator
from contextlib import suppress

from ..world.logic.families import Expression
from .inquiry import Answer, Inquiry, Verdict
from .limits import Allowance, SpentError, Steps
from .reaching import reach
from .replay import Route
from .stranding import Stranding
from .subjects import Subject

_LAST_REPLAY = 3.0  # seconds


def solve(
    subject: Subject, goal: Expression, allowance: Allowance, dead_ends: bool, seed: int = 0
) -> Steps[Verdict]:
    inquiry = Inquiry(subject, goal, allowance, seed)
    verdict = inquiry.verdict
    try:
        verdict.answer = yield from reach(inquiry)
        if dead_ends and verdict.answer is Answer.YES:
            verdict.answer, inquiry.doubts, inquiry.searches = Answer.UNKNOWN, {}, []
            verdict.answer = yield from Stranding(inquiry).answer()
    except SpentError as limit:
        inquiry.doubt([f"the search reached {limit}, after {allowance.states:,} states"])
        inquiry.doubt(_causes(inquiry))
        if verdict.dead_end or (verdict.way and not dead_ends):
            verdict.answer = Answer.NO if verdict.dead_end else Answer.YES
    if verdict.answer is Answer.UNKNOWN:
        verdict.doubts = [*inquiry.unseen, *inquiry.doubts] or ["the search was not complete"]
        with suppress(SpentError):
            allowance.extend(_LAST_REPLAY)
            verdict.attempt = None if verdict.way else _best_attempt(inquiry)
    return verdict


def _causes(inquiry: Inquiry) -> Iterator[str]:
    """Of there being so many states."""
    unfinished = [search for search in inquiry.searches if not search.is_over]
    for search in unfinished:
        yield from search.doubts
    if busiest := next(filter(None, (search.busiest_variable() for search in unfinished)), None):
        yield "the variable '{}' may be an unbounded counter: it took {:,} values".format(*busiest)
    if any(search.is_timed for search in inquiry.searches):
        yield "timing matters, and not every moment was tried"


def _best_attempt(inquiry: Inquiry) -> Route | None:
    rated = [search.best for search in inquiry.searches if search.best and search.best[1].before]
    if not rated:
        return None
    route = inquiry.act(max(rated, key=lambda best: best[0])[1], wins=False, is_leisurely=False)
    return route if isinstance(route, Route) else None
