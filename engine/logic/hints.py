"""Looks up the hint for a moment."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...world.diagnostics import RunError
from ...world.hints import NO_ADVICE, Advice, Clues, Gist
from ...world.logic.expressions import Phase
from ...world.logic.families import Expression
from ...world.logic.values import Value, show_value
from ..space.avatar import carried_things
from .expressions import Interpreter
from .triggers import Waiting


def gist_of(gist: Gist, values: Sequence[Value]) -> Value:
    value = values[gist.variable]
    if not isinstance(value, str):
        value = value if gist.low is None else max(value, gist.low)
        return value if gist.high is None else min(value, gist.high)
    if not gist.is_code:
        return value
    codes = (*gist.words, *(str(values[other]) for other in gist.others))
    for number, code in enumerate(codes):
        if code.startswith(value):
            return f"{len(value)} of {number}"
    return f"{len(value) if gist.high is None else min(len(value), int(gist.high))} wrong"


def _holds(interpreter: Interpreter, test: Expression) -> bool:
    try:
        return interpreter.value(test) != 0
    except RunError:
        return False


def _cell(cell: Any, clock: int) -> float:
    """0 is as it starts."""
    if isinstance(cell, Waiting):
        return cell.until is not None and not 0 < cell.until.deadline < clock
    return float(cell[0] + 2 * cell[1] if isinstance(cell, tuple) else cell)


def _marks(interpreter: Interpreter, clues: Clues) -> Iterator[Value]:
    state, playback = interpreter.state, interpreter.player.playback
    yield from (gist_of(gist, state.variables) for gist in clues.gists)
    yield from (_holds(interpreter, test) for test in clues.tests)
    yield from (playback(action).phase.value for action in clues.phases)
    yield from (playback(action).phase is Phase.RUNNING for action in clues.running)
    for rule in clues.rules:
        cells = state.rules[rule].cells if rule in state.rules else ()
        marks = [show_value(_cell(cell, state.clock)) for cell in cells]
        yield " ".join(marks) if set(marks) - {"0"} else ""
    carried = carried_things(interpreter.stage.graph)
    yield from ("carried" if n in carried else state.presence[n].value for n in clues.nodes)
    yield from (state.on_screen[part] for part in clues.parts)
    yield from (bool(state.inside[zone]) for zone in clues.zones)
    yield from (key in state.held for key in clues.keys)


def moment_texts(interpreter: Interpreter, clues: Clues) -> tuple[str, str]:
    """Without what chance has drawn, and with it."""
    text = "|".join(map(show_value, _marks(interpreter, clues)))
    drawn = (show_value(interpreter.state.variables[variable]) for variable in clues.drawn)
    return text, "|".join((text, *drawn))


def look_up(interpreter: Interpreter, goal: str) -> Advice:
    for table in interpreter.program.hints:
        if table.goal == goal:
            answers = dict(table.answers)
            for text in moment_texts(interpreter, table.clues):
                if text in answers:
                    return table.advice[answers[text]]
    return NO_ADVICE
