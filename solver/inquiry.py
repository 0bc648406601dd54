"""What the two questions about a goal share: the replay, the bounds and the doubts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from ..engine.engine import Snapshot
from ..world.logic.actions import Animate
from ..world.logic.families import Expression
from ..world.logic.triggers import Signal
from .bounds import Bounds, can_hold
from .deeds import name_of
from .limits import Allowance
from .relevance import Of, Slice, Wiring
from .replay import Actor, Route
from .search import Found, Search
from .subjects import Subject, python_receivers
from .trial import Trial
from .walking.generous import Generous
from .ways import Anywhere, Setting

S = TypeVar("S", bound=Search)

FIRST_TURN, LONGEST_TURN = 2000, 40_000  # tries that a search gets before another has its turn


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


def told(found: Found) -> str:
    return ", ".join(str(step.deed) for step in found.plan()[:-1][:8]) or "wait"


class Inquiry:
    def __init__(self, subject: Subject, goal: Expression, allowance: Allowance, seed: int) -> None:
        self.subject, self.program = subject, subject.program
        wiring = Wiring(self.program)
        is_scripted = subject.trust and self.program.scripts
        logic = Slice(wiring, goal, wiring.everything() if is_scripted else ())
        self.setting = Setting(logic, seed, allowance, subject.trust, subject.driven)
        self.verdict = Verdict()
        self.unseen = list(self._unseen_forces(logic))
        self.doubts: dict[str, None] = {}
        self.searches: list[Search] = []

    def _unseen_forces(self, logic: Slice) -> Iterator[str]:
        """What can change the outcome in ways that no search follows to the end."""
        program = self.program
        for url in python_receivers(program):
            yield f"the Python receiver {url} could do anything"
        for node in sorted(logic.bodies)[:3]:
            yield f"free physics moves '{name_of(program, node)}'"
        played = {a.node for a in program.actions if isinstance(a.term, Animate)} & logic[Of.PLACE]
        driven = self.subject.driven & (logic[Of.PLACE] | logic[Of.PRESENCE])
        for node in sorted(driven | played if self.subject.plays_clips else driven)[:3]:
            yield f"Blender's own animation moves or hides '{name_of(program, node)}'"
        if program.page.origins and any(isinstance(event, Signal) for event in logic[Of.EVENT]):
            yield "a host page can send signals"

    def doubt(self, reasons: Iterable[str]) -> None:
        self.doubts.update(dict.fromkeys(reasons))

    def begun(self, search: S) -> S:
        self.searches.append(search)
        return search

    def widest(self) -> Anywhere:
        """The ways that rule out the most, and still nothing that a visitor can do."""
        return Generous(self.setting) if self.setting.home else Anywhere(self.setting)

    def act(self, found: Found, wins: bool, is_leisurely: bool) -> Route | str:
        """Play its way in the real engine. A text says why that failed."""
        with self.subject.started() as engine:
            actor = Actor(self.setting, engine, is_leisurely)
            return actor.act(found.plan(), wins) or actor.fault

    def is_ruled_out(self, origin: Snapshot | None) -> bool:
        logic, trial = self.setting.logic, Trial(self.setting.logic)
        if python_receivers(self.program) or self.subject.driven & logic[Of.PRESENCE]:
            return False
        if origin is not None:
            trial.adopt(origin)
        return not can_hold(Bounds(trial, bool(self.program.page.origins)).of(logic.goal))

    def is_thorough(self, search: Search) -> bool:
        """Whether a search has been through every state that its setting's logic has."""
        unseen = self._unseen_forces(search.ways.setting.logic)
        return search.is_complete and search.is_exact and not (search.doubts or any(unseen))
