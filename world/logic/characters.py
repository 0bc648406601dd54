"""Actions of characters, and of things that come and go."""

from typing import Annotated

from .actions import Target
from .effects import Effect, changes
from .families import Action, Limit, NodeName
from .terms import Form, Slot, kind


@changes(node=Effect.ROTATION)
@kind("Face", "Face $node toward $other [speed $turning] [For $limit sec]")
class Face(Action):
    """Keep an object's front turned toward another, upright, until it is stopped"""

    node: NodeName = ""
    other: Annotated[str, Slot(Form.NODE, "Toward")] = ""
    turning: Annotated[
        float | None,
        Slot(Form.NUMBER, "Degrees a Second", minimum=0, optional=True, switch="Turn Gradually"),
    ] = None
    limit: Limit = None


@changes(node=Effect.POSITION)
@kind("Chase", "Chase $node after $other [speed $pace] [keep $gap] [For $limit sec]")
class Chase(Action):
    """Walk an object after another, on the ground and along walls, until it is stopped"""

    node: NodeName = ""
    other: Annotated[str, Slot(Form.NODE, "After")] = ""
    pace: Annotated[float, Slot(Form.NUMBER, "Speed", minimum=0, unit="VELOCITY")] = 1.0
    gap: Annotated[
        float,
        Slot(Form.NUMBER, "Keep", "It stops at this level distance", minimum=0, unit="LENGTH"),
    ] = 1.5
    limit: Limit = None


@changes(node=Effect.POSITION | Effect.ROTATION)
@kind("Teleport", "Teleport $node to $other")
class Teleport(Action):
    """Put an object, or the avatar's feet, where another is, facing as that does"""

    node: NodeName = ""
    other: Target = ""


# The copies are other nodes, but exporters must keep for the original what they keep for those.
@changes(node=Effect.POSE | Effect.PRESENCE | Effect.PARENT)
@kind("Spawn", "Spawn $node at $other [pool $pool]")
class Spawn(Action):
    """Make a copy of an object, with its own logic. Beyond the pool, the oldest is used again"""

    node: NodeName = ""
    other: Annotated[str, Slot(Form.NODE, "At")] = ""
    pool: Annotated[
        int,
        Slot(Form.COUNT, "Pool", "The most copies that there can be", minimum=1, maximum=1000),
    ] = 16
