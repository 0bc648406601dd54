"""The runs of actions that change the graph itself."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ...world.diagnostics import RunError
from ...world.inputs import Stand
from ...world.logic import actions as act
from ...world.logic.triggers import Restyled
from ...world.nodes import Presence
from ...world.program import NO_NODE
from ...world.space import transforms as tf
from ...world.space.transforms import Array, Flat, Vec3
from ..space.graph import Graph
from ..space.pose import basis_of, pose_of
from ..state import Run
from .runs import Progressing, Runner, T, runs


class _Place(NamedTuple):
    """Where a node was in the graph."""

    node: int
    parent: int
    basis: Flat
    base: Flat | None
    carried: bool

    @classmethod
    def of(cls, graph: Graph, node: int) -> "_Place":
        pose, parent = graph.pose(node), int(graph.parents[node])
        return cls(node, parent, tf.flat(basis_of(pose)), pose.base, node in graph.state.carried)


def _put_back(graph: Graph, places: Sequence[_Place]) -> None:
    carried = graph.state.carried
    for place in places:
        graph.set_parent(place.node, NO_NODE)
    for place in places:
        if place.node not in graph.lineage(place.parent):  # later changes may have ruled it out
            graph.set_parent(place.node, place.parent)
        graph.set_pose(place.node, pose_of(tf.unflat(place.basis), place.base))
        (carried.add if place.carried else carried.discard)(place.node)
        graph.jump(place.node)


def _refuse_loop(graph: Graph, node: int, parent: int) -> None:
    if node in graph.lineage(parent):
        names = graph.nodes[node].name, graph.nodes[parent].name
        raise RunError("'{}' cannot go under '{}', which is below it".format(*names))


_Flight: TypeAlias = tuple[_Place, Vec3] | None  # once it has left: from where, and the whole way


@runs(act.Attach)
class AttachRunner(Progressing[act.Attach, _Flight]):
    def advance(self, run: Run[_Flight], step: float, progress: float) -> None:
        graph, node, term = self.graph, self.node, self.term
        if run.memory is None:
            _refuse_loop(graph, node, parent := self.program.node_numbers[term.other])
            place = _Place.of(graph, node)
            graph.hand_over(node, parent)
            self.state.carried.update(graph.subtree(node))
            goal = term.at or (tf.ZERO if term.seconds else graph.pose(node).position)
            run.memory = (place, tf.subtract(goal, graph.pose(node).position))
        pose = graph.pose(node)
        pose.position = tf.add(pose.position, tf.scaled(run.memory[1], step))

    def seek(self, run: Run[_Flight]) -> None:
        self.undo(run) if run.period and not run.elapsed else super().seek(run)

    def take_back(self, run: Run[_Flight]) -> None:
        if run.memory is not None:
            self.state.carried.difference_update(self.graph.subtree(self.node))
            _put_back(self.graph, [run.memory[0]])
        run.memory = None

    def jump(self) -> None:
        self.graph.jump(self.node)


class Before(NamedTuple):
    places: tuple[_Place, ...] = ()
    presence: Presence | None = None
    standing: Stand | None = None  # of the avatar


class Regrafting(Runner[T, Before]):
    def begin(self, run: Run[Before]) -> None:
        run.memory = Before()

    def remember(self, run: Run[Before], *nodes: int) -> None:
        places = (_Place.of(self.graph, node) for node in nodes)
        run.memory = run.memory._replace(places=(*run.memory.places, *places))

    def set_presence(self, run: Run[Before], presence: Presence) -> None:
        run.memory = run.memory._replace(presence=self.state.presence[self.node])
        self._show(presence)

    def put(self, turned_as: Array, at: Vec3 | None = None) -> None:
        """Put its node at once where a matrix without scale says, or only turn it so."""
        graph, node = self.graph, self.node
        position, rotation, _ = tf.decompose(turned_as)
        matrix = tf.compose(at or position, rotation, tf.decompose(graph.matrix(node))[2])
        graph.set_pose(node, pose_of(tf.invert(graph.frame(node)) @ matrix, graph.pose(node).base))
        graph.jump(node)

    def _show(self, presence: Presence) -> None:
        if presence is not self.state.presence[self.node]:
            self.graph.set_presence(self.node, presence)
            self.stage.announce(Restyled(self.graph.nodes[self.node].name))

    def undo(self, run: Run[Before]) -> None:
        _put_back(self.graph, run.memory.places)
        if run.memory.presence is not None:
            self._show(run.memory.presence)
        self.begin(run)


@runs(act.Detach)
class DetachRunner(Regrafting[act.Detach]):
    def seek(self, run: Run[Before]) -> None:
        self.remember(run, self.node)
        self.graph.hand_over(self.node, NO_NODE)
        self.state.carried.difference_update(self.graph.subtree(self.node))


@runs(act.Show, act.Hide)
class ShowRunner(Regrafting[act.Show | act.Hide]):
    def seek(self, run: Run[Before]) -> None:
        if self.state.presence[self.node] is not Presence.SPARE:
            shows = isinstance(self.term, act.Show)
            self.set_presence(run, Presence.SHOWN if shows else Presence.HIDDEN)


@runs(act.Delete)
class DeleteRunner(Regrafting[act.Delete]):
    def seek(self, run: Run[Before]) -> None:
        graph = self.graph
        orphans = graph.children[self.node] if self.term.alone else ()
        self.remember(run, *orphans)
        for child in orphans:
            graph.hand_over(child, int(graph.parents[self.node]))
        self.set_presence(run, Presence.SPARE)


@runs(act.Insert)
class InsertRunner(Regrafting[act.Insert]):
    def seek(self, run: Run[Before]) -> None:
        graph, term, numbers = self.graph, self.term, self.program.node_numbers
        parent, holder = numbers[term.other], numbers[term.holder or term.node]
        _refuse_loop(graph, self.node, parent)
        chain = list(graph.lineage(holder))
        if self.node not in chain:
            raise RunError(f"'{term.node}' cannot be held by '{term.holder}', which is not in it")
        chain = chain[: chain.index(self.node) + 1]
        self.remember(run, *reversed(chain))
        # The holder becomes the root, and those that were above it hang from it in turn.
        goal, own = graph.declared_pose(self.node).position, basis_of(graph.pose(self.node))
        inside = own @ tf.invert(graph.matrix(self.node)) @ graph.matrix(holder)
        graph.hand_over(holder, NO_NODE)
        for above, below in pairwise(chain):
            graph.hand_over(below, above)
        inside[:3, 3] = goal
        graph.set_parent(holder, parent)
        graph.set_pose(holder, pose_of(inside))
        graph.jump(holder)
        if term.child:
            _refuse_loop(graph, child := numbers[term.child], self.node)
            self.remember(run, child)
            graph.set_parent(child, self.node)
        self.set_presence(run, Presence.SHOWN)
