"""What actions change and expressions read: the program, its state, and the space that it is in."""

from collections import deque
from collections.abc import Callable
from operator import itemgetter

import numpy as np

from ..world.logic.triggers import Changed, Event
from ..world.logic.values import Value
from ..world.program import Look, Program
from ..world.space import transforms as tf
from ..world.space.shapes import Camera, Light
from ..world.space.transforms import Array
from .space.colliders import Colliders
from .space.dynamics import Dynamics
from .space.graph import Graph
from .state import State

_WORD = 0xFFFFFFFF


class Stage:
    def __init__(self, program: Program) -> None:
        self.program, self.state = program, State.blank(program)
        self.graph = Graph(program, self.state)
        self.colliders = Colliders(self.graph)
        self.dynamics = Dynamics(self.graph, self.colliders)
        # These four matter only within a tick.
        self.queue: deque[Event] = deque()
        self.acting = 0  # the order of the action that is taking effect
        self.spawns = 0
        self._batch: list[tuple[int, Event]] | None = None

    def raise_event(self, event: Event, order: int | None = None) -> None:
        if self._batch is None:
            self.queue.append(event)
        else:
            self._batch.append((self.acting if order is None else order, event))

    def announce(self, event: Event) -> None:
        """Raise an event that would crowd the trace, but only if a rule waits for it."""
        if event in self.program.listeners:
            self.raise_event(event)

    def in_declared_order(self, *parts: Callable[[], None]) -> None:
        """Do some work, and queue its events in the order in which their sources were declared."""
        batch = self._batch = []
        try:
            for part in parts:
                part()
        finally:
            self._batch = None
        self.queue.extend(event for _, event in sorted(batch, key=itemgetter(0)))

    def assign(self, variable: int, value: Value) -> None:
        entry, variables = self.program.variables[variable], self.state.variables
        if value != variables[variable]:
            self.announce(Changed(entry.name))
        variables[variable] = value
        self.state.due_conditions.update(entry.readers)

    def draw(self, count: int) -> int:
        """A whole number from 0 up to but without `count`, at random."""
        fraction = ((self._random_word() >> 5) * 2**26 + (self._random_word() >> 6)) / 2**53
        return int(fraction * count)

    def _random_word(self) -> int:
        """A counter, scrambled by MurmurHash3's finaliser. JavaScript has the same 32 bits."""
        word = self.state.random = (self.state.random + 0x9E3779B9) & _WORD
        word = (word ^ word >> 16) * 0x85EBCA6B & _WORD
        word = (word ^ word >> 13) * 0xC2B2AE35 & _WORD
        return word ^ word >> 16

    def look(self, node: int) -> Look:
        return self.state.looks.get(node) or self.program.looks[node]

    @property
    def has_avatar(self) -> bool:
        return bool(self.state.shown[self.program.avatar_body])

    def view(self) -> Array | None:
        """The matrix of a camera that sees what the visitor sees, if there is a visitor."""
        point, standing = self.state.viewpoint, self.state.standing
        is_avatar = point.node == self.program.avatar
        if is_avatar and not self.has_avatar:
            return None
        matrix = tf.rigid(self.graph.matrix(point.node))
        if not isinstance(self.graph.shape(point.node), Camera | Light):
            pitch = standing.pitch if is_avatar and standing else 0.0
            matrix = matrix @ tf.compose(rotation=tf.turn((1, 0, 0), 90 + pitch))
        if point.origin is None or point.progress == 1:
            return np.array(matrix)
        return tf.blend(tf.unflat(point.origin), matrix, point.progress)

    def lens(self) -> Camera:
        shape = self.graph.shape(self.state.viewpoint.node)
        return shape if isinstance(shape, Camera) else Camera()
