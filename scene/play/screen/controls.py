"""Turns clicks and keys on the screen into a visitor's input."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy

from ....engine.view import RunView
from ....world.inputs import Adjust, Choose, Input, Reply
from ....world.logic.screen import ScreenCard, ScreenPlace
from ...blender.journal import Journal
from .layout import ScreenLayout
from .marks import Clickable, Mark, Rectangle, SliderRail, WebLink

_LONGEST_ANSWER = 500


class ScreenControls:
    """Places are pixels of the view's region. `send` gets the input."""

    def __init__(self, view: RunView, journal: Journal, send: Callable[[Input], None]) -> None:
        self.view, self._send = view, send
        self.images = _load_images(view, journal)
        self._aspects = {file: i.size[0] / i.size[1] for file, i in self.images.items()}
        self.marks: list[Mark] = []  # as last drawn, which is what the user aims at
        self.typed = ""
        self._asked: int | None = None
        self._is_answered = False  # though the run may not have heard it yet
        self._rail: tuple[Rectangle, SliderRail] | None = None
        self._slid: Adjust | None = None
        self._asks_for_pointer = self._is_switched = False

    def update(self) -> None:
        """After the run has gone on."""
        question, parts = self.view.screen.question(), self.view.screen.parts()
        if (asked := question.run if question else None) != self._asked:
            self._asked, self.typed, self._is_answered = asked, "", False
        asks = question is not None or any(
            part.term.closable and not part.term.node
            if isinstance(part.term, ScreenCard)
            else part.term.place is ScreenPlace.CENTER
            for part in parts
        )
        if asks != self._asks_for_pointer:
            self._asks_for_pointer, self._is_switched = asks, False

    def take_over(self) -> None:
        """The run has gone to another moment."""
        self._is_answered, self._rail = False, None

    def arrange(
        self,
        area: Rectangle,
        scale: float,
        pixel_of: Callable[[int], tuple[float, float] | None],
        news: str = "",
    ) -> list[Mark]:
        layout = ScreenLayout(self.view, self._aspects, pixel_of, self.typed, news)
        self.marks = layout.marks(area, scale)
        return self.marks

    @property
    def has_pointer(self) -> bool:
        """Whether the mouse points, even for a visitor who walks."""
        return self._asks_for_pointer != self._is_switched

    def switch_pointer(self) -> None:
        self._is_switched = not self._is_switched

    @property
    def is_typing(self) -> bool:
        question = self.view.screen.question()
        return question is not None and not question.answers

    def mark_at(self, x: float, y: float) -> tuple[Rectangle, Clickable] | None:
        found = ((box, what) for box, what in reversed(self.marks) if isinstance(what, Clickable))
        return next((mark for mark in found if mark[0].holds(x, y)), None)

    def click(self, x: float, y: float) -> None:
        box, (deed,) = self.mark_at(x, y) or (Rectangle(0, 0, 0, 0), Clickable())
        if isinstance(deed, WebLink):
            bpy.ops.wm.url_open(url=deed.url)
        elif isinstance(deed, SliderRail):
            self._rail, self._slid = (box, deed), None
            self.slide(x)
        elif isinstance(deed, Reply):
            self._answer(deed.text)
        elif deed is not None:
            self._send(deed)

    def slide(self, x: float) -> None:
        if self._rail is not None:
            box, (slider, low, high) = self._rail
            fraction = round(min(max((x - box.left) / box.width, 0), 1), 3)
            deed = Adjust(
                slider, float(f"{low + (high - low) * fraction:.12g}")
            )  # as files hold it
            if deed != self._slid:
                self._slid = deed
                self._send(deed)

    def let_go(self) -> None:
        self._rail = None

    def type(self, text: str) -> None:
        kept = "".join(
            letter for letter in text if unicodedata.category(letter) not in ("Cc", "Cs")
        )
        self.typed = unicodedata.normalize("NFC", self.typed + kept)[:_LONGEST_ANSWER]

    def erase(self) -> None:
        self.typed = self.typed[:-1]

    def submit(self) -> None:
        self._answer(self.typed)

    def answer_by_number(self, number: int) -> bool:
        """False if there is no such answer."""
        question = self.view.screen.question()
        if is_offered := question is not None and 0 < number <= len(question.answers):
            self._answer(str(number))
        return is_offered

    def choose_by_number(self, number: int) -> None:
        for thing in self.view.screen.things()[number - 1 : number] if number else ():
            self._send(Choose("" if thing.is_chosen else thing.name))

    def _answer(self, text: str) -> None:
        """A second click before the next tick must not answer the question behind this one."""
        if not self._is_answered:
            self._is_answered = True
            self._send(Reply(text))


def _load_images(view: RunView, journal: Journal) -> dict[str, Any]:
    """By the name that the logic has for each. A missing one has been warned of."""
    program, images = view.program, {}
    names = {program.theme.logo, *(getattr(term, "image", "") for term in program.terms())}
    for name in names:
        if (resource := program.world.resources.get(name)) and resource.file:
            with suppress(RuntimeError):
                journal.created.append(image := bpy.data.images.load(str(resource.file)))
                images[name] = image
    return {name: image for name, image in images.items() if image.size[1]}
