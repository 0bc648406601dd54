"""Makes and changes poses."""

from ...world.space import transforms as tf
from ...world.space.transforms import Array, Flat, Quat, Vec3
from ..state import Pose, Turn

_REMEMBERED_TURNS = 2000
NO_RUN = -1


def new_pose(position: Vec3, rotation: Quat, scale: Vec3, base: Flat | None = None) -> Pose:
    return Pose(position, rotation, scale, base, position, rotation)


def pose_of(matrix: Array, base: Flat | None = None) -> Pose:
    """The pose `base · matrix`."""
    position, rotation, scale = tf.decompose(matrix)
    if tf.is_sheared(matrix):
        shear = matrix @ tf.invert(tf.compose(position, rotation, scale))
        base = tf.flat(shear if base is None else tf.unflat(base) @ shear)
    return new_pose(position, rotation, scale, base)


def basis_of(pose: Pose) -> Array:
    """Its matrix, without its `base`."""
    return tf.compose(pose.position, pose.rotation, pose.scale)


def offset_of(pose: Pose, point: Vec3) -> Vec3:
    """From the origin to a point of the node's own, in the parent's axes."""
    return tf.rotate(pose.rotation, tf.times(point, pose.scale))


def turn(pose: Pose, run: int, axis: Vec3, degrees: float, local: bool) -> None:
    log = pose.log
    if log and log[-1].run == run != NO_RUN:
        pose.log = (*log[:-1], Turn(run, axis, log[-1].degrees + degrees, local))
    else:
        if len(log) >= _REMEMBERED_TURNS:
            log, pose.before_log = (), (pose.outer, pose.inner)
        pose.log = (*log, Turn(run, axis, degrees, local))
    _apply(pose, axis, degrees, local)
    _combine(pose)


def forget_turns(pose: Pose, run: int) -> float:
    """Undo what the log still has of a run, and say how many degrees that was."""
    degrees = sum(entry.degrees for entry in pose.log if entry.run == run)
    pose.log = tuple(entry for entry in pose.log if entry.run != run)
    pose.outer, pose.inner = pose.before_log
    for _, axis, angle, local in pose.log:
        _apply(pose, axis, angle, local)
    _combine(pose)
    return degrees


def follow(pose: Pose, position: Vec3, rotation: Quat) -> None:
    """Set the pose that actions add to."""
    pose.position = tf.add(pose.position, tf.subtract(position, pose.followed))
    pose.followed, pose.anchor = position, rotation
    _combine(pose)


def _apply(pose: Pose, axis: Vec3, degrees: float, local: bool) -> None:
    if local:
        pose.inner = tf.multiply(pose.inner, tf.turn(axis, degrees))
    else:
        pose.outer = tf.multiply(tf.turn(axis, degrees), pose.outer)


def _combine(pose: Pose) -> None:
    pose.rotation = tf.multiply(tf.multiply(pose.outer, pose.anchor), pose.inner)
