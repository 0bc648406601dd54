"""The runs of actions that take things, put them down and throw them."""

from ...physics.walking import Legs
from ...world.avatar import EYE_HEIGHT, STEP_HEIGHT
from ...world.logic import hands
from ...world.nodes import Presence
from ...world.program import NO_NODE
from ...world.space import transforms as tf
from ...world.space.transforms import Vec3
from ..space.avatar import carried_things, choose
from ..state import Run, Taken
from .hierarchy import Before, Regrafting
from .runs import T, runs

_HAND: Vec3 = (0.2, 0.5, -0.3)  # from the eye; a large thing is held farther out
_AHEAD = 0.6  # from the feet, to where a thing is put down
_CLEARANCE = 0.05  # from a wall


class Handling(Regrafting[T]):
    def radius(self) -> float:
        low, high = self.stage.colliders.heights(self.node)
        return (high - low) / 2

    def legs(self) -> Legs:
        """For rays that pass through the avatar and the thing itself."""
        own = self.graph.subtree(self.program.avatar) + self.graph.subtree(self.node)
        return Legs(self.stage.dynamics.start(), own)

    def let_go(self, run: Run[Before]) -> bool:
        """Leave it where it is, in view. False if it is not carried."""
        graph, node = self.graph, self.node
        if node not in carried_things(graph):
            return False
        self.remember(run, node)
        graph.hand_over(node, NO_NODE)
        self.state.carried.difference_update(graph.subtree(node))
        self.set_presence(run, Presence.SHOWN)
        choose(graph, self.state.chosen)
        return True

    def undo(self, run: Run[Before]) -> None:
        super().undo(run)
        choose(self.graph, self.state.chosen)


@runs(hands.Carry)
class CarryRunner(Handling[hands.Carry]):
    def seek(self, run: Run[Before]) -> None:
        graph, node, state = self.graph, self.node, self.state
        if node in carried_things(graph) or node in graph.lineage(self.program.avatar):
            return
        self.remember(run, node)
        state.taken.pop(node, None)
        state.taken[node] = Taken(run.action, tf.flat(graph.matrix(node)))
        graph.hand_over(node, self.program.avatar)
        state.carried.update(graph.subtree(node))
        hand = tf.add(_HAND, (0.0, self.radius(), 0.0))
        self.put(
            tf.rigid(graph.matrix(node)), tf.vec3(graph.matrix(self.program.avatar) @ (*hand, 1))
        )
        self.set_presence(run, Presence.HIDDEN)
        choose(graph, node if node in self.stage.dynamics.dynamic else state.chosen)


@runs(hands.Drop)
class DropRunner(Handling[hands.Drop]):
    def seek(self, run: Run[Before]) -> None:
        if not self.let_go(run):
            return
        if self.term.other:
            self.put(tf.rigid(self.graph.matrix(self.program.node_numbers[self.term.other])))
            return
        self.put(first := tf.rigid(tf.unflat(self.state.taken[self.node].matrix)))
        if self.stage.has_avatar:
            low, _ = self.stage.colliders.heights(self.node)
            self.put(first, tf.add(self._spot(), (0.0, 0.0, first[2, 3] - low)))

    def _spot(self) -> Vec3:
        """On the ground in front of the feet, short of any wall, and never over an edge."""
        graph, avatar = self.graph, self.program.avatar
        legs = self.legs()
        feet = tf.subtract(graph.position(avatar), (0.0, 0.0, EYE_HEIGHT))
        knee, ahead = tf.add(feet, (0.0, 0.0, STEP_HEIGHT)), tf.vec3(graph.matrix(avatar)[:3, 1])
        margin = self.radius() + _CLEARANCE
        room = legs.distance_along(knee, ahead, _AHEAD + 2 * margin)
        over = tf.add(knee, tf.scaled(ahead, _AHEAD + margin if room is None else room - margin))
        depth = legs.distance_along(over, (0.0, 0.0, -1.0), 2 * STEP_HEIGHT)
        return feet if depth is None else tf.subtract(over, (0.0, 0.0, depth))


@runs(hands.Throw)
class ThrowRunner(Handling[hands.Throw]):
    def seek(self, run: Run[Before]) -> None:
        if not self.let_go(run):
            return
        body, view = self.graph.nodes[self.node].body, self.stage.view()
        self.graph.jump(self.node)
        if body is None or body.mass is None or view is None:
            return
        # It sets out on the line of sight, and short of any wall that it was held through.
        eye, ahead, radius = tf.vec3(view[:3, 3]), tf.vec3(-view[:3, 2]), self.radius()
        reach = _HAND[1] + 2 * radius
        room = self.legs().distance_along(eye, ahead, reach)
        start = tf.add(eye, tf.scaled(ahead, (reach if room is None else room) - radius))
        self.put(tf.rigid(self.graph.matrix(self.node)), start)
        self.stage.dynamics.push(self.node, tf.scaled(ahead, self.term.pace * body.mass))
