"""Triggers as small machines. Each hears events, says whether it fires, and can say why not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...world.inputs import TICKS_PER_SECOND, ticks
from ...world.logic import triggers as tr
from ...world.logic.families import Trigger
from ...world.logic.keys import key_name
from ..actions.looks import show_number

Say: TypeAlias = Callable[[tr.Event], str]


@dataclass(frozen=True, eq=False, slots=True)
class Timeout:
    """The event that a `Not Intime` wait raises, for its own rule alone, when it runs out."""

    deadline: int


class Machine:
    def hear(self, event: tr.Event | Timeout, now: int) -> bool:
        raise NotImplementedError

    def reset(self) -> None:
        raise NotImplementedError

    def explain(self, now: int, say: Say) -> str:
        """What it has, or waits for, in words."""
        raise NotImplementedError


def canonical(event: tr.Event) -> tr.Event:
    return tr.Key(key_name(event.key)) if isinstance(event, tr.Key) else event


def describe(event: tr.Event) -> str:
    said = {k: show_number(v) if isinstance(v, float) else v for k, v in vars(event).items()}
    return event.phrase.format(**said)


def build(trigger: Trigger, schedule: Callable[[Timeout], None]) -> Machine:
    if isinstance(trigger, tr.Event):
        return _Simple(canonical(trigger))
    if isinstance(trigger, tr.Counted):
        return _Counter(trigger, build(trigger.left, schedule))
    assert isinstance(trigger, tr.Pair)
    sides = build(trigger.left, schedule), build(trigger.right, schedule)
    if isinstance(trigger, tr.Seq | tr.Intime | tr.NotIntime):
        return _Sequence(trigger, *sides, schedule)
    return _Logic(trigger, *sides)


@dataclass(slots=True)
class _Simple(Machine):
    event: tr.Event

    def hear(self, event: tr.Event | Timeout, now: int) -> bool:
        return event == self.event

    def reset(self) -> None:
        """It has no state."""

    def explain(self, now: int, say: Say) -> str:
        return f"waits until {say(self.event)}"


@dataclass(slots=True)
class _Counter(Machine):
    term: tr.Counted
    inner: Machine
    count: int = 0

    def hear(self, event: tr.Event | Timeout, now: int) -> bool:
        if not self.inner.hear(event, now):
            return False
        self.count += 1
        if isinstance(self.term, tr.FirstTimes):
            return self.count <= self.term.count
        self.count %= self.term.count
        return self.count == 0

    def reset(self) -> None:
        self.count = 0
        self.inner.reset()

    def explain(self, now: int, say: Say) -> str:
        wanted, left = self.term.count, self.term.left
        if isinstance(self.term, tr.FirstTimes):
            if self.count >= wanted:
                return f"has used up its {wanted} time{'s' * (wanted > 1)}"
            return f"{self.inner.explain(now, say)} ({wanted - self.count} of {wanted} left)"
        if isinstance(left, tr.Touch):
            return f"has {self.count} of {wanted} touches of {left.target}"
        return f"has {self.count} of {wanted}; {self.inner.explain(now, say)}"


@dataclass(slots=True)
class _Logic(Machine):
    """`And`, `Or`, `And Not` and `Exclusive Or`."""

    term: tr.Pair
    left: Machine
    right: Machine
    had_left: bool = False
    had_right: bool = False

    def hear(self, event: tr.Event | Timeout, now: int) -> bool:
        left, right = self.left.hear(event, now), self.right.hear(event, now)
        self.had_left |= left
        self.had_right |= right
        both = self.had_left and self.had_right
        match self.term:
            case tr.And() if both:
                self.had_left = self.had_right = False
                return True
            case tr.Or():
                return left or right
            case tr.AndNot():
                return left and not self.had_right
            case tr.ExclusiveOr():
                return (left or right) and not both
        return False

    def reset(self) -> None:
        self.had_left = self.had_right = False
        self.left.reset()
        self.right.reset()

    def explain(self, now: int, say: Say) -> str:
        left, right = self.left.explain(now, say), self.right.explain(now, say)
        match self.term:
            case tr.And() if self.had_left != self.had_right:
                return f"has one side; {right if self.had_left else left}"
            case tr.And():
                return f"{left}, and {right}"
            case tr.AndNot():
                return "blocked: its second side has happened" if self.had_right else left
            case tr.ExclusiveOr() if self.had_left and self.had_right:
                return "blocked: both sides have happened"
        return f"{left}, or {right}"


@dataclass(slots=True)
class _Sequence(Machine):
    """`Seq`, `Intime` and `Not Intime`: the left side starts a wait for the right."""

    term: Any
    left: Machine
    right: Machine
    schedule: Callable[[Timeout], None]
    wait: Timeout | None = None
    setback: str = ""

    def hear(self, event: tr.Event | Timeout, now: int) -> bool:
        negated = isinstance(self.term, tr.NotIntime)
        started = self.left.hear(event, now)
        self._expire(now)
        if event is self.wait:
            self._end("")
            return True
        if self.wait is not None and self.right.hear(event, now):
            self._end("its last wait was cancelled" if negated else "")
            if not negated:
                return True
        if started and (self.wait is None or not isinstance(self.term, tr.Seq)):
            self._end("")
            self.wait = Timeout(now + ticks(getattr(self.term, "seconds", 0.0)))
            if negated:
                self.schedule(self.wait)
        return False

    def _expire(self, now: int) -> None:
        if self.wait is not None and isinstance(self.term, tr.Intime) and now > self.wait.deadline:
            self._end("its time ran out")

    def _end(self, setback: str) -> None:
        self.wait, self.setback = None, setback
        self.right.reset()

    def reset(self) -> None:
        self._end("")
        self.left.reset()

    def explain(self, now: int, say: Say) -> str:
        self._expire(now)
        if self.wait is None:
            return "; ".join(filter(None, (self.setback, self.left.explain(now, say))))
        if isinstance(self.term, tr.Seq):
            return f"has its first part; {self.right.explain(now, say)}"
        waiting = f"waiting, {(self.wait.deadline - now) / TICKS_PER_SECOND:.1f} s left"
        return (
            waiting
            if isinstance(self.term, tr.NotIntime)
            else f"{waiting}; {self.right.explain(now, say)}"
        )
