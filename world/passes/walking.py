"""Whether a world is one to walk in, or one to look at. Play and pages must agree on it."""

from ..logic.sensors import CollisionSensor, PointerSensor, ProximitySensor, VisibilitySensor
from ..logic.terms import Form, Term, values
from ..model import World
from ..nodes import AVATAR, walk
from ..space.shapes import Start


def is_for_walking(world: World) -> bool:
    """Of a flat world: whether it has a `Start`, or logic that needs an avatar."""
    nodes = [node for node, _ in walk(world.nodes)]
    declared = (*world.declarations, *(sensor for node in nodes for sensor in node.sensors))
    return any(isinstance(node.shape, Start) for node in nodes) or any(
        _needs_avatar(found.term) for found in declared if not found.muted
    )


def _needs_avatar(term: Term) -> bool:
    return (
        isinstance(term, CollisionSensor | ProximitySensor | VisibilitySensor)
        or (isinstance(term, PointerSensor) and term.within is not None)
        or any(name == AVATAR for _, _, name in values(term, Form.NODE))
    )
