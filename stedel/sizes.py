"""The limits on how many there are of a kind of thing, and on how large one is."""

from collections.abc import Iterable

from ..world.diagnostics import Report
from ..world.logic import screen
from ..world.logic.expressions import Quote, TextVariable
from ..world.logic.goals import Goal
from ..world.logic.rules import Declaration
from ..world.logic.terms import Term
from ..world.logic.values import LONGEST_TEXT

MAX_ANSWERS = 100  # to one question
MAX_GOALS = 100  # each is searched for whenever a page is published
MAX_SCREEN_PARTS = 2000
SMALLEST_STEP = 1e-12  # of a slider

_COUNTED: tuple[tuple[type[Term], int, str], ...] = (
    (Goal, MAX_GOALS, "goals"),
    (screen.ScreenPart, MAX_SCREEN_PARTS, "buttons, sliders and cards"),
)


def size_fault(term: Term) -> str:
    match term:
        case Quote(text=text) | TextVariable(text=text) if len(text) > LONGEST_TEXT:
            return f"a text has more than {LONGEST_TEXT:,} letters"
        case screen.Ask() if len(term.answers) > MAX_ANSWERS:
            return f"a question has more than {MAX_ANSWERS} answers"
        case screen.ScreenSlider() if 0 < term.step < SMALLEST_STEP:
            return f"a slider's step is below {SMALLEST_STEP:g}; write 0 to allow any value"
    return ""


def check_counts(declarations: Iterable[Declaration], report: Report) -> None:
    """The error is at the first one too many."""
    live = [found for found in declarations if not found.muted]
    for kind, most, nouns in _COUNTED:
        for found in [found for found in live if isinstance(found.term, kind)][most : most + 1]:
            report.error(f"the world has more than {most:,} {nouns}", found.note.where)
