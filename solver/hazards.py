"""Whether logic that a goal does not depend on can stop the run, which leaves the visitor stuck."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..world.diagnostics import NOWHERE, Location
from ..world.logic import actions as act
from ..world.logic import chance
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from ..world.logic.families import Expression
from ..world.logic.terms import Term
from .bounds import Bounds, can_fail
from .inquiry import FIRST_TURN, Inquiry
from .limits import Steps
from .loops import looping_needs
from .relevance import Need, Of, Slice, Wiring
from .search import Search
from .trial import Trial
from .untimed import Untimed, suits
from .ways import Anywhere, Setting

_TURNS = 4  # of each search for one hazard
_NEVER = ex.Number()  # as a goal, it makes a search go through every state


class Hazard(NamedTuple):
    what: str
    where: Location
    needs: tuple[Need, ...]  # of a slice that runs into it, when a VALUE among them is zero


def ways_to_stop(inquiry: Inquiry) -> Steps[list[str]]:
    """The first reason to think that a run can stop with an error, if there is one."""
    setting = inquiry.setting
    for hazard in (*_divisions(setting.wiring), *_refusals(setting.wiring), *_loops(setting)):
        if all(
            which in setting.logic[kind] for kind, which in hazard.needs if kind is not Of.VALUE
        ):
            continue  # the search for dead ends has been through it
        setting.allowance.step()
        yield
        logic = Slice(setting.wiring, _NEVER, hazard.needs)
        if _is_ruled_out(hazard, logic):
            continue
        if reasons := (yield from _look_into(hazard, inquiry, replace(setting, logic=logic))):
            return reasons
    return []


def _is_ruled_out(hazard: Hazard, logic: Slice) -> bool:
    """Whether bounds show, without a search, that none of its values can be zero."""
    if not (values := [value for kind, value in hazard.needs if kind is Of.VALUE]):
        return False
    bounds = Bounds(Trial(logic), bool(logic.program.page.origins))
    return not any(can_fail(bounds.of(value)) for value in values)


def _look_into(hazard: Hazard, inquiry: Inquiry, setting: Setting) -> Steps[list[str]]:
    ways = Anywhere(setting)
    untimed = [Untimed(Anywhere(setting))] if suits(ways) else []  # its errors may not be real
    searches = [Search(Anywhere(setting), True), *untimed, Search(ways, False)]
    for search in searches * _TURNS:
        for _ in search.run(FIRST_TURN):
            if search.error is not None:
                break
            yield
        if search.error is not None and search not in untimed:
            return [f"a run can stop: {search.error}"]
        if inquiry.is_thorough(search):
            return []
        search.is_over |= search.error is not None
    place = f" at {hazard.where}" * (hazard.where != NOWHERE)
    return [f"{hazard.what}{place} was not ruled out, and would stop the run"]


def _read_terms(wiring: Wiring) -> Iterator[tuple[Term | None, Location, Need]]:
    """All that the engine works out, each with what makes it do so."""
    program = wiring.program
    for rule in program.rules.values():
        yield rule.test, rule.where, (Of.RULE, rule.number)
    for condition in program.conditions:
        if condition.is_awaited:
            yield condition.value, condition.where, (Of.EVENT, tr.Becomes(condition.name))
    for name, sensor in program.pointer_sensors.items():
        yield sensor.test, NOWHERE, (Of.EVENT, tr.Touch(name))
    for number, entry in enumerate(program.actions):
        if entry.lanes is None:
            yield entry.term, entry.where, (Of.EFFECT, number)


def _divisions(wiring: Wiring) -> Iterator[Hazard]:
    for root, where, need in _read_terms(wiring):
        divisors: list[Expression] = [
            term.right
            for term in (wiring.terms(root) if root else ())
            if isinstance(term, ex.Operation)
            and term.operator in (ex.Operator.OVER, ex.Operator.MOD)
            and not (isinstance(term.right, ex.Number) and term.right.number)
        ]
        if divisors:
            needs = (need, *((Of.VALUE, divisor) for divisor in divisors))
            yield Hazard("a division by zero", where, needs)


def _has_a_choice(pick: chance.Pick) -> Expression:
    """If this holds, a whole number lies between its ends."""
    ends: dict[str, Expression] = {"low": ex.Number(pick.low), "high": ex.Number(pick.high)}
    ends.update((formula.stands_for, formula.value) for formula in pick.formulas)
    has_whole_end = any(isinstance(end, ex.Number) and end.number % 1 == 0 for end in ends.values())
    width = ex.Operation(ends["high"], ex.Operator.MINUS, ends["low"])
    return ex.Operation(width, ex.Operator.AT_LEAST, ex.Number(0.0 if has_whole_end else 1.0))


def _refusals(wiring: Wiring) -> Iterator[Hazard]:
    """The actions that cannot always be done."""
    program = wiring.program
    regrafts = [a for a in program.actions if isinstance(a.term, act.Attach | act.Insert)]
    moved = {entry.node for entry in regrafts}
    for number, entry in enumerate(program.actions):
        if isinstance(term := entry.term, chance.Pick) and term.formulas:
            choosing = ((Of.EFFECT, number), (Of.VALUE, _has_a_choice(term)))
            yield Hazard("a Pick from no numbers", entry.where, choosing)
        elif isinstance(term, act.Attach | act.Insert):
            parent = program.node_numbers[term.other]
            if getattr(term, "holder", "") or not moved.isdisjoint(wiring.lineage(parent)):
                needs = ((Of.EFFECT, number), (Of.PRESENCE, entry.node), (Of.PRESENCE, parent))
                yield Hazard("a thing going under itself", entry.where, needs)


def _loops(setting: Setting) -> Iterator[Hazard]:
    needs = looping_needs(setting)
    if rules := [which for kind, which in needs if kind is Of.RULE]:
        yield Hazard("an endless loop", setting.program.rules[min(rules)].where, needs)
