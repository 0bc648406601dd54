"""What is on the screen now, with its texts filled in. It changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from ...world.diagnostics import RunError
from ...world.logic.families import Expression
from ...world.logic.hands import Carry
from ...world.logic.screen import Ask, AskText, ScreenCard, ScreenPart, ScreenSlider
from ...world.logic.values import show_value
from ..sensing.visitor import is_on_screen, open_question
from ..space.avatar import carried_things
from .expressions import Interpreter


class Readout(NamedTuple):
    """A shown variable."""

    text: str
    fraction: float | None  # of its bar, if it has one


class ShownPart(NamedTuple):
    name: str
    term: ScreenPart
    title: str
    text: str
    value: float  # of a slider


class Question(NamedTuple):
    run: int  # differs each time that one is asked
    text: str
    answers: tuple[str, ...]  # none, if the answer is typed


class CarriedThing(NamedTuple):
    name: str
    label: str
    image: str
    is_chosen: bool


class Screen:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._stage = interpreter, interpreter.stage
        self._program, self._state = interpreter.program, interpreter.state

    def readouts(self) -> list[Readout]:
        found = []
        for entry, value in zip(self._program.variables, self._state.variables, strict=True):
            if entry.shown:
                text = self._text(entry.caption) or f"{entry.name}: {show_value(value)}"
                fraction = min(max(float(value) / entry.full, 0.0), 1.0) if entry.full else None
                found.append(Readout(text, fraction))
        return found

    def parts(self) -> list[ShownPart]:
        found = []
        for number, entry in enumerate(self._program.parts):
            if is_on_screen(self._stage, number):
                term, value = entry.term, 0.0
                if isinstance(term, ScreenSlider):
                    value = float(
                        self._state.variables[self._program.variable_numbers[term.target]]
                    )
                title = self._text(term.title) if isinstance(term, ScreenCard) else ""
                found.append(ShownPart(entry.name, term, title, self._text(term.message), value))
        return found

    def question(self) -> Question | None:
        if (run := open_question(self._stage)) is None:
            return None
        term = self._program.actions[run.action].term
        assert isinstance(term, Ask | AskText)
        answers = term.answers if isinstance(term, Ask) else ()
        return Question(
            run.number, self._text(term.message), tuple(self._text(a.message) for a in answers)
        )

    def things(self) -> list[CarriedThing]:
        program, found = self._program, []
        for node in carried_things(self._stage.graph):
            term = program.actions[self._state.taken[node].action].term
            assert isinstance(term, Carry)
            label = term.text or program.nodes[program.originals.get(node, node)].name
            found.append(CarriedThing(term.node, label, term.image, node == self._state.chosen))
        return found

    def _text(self, message: Sequence[Expression]) -> str:
        """A fault must not stop the run here, since a run without a screen would not stop."""
        try:
            return self._interpreter.text(message, has_lines=True)
        except RunError:
            return "?"
