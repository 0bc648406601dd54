"""What stands on the screen, over the scene, and the actions that tell and ask the visitor."""

from enum import StrEnum
from typing import Annotated, ClassVar, TypeAlias

from ..space.transforms import ONE, Vec3
from .effects import Effect, changes
from .expressions import (
    Highest,
    Lowest,
    Message,
    Number,
    TextVariable,
    Variable,
    Words,
    message_slot,
)
from .families import Action, Expression, Image, NodeName, SignalName
from .terms import Form, ListStyle, Slot, Term, kind


class ScreenPlace(StrEnum):
    TOP_LEFT = "top left"
    TOP = "top"
    TOP_RIGHT = "top right"
    LEFT = "left"
    CENTER = "center"
    RIGHT = "right"
    BOTTOM_LEFT = "bottom left"
    BOTTOM = "bottom"
    BOTTOM_RIGHT = "bottom right"


Placed: TypeAlias = Annotated[
    ScreenPlace, Slot(Form.CHOICE, "Place", "On the screen", choices=ScreenPlace)
]
Hidden: TypeAlias = Annotated[bool, Slot(Form.FLAG, "Start Hidden", "Wait for a rule to show it")]


class ScreenPart(Term):
    """Has a name, for `Show` and `Hide`."""

    noun: ClassVar[str] = "part of the screen"
    message: tuple[Expression, ...]
    place: ScreenPlace
    hidden: bool


@kind("Button", "[$hidden] ScreenButton @ $message [image $image] [at $place]")
class ScreenButton(ScreenPart):
    """A button, which raises `Touch`"""

    noun: ClassVar[str] = "screen button"
    message: Message = (Words("Button"),)
    image: Image = ""
    place: Placed = ScreenPlace.BOTTOM
    hidden: Hidden = False


@kind(
    "Slider",
    "[$hidden] ScreenSlider @ $message sets $target from $low to $high [step $step] [at $place]",
)
class ScreenSlider(ScreenPart):
    """A slider, which shows and sets a variable"""

    noun: ClassVar[str] = "screen slider"
    message: Message = (Words("Slider"),)
    target: Annotated[str, Slot(Form.NAME, "Variable", accepts=(Variable,))] = ""
    low: Lowest = 0.0
    high: Highest = 1.0
    step: Annotated[float, Slot(Form.NUMBER, "Step", "0 allows any value", minimum=0)] = 0.0
    place: Placed = ScreenPlace.BOTTOM
    hidden: Hidden = False


@kind(
    "Card",
    "[$hidden] ScreenCard @ { [title $title] [text $message] [image $image] [link $link] "
    "[on $node] [at $place] [$closable] }",
)
class ScreenCard(ScreenPart):
    """A label, note or end screen, at a place on the screen or pinned on an object"""

    noun: ClassVar[str] = "screen card"
    title: Annotated[tuple[Expression, ...], message_slot("Title")] = ()
    message: Message = ()
    image: Image = ""
    link: Annotated[str, Slot(Form.TEXT, "Link", "An http, https or mailto address")] = ""
    node: Annotated[str, Slot(Form.NODE, "Pinned On", optional=True)] = ""
    place: Placed = ScreenPlace.CENTER
    closable: Annotated[
        bool, Slot(Form.FLAG, "Closable", "It has a button that hides it and raises Touch")
    ] = False
    hidden: Hidden = False


class Setting(Term):
    """Holds for a whole world, which has at most one of each kind."""


@kind(
    "Theme",
    "ScreenTheme { [title $heading] [logo $logo] [color $ink] [background $paper] "
    "[accent $accent] }",
)
class ScreenTheme(Setting):
    """The title, logo and colours of all that is on the screen"""

    heading: Annotated[str, Slot(Form.TEXT, "Title")] = ""
    logo: Annotated[str, Slot(Form.FILE, "Logo", optional=True)] = ""
    ink: Annotated[Vec3, Slot(Form.COLOR, "Text", minimum=0)] = ONE
    paper: Annotated[Vec3, Slot(Form.COLOR, "Background", minimum=0)] = (0.01, 0.012, 0.016)
    accent: Annotated[Vec3, Slot(Form.COLOR, "Accent", minimum=0)] = (1.0, 0.6, 0.08)


@kind("Page", "Page { [$resumable] [origins $origins] }")
class PageSettings(Setting):
    """Whether a published page offers to resume a visit, and which sites may talk to it"""

    resumable: Annotated[
        bool, Slot(Form.FLAG, "Resumable", "Keep the whole visit, and offer to resume it")
    ] = False
    origins: Annotated[
        str,
        Slot(Form.TEXT, "Origins", "Sites that may read variables and send signals, with spaces"),
    ] = ""


# These three are written as their namesakes for nodes are. `passes.meanings` tells them apart.
PartName: TypeAlias = Annotated[str, Slot(Form.NAME, "Part", accepts=(ScreenPart,))]


@kind("Show on Screen")
class ShowOnScreen(Action):
    """Show a button, slider or card"""

    written_as = "Show"
    target: PartName = ""


@kind("Hide on Screen")
class HideOnScreen(Action):
    """Hide a button, slider or card"""

    written_as = "Hide"
    target: PartName = ""


@kind("On Screen")
class OnScreen(Expression):
    """Whether a button, slider or card is shown"""

    written_as = "shown"
    target: PartName = ""


@kind("Answer", "$message $signal")
class Answer(Term):
    """An answer, and the signal that it sends"""

    message: Message = (Words("OK"),)
    signal: SignalName = "Go"


@kind("Question", "Ask $message { $answers }")
class Ask(Action):
    """Ask a question, and send the signal of the answer. It runs until it is answered"""

    message: Message = (Words("Ready?"),)
    answers: Annotated[
        tuple[Answer, ...],
        Slot(Form.TERMS, "Answers", accepts=(Answer,), style=ListStyle.PARTS, fewest=1),
    ] = (Answer((Words("Yes"),), "Yes"), Answer((Words("No"),), "No"))


@kind("Question with Typed Answer", "Ask $message into $target")
class AskText(Action):
    """Ask a question, and put what is typed into a text variable. It runs until it is answered"""

    message: Message = (Words("Your name?"),)
    target: Annotated[str, Slot(Form.NAME, "Variable", accepts=(TextVariable,))] = ""


@changes(node=Effect.TEXT)
@kind("Write", "Write $node $message")
class Write(Action):
    """Set what a text object says"""

    node: NodeName = ""
    message: Message = (Words("Hello"),)


@kind("Report", "Report score $value of $total [passed $test]")
class ReportScore(Action):
    """Give the result to the visitor as a download, and to a learning system"""

    written_as = "Report"
    value: Annotated[Expression, Slot(Form.TERM, "Score", accepts=(Expression,))] = Number()
    total: Annotated[float, Slot(Form.NUMBER, "Out Of", minimum=0)] = 100.0
    test: Annotated[
        Expression | None, Slot(Form.TERM, "Passed", accepts=(Expression,), optional=True)
    ] = None
