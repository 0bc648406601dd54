"""Turns input into events, and walks the avatar."""

import math

from ...physics.walking import EYE_HEIGHT, Legs
from ...world.inputs import TICKS_PER_SECOND, Click, Input, Point, Press, Stand
from ...world.logic.sensors import TouchSensor
from ...world.logic.triggers import Hover, Key, Touch, Unhover
from ...world.nodes import Presence
from ...world.space import transforms as tf
from ...world.space.shapes import Start
from ...world.space.transforms import Vec3
from ..space.pose import Pose
from ..stage import Stage

_LONGEST_STRIDE = 0.5  # in a tick; anything longer is a jump that hits nothing on the way
_FASTEST_FALL = 25.0
_LOST_DEPTH = 100.0


class Visitor:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.graph = stage, stage.graph
        self.sensors = {
            sensor.name: number
            for number, node in enumerate(stage.graph.nodes)
            for sensor in node.sensors
            if isinstance(sensor.term, TouchSensor) and not sensor.muted
        }
        self.on_node: dict[int, list[str]] = {}
        for name, node in self.sensors.items():
            self.on_node.setdefault(node, []).append(name)
        self.pointed = ""
        self.standing: Stand | None = None

    def sensors_for(self, node: int) -> list[str]:
        """The touch sensors that take a click on this node: those of the nearest up the tree."""
        return next((self.on_node[n] for n in self.graph.lineage(node) if n in self.on_node), [])

    def _touchable(self, sensor: str) -> bool:
        return sensor in self.sensors and bool(self.graph.shown[self.sensors[sensor]])

    def do(self, deed: Input) -> None:
        raise_event = self.stage.raise_event
        match deed:
            case Click(sensor) if self._touchable(sensor):
                raise_event(Touch(sensor))
            case Press(key):
                raise_event(Key(key.upper()))
            case Point(sensor) if sensor != self.pointed:
                if self.pointed:
                    raise_event(Unhover(self.pointed))
                self.pointed = sensor if self._touchable(sensor) else ""
                if self.pointed:
                    raise_event(Hover(sensor))
            case Stand():
                self.stand(deed)

    def stand(self, stand: Stand) -> None:
        graph = self.graph
        if stand.yaw is None:
            last = self.standing or Stand(tf.ZERO, 0.0)
            stand = Stand(stand.eye, last.yaw, last.pitch)
        stride = math.dist(graph.position(graph.avatar), stand.eye)
        if stride > _LONGEST_STRIDE or not self.stage.has_avatar:
            graph.jump(graph.avatar)
        turn = tf.turn((0, 0, 1), stand.yaw or 0.0)
        if graph.parents[graph.avatar] < 0:
            graph.set_pose(graph.avatar, Pose(stand.eye, turn, tf.ONE, None))
        else:
            graph.impose([graph.avatar], tf.compose(stand.eye, turn)[None])
        if not self.stage.has_avatar:
            graph.set_presence(graph.avatar_body, Presence.SHOWN)
        self.stage.pitch, self.standing = stand.pitch, stand

    def start(self) -> Stand | None:
        """Where the world's `Start` puts the avatar."""
        for node, shape in enumerate(self.graph.shapes):
            if isinstance(shape, Start):
                matrix = self.graph.matrix(node)
                eye = tf.add(tf.vec3(matrix[:3, 3]), (0.0, 0.0, EYE_HEIGHT + 0.02))
                return Stand(eye, math.degrees(math.atan2(-matrix[0, 1], matrix[1, 1])))
        return None


class Walker:
    """Works out where walking takes the avatar.

    Its result goes into the run as ordinary input, so a recorded walk replays without it.
    """

    def __init__(self, stage: Stage, home: Stand, floor: float = -math.inf) -> None:
        """`floor` is a height at which it can stand even where nothing is."""
        self.stage, self.home, self._lowest = stage, home, floor + EYE_HEIGHT
        self.yaw, self.pitch = home.yaw or 0.0, home.pitch
        self._rise = 0.0
        self._grounded = False

    def look(self, left: float, up: float) -> None:
        self.yaw, self.pitch = (
            (self.yaw + left + 180) % 360 - 180,
            max(-89, min(89, self.pitch + up)),
        )

    def go_home(self) -> Stand:
        self.yaw, self.pitch, self._rise = self.home.yaw or 0.0, self.home.pitch, 0.0
        return self._stand(self.home.eye)

    def step(self, rightward: float, forward: float, jump: bool = False) -> Stand:
        """One tick at these speeds, in metres a second."""
        graph = self.stage.graph
        eye = graph.position(graph.avatar)
        if not self.stage.has_avatar or eye[2] < self.home.eye[2] - _LOST_DEPTH:
            return self.go_home()
        if self._grounded:
            self._rise = 4.0 if jump else 0.0
        self._rise = max(self._rise + self.stage.world.pull[2] / TICKS_PER_SECOND, -_FASTEST_FALL)
        velocity = tf.rotate(tf.turn((0, 0, 1), self.yaw), (rightward, forward, self._rise))
        wish = tf.scaled(velocity, 1 / TICKS_PER_SECOND)
        legs = Legs(self.stage.dynamics.start(), graph.subtree(graph.avatar))
        if self._grounded and (ground := legs.footing(eye)) is not None:  # it rides along
            feet = (eye[0], eye[1], eye[2] - EYE_HEIGHT, 1.0)
            carried = graph.world[ground] @ tf.invert(graph.previous[ground]) @ feet
            eye = tf.add(tf.vec3(carried), (0.0, 0.0, EYE_HEIGHT))
        (x, y, z), grounded = legs.walk(eye, wish)
        self._grounded = (grounded or z <= self._lowest) and self._rise <= 0
        return self._stand((x, y, max(z, self._lowest)))

    def _stand(self, eye: Vec3) -> Stand:
        """Rounded as an input file holds it."""
        x, y, z = (round(part, 4) for part in eye)
        return Stand((x, y, z), round(self.yaw, 2), round(self.pitch, 2))
