"""Everything that actions change and expressions read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..world.logic.actions import Quality
from ..world.logic.expressions import Variable
from ..world.logic.triggers import Event
from ..world.model import World
from ..world.nodes import Node
from ..world.space import transforms as tf
from ..world.space.shapes import Camera, Light, MeshShape
from ..world.space.transforms import Array, Vec3
from .space.colliders import Colliders
from .space.dynamics import Dynamics
from .space.graph import Graph

_GREY: Vec3 = (0.8, 0.8, 0.8)


@dataclass(slots=True)
class Look:
    color: Vec3
    qualities: dict[Quality, float]

    @classmethod
    def of(cls, node: Node) -> "Look":
        shape = node.shape
        parts = shape.mesh.submeshes if isinstance(shape, MeshShape) and shape.mesh else ()
        material = next((part.material for part in parts if part.material), None)
        usual = tf.ONE if isinstance(shape, Light) else _GREY
        return cls(
            node.color or (material.color if material else usual),
            {
                Quality.GLOW: max(material.glow) if material else 0.0,
                Quality.OPACITY: material.opacity if material else 1.0,
                Quality.ROUGHNESS: material.roughness if material else 0.5,
                Quality.METALLIC: material.metallic if material else 0.0,
                Quality.POWER: shape.power if isinstance(shape, Light) else 0.0,
            },
        )


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """The view is `progress` of the way from the camera matrix `origin` to the node's."""

    node: int
    origin: Array | None = None
    progress: float = 1.0


@dataclass
class Stage:
    world: World
    raise_event: Callable[[Event], None]
    watched: set[Event] = field(default_factory=set)  # what some rule names

    def __post_init__(self) -> None:
        self.graph = Graph(self.world)
        self.colliders = Colliders(self.graph)
        self.dynamics = Dynamics(self.graph, self.colliders, self.world)
        self.pitch = 0.0
        self.restyled: set[int] = set()  # for whoever shows the run to empty
        self.looks: dict[int, Look] = {}
        self.first_look: Callable[[int], Look] = lambda node: Look.of(self.graph.nodes[node])
        self.reset()

    def reset(self) -> None:
        self.clock = 0  # ticks since the start or the last restart
        self.variables = {
            found.name: 0.0 if found.muted else found.term.number
            for found in self.world.declarations
            if isinstance(found.term, Variable)
        }
        self.assigned: set[str] = set()  # since conditions were last looked at
        self.restyled.update(self.looks)
        self.looks.clear()
        self.viewpoint = Viewpoint(self.graph.avatar)
        self.message = ""
        self.speaker: object = None
        self.clips: dict[tuple[int, str], float] = {}  # how far a node is into a Blender Action
        self.restart: tuple[str, ...] | None = None  # the variables that a pending one keeps

    def announce(self, event: Event) -> None:
        """Raise an event that would crowd the trace, but only if a rule waits for it."""
        if event in self.watched:
            self.raise_event(event)

    def assign(self, variable: str, value: float) -> None:
        self.variables[variable] = value
        self.assigned.add(variable)

    def look(self, node: int) -> Look:
        if node not in self.looks:
            self.looks[node] = self.first_look(node)
        return self.looks[node]

    @property
    def has_avatar(self) -> bool:
        return bool(self.graph.shown[self.graph.avatar_body])

    def view(self) -> Array | None:
        """The matrix of a camera that sees what the visitor sees, if there is a visitor."""
        point, graph = self.viewpoint, self.graph
        if point.node == graph.avatar and not self.has_avatar:
            return None
        matrix = tf.rigid(graph.matrix(point.node))
        if not isinstance(graph.shapes[point.node], Camera | Light):
            pitch = self.pitch if point.node == graph.avatar else 0.0
            matrix = matrix @ tf.compose(rotation=tf.turn((1, 0, 0), 90 + pitch))
        if point.origin is None or point.progress == 1:
            return np.array(matrix)
        return tf.blend(point.origin, matrix, point.progress)

    def lens(self) -> Camera:
        shape = self.graph.shapes[self.viewpoint.node]
        return shape if isinstance(shape, Camera) else Camera()
