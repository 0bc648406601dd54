"""The ways that a binary mesh can store one attribute of a vertex."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...world.space.meshes import Floats

ARGB, ABGR, _PACKED_NORMAL = 10, 11, 35


@dataclass(frozen=True, slots=True)
class ElementType:
    kind: str  # numpy's
    width: int
    full: int = 1  # the stored number that means 1

    @property
    def size(self) -> int:
        return np.dtype(self.kind).itemsize * self.width


def _family(first: int, kind: str) -> dict[int, ElementType]:
    return {first + extra: ElementType(kind, 1 + extra) for extra in range(4)}


TYPES = {
    **_family(0, "f4"),
    **_family(5, "i2"),
    **_family(12, "f8"),
    **_family(16, "u2"),
    **_family(20, "i4"),
    **_family(24, "u4"),
    **_family(36, "f2"),
    **dict.fromkeys((4, ARGB, ABGR, _PACKED_NORMAL), ElementType("u4", 1)),
    9: ElementType("u1", 4),
    28: ElementType("i1", 4),
    29: ElementType("i1", 4, 127),
    30: ElementType("u1", 4, 255),
    31: ElementType("i2", 2, 32767),
    32: ElementType("i2", 4, 32767),
    33: ElementType("u2", 2, 65535),
    34: ElementType("u2", 4, 65535),
}
# How far red, green, blue and alpha are shifted. Type 4 left it open; OGRE takes it for ARGB.
_SHIFTS = {4: (16, 8, 0, 24), ARGB: (16, 8, 0, 24), ABGR: (0, 8, 16, 24)}


def decode(stored: NDArray[Any], number: int) -> Floats:
    """`stored` has a row for each vertex, of the type that has this `number`."""
    if number in _SHIFTS:
        return np.asarray((stored >> np.array(_SHIFTS[number], np.uint32) & 255) / 255, np.float32)
    if number == _PACKED_NORMAL:
        # Each field moves up to the sign bit, so that the way down extends its sign.
        raised = (stored << np.array([22, 12, 2, 0], np.uint32)).astype(np.uint32).view(np.int32)
        signed = raised >> np.array([22, 22, 22, 30], np.int32)
        return np.asarray(np.maximum(signed / np.array([511, 511, 511, 1]), -1), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):  # what is not finite is reported later
        values = stored.astype(np.float32)
    full = TYPES[number].full
    return values if full == 1 else np.maximum(values / np.float32(full), np.float32(-1))


def encode_colors(colors: Floats) -> NDArray[np.uint8]:
    """As little-endian ABGR, which every version of OGRE reads."""
    return np.asarray(np.rint(colors.clip(0, 1) * 255), np.uint8)
