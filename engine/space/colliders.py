"""The graph's collision shapes. Each is made, and brought up to date, only when it is asked for."""

import numpy as np

from ...physics.solids import CollisionShape, Fit, Isometry, Solid, fit_of
from ...world.program import is_solid
from ...world.space.shapes import Geometry, Plane, Shape, center, extent
from ...world.space.transforms import Array
from ..limits import LARGEST, too_large
from ..state import Numbers
from .graph import Graph

_ENDLESS = 1e9


class Colliders:
    """All that it holds is a cache."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.state = graph, graph.state
        self.is_solid = np.array([is_solid(node) for node in graph.nodes])
        self._forms: dict[int, tuple[CollisionShape, Shape | None, Fit]] = {}
        self._solids: dict[int, tuple[Solid, int]] = {}
        count = len(graph.nodes)
        self._centers, self._halves = np.zeros((count, 3)), np.zeros((count, 3))
        self._measured_at = np.full(count, -1)

    def below(self, node: int) -> list[int]:
        """The solid nodes of a subtree. A subtree without any counts as the point at its origin."""
        return [found for found in self.graph.subtree(node) if self.is_solid[found]] or [node]

    def shaped(self, node: int) -> list[int]:
        """As `below`, but with what is only seen."""
        shape = self.graph.shape
        return [n for n in self.graph.subtree(node) if isinstance(shape(n), Geometry)] or [node]

    def box(self, node: int) -> tuple[Array, Array]:
        """The middle and half the size of the box around a node's shape, in its own axes."""
        if self.graph.reshaped_at[node] > self._measured_at[node]:
            self._measure(node)
        return self._centers[node], self._halves[node]

    def heights(self, node: int) -> tuple[float, float]:
        """The lowest and the highest that the boxes of a subtree's shapes reach."""
        self.graph.refresh()
        nodes = np.array(self.shaped(node))
        low, high = self.bounds(nodes, self.graph.world[nodes])
        return float(low[:, 2].min()), float(high[:, 2].max())

    def solid(self, node: int) -> Solid:
        graph = self.graph
        solid, placed_at = self._solids.get(node, (None, -1))
        if solid is None or max(graph.moved_at[node], graph.reshaped_at[node]) > placed_at:
            matrix = graph.world[node] * (*self.state.stretch[node], 1.0)
            fit = self.state.fits[node] = fit_of(matrix, self.state.fits.get(node))
            solid = Solid.at(self._form(node, fit), matrix)
            self._solids[node] = (solid, graph.version)
        return solid

    def _form(self, node: int, fit: Fit) -> CollisionShape:
        shape, known = self.graph.shape(node), self._forms.get(node)
        if known is not None and known[1] is shape and known[2] == fit:
            return known[0]
        geometry = shape if self.is_solid[node] and isinstance(shape, Geometry) else None
        form = CollisionShape(geometry, np.reshape(fit.deformation, (3, 3)))
        # A large shape, its scale and its stretch may overflow only together.
        if not (form.is_plane or form.size < 1000 * LARGEST):
            raise too_large("size", self.graph.nodes[node].name, self.graph.blame(node))
        self._forms[node] = (form, shape, fit)
        return form

    def pose_before(self, node: int) -> Isometry:
        return Solid.at(self.solid(node).form, self.graph.previous[node]).pose

    def bounds(self, nodes: Numbers, matrices: Array) -> tuple[Array, Array]:
        """The low and high corners of boxes around the nodes' shapes at these world matrices."""
        for node in nodes[self.graph.reshaped_at[nodes] > self._measured_at[nodes]].tolist():
            self._measure(node)
        linear = matrices[:, :3, :3]
        middle = np.einsum("nij,nj->ni", linear, self._centers[nodes]) + matrices[:, :3, 3]
        half = np.einsum("nij,nj->ni", np.abs(linear), self._halves[nodes])
        return middle - half, middle + half

    def _measure(self, node: int) -> None:
        shape, stretch = self.graph.shape(node), self.state.stretch[node]
        if isinstance(shape, Plane):
            self._centers[node], self._halves[node] = (0, 0, -_ENDLESS), _ENDLESS
        else:
            self._centers[node] = stretch * center(shape)
            self._halves[node] = np.abs(stretch) * extent(shape, "z") / 2
        self._measured_at[node] = self.graph.version
