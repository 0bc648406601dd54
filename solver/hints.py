"""What to do next: searched for from the moment in Play, and worked out ahead for a page."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ..engine.engine import Engine
from ..engine.logic.hints import moment_texts
from ..world.diagnostics import Report
from ..world.hints import NO_ADVICE, Advice, Clues, Gist, HintTable
from ..world.logic import actions as act
from ..world.logic import chance
from ..world.logic.expressions import Named
from ..world.logic.goals import Hint
from ..world.program import Program
from .counters import Counters
from .deeds import Deed
from .likeness import Likeness
from .limits import Allowance, SpentError
from .relevance import Of, Slice, Wiring
from .search import Found, Search
from .subjects import declared_goals
from .walking.careful import Careful
from .ways import Anywhere, Setting

MOST_ANSWERS = 20_000  # for one goal on a page
_TRIES_AHEAD = 150_000  # for one goal
_TRIES_FOR_A_PAGE = 450_000  # which its goals share
_TRIES_IN_PLAY = 40_000
_DRAWS = 6  # different ones that are compared, where chance has a say
_WAIT = Advice("Wait a moment.")
_STUCK = Advice("There is no way on from here.")


def _ways(program: Program, goal: str, tries: int, driven: frozenset[int]) -> Anywhere:
    logic = Slice(Wiring(program), Named(goal or declared_goals(program.world)[0]))
    setting = Setting(logic, 0, Allowance(most_steps=tries), driven=driven)
    return Careful(setting, strays=False) if setting.home else Anywhere(setting)


def _searched(ways: Anywhere, **options: Any) -> Search:
    """Long waits are slow to try, so they are tried only if there is no way without."""
    for patience in (0, math.inf):
        search = Search(ways, True, patience=patience, **options)
        with suppress(SpentError):
            sum(1 for _ in search.run(math.inf))
        if search.goal or not search.has_cut_waits:
            break
    return search


def _advice(deed: Deed | None) -> Advice:
    if deed is None:
        return _WAIT
    return Advice(f"{deed.verb.capitalize()} {deed.words}.", deed.node if deed.node >= 0 else None)


def _is_proof(search: Search) -> bool:
    """Whether a state from which it found no way has none."""
    is_plain = type(search.ways) is Anywhere and not search.trial.program.scripts
    is_sure = not (search.doubts or search.trial.program.page.origins)
    return is_plain and is_sure and search.is_complete and search.is_exact


class Adviser:
    """For `Engine.advise`. It keeps what it has learnt of the floor plan."""

    def __init__(self, engine: Engine, driven: frozenset[int] = frozenset()) -> None:
        self._engine, self._driven = engine, driven
        self._ways: dict[str, Anywhere] = {}
        self._known: dict[Hashable, Advice] = {}  # since rewinding plays a moment again

    def __call__(self, goal: str) -> Advice:
        moment = self._engine.snapshot()
        if (key := (goal, hash(moment))) not in self._known:
            if goal not in self._ways:
                self._ways[goal] = _ways(self._engine.program, goal, _TRIES_IN_PLAY, self._driven)
            allowance = self._ways[goal].setting.allowance
            allowance.steps = allowance.bytes_held = 0
            self._known[key] = self._first_step(_searched(self._ways[goal], origin=moment))
        return self._known[key]

    @staticmethod
    def _first_step(search: Search) -> Advice:
        if search.goal is None:
            return _STUCK if _is_proof(search) else NO_ADVICE
        deed, wait, _ = search.goal.plan()[0]
        return NO_ADVICE if search.goal.before is None else _advice(None if wait > 1 else deed)


def _clues(ways: Anywhere) -> Clues:
    part, wiring, program = ways.trial.part, ways.setting.wiring, ways.program
    likeness, counters = Likeness(ways.trial, True), Counters(part)
    terms = {action: program.actions[action].term for action in part[Of.TIMING]}
    picks = (t for t in terms.values() if isinstance(t, chance.Pick | chance.PickValue))
    drawn = {program.variable_numbers[term.target] for term in picks} & part[Of.VARIABLE]
    steady = sorted(part[Of.VARIABLE] - likeness.ticking - drawn)
    doors = ways.setting.rearranging.keys() & terms if ways.setting.home else set()
    phases = sorted(likeness.remembered | doors)
    nodes = {n for a in part[Of.EFFECT] for n, _ in wiring.effects(a)} & part[Of.PRESENCE]
    return Clues(
        gists=tuple(counters.gist(variable) or Gist(variable) for variable in steady),
        tests=tuple(likeness.tests),
        phases=tuple(
            action
            for action in phases
            if not isinstance(terms[action], act.Set) or program.actions[action].name
        ),
        running=tuple(sorted(terms.keys() - phases)),
        rules=tuple(sorted(part[Of.RULE])),
        nodes=tuple(sorted(nodes)),
        parts=tuple(sorted(part[Of.PART] - {None})),
        zones=tuple(ways.trial.watched),
        keys=tuple(sorted(part[Of.KEY])),
        drawn=tuple(sorted(drawn)),
    )


def _next_deeds(search: Search) -> Iterator[tuple[Found, Advice]]:
    """Of each state, the first step of its shortest way."""
    states = list(search.states.values())
    numbers = {id(found): number for number, found in enumerate(states)}
    best = {number: NO_ADVICE for number, found in enumerate(states) if found.is_goal}
    costs, pending = dict.fromkeys(best, (0, 0)), [((0, 0), number) for number in best]
    while pending:
        (deeds, waits), number = heapq.heappop(pending)
        for found, deed in states[number].sources if costs[number] == (deeds, waits) else ():
            cost, source = (deeds + (deed is not None), waits + (deed is None)), numbers[id(found)]
            if source not in costs or cost < costs[source]:
                costs[source], best[source] = cost, _advice(deed)
                heapq.heappush(pending, (cost, source))
    for number, found in enumerate(states):
        if not found.is_goal and (number in best or _is_proof(search)):
            yield found, best.get(number, _STUCK)


def _seeds(ways: Anywhere, clues: Clues) -> list[int]:
    """Some that draw differently at the start, or else the first few."""
    if not ways.trial.part[Of.CHANCE]:
        return [0]
    by_draw: dict[Hashable, int] = {}
    for seed in range(20 * _DRAWS):
        ways.trial.begin(seed, frozenset())
        by_draw.setdefault(moment_texts(ways.trial.evaluate, clues)[1], seed)
    return list(by_draw.values())[:_DRAWS] if len(by_draw) > 1 else list(range(_DRAWS))


def _table(program: Program, goal: str, tries: int, report: Report) -> HintTable:
    ways = _ways(program, goal, tries, frozenset())
    clues, name = _clues(ways), goal or declared_goals(program.world)[0]
    seeds, is_cut = _seeds(ways, clues), False
    heard: defaultdict[str, dict[int, Advice]] = defaultdict(dict)  # by each seed
    exact: defaultdict[tuple[str, str], dict[int, Advice]] = defaultdict(dict)
    for count, seed in enumerate(seeds, 1):
        ways.setting.seed = seed
        ways.setting.allowance.most_steps = tries * count // len(seeds)
        mark = partial(moment_texts, ways.trial.evaluate, clues)
        search = _searched(ways, goes_on=True, mark=mark)
        is_cut |= not search.is_complete
        for found, advice in _next_deeds(search):
            heard[found.mark[0]].setdefault(seed, advice)
            exact[found.mark].setdefault(seed, advice)
    answers = {
        text: next(iter(said.values()))
        for text, said in heard.items()
        if len(set(said.values())) == 1 and 2 * len(said) > len(seeds)
    }
    open_to_chance = heard.keys() - answers
    for (text, drawn), said in exact.items():
        if text in open_to_chance and len(set(said.values())) == 1:
            answers[drawn] = next(iter(said.values()))
    if is_cut or len(answers) > MOST_ANSWERS:
        kept = min(len(answers), MOST_ANSWERS)
        report.warn(f"'{name}' has too many states to work out every hint; the page has {kept:,}")
    elif not set(answers.values()) - {_STUCK}:
        report.warn(f"no way to '{name}' was found, so the page has no hint for it")
    if open_to_chance and len(seeds) == _DRAWS:
        report.warn(f"the page has no hint toward '{name}' where the next step depends on chance")
    rows, advice_numbers = list(answers.items())[:MOST_ANSWERS], dict[Advice, int]()
    numbered = [(text, advice_numbers.setdefault(a, len(advice_numbers))) for text, a in rows]
    return HintTable(goal, clues, tuple(advice_numbers), tuple(numbered))


def hint_tables(program: Program, report: Report) -> tuple[HintTable, ...]:
    goals = dict.fromkeys(term.target for term in program.terms() if isinstance(term, Hint))
    tries = min(_TRIES_AHEAD, _TRIES_FOR_A_PAGE // max(len(goals), 1))
    return tuple(_table(program, goal, tries, report) for goal in goals)
