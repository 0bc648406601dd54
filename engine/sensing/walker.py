"""Works out where walking takes the avatar.

Its result goes into the run as ordinary input, so a recorded walk replays without it.
"""

import math

from ...physics.walking import Legs
from ...world.avatar import EYE_HEIGHT
from ...world.inputs import TICKS_PER_SECOND, Stand
from ...world.space import transforms as tf
from ...world.space.shapes import Start
from ...world.space.transforms import Vec3
from ..space.avatar import yaw_at
from ..stage import Stage

WALK, RUN = 2.5, 5.0  # metres a second
_JUMP, _FASTEST_FALL = 4.0, 25.0
_LONGEST_FALL = 42  # ticks, after which a visitor with nothing at all below is put back
_STILL = 5e-4  # metres
_CLEARANCE = 0.02  # above the ground, for feet that are put there


def entrance(stage: Stage) -> Stand | None:
    """Where the world's `Start` puts the avatar."""
    for node, declared in enumerate(stage.program.nodes):
        if isinstance(declared.shape, Start):
            eye = tf.add(stage.graph.position(node), (0.0, 0.0, EYE_HEIGHT + _CLEARANCE))
            return Stand(eye, yaw_at(stage.graph, node))
    return None


class Walker:
    def __init__(self, stage: Stage, home: Stand, floor: float = -math.inf) -> None:
        """`floor` is a height at which it can stand even where nothing is."""
        self._stage, self._home, self._lowest = stage, home, floor + EYE_HEIGHT
        self.take_over()

    def take_over(self) -> None:
        """Go on from where the run has the avatar, as after rewinding."""
        stand = self._stage.state.standing or self._home
        self.yaw, self.pitch = stand.yaw or 0.0, stand.pitch
        self._rise, self._falling, self._grounded = 0.0, 0, False
        self._restarts, self._teleports = self._stage.state.restarts, self._stage.state.teleports

    def look(self, left: float, up: float) -> None:
        self.yaw = (self.yaw + left + 180) % 360 - 180
        self.pitch = max(-89, min(89, self.pitch + up))

    def next_input(self, heading: tuple[float, float], runs: bool, jumps: bool) -> Stand | None:
        """For the next tick; `heading` is rightward and forward. Standing still gives none."""
        pace = (RUN if runs else WALK) / max(math.hypot(*heading), 1)
        stage, last = self._stage, self._stage.state.standing
        stand = self.step(heading[0] * pace, heading[1] * pace, jumps)
        same_way = last is not None and (last.yaw, last.pitch) == (stand.yaw, stand.pitch)
        stays = math.dist(stand.eye, stage.graph.position(stage.program.avatar)) < _STILL
        return None if same_way and stays else stand

    def step(self, rightward: float, forward: float, jump: bool = False) -> Stand:
        """One tick at these speeds, in metres a second."""
        stage, graph = self._stage, self._stage.graph
        is_new = self._restarts != stage.state.restarts and not stage.state.teleports
        if not stage.has_avatar or is_new:
            return self._go_home()
        eye = graph.position(stage.program.avatar)
        if (self._restarts, self._teleports) != (stage.state.restarts, stage.state.teleports):
            self.take_over()
            eye = tf.add(eye, (0.0, 0.0, _CLEARANCE))
        legs = Legs(stage.dynamics.start(), graph.subtree(stage.program.avatar))
        if (
            self._falling > _LONGEST_FALL
            and self._lowest == -math.inf
            and legs.is_over_nothing(eye)
        ):
            return self._go_home()
        if self._grounded:
            self._rise = _JUMP if jump else 0.0
        pull = stage.program.world.pull[2]
        self._rise = max(self._rise + pull / TICKS_PER_SECOND, -_FASTEST_FALL)
        velocity = tf.rotate(tf.turn((0, 0, 1), self.yaw), (rightward, forward, self._rise))
        if self._grounded and (ground := legs.footing(eye)) is not None:  # it rides along
            feet = (eye[0], eye[1], eye[2] - EYE_HEIGHT, 1.0)
            carried = graph.world[ground] @ tf.invert(graph.previous[ground]) @ feet
            eye = tf.add(tf.vec3(carried), (0.0, 0.0, EYE_HEIGHT))
        (x, y, z), grounded = legs.walk(eye, tf.scaled(velocity, 1 / TICKS_PER_SECOND))
        self._grounded = (grounded or z <= self._lowest) and self._rise <= 0
        self._falling = self._falling + 1 if self._rise < 0 and not self._grounded else 0
        return self._stand((x, y, max(z, self._lowest)))

    def _go_home(self) -> Stand:
        self.take_over()
        self.yaw, self.pitch = self._home.yaw or 0.0, self._home.pitch
        return self._stand(self._home.eye)

    def _stand(self, eye: Vec3) -> Stand:
        """Rounded as an input file holds it."""
        x, y, z = (round(part, 4) for part in eye)
        return Stand((x, y, z), round(self.yaw, 2), round(self.pitch, 2))
