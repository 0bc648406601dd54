"""Everything that a rule can make happen."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, TypeAlias

from ..space.surface_joints import Joint
from ..space.transforms import ONE, ZERO, Vec3
from .effects import Effect, changes
from .expressions import Color, Message, Number, VariableName, Words
from .families import (
    Action,
    Computable,
    Computed,
    ControlledName,
    Limit,
    NodeName,
    Seconds,
    SignalName,
)
from .terms import Form, ListStyle, Slot, Term, kind


class Law(StrEnum):
    LINEAR = "linear"
    SMOOTH = "smooth"
    ACCELERATE = "accelerate"
    DECELERATE = "decelerate"
    HARMONIC = "harmonic"


class Repeat(StrEnum):
    ONCE = "once"
    LOOP = "loop"
    SWING = "swing"


class UpAxis(StrEnum):
    Y = "y"
    Z = "z"


Repeats: TypeAlias = Annotated[
    Repeat, Slot(Form.CHOICE, "Repeat", "Loop jumps back; swing runs back", choices=Repeat)
]
Easing: TypeAlias = Annotated[Law, Slot(Form.CHOICE, "Law", "How it speeds up", choices=Law)]
Cycles: TypeAlias = Annotated[
    float, Slot(Form.NUMBER, "Cycles", "Swings of the harmonic law", shown_if=("law", Law.HARMONIC))
]
Local: TypeAlias = Annotated[bool, Slot(Form.FLAG, "Own Axes", "Use the object's own axes")]
Target: TypeAlias = Annotated[str, Slot(Form.NODE, "To")]
Offset: TypeAlias = Annotated[Vec3, Slot(Form.VECTOR, "By", unit="LENGTH")]
Factors: TypeAlias = Annotated[Vec3, Slot(Form.SIZE, "Factors", minimum=0)]
Speed: TypeAlias = Annotated[float, Slot(Form.NUMBER, "Speed", "A multiple of the normal speed")]


@dataclass(frozen=True)
class Gradual(Action):
    """Changes a node over a time, by a law."""

    node: NodeName = ""
    seconds: Seconds = 0.0
    law: Easing = Law.LINEAR
    cycles: Cycles = 1.0
    repeat: Repeats = Repeat.ONCE


_TIMED = "[For $seconds sec] [WithLaw $law [$cycles]] [$repeat]"


@changes(node=Effect.POSITION)
@kind("Move", f"Move $node by $by [$local] {_TIMED}")
class Move(Gradual):
    """Move an object by a distance"""

    by: Offset = (0.0, 0.0, 1.0)
    local: Local = False


@changes(node=Effect.ROTATION)
@kind("Rotate", f"Rotate $node axis $axis angle $angle [about $about] [$local] {_TIMED}")
class Rotate(Gradual):
    """Turn an object by any angle, about its joint, its origin or another point"""

    axis: Annotated[Vec3, Slot(Form.VECTOR, "Axis")] = (0.0, 0.0, 1.0)
    angle: Annotated[float, Slot(Form.NUMBER, "Degrees")] = 90.0
    about: Annotated[
        Vec3 | None,
        Slot(
            Form.VECTOR,
            "Hinge",
            "A point in the object's own axes",
            axes="own",
            optional=True,
            is_point=True,
            unit="LENGTH",
        ),
    ] = None
    local: Local = False


@changes(node=Effect.SCALE)
@kind("Scale", f"Scale $node by $factors {_TIMED}")
class Scale(Gradual):
    """Scale an object together with its children"""

    factors: Factors = (2.0, 2.0, 2.0)


@changes(node=Effect.SHAPE)
@kind("Resize", f"Resize $node by $factors {_TIMED}")
class Resize(Gradual):
    """Scale an object's shape alone; what stands on its joints follows"""

    factors: Factors = (2.0, 2.0, 2.0)


@changes(node=Effect.POSITION)
@kind("Move To", f"Move $node to $other {_TIMED}")
class MoveTo(Gradual):
    """Move an object to where another one is, even if that one moves"""

    other: Target = ""


@changes(node=Effect.POSITION)
@kind(
    "Launch", "Move $node velocity $velocity [acceleration $acceleration] [$local] [For $limit sec]"
)
class Launch(Action):
    """Move an object at a velocity, with or without acceleration"""

    node: NodeName = ""
    velocity: Annotated[Vec3, Slot(Form.VECTOR, "Velocity", unit="VELOCITY")] = (1.0, 0.0, 0.0)
    acceleration: Annotated[Vec3, Slot(Form.VECTOR, "Acceleration", unit="ACCELERATION")] = ZERO
    local: Local = False
    limit: Limit = None


@changes(node=Effect.POSITION | Effect.ROTATION)
@kind("Slide", f"Slide $node to $joint {_TIMED}")
class Slide(Gradual):
    """Slide the joint that an object stands on over its parent's surface"""

    joint: Annotated[Joint, Slot(Form.JOINT, "Joint", "Such as 'front out'")] = Joint()


@dataclass(frozen=True)
class Following(Action):
    """Sets a node's pose from a path, with the options of OpenSceneGraph's callback."""

    node: NodeName = ""
    repeat: Repeats = Repeat.ONCE
    offset: Annotated[float, Slot(Form.NUMBER, "Delay", "Seconds before the path's time 0")] = 0.0
    speed: Speed = 1.0
    pivot: Annotated[
        Vec3,
        Slot(
            Form.VECTOR,
            "Pivot",
            "The point that rides on the path",
            axes="own",
            is_point=True,
            unit="LENGTH",
        ),
    ] = ZERO
    inverse: Annotated[bool, Slot(Form.FLAG, "Inverse", "Use the inverse of each pose")] = False


_FOLLOWED = "[$repeat] [offset $offset] [speed $speed] [pivot $pivot] [$inverse]"


@changes(node=Effect.POSE)
@kind("Follow Path", f"Follow $node path $file {_FOLLOWED} [up $up]")
class Follow(Following):
    """Follow an OpenSceneGraph animation path"""

    file: Annotated[str, Slot(Form.FILE, "File")] = ""
    up: Annotated[UpAxis, Slot(Form.CHOICE, "Up", "The path's up axis", choices=UpAxis)] = UpAxis.Z


@changes(node=Effect.POSE)
@kind("Follow Curve", f"Follow $node curve $other For $seconds sec {_FOLLOWED}")
class FollowCurve(Following):
    """Follow a curve at an even speed, facing along it"""

    other: Annotated[str, Slot(Form.NODE, "Curve")] = ""
    seconds: Seconds = 1.0


@changes(node=Effect.POSE)
@kind("Follow Line", f"Follow $node from $start to $end For $seconds sec {_FOLLOWED}")
class FollowLine(Following):
    """Go from one point to another"""

    start: Annotated[Vec3, Slot(Form.VECTOR, "From", is_point=True, unit="LENGTH")] = ZERO
    end: Annotated[Vec3, Slot(Form.VECTOR, "To", is_point=True, unit="LENGTH")] = (1.0, 0.0, 0.0)
    seconds: Seconds = 1.0


@changes(node=Effect.POSE)
@kind(
    "Blender Action",
    "Animate $node with $clip [speed $speed] [For $limit sec] [$repeat] [blend $blend sec]",
)
class Animate(Action):
    """Play one of your own Blender Actions: keyframes, an armature's or shape keys'"""

    node: NodeName = ""
    clip: Annotated[str, Slot(Form.CLIP, "Action")] = ""
    speed: Speed = 1.0
    limit: Annotated[
        float | None,
        Slot(
            Form.NUMBER,
            "Seconds",
            "Fit one pass into this time",
            minimum=0,
            optional=True,
            switch="Time Limit",
        ),
    ] = None
    repeat: Repeats = Repeat.ONCE
    blend: Annotated[
        float, Slot(Form.NUMBER, "Blend", "Seconds to fade in from the pose before", minimum=0)
    ] = 0.0


@changes(node=Effect.VELOCITY)
@kind("Push", "Push $node by $impulse [$local]")
class Push(Action):
    """Give a body an impulse, in newton-seconds"""

    node: NodeName = ""
    impulse: Annotated[Vec3, Slot(Form.VECTOR, "Impulse")] = (0.0, 0.0, 5.0)
    local: Local = False


@changes(node=Effect.PARENT | Effect.POSITION)
@kind("Attach", "Attach $node to $other [at $at] [For $seconds sec] [WithLaw $law [$cycles]]")
class Attach(Action):
    """Give an object another parent. It stays where it is, or flies to a place on the parent"""

    node: NodeName = ""
    other: Target = ""
    at: Annotated[
        Vec3 | None,
        Slot(
            Form.VECTOR,
            "Place",
            "A point in the new parent's axes",
            axes="own",
            axes_of="other",
            optional=True,
            is_point=True,
            unit="LENGTH",
        ),
    ] = None
    seconds: Seconds = 0.0
    law: Easing = Law.LINEAR
    cycles: Cycles = 1.0


@changes(node=Effect.PARENT)
@kind("Detach", "Detach $node")
class Detach(Action):
    """Take an object off its parent where it is. A body that was carried falls"""

    node: NodeName = ""


@changes(
    node=Effect.PRESENCE | Effect.PARENT | Effect.POSE,
    child=Effect.PARENT,
    holder=Effect.PARENT | Effect.POSE,
)
@kind("Insert", "Insert $node under $other [above $child] [held by $holder]")
class Insert(Action):
    """Bring a spare or deleted object into the graph, under a parent or between it and a child"""

    node: NodeName = ""
    other: Annotated[str, Slot(Form.NODE, "Under")] = ""
    child: Annotated[
        str, Slot(Form.NODE, "Above", "Becomes a child of what is inserted", optional=True)
    ] = ""
    holder: Annotated[
        str, Slot(Form.NODE, "Held By", "The part that the rest hangs from", optional=True)
    ] = ""


@changes(node=Effect.PRESENCE | Effect.PARENT)
@kind("Delete", "Delete $node [$alone]")
class Delete(Action):
    """Take an object out of the graph"""

    node: NodeName = ""
    alone: Annotated[bool, Slot(Form.FLAG, "Keep Children", "Its parent takes them over")] = False


@changes(node=Effect.PRESENCE)
@kind("Show", "Show $node")
class Show(Action):
    """Show a hidden object"""

    node: NodeName = ""


@changes(node=Effect.PRESENCE)
@kind("Hide", "Hide $node")
class Hide(Action):
    """Hide an object and all below it. Hidden things are neither solid nor touchable"""

    node: NodeName = ""


@changes(node=Effect.LOOK)
@kind("Paint", f"Paint $node color $color {_TIMED}")
class Paint(Gradual):
    """Change the colour of an object or a light"""

    color: Color = ONE


class Quality(StrEnum):
    GLOW = "glow"
    OPACITY = "opacity"
    ROUGHNESS = "roughness"
    METALLIC = "metallic"
    POWER = "power"


@changes(node=Effect.LOOK)
@kind("Material or Light", f"Change $quality of $node to $amount {_TIMED}")
class Change(Gradual):
    """Change an object's material, or a light's power"""

    quality: Annotated[Quality, Slot(Form.CHOICE, "Change", choices=Quality)] = Quality.GLOW
    amount: Annotated[float, Slot(Form.NUMBER, "To", minimum=0)] = 1.0


@changes(node=Effect.MATERIALS)
@kind("Dress", "Dress $node with $material [replacing $replaced]")
class Dress(Action):
    """Give an object, and all below it, another material"""

    node: NodeName = ""
    material: Annotated[str, Slot(Form.MATERIAL, "With")] = ""
    replaced: Annotated[
        str,
        Slot(Form.MATERIAL, "Replacing", "Only where it has this, or had at first", optional=True),
    ] = ""


@changes(node=Effect.NOTHING)
@kind(
    "View",
    "View from $node [For $seconds sec] [WithLaw $law [$cycles]] [orbit $other] "
    "[zoom $nearest $farthest] [tilt $lowest $highest]",
)
class View(Action):
    """Switch or fly the view to a camera, or back to the avatar"""

    node: NodeName = ""
    seconds: Seconds = 0.0
    law: Easing = Law.LINEAR
    cycles: Cycles = 1.0
    other: Annotated[
        str, Slot(Form.NODE, "Orbit", "The visitor can then go round this", optional=True)
    ] = ""
    nearest: Annotated[float, Slot(Form.NUMBER, "Nearest", minimum=0, unit="LENGTH")] = 0.0
    farthest: Annotated[
        float, Slot(Form.NUMBER, "Farthest", "0 is no limit", minimum=0, unit="LENGTH")
    ] = 0.0
    lowest: Annotated[
        float,
        Slot(
            Form.NUMBER,
            "Lowest Tilt",
            "Degrees above level",
            minimum=-90,
            maximum=90,
            came_later=True,
        ),
    ] = -89.0
    highest: Annotated[
        float,
        Slot(
            Form.NUMBER,
            "Highest Tilt",
            "Degrees above level",
            minimum=-90,
            maximum=90,
            came_later=True,
        ),
    ] = 89.0


@kind("Message", "Say $message [For $limit sec]")
class Say(Action):
    """Show a message, with each {expression} filled in. A timed one covers the last for a while"""

    message: Message = (Words("Hello"),)
    limit: Limit = None


@kind("Signal", "Send $signal")
class Send(Action):
    """Raise a signal for rules and receivers to hear"""

    signal: SignalName = "Go"


@kind("Set Variable", "Set $target to $value")
class Set(Action):
    """Give a variable a new value"""

    target: VariableName = ""
    value: Computed = Number()


@kind("Timer", "Timer [For $limit sec]")
class Timer(Action):
    """Only takes time: a countdown or a stopwatch"""

    limit: Limit = None


@kind("Keep")
class Kept(Term):
    """A variable that keeps its value"""

    target: VariableName = ""


@kind("Restart", "Restart [keep $keep]")
class Restart(Action):
    """Put everything back as it was at the start, but for the variables that it keeps"""

    keep: Annotated[
        tuple[Kept, ...], Slot(Form.TERMS, "Keep", accepts=(Kept,), style=ListStyle.NAMES)
    ] = ()


@kind("Named Action")
class Use(Term):
    """An action, sound or detector that has a name of its own"""

    target: ControlledName = ""


@kind("Wait", "Wait $seconds sec")
class Wait(Computable):
    """Delay the next member of the group"""

    seconds: Seconds = 1.0


@dataclass(frozen=True)
class Group(Action):
    members: Annotated[
        tuple[Use | Wait | Action, ...], Slot(Form.TERMS, "Members", accepts=(Use, Wait, Action))
    ] = ()


@kind("One After Another", "Serial { [$members] }")
class Serial(Group):
    """Play actions one after another"""


@kind("Together", "Parallel { [$members] }")
class Parallel(Group):
    """Play actions at the same time"""
