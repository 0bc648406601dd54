"""All that a tick changes, as plain data.

Nodes, actions, rules and the rest are their numbers in the program. Each field is a value that
never changes in place, or one container of such values, or a dict of flat records. So a snapshot is
one shallow pass, and can be compared and hashed. Only rigid bodies keep their state elsewhere, in
Rapier.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..physics.solids import Fit
from ..world.diagnostics import Location
from ..world.inputs import Stand
from ..world.logic.expressions import Phase
from ..world.logic.values import Value
from ..world.nodes import Presence
from ..world.program import NO_NODE, Look, Program
from ..world.space.shapes import Shape
from ..world.space.transforms import NO_TURN, ZERO, Array, Flat, Quat, Vec3

Numbers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Memory = TypeVar("Memory")


class Turn(NamedTuple):
    run: int
    axis: Vec3
    degrees: float
    local: bool


@dataclass(slots=True)
class Pose:
    """A node's pose in its parent: `base · position · rotation · scale`.

    The rotation is `outer · anchor · inner`. Turns about the parent's axes gather in `outer` and
    those about the node's own in `inner`, so that a path can set `anchor` under them. Turns do not
    commute, so taking one run's back means replaying the others: hence the log.
    """

    position: Vec3
    rotation: Quat
    scale: Vec3
    base: Flat | None
    followed: Vec3  # the position without what actions added
    anchor: Quat
    outer: Quat = NO_TURN
    inner: Quat = NO_TURN
    log: tuple[Turn, ...] = ()
    before_log: tuple[Quat, Quat] = (NO_TURN, NO_TURN)  # outer and inner


@dataclass(slots=True)
class Run(Generic[Memory]):
    """One playing of an action."""

    number: int
    action: int
    period: int | None  # the ticks of one pass, or None if it has no end
    duration: int | None  # None also if it repeats
    memory: Memory  # whatever else its kind must remember; it is replaced, never changed
    elapsed: int = 0
    at_end: bool = False
    at_start: bool = False
    progress: float = 0.0
    lap: int | None = 0
    shifted: Vec3 = ZERO  # how far it has moved its node's origin
    numbers: tuple[float, ...] = ()  # what its action's formulas came to


class Lane(NamedTuple):
    """How far a group's run has come along one of its sequences."""

    runs: tuple[int, ...] = ()  # of the members that it has reached
    ended_at: int | None = None


class GroupMemory(NamedTuple):
    lanes: tuple[Lane, ...]
    history: tuple[int, ...] = ()  # every run that it has begun or taken over
    picked: int | None = None  # the only lane that plays, if it was picked at random


class Playback(NamedTuple):
    """What the controls have left an action at."""

    phase: Phase = Phase.IDLE
    run: int | None = None  # its latest
    backward: bool = False  # the way that it last went


class Timeout(NamedTuple):
    """The end of a wait. A `Not Intime` raises it, for its own rule alone."""

    deadline: int
    age: int  # tells it from any other that is raised


class RuleState(NamedTuple):
    cells: tuple[Hashable, ...] = ()  # of its trigger's operators; empty until one changes
    fired: int = 0
    decided_at: int | None = None  # when its trigger last fired
    facts: tuple[Value, ...] | None = None  # what its test then read, if that was false


class Viewpoint(NamedTuple):
    """The view is `progress` of the way from the camera matrix `origin` to the node's."""

    node: int
    origin: Flat | None = None
    progress: float = 1.0
    action: int | None = None  # the `View` that chose it


class Taken(NamedTuple):
    action: int  # the `Carry`
    matrix: Flat  # where the thing was in the world


class Result(NamedTuple):
    score: float
    total: float
    passed: bool | None
    tick: int


# Which material a node wears in place of each of its own. The name "" stands for all the others.
Outfit: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(slots=True, eq=False)
class State:
    # The graph. The arrays of matrices and of visibility end with a row for NO_NODE.
    parents: Numbers
    children: list[tuple[int, ...]]
    depths: Numbers
    local: Array
    world: Array
    previous: Array  # at the end of the tick before
    stretch: Array  # of the shape alone
    presence: list[Presence]
    present: Flags  # neither it nor anything above it is hidden
    shown: Flags
    unseen_changes: NDArray[np.uint8]  # see `graph.ChangeFlag`
    # Sensors and detectors.
    inside: Flags
    detector_phases: list[Phase]
    detector_ticks: Numbers
    running: Flags
    close: Flags
    unchecked: Flags
    unstarted: set[int]
    # Logic and the screen.
    variables: list[Value]
    on_screen: list[bool]
    due_conditions: set[int]
    viewpoint: Viewpoint

    poses: dict[int, Pose] = field(default_factory=dict)  # of the nodes that actions have had
    imposed: set[int] = field(default_factory=set)  # whose pose is only in `local`
    carried: set[int] = field(default_factory=set)  # bodies that are attached to something
    joints: dict[int, Vec3] = field(default_factory=dict)  # where a from-joint has slid to
    moved_by: dict[int, Location] = field(default_factory=dict)  # the action to blame
    fits: dict[int, Fit] = field(default_factory=dict)  # the scale in each collision shape
    impulses: list[tuple[int, Vec3]] = field(default_factory=list)
    # What Blender's own animation decides.
    overrides: dict[int, Flat] = field(default_factory=dict)  # world matrices
    blanked: set[int] = field(default_factory=set)  # hidden, though not their children
    shapes: dict[int, Shape] = field(default_factory=dict)

    gaps: dict[int, float] = field(default_factory=dict)  # as each detector last announced
    playbacks: dict[int, Playback] = field(default_factory=dict)
    moving: dict[int, None] = field(default_factory=dict)  # in the order in which they were played
    runs: dict[int, Run[Any]] = field(default_factory=dict)
    runs_begun: int = 0
    runs_kept: int = 0  # by the last sweep
    rules: dict[int, RuleState] = field(default_factory=dict)
    waits: list[tuple[Timeout, int]] = field(default_factory=list)  # a heap, with each one's rule
    waits_begun: int = 0
    true_conditions: set[int] = field(default_factory=set)
    looks: dict[int, Look] = field(default_factory=dict)
    clips: dict[int, float] = field(default_factory=dict)  # each Animate's progress, latest last
    message: str = ""
    speaker: int | None = None  # the run whose message that is
    standing_message: tuple[int | None, str] = (None, "")  # the same of the last without a time
    hint_asked: int | None = None  # the run of a `Hint` that is answered at the end of this tick
    hinted: tuple[int, int] | None = None  # such a run, and the node that it points at
    texts: dict[int, str] = field(default_factory=dict)  # what has been written on nodes
    outfits: dict[int, Outfit] = field(default_factory=dict)
    taken: dict[int, Taken] = field(default_factory=dict)  # see `avatar.carried_things`
    chosen: int = NO_NODE
    dragged: str = ""
    births: dict[int, int] = field(default_factory=dict)  # the run that last spawned each copy
    teleports: int = 0  # of the avatar
    clock: int = 0  # ticks since the start or the last restart
    restart: tuple[int, ...] | None = None  # the variables that a pending one keeps

    # A restart leaves these.
    tick: int = -1  # the last that was run
    restarts: int = 0
    pointed: str = ""
    standing: Stand | None = None
    held: set[str] = field(default_factory=set)  # keys, as their routes spell them
    random: int = 0  # the generator of `Stage.draw`
    result: Result | None = None

    @classmethod
    def blank(cls, program: Program) -> "State":
        """Before the first tick. The graph has yet to work out its matrices."""
        count, detectors = len(program.nodes), program.detectors
        children: list[list[int]] = [[] for _ in range(count + 1)]
        depths = np.zeros(count, np.intp)
        for node, parent in enumerate(program.parents):
            children[parent].append(node)
            depths[node] = 0 if parent == NO_NODE else depths[parent] + 1
        identities = np.tile(np.eye(4), (count + 1, 1, 1))
        return cls(
            parents=np.array(program.parents, np.intp),
            children=[tuple(found) for found in children],
            depths=depths,
            local=identities.copy(),
            world=identities.copy(),
            previous=identities,
            stretch=np.ones((count, 3)),
            presence=[node.presence for node in program.nodes],
            present=np.ones(count + 1, bool),
            shown=np.ones(count + 1, bool),
            unseen_changes=np.zeros(count, np.uint8),
            inside=np.zeros(len(program.zones), bool),
            detector_phases=[Phase.PAUSED if d.paused else Phase.RUNNING for d in detectors],
            detector_ticks=np.zeros(len(detectors), np.intp),
            running=np.array([not found.paused for found in detectors], bool),
            close=np.zeros(len(detectors), bool),
            unchecked=np.ones(len(detectors), bool),
            unstarted={number for number, found in enumerate(detectors) if found.paused},
            variables=[found.start for found in program.variables],
            on_screen=[not found.hidden for found in program.parts],
            due_conditions={n for n, found in enumerate(program.conditions) if found.is_awaited},
            viewpoint=Viewpoint(program.avatar),
        )

    def frozen(self, names: tuple[str, ...] = ()) -> tuple[Hashable, ...]:
        """Of these fields, or of all."""
        return tuple([_frozen(name, getattr(self, name)) for name in names or FIELDS])

    def load(self, frozen: tuple[Hashable, ...], names: tuple[str, ...] = ()) -> None:
        """Containers are refilled, not replaced, so whoever holds one may keep it."""
        value: Any
        for name, value in zip(names or FIELDS, frozen, strict=True):
            own = getattr(self, name)
            if isinstance(own, np.ndarray):
                own.reshape(-1)[:] = np.frombuffer(value, own.dtype)
            elif isinstance(own, list):
                own[:] = value
            elif isinstance(own, (dict, set)):
                own.clear()
                record = _RECORDS.get(name)
                own.update(((key, record(*row)) for key, row in value) if record else value)
            else:
                setattr(self, name, value)


def _getter(cls: type) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(found.name for found in fields(cls)))


FIELDS = tuple(found.name for found in fields(State))
_RECORDS: dict[str, type] = {"poses": Pose, "runs": Run}
_ROWS = {name: _getter(record) for name, record in _RECORDS.items()}


def _frozen(name: str, value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, dict):
        row = _ROWS.get(name)
        return tuple(zip(value, map(row, value.values()), strict=True) if row else value.items())
    if isinstance(value, set):
        return frozenset(value)
    frozen: Hashable = tuple(value) if isinstance(value, list) else value
    return frozen
