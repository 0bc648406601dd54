"""Variables, conditions, and the expressions that they and rules are made of."""

from enum import StrEnum
from typing import Annotated, ClassVar, TypeAlias

from ..space.transforms import ONE, Vec3
from .families import (
    Computed,
    ControlledName,
    Expression,
    KeyName,
    Measuring,
    NodeName,
    OtherNode,
    Valued,
)
from .terms import Form, ListStyle, Slot, kind


@kind("Number")
class Number(Expression):
    number: Annotated[float, Slot(Form.NUMBER, "Value")] = 0.0


@kind("Words")
class Words(Expression):
    """The fixed part of a message."""

    text: Annotated[str, Slot(Form.TEXT, "Text")] = ""


def message_slot(label: str) -> Slot:
    tip = "Values in {braces} are filled in"
    return Slot(Form.TERMS, label, tip, accepts=(Words, Expression), style=ListStyle.MESSAGE)


Message: TypeAlias = Annotated[tuple[Expression, ...], message_slot("Text")]
Shown: TypeAlias = Annotated[bool, Slot(Form.FLAG, "Show on Screen", "Show it during Play")]
Caption: TypeAlias = Annotated[tuple[Expression, ...], message_slot("Caption")]
Saved: TypeAlias = Annotated[
    bool, Slot(Form.FLAG, "Saved", "It lasts through restarts, and between visits to a page")
]


class Changeable(Valued):
    """A variable of either type."""

    noun: ClassVar[str] = "variable"
    shown: bool
    message: tuple[Expression, ...]
    saved: bool


VariableName: TypeAlias = Annotated[str, Slot(Form.NAME, "Variable", accepts=(Changeable,))]
Lowest: TypeAlias = Annotated[float, Slot(Form.NUMBER, "From")]
Highest: TypeAlias = Annotated[float, Slot(Form.NUMBER, "To")]


@kind("Variable")
class Variable(Changeable):
    """A number that actions set and rules test"""

    noun: ClassVar[str] = "number variable"
    number: Annotated[float, Slot(Form.NUMBER, "Value", "The value at the start")] = 0.0
    shown: Shown = False
    message: Caption = ()
    full: Annotated[
        float | None,
        Slot(Form.NUMBER, "Full At", "The value of a full bar", optional=True, switch="As a Bar"),
    ] = None
    saved: Saved = False


@kind("Text Variable")
class TextVariable(Changeable):
    """A text that actions set and rules test"""

    noun: ClassVar[str] = "text variable"
    text: Annotated[str, Slot(Form.TEXT, "Value", "The value at the start")] = ""
    shown: Shown = False
    message: Caption = ()
    saved: Saved = False


@kind("Condition")
class Condition(Valued):
    """A named test, for rules to check or to wait for"""

    noun: ClassVar[str] = "condition"
    value: Computed = Number(1.0)


@kind("Name")
class Named(Expression):
    target: Annotated[str, Slot(Form.NAME, "Name", accepts=(Valued,))] = ""
    quoted: Annotated[bool, Slot(Form.FLAG, "Quoted")] = False


@kind("Text")
class Quote(Expression):
    """A text, unless `passes.meanings` finds that it names a variable or a condition."""

    text: Annotated[str, Slot(Form.TEXT, "Text")] = ""


class Operator(StrEnum):
    OR = "Or"
    AND = "And"
    EQUAL = "="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    PLUS = "+"
    MINUS = "-"
    TIMES = "*"
    OVER = "/"
    MOD = "mod"


Operand: TypeAlias = Annotated[Expression, Slot(Form.TERM, "Operand", accepts=(Expression,))]


@kind("Operation")
class Operation(Expression):
    left: Operand = Number()
    operator: Annotated[Operator, Slot(Form.CHOICE, "Operator", choices=Operator)] = Operator.PLUS
    right: Operand = Number()


@kind("Not")
class Not(Expression):
    value: Computed = Number()


@kind("Negative")
class Negative(Expression):
    value: Computed = Number()


@kind("As a Clock")
class AsClock(Expression):
    value: Computed = Number()


class Calculation(StrEnum):
    ROUND = "round"
    FLOOR = "floor"
    ABS = "abs"
    LENGTH = "length"


@kind("Function", "$function ( $value )")
class Applied(Expression):
    """The nearest whole number, the one below, the number without its sign, or a text's length"""

    function: Annotated[Calculation, Slot(Form.CHOICE, "Function", choices=Calculation)] = (
        Calculation.ROUND
    )
    value: Computed = Number()


class Extreme(StrEnum):
    MIN = "min"
    MAX = "max"


@kind("Least or Most", "$extreme ( $left , $right )")
class ExtremeOf(Expression):
    """The smaller or the larger of two numbers"""

    extreme: Annotated[Extreme, Slot(Form.CHOICE, "Take", choices=Extreme)] = Extreme.MIN
    left: Operand = Number()
    right: Operand = Number()


@kind("Key Held", "held $key")
class Held(Expression):
    """Whether the visitor holds a key down"""

    key: KeyName = "SPACE"


@kind("Time", "time")
class Clock(Expression):
    """Seconds since the start or the last restart"""


class Timing(StrEnum):
    ELAPSED = "elapsed"
    REMAINING = "remaining"


@kind("Action's Time", "$timing $target")
class ActionTime(Expression):
    """Seconds that an action has run, or has left"""

    timing: Annotated[Timing, Slot(Form.CHOICE, "Time", choices=Timing)] = Timing.ELAPSED
    target: ControlledName = ""


class Phase(StrEnum):
    IDLE = "idle"
    RUNNING = "running"
    PAUSED = "paused"
    REVERSING = "reversing"
    FINISHED = "finished"
    STOPPED = "stopped"
    KILLED = "killed"


MOVING = (Phase.RUNNING, Phase.REVERSING)


@kind("Action's State", "$state $target")
class ActionIs(Expression):
    """Whether an action, sound or detector is in this state"""

    state: Annotated[Phase, Slot(Form.CHOICE, "State", choices=Phase)] = Phase.RUNNING
    target: ControlledName = ""


class Trait(StrEnum):
    EXISTS = "exists"
    SHOWN = "shown"
    STILL = "still"
    MOVING = "moving"


@kind("Object's State", "$trait $node")
class NodeIs(Expression):
    """Whether an object is in the graph, is shown, or moved in this tick"""

    trait: Annotated[Trait, Slot(Form.CHOICE, "State", choices=Trait)] = Trait.EXISTS
    node: NodeName = ""


class Measure(StrEnum):
    SPEED = "speed"
    ALTITUDE = "altitude"
    WIDTH = "width"
    HEIGHT = "height"
    DEPTH = "depth"
    SIZE = "size"


@kind("Measure", "$measure of $node")
class MeasureOf(Expression):
    """An object's speed, its origin's altitude, or its shape's extent; size is the largest"""

    measure: Annotated[Measure, Slot(Form.CHOICE, "Measure", choices=Measure)] = Measure.SPEED
    node: NodeName = ""


@kind("Distance", "distance from $node to $other")
class Distance(Expression):
    """The distance between the origins of two objects"""

    node: NodeName = ""
    other: OtherNode = ""


@kind("Detector's Distance", "distance of $target")
class Gap(Expression):
    """The distance between the closest points of a detector's objects, to the millimetre"""

    target: Measuring = ""


class Relation(StrEnum):
    ABOVE = "above"
    BELOW = "below"
    LEFT = "left of"
    RIGHT = "right of"
    FRONT = "in front of"
    BEHIND = "behind"
    INSIDE = "inside"
    TOUCHING = "touching"
    APPROACHING = "approaching"
    RECEDING = "receding from"


@kind("Relation", "$node $relation $other")
class Related(Expression):
    """Where one object is, or how it moves, relative to another"""

    node: NodeName = ""
    relation: Annotated[Relation, Slot(Form.CHOICE, "Is", choices=Relation)] = Relation.ABOVE
    other: OtherNode = ""


class Figure(StrEnum):
    BOX = "Box"
    SPHERE = "Sphere"
    CYLINDER = "Cylinder"
    CONE = "Cone"
    CAPSULE = "Capsule"
    PLANE = "Plane"
    MESH = "Mesh"


@kind("Shape", "$node has shape $figure")
class HasShape(Expression):
    """Whether an object has this shape"""

    node: NodeName = ""
    figure: Annotated[Figure, Slot(Form.CHOICE, "Shape", choices=Figure)] = Figure.BOX


Color: TypeAlias = Annotated[Vec3, Slot(Form.COLOR, "Color", minimum=0)]


@kind("Color", "$node has color $color")
class HasColor(Expression):
    """Whether an object has this colour, to within 0.01"""

    node: NodeName = ""
    color: Color = ONE
