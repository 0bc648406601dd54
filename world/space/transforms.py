"""Vectors, quaternions and matrices without Blender.

Single values are tuples, which Python handles several times faster than small arrays. Quaternions
are w, x, y, z. Matrices act on column vectors: the translation is the last column.
"""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vec3: TypeAlias = tuple[float, float, float]
Quat: TypeAlias = tuple[float, float, float, float]
Array: TypeAlias = NDArray[np.float64]
Flat: TypeAlias = tuple[float, ...]  # a 4 x 4 matrix, row by row, that can be compared and hashed
Up: TypeAlias = Literal["y", "z"]

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
NO_TURN: Quat = (1.0, 0.0, 0.0, 0.0)

_SHEAR_TOLERANCE = 1e-5  # above the noise of Blender's 32-bit matrices


def vec3(values: Array) -> Vec3:
    return (float(values[0]), float(values[1]), float(values[2]))


def flat(matrix: Array) -> Flat:
    return tuple(matrix.ravel().tolist())


def unflat(numbers: Flat) -> Array:
    return np.array(numbers).reshape(4, 4)


def add(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def subtract(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scaled(a: Vec3, factor: float) -> Vec3:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def times(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


def turn(axis: Vec3, degrees: float) -> Quat:
    length = math.hypot(*axis)
    if length == 0:
        return NO_TURN
    half = math.radians(degrees) / 2
    factor = math.sin(half) / length
    return (math.cos(half), axis[0] * factor, axis[1] * factor, axis[2] * factor)


def axis_angle(rotation: Quat) -> tuple[Vec3, float]:
    """The axis and the angle in degrees, at most 180."""
    w, x, y, z = rotation if rotation[0] >= 0 else tuple(-part for part in rotation)
    sine = math.hypot(x, y, z)
    if sine < 1e-12:
        return (0.0, 0.0, 1.0), 0.0
    return (x / sine, y / sine, z / sine), math.degrees(2 * math.atan2(sine, w))


def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b`, then `a`."""
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(rotation: Quat) -> Quat:
    return (rotation[0], -rotation[1], -rotation[2], -rotation[3])


def normalized(rotation: Quat) -> Quat:
    length = math.hypot(*rotation)
    if length == 0:
        return NO_TURN
    w, x, y, z = rotation
    return (w / length, x / length, y / length, z / length)


def rotate(rotation: Quat, vector: Vec3) -> Vec3:
    w, x, y, z = rotation
    vx, vy, vz = vector
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return (
        vx + w * tx + y * tz - z * ty,
        vy + w * ty + z * tx - x * tz,
        vz + w * tz + x * ty - y * tx,
    )


def slerp(a: Quat, b: Quat, fraction: float) -> Quat:
    """Blend along the shorter arc. Nearly equal rotations blend linearly, as in OpenSceneGraph."""
    cosine = sum(p * q for p, q in zip(a, b, strict=True))
    first, second = 1 - fraction, fraction
    if 1 - abs(cosine) > 1e-5:
        angle = math.acos(abs(cosine))
        first, second = (math.sin(part * angle) / math.sin(angle) for part in (first, second))
    if cosine < 0:
        second = -second
    w, x, y, z = (p * first + q * second for p, q in zip(a, b, strict=True))
    return (w, x, y, z)


def compose(position: Vec3 = ZERO, rotation: Quat = NO_TURN, scale: Vec3 = ONE) -> Array:
    w, x, y, z = rotation
    sx, sy, sz = scale
    px, py, pz = position
    return np.array(
        [
            [
                (1 - 2 * (y * y + z * z)) * sx,
                2 * (x * y - z * w) * sy,
                2 * (x * z + y * w) * sz,
                px,
            ],
            [
                2 * (x * y + z * w) * sx,
                (1 - 2 * (x * x + z * z)) * sy,
                2 * (y * z - x * w) * sz,
                py,
            ],
            [
                2 * (x * z - y * w) * sx,
                2 * (y * z + x * w) * sy,
                (1 - 2 * (x * x + y * y)) * sz,
                pz,
            ],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def compose_many(poses: Array) -> Array:
    """`compose` for rows of ten numbers: position, rotation, scale."""
    w, x, y, z = poses[:, 3:7].T
    out = np.zeros((len(poses), 4, 4))
    out.T[:3, 0] = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)
    out.T[:3, 1] = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)
    out.T[:3, 2] = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)
    out[:, :3, :3] *= poses[:, None, 7:]
    out[:, :3, 3] = poses[:, :3]
    out[:, 3, 3] = 1
    return out


def decompose(matrix: Array) -> tuple[Vec3, Quat, Vec3]:
    """Position, rotation and scale. A mirror becomes a negative x scale; shear is left out."""
    (a, b, c, px), (d, e, f, py), (g, h, i, pz) = matrix[:3].tolist()
    sx, sy, sz = math.hypot(a, d, g), math.hypot(b, e, h), math.hypot(c, f, i)
    if a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0:
        sx = -sx
    if sx == 0 or sy == 0 or sz == 0:
        return (px, py, pz), NO_TURN, (sx, sy, sz)
    a, b, c, d, e, f, g, h, i = (
        a / sx, b / sy, c / sz, d / sx, e / sy, f / sz, g / sx, h / sy, i / sz,
    )  # fmt: skip
    # Of the four ways to read a quaternion, take the one that divides by the largest number.
    if a + e + i > 0:
        rotation = (1 + a + e + i, h - f, c - g, d - b)
    elif a >= e and a >= i:
        rotation = (h - f, 1 + a - e - i, b + d, c + g)
    elif e >= i:
        rotation = (c - g, b + d, 1 - a + e - i, f + h)
    else:
        rotation = (d - b, c + g, f + h, 1 - a - e + i)
    return (px, py, pz), normalized(rotation), (sx, sy, sz)


def quaternions(rotations: Array) -> Array:
    """The quaternion of each of many 3 x 3 rotations."""
    a, d, g, b, e, h, c, f, i = rotations.T.reshape(9, -1)
    ways = np.array(
        [
            [1 + a + e + i, h - f, c - g, d - b],
            [h - f, 1 + a - e - i, b + d, c + g],
            [c - g, b + d, 1 - a + e - i, f + h],
            [d - b, c + g, f + h, 1 - a - e + i],
        ]
    )
    best = ways[ways.diagonal().argmax(axis=1), :, np.arange(len(rotations))]
    return np.asarray(best / np.linalg.norm(best, axis=1, keepdims=True))


def rigid(matrix: Array) -> Array:
    """`matrix` without its scale and shear."""
    return compose(*decompose(matrix)[:2])


def is_sheared(matrix: Array) -> bool:
    """Whether position, rotation and scale cannot say all of `matrix`."""
    linear = matrix[:3, :3]
    rebuilt = compose(*decompose(matrix))[:3, :3]
    return bool((np.abs(rebuilt - linear) > _SHEAR_TOLERANCE * np.abs(linear).max(axis=0)).any())


def invert(matrix: Array) -> Array:
    """The inverse, or the nearest thing to it where a scale of zero leaves none."""
    try:
        return np.asarray(np.linalg.inv(matrix), np.float64)
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.pinv(matrix), np.float64)


def blend(a: Array, b: Array, fraction: float) -> Array:
    """The pose part of the way from matrix `a` to matrix `b`."""
    (pa, qa, sa), (pb, qb, sb) = decompose(a), decompose(b)
    return compose(
        add(pa, scaled(subtract(pb, pa), fraction)),
        normalized(slerp(qa, qb, fraction)),
        add(sa, scaled(subtract(sb, sa), fraction)),
    )


def transform_points(matrix: Array, points: NDArray[Any]) -> Array:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3], np.float64)
