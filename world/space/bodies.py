"""Rigid bodies and the mechanical joints between them."""

from dataclasses import dataclass, field
from enum import StrEnum

from .transforms import ZERO, Vec3

GRAVITY = 9.81


@dataclass(frozen=True, slots=True)
class Body:
    """Makes a node and the solid shapes below it one rigid thing. Without mass it is static."""

    mass: float | None = None
    # About the centre of mass, in the node's own axes. None: both follow from the shapes.
    inertia: tuple[Vec3, Vec3, Vec3] | None = None
    center: Vec3 = ZERO
    friction: float = 0.5
    bounce: float = 0.0
    linear_damping: float = 0.0  # per second: speed falls as exp(-damping * t)
    angular_damping: float = 0.0
    # Where `contacts` has converted the friction and bounce, those that it had in plain physics.
    plain: tuple[float, float] | None = field(default=None, compare=False)


class Physics(StrEnum):
    """The rules that a world's bodies follow."""

    # Two bodies' friction is averaged and the larger bounce counts. Each tick is one step.
    PLAIN = "plain"
    # Both multiply, slow bodies stay awake, and fast or heavy ones get the steps that they need.
    BLENDER = "blender"

    @property
    def bare(self) -> Body:
        """The friction and bounce of a solid that belongs to no body."""
        # Blender's own simulation passes through those. With these values a body keeps its own
        # bounce, and one that is converted from plain physics its friction too: 0.7 * 0.7 is 0.5.
        return Body(friction=0.7, bounce=1.0) if self is Physics.BLENDER else Body()


class JointKind(StrEnum):
    FIXED = "fixed"
    BALL = "ball"
    HINGE = "hinge"
    SLIDER = "slider"


@dataclass(frozen=True, slots=True)
class Motor:
    speed: float  # degrees or metres a second
    strength: float  # the most torque or force that it gives


@dataclass(frozen=True, slots=True)
class BodyJoint:
    """Joins two bodies, by their nodes' names, at the node that carries it.

    An empty name is the ground. Limits and speed are those of `second` against `first`, about or
    along `axis` in the carrying node's own axes, and count from the starting pose.
    """

    kind: JointKind
    first: str
    second: str
    axis: Vec3 = (1.0, 0.0, 0.0)
    limits: tuple[float, float] | None = None
    motor: Motor | None = None
    collide: bool = False
