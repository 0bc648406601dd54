"""Turns input into events, and puts the avatar where the visitor is."""

import math

from ...world.inputs import Click, Input, Point, Press, Stand
from ...world.logic.triggers import Hover, Key, Touch, Unhover
from ...world.nodes import Presence
from ...world.program import NO_NODE
from ...world.space import transforms as tf
from ..space.pose import new_pose
from ..stage import Stage

_LONGEST_STRIDE = 0.5  # in a tick; anything longer is a jump that hits nothing on the way


def take_input(stage: Stage, deed: Input) -> None:
    state = stage.state
    match deed:
        case Click(sensor) if _is_touchable(stage, sensor):
            stage.raise_event(Touch(sensor))
        case Press(key):
            stage.raise_event(Key(key.upper()))
        case Point(sensor) if sensor != state.pointed:
            if state.pointed:
                stage.raise_event(Unhover(state.pointed))
            state.pointed = sensor if _is_touchable(stage, sensor) else ""
            if state.pointed:
                stage.raise_event(Hover(sensor))
        case Stand():
            _stand(stage, deed)


def _is_touchable(stage: Stage, sensor: str) -> bool:
    node = stage.program.touch_sensors.get(sensor)
    return node is not None and bool(stage.state.shown[node])


def _stand(stage: Stage, stand: Stand) -> None:
    graph, avatar = stage.graph, stage.program.avatar
    if stand.yaw is None:
        last = stage.state.standing or Stand(tf.ZERO, 0.0)
        stand = Stand(stand.eye, last.yaw, last.pitch)
    if math.dist(graph.position(avatar), stand.eye) > _LONGEST_STRIDE or not stage.has_avatar:
        graph.jump(avatar)
    turn = tf.turn((0, 0, 1), stand.yaw or 0.0)
    if graph.parents[avatar] == NO_NODE:
        graph.set_pose(avatar, new_pose(stand.eye, turn, tf.ONE))
    else:
        graph.impose([avatar], tf.compose(stand.eye, turn)[None])
    if not stage.has_avatar:
        graph.set_presence(stage.program.avatar_body, Presence.SHOWN)
    stage.state.standing = stand
