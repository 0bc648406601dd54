"""The paths that `Follow` takes, as far as they are known beforehand."""

from functools import reduce

import numpy as np

from ....world.inputs import ticks
from ....world.logic import actions as act
from ....world.logic.effects import Effect
from ....world.paths import AnimationPath, without_repeats
from ....world.program import ActionEntry, Program
from ....world.space import transforms as tf
from ....world.space.shapes import Camera, Curve, Light
from ....world.space.transforms import Array
from ..scenery.axes import rest_of
from ..scenery.tree import lineage

MOST_POINTS = 1000  # Babylon.js leaves a longer loop


def _between(program: Program, node: int, curve: int) -> tuple[list[int], list[int]]:
    """The nodes from where their ways part down to the node's parent, and down to the curve."""
    ours, theirs = (list(lineage(program, n))[::-1] for n in (program.parents[node], curve))
    return [n for n in ours if n not in theirs], [n for n in theirs if n not in ours]


def _matrix(program: Program, nodes: list[int]) -> Array:
    rests = (rest_of(program, node) for node in nodes)
    return reduce(np.matmul, (rest.base @ rest.basis for rest in rests), np.eye(4))


def path_of(program: Program, entry: ActionEntry) -> AnimationPath:
    """A line's rotations mean nothing, since it leaves the node's own."""
    term = entry.term
    if isinstance(term, act.FollowLine):
        times = (0.0, max(term.seconds, 1e-9))
        return AnimationPath(times, (term.start, term.end), (tf.NO_TURN,) * 2)
    if isinstance(term, act.Follow):
        path = program.world.resources[term.file].path
        assert path is not None
        return path
    assert isinstance(term, act.FollowCurve)
    lens = isinstance(program.nodes[entry.node].shape, Camera | Light)
    return AnimationPath.along(_curve_points(program, entry, term), term.seconds, lens, tf.NO_TURN)


def _curve_points(program: Program, entry: ActionEntry, term: act.FollowCurve) -> tf.Array:
    curve = program.nodes[other := program.node_numbers[term.other]].shape
    assert isinstance(curve, Curve)
    ours, theirs = (_matrix(program, nodes) for nodes in _between(program, entry.node, other))
    into_frame = tf.invert(ours @ rest_of(program, entry.node).base) @ theirs
    return tf.transform_points(into_frame, np.array(curve.points))


def point_count(program: Program, entry: ActionEntry) -> int:
    """Without working out how each point of a curve faces, which takes long."""
    if isinstance(term := entry.term, act.FollowCurve):
        return len(without_repeats(_curve_points(program, entry, term)))
    return len(path_of(program, entry).times)


def period_of_path(program: Program, entry: ActionEntry) -> int | None:
    term = entry.term
    assert isinstance(term, act.Following)
    is_file = isinstance(term, act.Follow)
    times = path_of(program, entry).times if is_file else (0.0, getattr(term, "seconds", 0.0))
    if not term.speed:
        return None
    if term.repeat is not act.Repeat.ONCE:
        return ticks((times[-1] - times[0]) / abs(term.speed))
    return ticks(times[-1 if term.speed > 0 else 0] / term.speed + term.offset)


def lack_of_path(program: Program, entry: ActionEntry) -> str:
    term = entry.term
    if isinstance(term, act.FollowLine):
        return "a line cannot be followed with inverse" if term.inverse else ""
    if isinstance(term, act.FollowCurve):
        moved = program.changed(Effect.POSE | Effect.PARENT | Effect.SHAPE)
        ours, theirs = _between(program, entry.node, program.node_numbers[term.other])
        for number in (*ours, *theirs):
            node = program.nodes[number]
            if number in moved or node.track or (node.body and node.body.mass is not None):
                return f"the curve '{term.other}' moves, as seen from '{term.node}'"
    if not 1 < point_count(program, entry) <= MOST_POINTS:
        return f"a path is carried only with 2 to {MOST_POINTS:,} points"
    return ""
