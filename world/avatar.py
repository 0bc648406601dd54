"""The visitor's body."""

from .nodes import AVATAR, Node, Placement, Presence, Role
from .space.shapes import Capsule
from .space.transforms import Vec3

EYE_HEIGHT = 1.6
STEP_HEIGHT = 0.35
BODY = Capsule(radius=0.25, height=1.2)
BODY_CENTER: Vec3 = (0.0, 0.0, BODY.radius + BODY.height / 2 - EYE_HEIGHT)  # from the eye

# The node is at the eye. Its body comes into the graph when input first puts it somewhere.
AVATAR_NODE = Node(
    AVATAR,
    children=(Node("", Placement(BODY_CENTER), BODY, role=Role.COLLIDER, presence=Presence.SPARE),),
)
