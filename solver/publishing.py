"""What the solver adds to publishing."""

from dataclasses import replace

from ..world.diagnostics import Report
from ..world.hints import HintTable
from ..world.logic.expressions import Named
from ..world.program import Program
from .hints import hint_tables
from .inquiry import Answer
from .limits import Allowance, finished
from .solving import solve
from .subjects import Subject, declared_goals
from .wording import stuck

_QUICK_LOOK = 8000  # tries, which take about a second


def prepare_page(program: Program, report: Report) -> tuple[HintTable, ...]:
    """Work out its hints, and mention what a quick look finds wrong with its goals."""
    subject = replace(Subject.of(program), plays_clips=True)
    goals = declared_goals(program.world)
    for goal in goals:
        allowance = Allowance(most_steps=_QUICK_LOOK // len(goals))
        verdict = finished(solve(subject, Named(goal), allowance, dead_ends=True))
        if verdict.dead_end is not None:
            report.warn(f"{goal}: {stuck(verdict.dead_end)}")
        elif verdict.answer is Answer.NO:
            report.warn(f"{goal}: Cannot be won.")
    return hint_tables(program, report)
