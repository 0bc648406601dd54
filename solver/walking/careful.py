"""Lets the visitor do less than the avatar can, so that what it finds can be walked."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ...engine.actions.runs import is_repeated
from ...engine.engine import Snapshot
from ...engine.sensing.walker import RUN
from ...world.avatar import EYE_HEIGHT
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import actions as act
from ...world.logic import characters
from ...world.logic import triggers as tr
from ...world.logic.rules import Verb as Control
from ...world.logic.sensors import ProximitySensor
from ...world.space import transforms as tf
from ..deeds import Deed, Verb, name_of
from ..relevance import Of, has_mass
from ..ways import NARROW, Anywhere, Option, Setting
from .ground import PITCH, STOUT, Ground, Spot, Terrain, standing_solids

_TICKS_A_STRIDE = math.ceil(PITCH / RUN * TICKS_PER_SECOND)
_UNFORESEEN = (act.Animate, act.Launch, characters.Chase, characters.Face)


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
    With `slips`, they also pass a door while it moves, which the avatar may be too slow for.
    """

    def __init__(self, setting: Setting, strays: bool, slips: bool = False) -> None:
        program, self.strays, self._slips = setting.program, strays, slips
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
        self.visited: defaultdict[Ground, set[Spot]] = defaultdict(set)  # a spot of each room
        self._zones: dict[tuple[Ground, Spot], frozenset[int]] = {}
        stage, allowance = setting.stage, setting.allowance
        assert setting.home is not None
        terrain = self._terrain = Terrain(program, stage, setting.home.eye, STOUT, allowance)
        terrain.changeable = setting.restless.union(*setting.rearranging.values())
        doors = terrain.changeable.intersection(np.flatnonzero(stage.colliders.is_solid).tolist())
        self._doorways = terrain.columns_under(stage, doors, STOUT.radius)
        self._platforms = {n for n in doors - setting.restless if min(setting.size(n)[:2]) > NARROW}
        bodies = (node for node in setting.restless if has_mass(program, node))
        self._bodies = {node for body in bodies for node in setting.wiring.subtree(body)}
        self._shut: dict[Ground, Ground] = {}  # with the solids whose motion is not followed
        self._floors: dict[tuple[Ground, Spot], int | None] = {}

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
        progress = self.trial.view.progress
        stirred = frozenset(a for a in self._unforeseen if a in state.moving or progress(a).elapsed)
        shapes = (matrices[shown].round(2) + 0.0, state.stretch[self._nodes].round(2), shown)
        key = (stirred, *(array.tobytes() for array in shapes))
        if key not in self._grounds:
            absent = self.setting.restless.union(*(self.setting.rearranging[a] for a in stirred))
            things = self.setting.things | self.repertoire.approached
            self._grounds[key] = Ground(terrain, stage, absent, things)
            self.setting.allowance.bytes_held += 3000 * (len(things) + len(standing_solids(stage)))
            if self._slips and absent.intersection(standing_solids(stage)) - self._bodies:
                self._shut[self._grounds[key]] = Ground(terrain, stage, self._bodies, ())
        return self._grounds[key]

    def unfollowed_door(self) -> str:
        """The name of a solid that was taken to be out of the way, and could be in it."""
        for ground, shut in self._shut.items():
            for start in (s for s in self.visited[ground] if s[:2] not in self._doorways):
                lost = set(self._from(ground, start).inner) - set(self._from(shut, start).inner)
                if beyond := [spot for spot in sorted(lost) if spot[:2] not in self._doorways]:
                    feet, doors = self._terrain.feet(beyond[0]), shut.matrices.keys()
                    left_out = sorted(doors - ground.matrices.keys())
                    door = min(left_out, key=lambda n: math.dist(shut.matrices[n][:3, 3], feet))
                    return name_of(self.program, door)
        return ""

    def zones_at(self, ground: Ground, spot: Spot) -> frozenset[int]:
        if (ground, spot) not in self._zones:
            self._zones[ground, spot] = frozenset(
                z for z in self._boxes if ground.is_inside(z, spot)
            )
        return self._zones[ground, spot]

    def _shifting(self) -> list[int]:
        """The actions that are changing the ways, and that come to an end."""
        state, rearranging = self.trial.state, self.setting.rearranging
        moving = (action for action in state.moving if action in rearranging)
        return [a for a in moving if state.runs[state.playbacks[a].run or 0].duration]

    def after(self, where: _Place, has_restarted: bool) -> _Place | None:
        """None if the visitor has nowhere to stand."""
        trial, terrain, (before, spot, teleports, _) = self.trial, self._terrain, where
        if self._shifting():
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
        if self.strays and not where.is_shifting:
            for end in self._other_rooms(ground, ground, start):
                yield self._walked(where, self._stray(ground, end), end)
        elif self._slips:
            for end in self._other_rooms(ground, self._cleared(ground), start):
                deed = self._stray(ground, end)._replace(spot=self._terrain.feet(end))
                yield Option(deed._replace(is_doubtful=True), where._replace(spot=end))

    def _stray(self, ground: Ground, end: Spot) -> Deed:
        if (platform := self._platform(ground, end)) is not None:
            return Deed(Verb.WALK, f"onto {name_of(self.program, platform)}")
        return Deed(Verb.WALK, f"to {self.setting.coordinates(self._terrain.feet(end))}")

    def _cleared(self, ground: Ground) -> Ground:
        """Without what is moving."""
        nodes = frozenset(n for a in self._shifting() for n in self.setting.rearranging[a])
        if (ground, nodes) not in self._grounds:
            self._grounds[ground, nodes] = ground.without(nodes)
        return self._grounds[ground, nodes]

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

    def _other_rooms(self, ground: Ground, walked: Ground, start: Spot) -> list[Spot]:
        """Of `ground`, those that a walk on `walked` leads to."""
        walks = self._from(walked, start)
        if walks.rooms is None:
            rooms = {
                self._room(ground, s): s for s in walks.inner[::-1] if s[:2] not in self._doorways
            }
            rooms.update((self._room(ground, s), s) for s in self._boardings(walked, walks.inner))
            rooms.pop(self._room(ground, start), None)
            walks.rooms = list(rooms.values())
        return walks.rooms

    def _platform(self, ground: Ground, spot: Spot) -> int | None:
        """What is underfoot, if that can move or vanish."""
        if spot[:2] not in self._doorways:
            return None
        if (ground, spot) not in self._floors:
            self._floors[ground, spot] = ground.underfoot(spot)
        return floor if (floor := self._floors[ground, spot]) in self._platforms else None

    def _boardings(self, ground: Ground, spots: list[Spot]) -> Iterator[Spot]:
        """Of those on each platform, the one in their middle."""
        decks = defaultdict[int, list[Spot]](list)
        for spot in spots if self._platforms else ():
            if (platform := self._platform(ground, spot)) is not None:
                decks[platform].append(spot)
        for deck in map(np.array, decks.values()):
            i, j, height = deck[np.square(deck - deck.mean(axis=0))[:, :2].sum(axis=1).argmin()]
            yield int(i), int(j), int(height)

    def _kind(self, ground: Ground, spot: Spot) -> Hashable:
        return self.zones_at(ground, spot), spot[:2] in self._doorways, self._platform(ground, spot)

    def _room(self, ground: Ground, start: Spot) -> Spot:
        """One spot that stands for all between which no door, drop or box can come."""
        if (ground, start) not in self._rooms:
            kind = self._kind(ground, start)
            found, seen = [start], {start}
            for spot in found:
                for other in ground.strides(spot):
                    is_new = other not in seen and self._kind(ground, other) == kind
                    if is_new and spot in ground.strides(other):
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
        self.visited[where.ground].add(room := self._room(where.ground, where.spot))
        return where.ground, room, where.is_shifting
