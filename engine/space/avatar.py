"""Where the avatar is, and what it carries."""

import math

from ...world.inputs import Stand
from ...world.nodes import Presence
from ...world.program import NO_NODE
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Light
from .graph import Graph
from .pose import new_pose

_LONGEST_STRIDE = 0.5  # in a tick; anything longer is a jump that hits nothing on the way


def place_avatar(graph: Graph, stand: Stand) -> None:
    avatar, body = graph.program.avatar, graph.program.avatar_body
    if stand.yaw is None:
        last = graph.state.standing or Stand(tf.ZERO, 0.0)
        stand = Stand(stand.eye, last.yaw, last.pitch)
    if math.dist(graph.position(avatar), stand.eye) > _LONGEST_STRIDE or not graph.shown[body]:
        graph.jump(avatar)
    turn = tf.turn((0, 0, 1), stand.yaw or 0.0)
    if graph.parents[avatar] == NO_NODE:
        graph.set_pose(avatar, new_pose(stand.eye, turn, tf.ONE))
    else:
        graph.impose([avatar], tf.compose(stand.eye, turn)[None])
    if not graph.shown[body]:
        graph.set_presence(body, Presence.SHOWN)
    graph.state.standing = stand


def yaw_at(graph: Graph, node: int) -> float:
    """Of one who stands there: toward the node's back, or the way that a camera looks."""
    matrix = graph.matrix(node)
    x, y = -matrix[:2, 2] if isinstance(graph.shape(node), Camera | Light) else matrix[:2, 1]
    return math.degrees(math.atan2(-x, y))


def carried_things(graph: Graph) -> list[int]:
    """In the order of taking. One that another action has deleted or taken away does not count."""
    state, avatar = graph.state, graph.program.avatar
    return [
        node
        for node in state.taken
        if state.parents[node] == avatar and state.presence[node] is not Presence.SPARE
    ]


def choose(graph: Graph, chosen: int) -> None:
    """Of all that is carried, only a chosen body is in view."""
    state, things = graph.state, carried_things(graph)
    state.chosen = chosen if chosen in things else NO_NODE
    for node in things:
        body = graph.nodes[node].body
        is_held = node == chosen and body is not None and body.mass is not None
        if (presence := Presence.SHOWN if is_held else Presence.HIDDEN) is not state.presence[node]:
            graph.set_presence(node, presence)
