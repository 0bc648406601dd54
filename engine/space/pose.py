"""A node's changing pose in its parent."""

from ...world.space import transforms as tf
from ...world.space.transforms import Array, Quat, Vec3

_REMEMBERED_TURNS = 2000


class Pose:
    """The rotation is `outer · anchor · inner`.

    Turns about the parent's axes gather in `outer` and those about the node's own in `inner`, so
    that a path can set `anchor` under them. Turns do not commute, so taking one run's back means
    replaying the others: hence the log.
    """

    __slots__ = (
        "_forgotten", "_inner", "_log", "_outer", "anchor", "base", "followed", "position",
        "rotation", "scale",
    )  # fmt: skip

    def __init__(self, position: Vec3, rotation: Quat, scale: Vec3, base: Array | None) -> None:
        self.position, self.scale, self.base = position, scale, base
        self.followed = position  # the position without what actions added
        self.rotation = self.anchor = rotation
        self._outer = self._inner = tf.NO_TURN
        self._forgotten = (tf.NO_TURN, tf.NO_TURN)  # outer and inner before the log's first entry
        self._log: list[tuple[object, Vec3, float, bool]] = []

    @classmethod
    def of(cls, matrix: Array, base: Array | None = None) -> "Pose":
        """The pose `base · matrix`."""
        position, rotation, scale = tf.decompose(matrix)
        if tf.is_sheared(matrix):
            shear = matrix @ tf.invert(tf.compose(position, rotation, scale))
            base = shear if base is None else base @ shear
        return cls(position, rotation, scale, base)

    def matrix(self) -> Array:
        return tf.compose(self.position, self.rotation, self.scale)

    def offset_of(self, point: Vec3) -> Vec3:
        """From the origin to a point of the node's own, in the parent's axes."""
        return tf.rotate(self.rotation, tf.times(point, self.scale))

    def turn(self, run: object, axis: Vec3, degrees: float, local: bool) -> None:
        if self._log and self._log[-1][0] is run:
            self._log[-1] = (run, axis, self._log[-1][2] + degrees, local)
        else:
            if len(self._log) >= _REMEMBERED_TURNS:
                self._log, self._forgotten = [], (self._outer, self._inner)
            self._log.append((run, axis, degrees, local))
        self._apply(axis, degrees, local)
        self._combine()

    def forget_turns(self, run: object) -> float:
        """Undo what the log still has of a run, and say how many degrees that was."""
        degrees = sum(entry[2] for entry in self._log if entry[0] is run)
        self._log = [entry for entry in self._log if entry[0] is not run]
        self._outer, self._inner = self._forgotten
        for _, axis, angle, local in self._log:
            self._apply(axis, angle, local)
        self._combine()
        return degrees

    def follow(self, position: Vec3, rotation: Quat) -> None:
        """Set the pose that actions add to."""
        self.position = tf.add(self.position, tf.subtract(position, self.followed))
        self.followed, self.anchor = position, rotation
        self._combine()

    def _apply(self, axis: Vec3, degrees: float, local: bool) -> None:
        if local:
            self._inner = tf.multiply(self._inner, tf.turn(axis, degrees))
        else:
            self._outer = tf.multiply(tf.turn(axis, degrees), self._outer)

    def _combine(self) -> None:
        self.rotation = tf.multiply(tf.multiply(self._outer, self.anchor), self._inner)
