"""Takes the noise out of a lightmap, and keeps the edges of its shadows.

It is the spatial filter of Schied and others' SVGF: blurs of growing reach, each of which passes
over a neighbour that differs by more than the noise that is left.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..scratch.scene import Pixels

_AROUND = list(itertools.product((-1, 0, 1), repeat=2))
_REACHES = (1, 2, 4, 8)  # in pixels
_TOLERANCE = 4  # standard deviations


def shifted(values: Any, step: int, axis: int) -> Any:
    """With the edge repeated."""
    return values.take(np.arange(values.shape[axis]) + step, axis, mode="clip")


def _neighbours(values: Any, reach: int = 1) -> list[Any]:
    return [shifted(shifted(values, up * reach, 0), aside * reach, 1) for up, aside in _AROUND]


def denoised(light: Pixels, normals: Pixels, charts: NDArray[Any]) -> Pixels:
    """Only pixels with the same number in `charts` are mixed."""

    def kernel(reach: int) -> list[Any]:
        return [
            (chart == charts)
            * np.exp(8 * ((normal - normals) * normals).sum(axis=2).clip(None, 0))
            / 2 ** (abs(up) + abs(aside))
            for (up, aside), chart, normal in zip(
                _AROUND, _neighbours(charts, reach), _neighbours(normals, reach), strict=True
            )
        ]

    def blurred(values: Any, weights: list[Any], reach: int = 1) -> Any:
        pairs = zip(_neighbours(values, reach), weights, strict=True)
        return (
            sum(near * weight[..., None] for near, weight in pairs) / np.sum(weights, 0)[..., None]
        )

    # A slope of light cancels out of this difference, and noise does not.
    close, level = kernel(1), light.mean(axis=2, keepdims=True)
    variance = 1.6 * blurred(blurred((level - blurred(level, close)) ** 2, close), kernel(2), 2)
    measured = light
    for reach in _REACHES:
        level, weights = light.mean(axis=2), kernel(reach)
        allowed = _TOLERANCE * np.sqrt(variance[..., 0]) + 1e-12
        for weight, near in zip(weights, _neighbours(level, reach), strict=True):
            # The first blur takes all, or it would keep each bright speck as a detail.
            weight *= np.exp(-np.abs(near - level) / allowed) if reach > 1 else 1
        light, squares = blurred(light, weights, reach), [weight**2 for weight in weights]
        share = np.sum(squares, 0) / np.sum(weights, 0) ** 2
        variance = blurred(variance, squares, reach) * (2 * share[..., None]).clip(0, 1)
    # Passing over bright specks loses light, which is given back over a wide area.
    both = np.dstack([measured, light])
    for reach in _REACHES:
        both = blurred(both, kernel(reach), reach)
    return np.asarray(light * (both[..., :3] / both[..., 3:].clip(1e-12)).clip(0.5, 2))


def padded(light: Pixels, is_known: NDArray[np.bool_]) -> Pixels:
    """Spread into the gaps between charts, and under the things that stand on them."""
    known = is_known[..., None].astype(np.float32)
    for _ in range(3):
        total, count = np.sum(_neighbours(light * known), 0), np.sum(_neighbours(known), 0)
        light = np.where(known > 0, light, total / np.maximum(count, 1))
        known = np.minimum(count, 1)
    return light
