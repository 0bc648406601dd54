"""A verdict in words, and its input as a file."""

from collections.abc import Iterator

from ..io.inputs import print_inputs
from ..world.inputs import TICKS_PER_SECOND
from ..world.logic.values import show_clock, show_number
from ..world.space.transforms import Up
from .inquiry import Answer, Verdict
from .replay import Route

_NOTABLE_WAIT = 3.0  # seconds
_MOST_DEEDS = 6  # in one sentence


def steps(count: int) -> str:
    return f"{count} step{'s' * (count != 1)}"


def seconds(tick: int) -> str:
    """As an input file has it."""
    return f"{round(tick / TICKS_PER_SECOND, 4):.10g}"


def _doings(route: Route) -> str:
    said = [f"{deed.verb.gerund} {deed.words}" for _, deed in route.deeds]
    if len(said) > _MOST_DEEDS:
        said[: 1 - _MOST_DEEDS] = [steps(len(said) + 1 - _MOST_DEEDS)]
    wait = (route.end - (route.deeds[-1][0] if route.deeds else 0)) / TICKS_PER_SECOND
    if wait >= _NOTABLE_WAIT or not said:
        said.append(f"waiting {show_clock(wait) if wait >= 60 else show_number(wait) + ' s'}")
    return ", then ".join(said)


def reachability(verdict: Verdict) -> str:
    assert verdict.way is not None
    count = len(verdict.way.deeds)
    said = f"Can be won in {steps(count)}." if count else "Is won without doing anything."
    return said + " A shorter way is not ruled out." * (not verdict.is_shortest)


def stuck(dead_end: Route) -> str:
    return f"A visitor is stuck for good after {_doings(dead_end)}."


def doubt(verdict: Verdict) -> str:
    question = "a visitor can get stuck" if verdict.way else "it can be won"
    return f"It is not known whether {question}: {'; '.join(verdict.doubts)}."


def sentences(verdict: Verdict, dead_ends: bool) -> Iterator[str]:
    if verdict.way is not None:
        yield reachability(verdict)
    if verdict.answer is Answer.UNKNOWN:
        yield doubt(verdict)
    elif verdict.answer is Answer.NO:
        yield stuck(verdict.dead_end) if verdict.dead_end else "Cannot be won."
    elif dead_ends:
        yield "A visitor cannot get stuck."


def listing(route: Route | None) -> Iterator[str]:
    for number, (tick, deed) in enumerate(route.deeds if route else (), 1):
        yield f"{number}. At {show_number(tick / TICKS_PER_SECOND)} s, {deed}"


def input_text(route: Route, up: Up, heading: str, holds: str = "") -> str:
    """With what `holds` at its end, the file is also a kept run."""
    comments = "".join(f"# {' '.join(line.split())}\n" for line in (heading, *listing(route)))
    end = f"At {seconds(route.end)} s: {holds}" if holds else f"It ends at {seconds(route.end)} s."
    axes = f"Up {up}\n" * any(hasattr(entry.input, "eye") for entry in route.entries)
    return f"{comments}{axes}{print_inputs(route.entries)}# {end}\n"
