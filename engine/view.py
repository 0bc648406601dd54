"""A run as whoever shows it sees it. Nothing can be changed through this."""

from collections.abc import Iterator, Mapping, Set
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from ..world.inputs import Stand, ticks
from ..world.logic.actions import Animate, View
from ..world.logic.expressions import Phase
from ..world.logic.values import Value
from ..world.program import Look
from ..world.space import transforms as tf
from ..world.space.shapes import Camera, Shape
from ..world.space.transforms import Array, Quat, Vec3
from .logic.deeds import Deeds
from .logic.explaining import Say, describe, explain
from .logic.expressions import Interpreter
from .logic.screen import Screen
from .sensing.walker import entrance
from .state import Numbers as Numbers
from .state import Outfit, Playback, Result, Viewpoint

A = TypeVar("A", bound=NDArray[Any])


class DeclaredPose(NamedTuple):
    """A node's pose as it was declared."""

    position: Vec3
    rotation: Quat
    scale: Vec3
    base: Array | None


class Progress(NamedTuple):
    """How far an action or a sound has come."""

    phase: Phase
    backward: bool
    run: tuple[int, int] | None  # differs for each fresh run, over restarts too
    elapsed: int = 0
    period: int | None = None


def _read_only(array: A) -> A:
    found = array.view()
    found.flags.writeable = False
    return found


class RunView:
    """It follows the run, through restores too. Nodes and actions are the program's numbers."""

    def __init__(self, interpreter: Interpreter) -> None:
        stage, self._player = interpreter.stage, interpreter.player
        self.screen, self.is_usable = Screen(interpreter), Deeds(interpreter).is_usable
        self._stage, self._state, self._graph = stage, stage.state, stage.graph
        state, graph = stage.state, stage.graph
        self.program = stage.program
        self.parents, self.stretch = _read_only(state.parents), _read_only(state.stretch)
        self.local, self.world = _read_only(state.local), _read_only(state.world)
        self.present, self.shown = _read_only(state.present), _read_only(state.shown)
        self.is_solid = _read_only(stage.colliders.is_solid)
        self.bodies = frozenset(stage.dynamics.dynamic)  # the nodes with mass
        # The `version` at which each node's world matrix, local matrix or shape last changed.
        self.moved_at, self.posed_at = _read_only(graph.moved_at), _read_only(graph.posed_at)
        self.reshaped_at = _read_only(graph.reshaped_at)
        self.looks: Mapping[int, Look] = MappingProxyType(state.looks)  # where they have changed
        self.clips: Mapping[int, float] = MappingProxyType(state.clips)
        self.texts: Mapping[int, str] = MappingProxyType(state.texts)  # that have been written
        self.outfits: Mapping[int, Outfit] = MappingProxyType(state.outfits)  # see `material`
        self.blanked: Set[int] = state.blanked
        self._sensors: dict[int, list[str]] = {}
        for name, sensor in self.program.pointer_sensors.items():
            self._sensors.setdefault(sensor.node, []).append(name)

    @property
    def version(self) -> int:
        """Read this before the matrices, which it brings up to date."""
        self._graph.refresh()
        return self._graph.version

    @property
    def clock(self) -> int:
        return self._state.clock

    @property
    def message(self) -> str:
        return self._state.message

    @property
    def hinted(self) -> int | None:
        """The node that a `Hint` points at."""
        return self._state.hinted and self._state.hinted[1]

    @property
    def variables(self) -> dict[str, Value]:
        names = (found.name for found in self.program.variables)
        return dict(zip(names, self._state.variables, strict=True))

    @property
    def pointed(self) -> str:
        """The touch sensor that the run takes the pointer to be on."""
        return self._state.pointed

    @property
    def held(self) -> frozenset[str]:
        """The keys that are down, as the rules spell them."""
        return frozenset(self._state.held)

    @property
    def dragged(self) -> str:
        return self._state.dragged

    @property
    def result(self) -> Result | None:
        """The last that was reported."""
        return self._state.result

    @property
    def viewpoint(self) -> Viewpoint:
        return self._state.viewpoint

    def orbit(self) -> View | None:
        """The `View` whose `orbit` the visitor may go round, once the view has arrived."""
        _, _, progress, action = self._state.viewpoint
        term = None if action is None else self._player.runner(action).term
        return term if isinstance(term, View) and term.other and progress == 1 else None

    def material(self, node: int, own: str) -> str:
        """The name of what a node wears in place of one of its own materials."""
        outfit = dict(self._state.outfits.get(node, ()))
        return outfit.get(own) or outfit.get("") or own

    def clip_weight(self, action: int) -> float:
        """How far an `Animate` has faded in, from 0 to 1."""
        term, run = self._player.runner(action).term, self._player.run(action)
        fade = ticks(term.blend) if isinstance(term, Animate) else 0
        return min(run.elapsed / fade, 1.0) if fade and run and not run.at_end else 1.0

    @property
    def is_avatars_view(self) -> bool:
        return self._state.viewpoint.node == self.program.avatar

    def eye(self) -> Array | None:
        """The matrix of a camera that sees what the visitor sees, if there is a visitor."""
        return self._stage.view()

    def lens(self) -> Camera:
        return self._stage.lens()

    def entrance(self) -> Stand | None:
        return entrance(self._stage)

    def position(self, node: int) -> Vec3:
        return self._graph.position(node)

    def shape(self, node: int) -> Shape | None:
        return self._graph.shape(node)

    def rest_pose(self, node: int) -> DeclaredPose:
        pose = self._graph.declared_pose(node)
        base = None if pose.base is None else tf.unflat(pose.base)
        return DeclaredPose(pose.position, pose.rotation, pose.scale, base)

    def children(self, node: int) -> tuple[int, ...]:
        return self._state.children[node]

    def subtree(self, node: int) -> list[int]:
        return self._graph.subtree(node)

    def lineage(self, node: int) -> Iterator[int]:
        return self._graph.lineage(node)

    def sensors_for(self, node: int) -> list[str]:
        """The touch and drag sensors for the pointer on this node: the nearest up the tree."""
        return next((list(self._sensors[n]) for n in self.lineage(node) if n in self._sensors), [])

    def progress(self, action: int) -> Progress:
        phase, number, backward = self._state.playbacks.get(action, Playback())
        if number is None:
            return Progress(phase, backward, None)
        run = self._state.runs[number]
        return Progress(phase, backward, (self._state.restarts, number), run.elapsed, run.period)

    def explain(self, rule: int, say: Say = describe) -> str:
        """The state of a rule, counted from 1, in words."""
        return explain(self.program, self._state, rule, say)
