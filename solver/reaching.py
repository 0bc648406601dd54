"""Whether a goal can be reached. Searches that may miss a way take turns with ones that cannot."""

import math
from collections.abc import Iterator

from .inquiry import FIRST_TURN, LONGEST_TURN, Answer, Inquiry, told
from .limits import Steps
from .replay import Route
from .search import Found, Search
from .untimed import Untimed, suits
from .walking.careful import Careful
from .walking.generous import Generous
from .ways import Anywhere

_SECOND_LOOK = 2500  # tries for a shorter way, once there is one


def reach(inquiry: Inquiry) -> Steps[Answer]:
    if inquiry.is_ruled_out(None):
        return Answer.NO
    # The first has no walls. If the avatar can follow its way all the same, that is enough.
    pending, turn = [inquiry.begun(Search(Anywhere(inquiry.setting), True))], FIRST_TURN
    while pending:
        for search in list(pending):
            yield from search.run(turn if search.is_loose or len(pending) == 1 else turn // 4)
            if search.goal and not isinstance(search, Untimed):
                way = _won(inquiry, search.goal)
                if isinstance(way, Route):
                    yield from _shorten(inquiry, way, search)
                    return Answer.YES
                failure = f"a way that seemed possible ({told(search.goal)}) failed when played"
                inquiry.doubt([] if _ignores_walls(search) else [f"{failure}: {way}"])
            if not (search.goal or isinstance(search.ways, Careful)) and inquiry.is_thorough(
                search
            ):
                return Answer.NO
            is_futile = not search.is_loose and (search.doubts or inquiry.unseen)
            if search.is_over or (is_futile and turn == LONGEST_TURN and len(pending) == 1):
                inquiry.doubt(search.ways.reasons if search.goal else search.doubts)
                pending.remove(search)
                pending += map(inquiry.begun, _finders_after(search))
            if search.is_over or turn > 4 * FIRST_TURN:
                pending += map(inquiry.begun, _provers_after(inquiry, search))
        turn = min(2 * turn, LONGEST_TURN)
    return Answer.UNKNOWN


def _won(inquiry: Inquiry, found: Found) -> Route | str:
    """At a pace that can be watched, or else at the plan's own."""
    way = inquiry.act(found, wins=True, is_leisurely=True)
    return way if isinstance(way, Route) else inquiry.act(found, wins=True, is_leisurely=False)


def _ignores_walls(search: Search) -> bool:
    return search.ways.setting.home is not None and type(search.ways) is Anywhere


def _finders_after(search: Search) -> Iterator[Search]:
    """The loose search that may do better than one that has ended without a way."""
    ways, setting = search.ways, search.ways.setting
    if not search.is_loose:
        return
    if search.goal and _ignores_walls(search):
        yield Search(Careful(setting, strays=False), True)
    elif not search.goal and search.has_cut_waits:
        yield Search(ways, True, patience=math.inf)
    elif not search.goal and isinstance(ways, Careful) and not ways.strays:
        yield Search(Careful(setting, strays=True), True)


def _provers_after(inquiry: Inquiry, search: Search) -> Iterator[Search]:
    """Those that try what this one leaves out, unless they have begun."""
    is_walled = search.goal is not None and _ignores_walls(search)
    if isinstance(search.ways, Careful) or (is_walled and not search.is_loose):
        kind: type[Anywhere] = Generous
    elif search.is_loose and not (search.is_exact or is_walled):
        kind = Anywhere
    else:
        return
    if not any(type(other.ways) is kind and not other.is_loose for other in inquiry.searches):
        if suits(ways := kind(inquiry.setting)) and search.is_timed:
            yield Untimed(kind(inquiry.setting))
        yield Search(ways, False)


def _shorten(inquiry: Inquiry, way: Route, search: Search) -> Steps[None]:
    """Good timing can save a deed."""
    verdict, count, is_careful = inquiry.verdict, len(way.deeds), isinstance(search.ways, Careful)
    is_sure = search.is_exact and search.is_in_order and not (is_careful or search.doubts)
    verdict.way, verdict.is_shortest = way, not count or (is_sure and not inquiry.unseen)
    if verdict.is_shortest or (is_careful and search.trial.beats):  # or there are far too many
        return
    ways = inquiry.widest() if is_careful else search.ways
    untimed = [Untimed(ways, fewer_than=count)] if suits(ways) else []
    for closer in (*untimed, Search(ways, False, fewer_than=count)):
        yield from closer.run(_SECOND_LOOK * (4 if is_careful else 1))
        shorter = _won(inquiry, closer.goal) if closer.goal and closer not in untimed else ""
        if isinstance(shorter, Route) and len(shorter.deeds) < count:
            verdict.way = shorter
        is_settled = closer.is_in_order and (
            verdict.way is not way or (closer.is_complete and not closer.goal)
        )
        verdict.is_shortest = is_settled and not (closer.doubts or inquiry.unseen)
        if verdict.is_shortest:
            return
