"""Finds the rules that may set each other off within one tick."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from graphlib import CycleError, TopologicalSorter

from ..engine.logic.expressions import Interpreter
from ..world.logic import chance
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from .relevance import OF_ACTIONS, Need, Of, Slice
from .ways import Setting

_RAISED_BY_RULES = (tr.Signal, tr.Changed, tr.Becomes, tr.Spawned, tr.Resized, tr.Restyled)


def looping_needs(setting: Setting) -> tuple[Need, ...]:
    """All that lies on a circle of causes, or between two."""
    program, causes = setting.program, _ImmediateCauses(setting)
    graph: dict[Need, list[Need]] = {}
    for need in (pending := [(Of.RULE, number) for number in program.rules]):
        if need not in graph:
            graph[need] = list(causes.of(need))
            pending += graph[need]
    backward: defaultdict[Need, list[Need]] = defaultdict(list)
    for need, sources in graph.items():
        for source in sources:
            backward[source].append(need)
    looping = _behind_cycles(graph) & _behind_cycles(backward)
    return tuple(need for need in graph if need in looping)


def _behind_cycles(graph: Mapping[Need, list[Need]]) -> set[Need]:
    sorter, left = TopologicalSorter(graph), set(graph)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        left.difference_update(ready)
        sorter.done(*ready)
    return left


class _ImmediateCauses:
    """What can bring something about with no tick in between."""

    def __init__(self, setting: Setting) -> None:
        self.program, self.wiring = setting.program, setting.wiring
        self._slice = Slice(self.wiring, ex.Number())
        self._player = Interpreter(setting.stage).player
        self._takes_time = cache(self._always_takes_time)

    def _always_takes_time(self, action: int) -> bool:
        entry = self.program.actions[action]
        if self.wiring.can_be_undone(action):  # turned round at one of its ends, it takes none
            return False
        if entry.lanes is not None:
            is_picked = isinstance(entry.term, chance.PickAction)
            return (all if is_picked else any)(map(self._takes_time, self.wiring.members(action)))
        formulas = getattr(entry.term, "formulas", ())
        is_computed = any(formula.stands_for == "seconds" for formula in formulas)
        return not is_computed and self._player.period(action) != 0

    def _comes_at_once(self, action: int, group: int) -> bool:
        lanes = (lane for lane in self.program.actions[group].lanes or () if action in lane)
        return any(not any(map(self._takes_time, lane[: lane.index(action)])) for lane in lanes)

    def of(self, need: Need) -> Iterator[Need]:
        kind, which = need
        causes = self.wiring.causes.get(need, ())
        match kind:
            case Of.RULE:
                yield from (n for n in self._slice.sources(*need) if n[0] is Of.EVENT)
            case Of.EFFECT | Of.TIMING:
                yield from [(Of.CONTROLS, which)] * (not self._takes_time(which))
            case Of.CONTROLS:
                for by, number in causes:
                    if by is Of.RULE:
                        yield by, number
                    elif by is Of.TIMING and self._comes_at_once(which, number):
                        yield Of.CONTROLS, number
            case Of.EVENT if isinstance(which, tr.Started):
                yield from (
                    (Of.CONTROLS, n) for by, n in self._slice.sources(*need) if by is Of.TIMING
                )
            case Of.EVENT if not isinstance(which, (*_RAISED_BY_RULES, *OF_ACTIONS)):
                pass  # the visitor, the clock or a sensor raises it, once in a tick
            case Of.CONDITION:  # an action's phase changes as soon as it is controlled
                for by, number in self._slice.sources(*need):
                    yield Of.CONTROLS if by is Of.TIMING else by, number
            case _:
                yield from (*causes, *self._slice.sources(*need))
