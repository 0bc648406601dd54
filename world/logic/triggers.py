"""Simple events, and the operators that build triggers from them."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeAlias

from .expressions import Condition, VariableName
from .families import ControlledName, Detector, KeyName, Measuring, NodeName, SignalName, Trigger
from .screen import ScreenButton, ScreenCard
from .sensors import (
    CollisionSensor,
    DetectCollision,
    DragSensor,
    PointerSensor,
    ProximitySensor,
    TouchSensor,
    VisibilitySensor,
)
from .terms import Form, Slot, kind


class Event(Trigger):
    """A simple event. The engine raises these same values, so equal events are the same event."""

    # How a sentence says it, with the fields in braces.
    phrase: ClassVar[str] = ""

    @property
    def trace_name(self) -> str:
        """Its first field, as text."""
        first = next(iter(vars(self).values()), "")
        return first if isinstance(first, str) else f"{first:g}"


Touchable: TypeAlias = Annotated[
    str, Slot(Form.NAME, "Sensor", accepts=(TouchSensor, ScreenButton, ScreenCard))
]
Hovered: TypeAlias = Annotated[str, Slot(Form.NAME, "Sensor", accepts=(PointerSensor,))]
Dragged: TypeAlias = Annotated[str, Slot(Form.NAME, "Sensor", accepts=(DragSensor,))]
Zone: TypeAlias = Annotated[str, Slot(Form.NAME, "Sensor", accepts=(ProximitySensor, Detector))]
Seen: TypeAlias = Annotated[str, Slot(Form.NAME, "Sensor", accepts=(VisibilitySensor,))]
Delay: TypeAlias = Annotated[float, Slot(Form.NUMBER, "Seconds", minimum=0)]


@kind("Touch", "Touch $target")
class Touch(Event):
    """The visitor clicks a touch sensor or a button, or closes a card"""

    phrase = "{target} is clicked"
    target: Touchable = ""


@kind("Start", "Startup")
class Startup(Event):
    """The run begins or restarts"""

    phrase = "the run starts"


@kind("Enter", "Enter $target")
class Enter(Event):
    """The avatar enters a sensor's box, or a detector's objects come near or begin to touch"""

    phrase = "something enters {target}"
    target: Zone = ""


@kind("Exit", "Exit $target")
class Exit(Event):
    """The avatar leaves a sensor's box, or a detector's objects part"""

    phrase = "something leaves {target}"
    target: Zone = ""


@kind("Objects Touch", "DetectedCollision $target")
class DetectedCollision(Event):
    """Raised on every tick in which a detector's objects touch"""

    phrase = "{target} detects a hit"
    target: Annotated[str, Slot(Form.NAME, "Detector", accepts=(DetectCollision,))] = ""


@kind("Distance Changes", "DetectedDistance $target")
class DetectedDistance(Event):
    """A detector's first check, and each one that finds another distance, to the millimetre"""

    phrase = "the distance of {target} changes"
    target: Measuring = ""


@kind("Avatar Bumps", "Collide $target")
class Collide(Event):
    """The avatar begins to touch a collision sensor's object"""

    phrase = "the avatar bumps {target}"
    target: Annotated[str, Slot(Form.NAME, "Sensor", accepts=(CollisionSensor,))] = ""


@kind("Comes into View", "Visible $target")
class Visible(Event):
    """A visibility sensor's box enters the view"""

    phrase = "{target} comes into view"
    target: Seen = ""


@kind("Goes out of View", "NotVisible $target")
class NotVisible(Event):
    """A visibility sensor's box leaves the view"""

    phrase = "{target} goes out of view"
    target: Seen = ""


@kind("Pointer Over", "Hover $target")
class Hover(Event):
    """The pointer comes onto a touch sensor"""

    phrase = "the pointer comes onto {target}"
    target: Hovered = ""


@kind("Pointer Off", "Unhover $target")
class Unhover(Event):
    """The pointer leaves a touch sensor"""

    phrase = "the pointer leaves {target}"
    target: Hovered = ""


@kind("Key", "Key $key")
class Key(Event):
    """The visitor presses a key"""

    phrase = "key {key} is pressed"
    key: KeyName = "SPACE"


@kind("Key Up", "KeyUp $key")
class KeyUp(Event):
    """The visitor lets a key go"""

    phrase = "key {key} is let go"
    key: KeyName = "SPACE"


@kind("Grab", "Grab $target")
class Grab(Event):
    """The visitor takes hold of a drag sensor"""

    phrase = "{target} is grabbed"
    target: Dragged = ""


@kind("Let Go", "LetGo $target")
class LetGo(Event):
    """The visitor lets a drag sensor go"""

    phrase = "{target} is let go"
    target: Dragged = ""


@kind("Thing Is Used", "Used $node on $target")
class Used(Event):
    """The visitor clicks a touch sensor with a carried thing chosen. It replaces that `Touch`"""

    phrase = "{node} is used on {target}"
    node: NodeName = ""
    target: Annotated[str, Slot(Form.NAME, "Sensor", accepts=(TouchSensor,))] = ""

    @property
    def trace_name(self) -> str:
        return f"{self.node} on {self.target}"


@kind("Action Finishes", "Finished $target")
class Finished(Event):
    """An action reaches its end"""

    phrase = "{target} finishes"
    target: ControlledName = ""


@kind("Action Starts", "Started $target")
class Started(Event):
    """An action begins a fresh run"""

    phrase = "{target} starts"
    target: ControlledName = ""


@kind("Action Is Back", "Reversed $target")
class Reversed(Event):
    """An action has run backwards to its start"""

    phrase = "{target} is back"
    target: ControlledName = ""


@kind("Action Passes", "Passed $target at $fraction")
class Passed(Event):
    """An action, running forward, passes a fraction of its time"""

    phrase = "{target} passes {fraction}"
    target: ControlledName = ""
    fraction: Annotated[float, Slot(Form.NUMBER, "Fraction", minimum=0, maximum=1)] = 0.5


@kind("At a Time", "Time $seconds sec")
class Time(Event):
    """The clock reaches a time"""

    phrase = "the clock reaches {seconds} s"
    seconds: Delay = 1.0


@kind("Every", "Every $seconds sec")
class Every(Event):
    """Raised again and again, first after one interval"""

    phrase = "another {seconds} s has passed"
    seconds: Delay = 1.0


@kind("Becomes True", "Becomes $target")
class Becomes(Event):
    """A condition turns true"""

    phrase = "{target} becomes true"
    target: Annotated[str, Slot(Form.NAME, "Condition", accepts=(Condition,))] = ""


@kind("Variable Changes", "Changed $target")
class Changed(Event):
    """A variable gets a different value"""

    phrase = "{target} changes"
    target: VariableName = ""


@kind("Copy Is Made", "Spawned $node")
class Spawned(Event):
    """`Spawn` makes a copy of an object. In this rule, the object's name means the copy"""

    phrase = "a copy of {node} is made"
    node: NodeName = ""


@kind("Signal", "Signal $signal")
class Signal(Event):
    """An action, an answer, a receiver or a host page sends a signal"""

    phrase = "signal {signal} is sent"
    signal: SignalName = "Go"


@kind("Size Changes", "Resized $node")
class Resized(Event):
    """Raised on every tick in which an action scales or resizes an object"""

    phrase = "{node} changes size"
    node: NodeName = ""


@kind("Look Changes", "Restyled $node")
class Restyled(Event):
    """Raised on every tick in which an object's colour, material or visibility changes"""

    phrase = "{node} changes its look"
    node: NodeName = ""


@kind("End", "Shutdown")
class Shutdown(Event):
    """The run ends"""

    phrase = "the run ends"


Side: TypeAlias = Annotated[Trigger, Slot(Form.TERM, "Trigger", accepts=(Trigger,))]


@dataclass(frozen=True)
class Pair(Trigger):
    """An operator between two triggers."""

    word: ClassVar[str] = ""
    left: Side = Touch()
    right: Side = Touch()


@kind("and")
class And(Pair):
    """Both have happened, in either order"""

    word = "And"


@kind("or")
class Or(Pair):
    """Either happens"""

    word = "Or"


@kind("and then")
class Seq(Pair):
    """The second happens after the first"""

    word = "Seq"


@kind("and then within")
class Intime(Pair):
    """The second happens in time after the newest first"""

    word = "Intime"
    seconds: Delay = 2.0


@kind("and not within")
class NotIntime(Pair):
    """The time after the newest first runs out without the second"""

    word = "Not Intime"
    seconds: Delay = 2.0


@kind("but not after")
class AndNot(Pair):
    """The first happens, and the second has not yet"""

    word = "And Not"


@kind("or else")
class ExclusiveOr(Pair):
    """Either happens, until both have"""

    word = "Exclusive Or"


@dataclass(frozen=True)
class Counted(Trigger):
    left: Side = Touch()
    count: Annotated[int, Slot(Form.COUNT, "Times", minimum=1)] = 2


@kind("times")
class Times(Counted):
    """Every n-th time that it happens"""


@kind("first times only")
class FirstTimes(Counted):
    """The first n times that it happens, then never"""
