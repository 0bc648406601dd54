"""Where the visitor can get to. Here nothing is in the way; `walking` adds the walls."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.actions.runs import is_repeated
from ..engine.engine import Snapshot
from ..engine.sensing.walker import entrance
from ..engine.sensing.zones import Zones
from ..engine.space.avatar import place_avatar
from ..engine.stage import Stage
from ..world.avatar import EYE_HEIGHT
from ..world.inputs import Input, Stand
from ..world.logic import actions as act
from ..world.logic import triggers as tr
from ..world.logic.effects import Effect
from ..world.passes.axes import change_of_axes, turn_vector
from ..world.program import ActionEntry, is_solid
from ..world.space import transforms as tf
from ..world.space.transforms import Array, Vec3
from .deeds import Deed, Repertoire
from .limits import Allowance
from .relevance import MOVES, Need, Of, Slice, has_mass
from .trial import Trial

NARROW = 0.45  # metres; nobody stands on what is narrower
_FEW_SWITCHES = 5
_HAIR = 0.02  # metres that a thing may stick out of what covers it
_SMALL = 1.0  # metres; what is smaller, and only sways or spins, counts as still


@dataclass
class Setting:
    """What all searches for one goal have in common."""

    logic: Slice
    seed: int
    allowance: Allowance
    trust: bool = False
    driven: frozenset[int] = frozenset()  # the nodes that Blender's own animation moves or hides
    stage: Stage = field(init=False)  # before the first tick

    def __post_init__(self) -> None:
        self.program, self.wiring = self.logic.program, self.logic.wiring
        self.stage = Stage(self.program)
        self.home = entrance(self.stage)
        self._boxes: dict[int, tuple[Array, Array]] = {}
        self.reads_avatar = self.program.avatar in self.logic[Of.PLACE]

    def stand(self, eye: Vec3, yaw: float | None = None, pitch: float = 0.0) -> Stand:
        """As input has it: in the world's own axes, and rounded."""
        x, y, z = (
            round(p, 4) + 0.0 for p in turn_vector(eye, change_of_axes("z", self.program.up))
        )
        return Stand((x, y, z), yaw if yaw is None else round(yaw, 2), round(pitch, 2))

    def coordinates(self, point: Vec3) -> str:
        """For the author to read."""
        return " ".join(f"{part:.1f}" for part in self.stand(point).eye)

    def size(self, node: int) -> tuple[float, float, float]:
        """Of the box around a node and all below it, in axes that turn with it but stay upright."""
        stage = self.stage
        parts, matrix = np.array(stage.colliders.shaped(node)), stage.graph.matrix(node)
        level = max(matrix[:2, :3].T, key=lambda axis: math.hypot(*axis))
        back = tf.compose(
            rotation=tf.turn((0, 0, 1), -math.degrees(math.atan2(level[1], level[0])))
        )
        low, high = stage.colliders.bounds(parts, back @ stage.graph.world[parts])
        return tf.vec3(high.max(axis=0) - low.min(axis=0))

    @cached_property
    def things(self) -> set[int]:
        """The nodes that the visitor may have to reach."""
        program = self.program
        bumped = {d.second for d in program.detectors if isinstance(d.on_enter, tr.Collide)}
        return {sensor.node for sensor in program.pointer_sensors.values()} | bumped

    @cached_property
    def _changes(self) -> dict[int, set[int]]:
        """The actions that could change a way, each with the nodes that it changes."""
        program, wiring, found = self.program, self.wiring, {}
        solids = {number for number, node in enumerate(program.nodes) if is_solid(node)}
        sensed = {n for thing in self.things for n in wiring.subtree(thing)}
        sensed.update(zone.node for zone in program.zones)
        for action, entry in enumerate(program.actions):
            moved, changed = (
                {
                    n
                    for top, effect in wiring.effects(action)
                    if effect & how
                    for n in wiring.subtree(top)
                }
                for how in (MOVES, MOVES | Effect.PRESENCE)
            )
            if changed & solids or moved & sensed or isinstance(entry.term, act.View):
                found[action] = changed
        return found

    @cached_property
    def _trifles(self) -> set[int]:
        """The actions that only sway something small, or that switch one of many small lamps."""
        actions = self.program.actions
        switches = {
            action
            for action in self._changes
            if isinstance(actions[action].term, act.Show | act.Hide)
            and max(self.size(actions[action].node)) < NARROW
            and not self._covers_a_thing(actions[action].node)
        }
        are_many = len({actions[action].node for action in switches}) > _FEW_SWITCHES
        swaying = {action for action in self._changes if self._only_sways(actions[action])}
        return swaying | switches if are_many else swaying

    def _covers_a_thing(self, node: int) -> bool:
        """Whether the box around it holds something else that the visitor may have to reach."""
        low, high = self._box(node)
        others = self.things - {*self.wiring.subtree(node), *self.wiring.lineage(node)}
        boxes = map(self._box, others)
        return any(((a > low - _HAIR) & (b < high + _HAIR)).all() for a, b in boxes)

    def _box(self, node: int) -> tuple[Array, Array]:
        if node not in self._boxes:
            self.stage.graph.refresh()
            parts = np.array(self.stage.colliders.shaped(node))
            low, high = self.stage.colliders.bounds(parts, self.stage.graph.world[parts])
            self._boxes[node] = low.min(axis=0), high.max(axis=0)
        return self._boxes[node]

    @cached_property
    def trinkets(self) -> set[int]:
        """The nodes whose changes are not followed, since they hardly open or shut a way."""
        return {node for action in self._trifles for node in self._changes[action]}

    @cached_property
    def rearranging(self) -> dict[int, set[int]]:
        """The actions whose changes are followed, each with the nodes that it changes."""
        return {a: nodes for a, nodes in self._changes.items() if a not in self._trifles}

    def _only_sways(self, action: ActionEntry) -> bool:
        term = action.term
        if not isinstance(term, act.Move | act.Rotate) or term.formulas:
            return False
        way = term.by if isinstance(term, act.Move) else term.about or tf.ZERO
        comes_back = is_repeated(term) or (term.law is act.Law.HARMONIC and term.cycles % 0.5 == 0)
        return comes_back and 2 * math.hypot(*way) < _SMALL and max(self.size(action.node)) < _SMALL

    @cached_property
    def restless(self) -> set[int]:
        """The nodes that move without any action."""
        program = self.program
        tops = {n for n, node in enumerate(program.nodes) if node.track or has_mass(program, n)}
        return {node for top in tops | self.driven for node in self.wiring.subtree(top)}


class Option(NamedTuple):
    deed: Deed
    where: Any = None  # of the visitor, after it
    walk: int = 0  # the ticks that it takes to get there


class Anywhere:
    """Nothing stands in the way, and walking takes no time."""

    def __init__(self, setting: Setting, also: Iterable[Need] = ()) -> None:
        self.setting, self.program, logic = setting, setting.program, setting.logic
        self.trial = Trial(logic.widened(also), setting.trust)
        self.repertoire = Repertoire(self.trial, setting.reads_avatar)
        self.doubts = self.repertoire.doubts
        self.reasons: dict[str, None] = {}  # why it takes the visitor to get everywhere

    def begin(self, origin: Snapshot | None) -> Any:
        """Start the trial, or go on from a moment of the whole world. Say where the visitor is."""
        setting, trial, home = self.setting, self.trial, self.setting.home
        if origin is not None:
            trial.adopt(origin)
        else:
            given: list[Input] = (
                [setting.stand(home.eye, home.yaw)] if home and setting.reads_avatar else []
            )
            trial.begin(setting.seed, frozenset(self._zones_at_home()), given)
        return None

    def _zones_at_home(self) -> Iterator[int]:
        if self.setting.home is not None and self.trial.watched:
            stage = Stage(self.program)
            place_avatar(stage.graph, self.setting.home)
            Zones(stage).check()
            yield from (zone for zone in self.trial.watched if stage.state.inside[zone])

    def options(self, where: Any) -> Iterator[Option]:
        return (Option(deed, where) for deed in self.repertoire.now())

    def perform(self, option: Option) -> None:
        trial, deed = self.trial, option.deed
        given = deed.inputs
        if deed.zone is not None:
            trial.zones ^= {deed.zone}
        elif deed.event is not None:
            trial.stage.raise_event(deed.event)
        elif deed.is_approach:
            eye = tf.add(trial.stage.graph.position(deed.node), (0.0, 0.0, EYE_HEIGHT / 2))
            given = (self.setting.stand(eye),)
        trial.step(given)

    def after(self, where: Any, has_restarted: bool) -> Any:
        """Where the visitor is, now that the trial has gone on."""
        return where

    def key(self, where: Any) -> Hashable:
        return None
