"""The plain decimals that Blender's 32-bit numbers stand for."""

import math
import struct
from collections.abc import Callable, Iterable
from functools import lru_cache

from ...world.space.transforms import Vec3

_FLOAT = struct.Struct("f")
_LARGEST = 3.4028234e38


def _single(value: float) -> bytes:
    return _FLOAT.pack(max(-_LARGEST, min(value, _LARGEST)))


def shortest(value: float, to_blender: Callable[[float], float] = float) -> float:
    """The decimal with the fewest digits that Blender would hold just as it holds `value`."""
    held = _single(to_blender(value))
    for digits in range(1, 10):
        candidate = float(f"{value:.{digits}g}") + 0.0
        if _single(to_blender(candidate)) == held:
            return candidate
    return value


@lru_cache(maxsize=1 << 14)
def tidy(value: float) -> float:
    """0.1 for Blender's 0.10000000149."""
    rough = float(f"{value:.6g}") + 0.0  # any six digits survive 32 bits
    if _single(rough) == _single(value):
        return rough
    return shortest(value)


def tidy3(values: Iterable[float]) -> Vec3:
    x, y, z = values
    return (tidy(x), tidy(y), tidy(z))


@lru_cache(maxsize=1 << 12)
def degrees(radians: float) -> float:
    """90 for Blender's 1.57079637."""
    return shortest(math.degrees(radians), math.radians)
