"""A checked world as the engines run it: flat, z-up, with everything numbered. It never changes.

`passes.lower` makes it. What is muted is left out of it, except that a rule keeps its number and a
variable or condition its name.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .diagnostics import Location
from .hints import HintTable
from .logic.actions import Quality
from .logic.effects import Effect, effects
from .logic.families import Expression, Trigger
from .logic.rules import Receiver, Verb
from .logic.screen import PageSettings, ScreenPart, ScreenTheme
from .logic.sensors import ProximitySensor, VisibilitySensor
from .logic.terms import Term, descend
from .logic.triggers import Event, Passed
from .logic.values import Value
from .model import Resource, World
from .nodes import Node, Role
from .space.shapes import Geometry, MeshShape
from .space.transforms import Up, Vec3

NO_NODE = -1


def is_solid(node: Node) -> bool:
    """Whether anything can collide with it."""
    is_missing = isinstance(node.shape, MeshShape) and node.shape.mesh is None
    return isinstance(node.shape, Geometry) and node.role is not Role.SURFACE and not is_missing


class Look(NamedTuple):
    """What `Paint` and `Change` set. Each field but the colour is named after a `Quality`."""

    color: Vec3
    glow: float = 0.0
    opacity: float = 1.0
    roughness: float = 0.5
    metallic: float = 0.0
    power: float = 0.0

    def amount(self, quality: Quality) -> float:
        return float(getattr(self, quality.value))

    def with_amount(self, quality: Quality, amount: float) -> "Look":
        changed: dict[str, Any] = {quality.value: amount}
        return self._replace(**changed)


@dataclass(frozen=True, slots=True)
class ActionEntry:
    """An action or a sound. One without a name stands in a rule or group, and raises no events."""

    name: str
    term: Term
    order: int  # events of one step are raised in this order
    where: Location
    node: int  # that it acts on, or that a sound comes from
    lanes: tuple[tuple[int, ...], ...] | None  # a group's members, as sequences side by side
    marks: tuple[Passed, ...]  # that rules wait for


@dataclass(frozen=True, slots=True)
class DetectorEntry:
    """A detector, or a collision sensor, which is a detector on the avatar with other events."""

    name: str
    order: int
    first: int
    second: int
    on_enter: Event
    on_exit: Event | None = None
    while_close: Event | None = None
    on_distance: Event | None = None  # only if a rule waits for it
    distance: float = 0.0
    duration: int | None = None  # in ticks, like the next
    step: int = 1
    paused: bool = False
    is_timed: bool = False  # whether anything depends on how long it has run


@dataclass(frozen=True, slots=True)
class ZoneEntry:
    name: str
    term: ProximitySensor | VisibilitySensor
    order: int
    node: int


@dataclass(frozen=True, slots=True)
class PointerEntry:
    """A touch sensor or a drag sensor."""

    node: int
    reach: float | None
    highlight: bool
    is_drag: bool
    action: int | None = None  # that it scrubs, unless that is muted
    test: Expression | None = None


@dataclass(frozen=True, slots=True)
class PartEntry:
    name: str
    term: ScreenPart
    hidden: bool  # at the start
    copy: int | None  # the root of the spawned copy that it belongs to


@dataclass(frozen=True, slots=True)
class CopyEntry:
    """A spare copy for `Spawn`, with the numbers of all that is its own."""

    nodes: tuple[int, ...]  # its root first
    actions: tuple[int, ...]
    detectors: tuple[int, ...]
    variables: tuple[int, ...]
    conditions: tuple[int, ...]
    parts: tuple[int, ...]
    rules: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class VariableEntry:
    name: str
    start: Value
    shown: bool
    caption: tuple[Expression, ...]
    full: float | None  # the value of a full bar, if it is shown as one
    saved: bool
    readers: tuple[int, ...]  # the awaited conditions that depend on it


@dataclass(frozen=True, slots=True)
class ConditionEntry:
    name: str
    value: Expression
    where: Location
    is_awaited: bool  # by a rule's `Becomes`
    is_restless: bool  # it reads more than variables, so it may change on any tick


@dataclass(frozen=True, slots=True)
class Command:
    """A control with its target's number. With neither number, the target is muted."""

    verb: Verb
    name: str  # as the trace has it
    action: int | None = None
    detector: int | None = None


@dataclass(frozen=True, slots=True)
class RuleEntry:
    number: int  # from 1, counting the muted ones
    where: Location
    trigger: Trigger
    test: Expression | None
    then: tuple[Command, ...]
    otherwise: tuple[Command, ...]
    copy: int | None = None  # the root of the spawned copy that it belongs to


@dataclass(frozen=True, slots=True)
class ScriptEntry:
    """A Python receiver."""

    receiver: Receiver
    resource: Resource
    subjects: frozenset[str]  # the names whose events concern its object


@dataclass(frozen=True, eq=False)
class Program:
    world: World  # flat and z-up, for its resources, gravity, physics and frame rate
    up: Up  # of the world as it was written, which input and poses are in
    nodes: tuple[Node, ...]  # parents first; the last two are the avatar and its body
    parents: tuple[int, ...]
    looks: Mapping[int, Look]  # at the start, of the nodes whose looks logic reads or changes
    actions: tuple[ActionEntry, ...]
    detectors: tuple[DetectorEntry, ...]
    zones: tuple[ZoneEntry, ...]
    pointer_sensors: Mapping[str, PointerEntry]
    parts: tuple[PartEntry, ...]
    questions: tuple[int, ...]  # the actions that ask
    theme: ScreenTheme
    page: PageSettings
    pools: Mapping[int, tuple[CopyEntry, ...]]  # by the node that they are copies of
    originals: Mapping[int, int]  # of each node of each copy
    is_random: bool  # whether a run depends on its seed
    probes: bool  # whether an action asks physics where the ground and the walls are
    variables: tuple[VariableEntry, ...]
    conditions: tuple[ConditionEntry, ...]
    rules: Mapping[int, RuleEntry]  # by number
    rule_count: int  # as written; the rules of spawned copies have higher numbers
    scripts: tuple[ScriptEntry, ...]
    listeners: Mapping[Event, tuple[int, ...]]  # the rules that name each event
    key_routes: Mapping[str, str]  # see `keys.key_routes`
    # The number of each name, for the names that terms hold.
    node_numbers: Mapping[str, int]
    action_numbers: Mapping[str, int]
    detector_numbers: Mapping[str, int]
    variable_numbers: Mapping[str, int]
    condition_numbers: Mapping[str, int]
    part_numbers: Mapping[str, int]
    hints: tuple[HintTable, ...] = ()  # only publishing works them out

    @cached_property
    def touch_sensors(self) -> dict[str, int]:
        """Each one's node."""
        return {name: e.node for name, e in self.pointer_sensors.items() if not e.is_drag}

    @property
    def avatar(self) -> int:
        return len(self.nodes) - 2

    @property
    def avatar_body(self) -> int:
        return len(self.nodes) - 1

    def changed(self, how: Effect) -> set[int]:
        """The nodes that some action changes in one of these ways."""
        return set().union(*(nodes for effect, nodes in self._changed.items() if effect & how))

    @cached_property
    def _changed(self) -> dict[Effect, set[int]]:
        found: dict[Effect, set[int]] = {}
        for _, name, effect in (one for entry in self.actions for one in effects(entry.term)):
            found.setdefault(effect, set()).add(self.node_numbers[name])
        return found

    def terms(self) -> Iterator[Term]:
        """Every term that can take part in a run, at any depth."""
        declared = (*self.world.declarations, *(s for node in self.nodes for s in node.sensors))
        return (term for found in declared if not found.muted for term in descend(found.term))
