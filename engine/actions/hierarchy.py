"""The runs of actions that change the graph itself."""

from dataclasses import dataclass
from itertools import pairwise

from ...world.diagnostics import RunError
from ...world.logic import actions as act
from ...world.logic.triggers import Restyled
from ...world.nodes import Presence
from ...world.space import transforms as tf
from ...world.space.transforms import Array
from ..space.graph import NO_PARENT, Graph
from ..space.pose import Pose
from .runs import Progressing, Run, T, runs


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a node was in the graph."""

    node: int
    parent: int
    basis: Array
    base: Array | None
    carried: bool

    @classmethod
    def of(cls, graph: Graph, node: int) -> "_Place":
        pose, parent = graph.pose(node), int(graph.parents[node])
        return cls(node, parent, pose.matrix(), pose.base, node in graph.carried)


def _put_back(graph: Graph, places: list[_Place]) -> None:
    for place in places:
        graph.set_parent(place.node, NO_PARENT)
    for place in places:
        if place.node not in graph.lineage(place.parent):  # later changes may have ruled it out
            graph.set_parent(place.node, place.parent)
        graph.set_pose(place.node, Pose.of(place.basis, place.base))
        (graph.carried.add if place.carried else graph.carried.discard)(place.node)
        graph.jump(place.node)


def _refuse_loop(graph: Graph, node: int, parent: int) -> None:
    if node in graph.lineage(parent):
        names = graph.nodes[node].name, graph.nodes[parent].name
        raise RunError("'{}' cannot go under '{}', which is below it".format(*names))


@runs(act.Attach)
class AttachRun(Progressing[act.Attach]):
    place: _Place | None = None

    def advance(self, step: float, progress: float) -> None:
        graph, node, term = self.graph, self.node, self.term
        if self.place is None:
            _refuse_loop(graph, node, graph.index[term.other])
            self.place = _Place.of(graph, node)
            graph.hand_over(node, graph.index[term.other])
            graph.carried.update(graph.subtree(node))
            goal = term.at or (tf.ZERO if term.seconds else graph.pose(node).position)
            self.way = tf.subtract(goal, graph.pose(node).position)
        pose = graph.pose(node)
        pose.position = tf.add(pose.position, tf.scaled(self.way, step))

    def seek(self) -> None:
        self.undo() if self.period and not self.elapsed else super().seek()

    def take_back(self) -> None:
        if self.place is not None:
            self.graph.carried.difference_update(self.graph.subtree(self.node))
            _put_back(self.graph, [self.place])
        self.place = None

    def jump(self) -> None:
        self.graph.jump(self.node)


class _Grafting(Run[T]):
    def begin(self) -> None:
        self.places: list[_Place] = []
        self.presence: Presence | None = None

    def remember(self, *nodes: int) -> None:
        self.places += [_Place.of(self.graph, node) for node in nodes]

    def set_presence(self, presence: Presence) -> None:
        self.presence = self.graph.presence[self.node]
        self.show(presence)

    def show(self, presence: Presence) -> None:
        if presence is not self.graph.presence[self.node]:
            self.graph.set_presence(self.node, presence)
            self.stage.announce(Restyled(self.graph.nodes[self.node].name))

    def undo(self) -> None:
        _put_back(self.graph, self.places)
        if self.presence is not None:
            self.show(self.presence)
        self.begin()


@runs(act.Detach)
class DetachRun(_Grafting[act.Detach]):
    def seek(self) -> None:
        self.remember(self.node)
        self.graph.hand_over(self.node, NO_PARENT)
        self.graph.carried.difference_update(self.graph.subtree(self.node))


@runs(act.Show, act.Hide)
class ShowRun(_Grafting[act.Show | act.Hide]):
    def seek(self) -> None:
        if self.graph.presence[self.node] is not Presence.SPARE:
            self.set_presence(
                Presence.SHOWN if isinstance(self.term, act.Show) else Presence.HIDDEN
            )


@runs(act.Delete)
class DeleteRun(_Grafting[act.Delete]):
    def seek(self) -> None:
        graph = self.graph
        orphans = list(graph.children[self.node]) if self.term.alone else []
        self.remember(*orphans)
        for child in orphans:
            graph.hand_over(child, int(graph.parents[self.node]))
        self.set_presence(Presence.SPARE)


@runs(act.Insert)
class InsertRun(_Grafting[act.Insert]):
    def seek(self) -> None:
        graph, term = self.graph, self.term
        parent, holder = graph.index[term.other], graph.index[term.holder or term.node]
        _refuse_loop(graph, self.node, parent)
        chain = list(graph.lineage(holder))
        if self.node not in chain:
            raise RunError(f"'{term.node}' cannot be held by '{term.holder}', which is not in it")
        chain = chain[: chain.index(self.node) + 1]
        self.remember(*reversed(chain))
        # The holder becomes the root, and those that were above it hang from it in turn.
        goal, own = graph.declared_pose(self.node).position, graph.pose(self.node).matrix()
        inside = own @ tf.invert(graph.matrix(self.node)) @ graph.matrix(holder)
        graph.hand_over(holder, NO_PARENT)
        for above, below in pairwise(chain):
            graph.hand_over(below, above)
        inside[:3, 3] = goal
        graph.set_parent(holder, parent)
        graph.set_pose(holder, Pose.of(inside))
        graph.jump(holder)
        if term.child:
            _refuse_loop(graph, child := graph.index[term.child], self.node)
            self.remember(child)
            graph.set_parent(child, self.node)
        self.set_presence(Presence.SHOWN)
