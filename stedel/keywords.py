"""Which keywords give way where a name would fit just as well."""

from functools import cache

from ..world.logic.terms import KINDS
from .syntax import first_words

# Never add to these: a new kind must not take its word from text that has used that as a name.
_FIRST_RELEASED = """
    altitude animate attach becomes change collide collision delete depth detach detectcollision
    detectedcollision detectproximity distance elapsed enter every exists exit finished follow
    height hide hover idle insert key killed move moving notvisible paint passed paused
    proximity push receiver remaining resize resized restart restyled reversed reversing rotate
    running say scale send set show shown shutdown signal size slide sound speed started startup
    still stopped time timer touch unhover view visibility visible wait width
"""
_WEAK_SHAPES = {"capsule", "plane", "mesh", "curve"}


@cache
def weak_keywords() -> frozenset[str]:
    """So a node may be called Plane or Face, and a variable round."""
    openers = {word for kind in KINDS.values() for word in first_words(kind)}
    return frozenset(openers.difference(_FIRST_RELEASED.split()) | _WEAK_SHAPES | {"each"})
