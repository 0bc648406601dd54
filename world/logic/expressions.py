"""Variables, conditions, and the expressions that they and rules are made of."""

from enum import StrEnum
from typing import Annotated, ClassVar, TypeAlias

from ..space.transforms import ONE, Vec3
from .families import ControlledName, Expression, Measuring, NodeName, OtherNode, Value, Valued
from .terms import Form, Slot, kind


@kind("Number")
class Number(Expression):
    number: Annotated[float, Slot(Form.NUMBER, "Value")] = 0.0


@kind("Variable")
class Variable(Valued):
    """A number that actions set and rules test"""

    noun: ClassVar[str] = "variable"
    number: Annotated[float, Slot(Form.NUMBER, "Value", "The value at the start")] = 0.0
    shown: Annotated[bool, Slot(Form.FLAG, "Show on Screen", "Show it during Play")] = False


@kind("Condition")
class Condition(Valued):
    """A named test, for rules to check or to wait for"""

    noun: ClassVar[str] = "condition"
    value: Value = Number(1.0)


@kind("Name")
class Named(Expression):
    target: Annotated[str, Slot(Form.NAME, "Name", accepts=(Valued,))] = ""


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


Operand: TypeAlias = Annotated[Expression, Slot(Form.TERM, "Operand", accepts=(Expression,))]


@kind("Operation")
class Operation(Expression):
    left: Operand = Number()
    operator: Annotated[Operator, Slot(Form.CHOICE, "Operator", choices=Operator)] = Operator.PLUS
    right: Operand = Number()


@kind("Not")
class Not(Expression):
    value: Value = Number()


@kind("Negative")
class Negative(Expression):
    value: Value = Number()


@kind("Words")
class Words(Expression):
    """The fixed part of a message."""

    text: Annotated[str, Slot(Form.TEXT, "Text")] = ""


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
