"""Three accounts of where the visitor can get to.

`Anywhere` and `Generous` allow more than the avatar can do, so what they rule out is ruled out.
`Careful` allows less, so what it finds can be walked.
"""

import math
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.actions.runs import is_repeated
from ..engine.engine import Snapshot
from ..engine.sensing.walker import RUN, entrance
from ..engine.sensing.zones import Zones
from ..engine.space.avatar import place_avatar
from ..engine.stage import Stage
from ..world.avatar import EYE_HEIGHT
from ..world.inputs import TICKS_PER_SECOND, Input, Stand
from ..world.logic import actions as act
from ..world.logic import characters, hands
from ..world.logic import triggers as tr
from ..world.logic.effects import Effect
from ..world.logic.rules import Verb as Control
from ..world.logic.sensors import ProximitySensor
from ..world.passes.axes import change_of_axes, turn_vector
from ..world.program import ActionEntry, is_solid
from ..world.space import transforms as tf
from ..world.space.bodies import GRAVITY
from ..world.space.transforms import Vec3
from .deeds import Deed, Repertoire, Verb, name_of
from .ground import NIMBLE, PITCH, STOUT, Ground, Spot, Terrain, standing_solids
from .limits import Allowance
from .relevance import MOVES, Need, Of, Slice, has_mass
from .trial import Trial

_TICKS_A_STRIDE = math.ceil(PITCH / RUN * TICKS_PER_SECOND)
_NARROW = 0.45  # metres; nobody stands on what is narrower
_SMALL = 1.0  # metres; what is smaller, and only sways or spins, counts as still
_UNFORESEEN = (act.Animate, act.Launch, characters.Chase, characters.Face)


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
        self.reads_avatar = self.program.avatar in self.logic[Of.PLACE]

    def stand(self, eye: Vec3, yaw: float | None = None, pitch: float = 0.0) -> Stand:
        """As input has it: in the world's own axes, and rounded."""
        x, y, z = (
            round(p, 4) + 0.0 for p in turn_vector(eye, change_of_axes("z", self.program.up))
        )
        return Stand((x, y, z), yaw if yaw is None else round(yaw, 2), round(pitch, 2))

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
    def rearranging(self) -> dict[int, set[int]]:
        """The actions that can open or shut a way, each with the nodes that it changes."""
        program, found = self.program, {}
        solids = {number for number, node in enumerate(program.nodes) if is_solid(node)}
        sensed = {n for thing in self.things for n in self.wiring.subtree(thing)}
        matters = solids | sensed | {zone.node for zone in program.zones}
        for action, entry in enumerate(program.actions):
            tops = [n for n, how in self.wiring.effects(action) if how & (MOVES | Effect.PRESENCE)]
            nodes = {node for top in tops for node in self.wiring.subtree(top)}
            if (nodes & matters and not self._only_sways(entry)) or type(entry.term) is act.View:
                found[action] = nodes
        return found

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


class _Area(NamedTuple):
    """All that the visitor may have got to."""

    loosened: frozenset[int]  # the actions that have been played
    ground: Ground | None  # None is everywhere
    spots: frozenset[Spot] = frozenset()


class Generous(Anywhere):
    """Whatever has once been moved or hidden is out of the way for good."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting, ((Of.CONTROLS, action) for action in setting.rearranging))
        self._areas: dict[Hashable, _Area] = {}
        self._allowed: dict[tuple[int, Hashable], bool] = {}
        self._grounds: dict[frozenset[int], Ground] = {}

    def begin(self, origin: Snapshot | None) -> _Area:
        super().begin(origin)
        setting, stage = self.setting, Stage(self.program)
        assert setting.home is not None
        self._terrain = Terrain(self.program, stage, setting.home.eye, NIMBLE, setting.allowance)
        feet, under_way = self._terrain.home, set[int]()
        if origin is not None:
            stage.state.load(origin.state)
            stage.graph.note_restored()
            feet = tf.subtract(stage.graph.position(self.program.avatar), (0, 0, EYE_HEIGHT))
            under_way = set(stage.state.moving)
            view = stage.state.viewpoint
            under_way.update([view.action] if view.action is not None else ())
            played = (a for a in setting.rearranging if isinstance(self._term(a), act.Animate))
            under_way.update(stage.state.playbacks.keys() & played)
        self._stage, self._before = stage, dict(self.trial.state.playbacks) if origin else {}
        self._terrain.changeable = setting.restless.union(*setting.rearranging.values())
        first = self._ground(frozenset()).spot_at(feet)
        area = _Area(frozenset(), self._ground(frozenset()), frozenset([first] if first else ()))
        self._first = self._grown(area, frozenset(under_way & setting.rearranging.keys()))
        return self.after(self._first, False)

    def _term(self, action: int) -> Any:
        return self.program.actions[action].term

    def _loose(self, loosened: frozenset[int], how: Effect) -> set[int]:
        wiring = self.setting.wiring
        clearing = (
            a for a in loosened if type(self._term(a)) is not act.Show or wiring.can_be_undone(a)
        )
        tops = (n for a in clearing for n, effect in wiring.effects(a) if effect & how)
        return self.setting.restless.union(*map(wiring.subtree, tops))

    def _ground(self, loosened: frozenset[int]) -> Ground:
        absent = frozenset(self._loose(loosened, MOVES | Effect.PRESENCE))
        if absent not in self._grounds:
            self._grounds[absent] = Ground(self._terrain, self._stage, absent, self.setting.things)
        return self._grounds[absent]

    def _lifts(self, loosened: frozenset[int]) -> Iterator[str]:
        """Says what could take the visitor where the lattice does not go."""
        setting, program = self.setting, self.program
        if abs(program.world.pull[2]) < GRAVITY - 0.1:
            yield "gravity is low"
        for node in setting.restless:
            if is_solid(program.nodes[node]) and min(setting.size(node)[:2]) > _NARROW:
                how = "Blender's animation" if node in setting.driven else "free physics"
                yield f"{how} moves '{name_of(program, node)}', which can be stood on"
        for action in loosened:
            term, node = self._term(action), program.actions[action].node
            name, (x, y, z) = name_of(program, node), setting.size(node)
            leaves = isinstance(term, act.Hide | act.Delete | hands.Carry)
            is_upright = isinstance(term, act.Move | act.MoveTo | act.Show | act.Animate) or (
                isinstance(term, act.Rotate) and self._is_vertical(term, node)
            )
            if isinstance(term, act.View) or node == program.avatar:
                yield "an action moves the visitor or the view"
            elif leaves and not setting.wiring.can_be_undone(action):
                continue
            elif (min(x, y) if is_upright or leaves else sorted((x, y, z))[1]) > _NARROW or (
                isinstance(term, act.Scale | act.Resize) and max(term.factors) > 1
            ):
                yield f"'{name}' moves or appears, and can be stood on"

    def _is_vertical(self, term: act.Rotate, node: int) -> bool:
        graph = self.setting.stage.graph
        x, y, z = (graph.matrix(node) if term.local else graph.frame(node))[:3, :3] @ term.axis
        return bool(math.hypot(x, y) < 1e-3 * abs(z))

    def _grown(self, area: _Area, loosened: frozenset[int]) -> _Area:
        key = (loosened, area.spots)
        if key not in self._areas:
            reasons = dict.fromkeys(self._lifts(loosened))
            self.reasons.update(reasons)
            if reasons or not area.spots:
                self._areas[key] = _Area(frozenset(), None)
            else:
                spots = self._flood(ground := self._ground(loosened), area.spots)
                self._areas[key] = _Area(loosened, ground, spots)
        return self._areas[key]

    def _flood(self, ground: Ground, known: frozenset[Spot]) -> frozenset[Spot]:
        """A leap goes on for a number of strides. One that meets no ground ends at the Start."""
        leapt = {spot: NIMBLE.leap * ground.is_in_the_air(spot) for spot in known}
        pending, home = deque(sorted(known)), ground.spot_at(self._terrain.home)
        while pending:
            strides = ground.strides(spot := pending.popleft())
            in_the_air = [found for found in strides if ground.is_in_the_air(found)]
            falls = bool(home) and len(in_the_air) * 2 > len(strides)
            for found in (*strides, *[home or spot] * falls):
                count = leapt[spot] + 1 if found in in_the_air else 0
                if count < leapt.get(found, NIMBLE.leap + 1):
                    leapt[found] = count
                    pending.append(found)
        self.setting.allowance.bytes_held += 60 * len(leapt)
        return frozenset(leapt)

    def after(self, where: _Area, has_restarted: bool) -> _Area:
        playbacks, area = self.trial.state.playbacks, self._first if has_restarted else where
        played = [a for a in self.setting.rearranging if playbacks.get(a) != self._before.get(a)]
        if area.ground is None or area.loosened.issuperset(played):
            return area
        return self._grown(area, area.loosened.union(played))

    def options(self, where: _Area) -> Iterator[Option]:
        for deed in self.repertoire.now():
            key = (id(where), (deed.sensor, deed.node, deed.zone, deed.event))
            if key not in self._allowed:
                self._allowed[key] = self._allows(where, deed)
            if self._allowed[key]:
                yield Option(deed, where)

    def _allows(self, area: _Area, deed: Deed) -> bool:
        ground, spots = area.ground, area.spots
        if ground is None or deed.node < 0:
            return True
        if not self._loose(area.loosened, MOVES).isdisjoint(self.setting.wiring.subtree(deed.node)):
            return True
        if deed.sensor:
            standing = (spot for spot in spots if not ground.is_in_the_air(spot))
            return any(ground.can_touch(deed.sensor, spot) for spot in standing)
        if isinstance(deed.event, tr.Enter) and deed.zone is not None:
            return any(ground.is_inside(deed.zone, spot) for spot in spots)
        if isinstance(deed.event, tr.Collide):
            return any(ground.can_bump(deed.node, spot) for spot in spots)
        return True

    def key(self, where: _Area) -> Hashable:
        return where.loosened, where.spots


class _Place(NamedTuple):
    ground: Ground  # as it was when everything last stood still
    spot: Spot
    teleports: int = 0
    is_shifting: bool = False


class _Walks:
    """From one spot, without entering or leaving any box that matters."""

    def __init__(self, careful: "Careful", ground: Ground, start: Spot) -> None:
        self.start, self.came_from = start, dict[Spot, Spot]()
        zones = careful.zones_at(ground, start)
        found = ground.spread(start, self.came_from, lambda s: careful.zones_at(ground, s) == zones)
        self.inner: list[Spot] = []
        self.border: list[Spot] = []
        for spot in found:
            (self.inner if careful.zones_at(ground, spot) == zones else self.border).append(spot)
        self.rooms: list[Spot] | None = None  # the nearest spot of each other one
        self.ends: dict[Hashable, Spot | None] = {}
        ground.terrain.allowance.bytes_held += 120 * len(self.came_from)

    def ticks_to(self, spot: Spot) -> int:
        strides = 0
        while spot != self.start:
            spot, strides = self.came_from[spot], strides + 1
        return strides * _TICKS_A_STRIDE


class Careful(Anywhere):
    """The visitor runs along the lattice, and only while no door is moving.

    With `strays`, they also go where there is nothing to do, since a door may shut behind them.
    """

    def __init__(self, setting: Setting, strays: bool) -> None:
        program, self.strays = setting.program, strays
        terms = {action: program.actions[action].term for action in setting.rearranging}
        self._unforeseen = {
            a for a, t in terms.items() if isinstance(t, _UNFORESEEN) or is_repeated(t)
        }
        self._foreseen = terms.keys() - self._unforeseen
        needs = [(Of.EFFECT, a) for a in self._foreseen] + [
            (Of.TIMING, a) for a in self._unforeseen
        ]
        super().__init__(setting, needs)
        self._nodes = sorted({node for a in self._foreseen for node in setting.rearranging[a]})
        self._boxes = [
            z for z in self.trial.watched if type(program.zones[z].term) is ProximitySensor
        ]
        self._grounds: dict[Hashable, Ground] = {}
        self._walks: dict[tuple[Ground, Spot], _Walks] = {}
        self._rooms: dict[tuple[Ground, Spot], Spot] = {}
        self._zones: dict[tuple[Ground, Spot], frozenset[int]] = {}
        stage, allowance = setting.stage, setting.allowance
        assert setting.home is not None
        terrain = self._terrain = Terrain(program, stage, setting.home.eye, STOUT, allowance)
        terrain.changeable = setting.restless.union(*setting.rearranging.values())
        doors = terrain.changeable.intersection(np.flatnonzero(stage.colliders.is_solid).tolist())
        self._doorways = terrain.columns_under(stage, doors, STOUT.radius)

    @property
    def can_halt_midway(self) -> bool:
        halting = {Control.PAUSE, Control.STOP, Control.KILL}
        timed = (a for a in self._foreseen if getattr(self.program.actions[a].term, "seconds", 0))
        return any(self.setting.wiring.verbs[action] & halting for action in timed)

    def begin(self, origin: Snapshot | None) -> _Place | None:
        super().begin(origin)
        terrain = self._terrain
        feet, state = terrain.home, self.trial.state
        if origin is not None and state.standing is not None:
            feet = tf.subtract(state.standing.eye, (0, 0, EYE_HEIGHT))
        spot = (ground := self._ground()).spot_at(feet)
        return spot and self.after(_Place(ground, spot, state.teleports), False)

    def _ground(self) -> Ground:
        stage, terrain, state = self.trial.stage, self._terrain, self.trial.state
        matrices = state.world[self._nodes]
        # A door that is sent up again and again is, from some point on, just gone.
        matrices[:, :3, 3] = matrices[:, :3, 3].clip(terrain.low, terrain.high)
        shown = state.shown[self._nodes]
        stirred = frozenset(a for a in self._unforeseen if self.trial.view.progress(a).elapsed)
        shapes = (matrices[shown].round(2) + 0.0, state.stretch[self._nodes].round(2), shown)
        key = (stirred, *(array.tobytes() for array in shapes))
        if key not in self._grounds:
            absent = self.setting.restless.union(*(self.setting.rearranging[a] for a in stirred))
            things = self.setting.things | self.repertoire.approached
            self._grounds[key] = Ground(terrain, stage, absent, things)
            self.setting.allowance.bytes_held += 3000 * (len(things) + len(standing_solids(stage)))
        return self._grounds[key]

    def zones_at(self, ground: Ground, spot: Spot) -> frozenset[int]:
        if (ground, spot) not in self._zones:
            self._zones[ground, spot] = frozenset(
                z for z in self._boxes if ground.is_inside(z, spot)
            )
        return self._zones[ground, spot]

    def after(self, where: _Place, has_restarted: bool) -> _Place | None:
        """None if the visitor has nowhere to stand."""
        trial, terrain, (before, spot, teleports, _) = self.trial, self._terrain, where
        moving = (a for a in trial.state.moving if a in self._foreseen or a in self._unforeseen)
        if any(trial.state.runs[trial.state.playbacks[a].run or 0].duration for a in moving):
            return where._replace(is_shifting=True)
        ground, feet = self._ground(), terrain.feet(spot)
        if trial.state.teleports != teleports and trial.state.standing:
            feet = tf.subtract(trial.state.standing.eye, (0, 0, EYE_HEIGHT))
        elif has_restarted:
            feet = terrain.home
        elif ground is not before:
            floor = before.underfoot(spot)
            if (
                floor in ground.matrices and floor in before.matrices
            ):  # the visitor has ridden along
                ride = ground.matrices[floor] @ tf.invert(before.matrices[floor])
                feet = tf.vec3(ride @ (*feet, 1))
        found = spot if ground is before and feet == terrain.feet(spot) else ground.spot_at(feet)
        if found is None:
            return None
        trial.zones = trial.zones.difference(self._boxes) | self.zones_at(ground, found)
        return _Place(ground, found, trial.state.teleports)

    def options(self, where: _Place) -> Iterator[Option]:
        ground, start = where.ground, where.spot
        for deed in self.repertoire.now():
            if deed.node < 0 or deed.verb is Verb.LOOK:
                yield Option(deed, where)
            elif where.is_shifting:
                continue
            elif deed.sensor and ground.can_touch(deed.sensor, start, is_here=True):
                yield Option(deed, where)
            elif (end := self._end(ground, start, deed)) is not None:
                yield self._walked(where, deed, end)
        for end in self._other_rooms(where) if self.strays and not where.is_shifting else ():
            x, y, z = self.setting.stand(self._terrain.feet(end)).eye
            yield self._walked(where, Deed(Verb.WALK, f"to {x:.1f} {y:.1f} {z:.1f}"), end)

    def _walked(self, where: _Place, deed: Deed, end: Spot) -> Option:
        walk = self._from(where.ground, where.spot).ticks_to(end)
        return Option(deed._replace(spot=self._terrain.feet(end)), where._replace(spot=end), walk)

    def _from(self, ground: Ground, start: Spot) -> _Walks:
        if (ground, start) not in self._walks:
            self._walks[ground, start] = _Walks(self, ground, start)
        return self._walks[ground, start]

    def _end(self, ground: Ground, start: Spot, deed: Deed) -> Spot | None:
        walks, key = self._from(ground, start), (deed.sensor, deed.node, deed.zone, deed.event)
        if key not in walks.ends:
            spots = walks.inner if deed.zone is None else walks.border
            walks.ends[key] = ground.spot_for(deed, spots)
        return walks.ends[key]

    def _other_rooms(self, where: _Place) -> list[Spot]:
        ground, walks = where.ground, self._from(where.ground, where.spot)
        if walks.rooms is None:
            rooms = {
                self._room(ground, s): s for s in walks.inner[::-1] if s[:2] not in self._doorways
            }
            rooms.pop(self._room(ground, where.spot), None)
            walks.rooms = list(rooms.values())
        return walks.rooms

    def _room(self, ground: Ground, start: Spot) -> Spot:
        """One spot that stands for all between which no door, drop or box can come."""
        if (ground, start) not in self._rooms:
            kind = (self.zones_at(ground, start), start[:2] in self._doorways)
            found, seen = [start], {start}
            for spot in found:
                for other in ground.strides(spot):
                    is_like = (self.zones_at(ground, other), other[:2] in self._doorways) == kind
                    if is_like and other not in seen and spot in ground.strides(other):
                        seen.add(other)
                        found.append(other)
            first = min(found)
            self._rooms.update(((ground, spot), first) for spot in found)
        return self._rooms[ground, start]

    def perform(self, option: Option) -> None:
        trial, deed, (ground, spot, _, _) = self.trial, option.deed, option.where
        if deed.verb is Verb.LOOK:
            trial.zones ^= {deed.zone or 0}
        elif isinstance(deed.event, tr.Collide):
            trial.stage.raise_event(deed.event)
        trial.zones = trial.zones.difference(self._boxes) | self.zones_at(ground, spot)
        stands = [self.setting.stand(self._terrain.eye(spot))] * self.setting.reads_avatar
        trial.step([*stands, *deed.inputs])

    def key(self, where: _Place) -> Hashable:
        return where.ground, self._room(where.ground, where.spot), where.is_shifting
