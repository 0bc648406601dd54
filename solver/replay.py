"""Acts a plan out in the real engine, with the avatar's own legs, and records the input."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..engine.engine import Engine, Snapshot
from ..engine.sensing.walker import RUN, WALK
from ..world.avatar import EYE_HEIGHT
from ..world.diagnostics import RunError
from ..world.inputs import TICKS_PER_SECOND, Click, Input, Seed, Stand, TimedInput, ticks
from ..world.logic import triggers as tr
from ..world.logic.families import Expression
from ..world.passes.walking import is_for_walking
from ..world.space import transforms as tf
from ..world.space.transforms import Vec3
from .deeds import Deed, Verb
from .relevance import Of
from .search import Step
from .walking.ground import STOUT, Ground, Spot, Terrain
from .ways import Setting

_PAUSE = ticks(0.5)  # between deeds, where there is no hurry
_AFTERMATH = ticks(10)  # that a goal may take to come after the plan has ended
_LONGEST_STALL = 20  # ticks in which the avatar gets nowhere
_CORNER = 10  # strides that one straight line may stand for
_AWAY = 1000.0


class Route(NamedTuple):
    """Input that was played from the start, and what it led to."""

    entries: list[TimedInput]
    deeds: list[tuple[int, Deed]]  # with their ticks
    end: int  # the tick
    moment: Snapshot


class _BlockedError(Exception):
    """Its text says which deed could not be done."""


class _WonError(Exception):
    """The goal has come before the plan's end."""


class Actor:
    """It goes on from where the engine is."""

    def __init__(self, setting: Setting, engine: Engine, is_leisurely: bool) -> None:
        self.setting, self.engine, self.stage = setting, engine, engine.stage
        self.program, self._is_leisurely = setting.program, is_leisurely
        self.entries: list[TimedInput] = []
        self.deeds: list[tuple[int, Deed]] = []
        self.fault = ""
        self._goal: Expression = setting.logic.goal
        self._walking: Deed | None = None  # that the avatar is on its way to
        self._terrain: Terrain | None = None

    def act(self, plan: Sequence[Step], wins: bool) -> Route | None:
        """None if that fails, and `fault` then says why. With `wins`, the goal must come."""
        try:
            self._begin()
            for deed, wait, walk in plan:
                due = self.engine.tick + wait + walk
                self._wait(wait)
                if deed is not None:
                    self._do(deed, due)
            self._wait(_AFTERMATH * wins)
            self.fault = "the goal did not come" * wins
        except _WonError:
            self.fault = "the goal came" * (not wins)
            if self._walking is not None and not self._walking.inputs:
                self.deeds.append((self.engine.tick, self._walking))
        except _BlockedError as error:
            self.fault = f"the avatar could not {error}"
        except RunError as error:
            self.fault = f"the run stopped: {error}"
        if self.fault:
            return None
        return Route(self.entries, self.deeds, self.engine.tick, self.engine.snapshot())

    def _begin(self) -> None:
        home, given = self.setting.home, list[Input]()
        if self.program.is_random:
            given.append(Seed(self.setting.seed))
        if home is not None:
            args = (self.program, self.setting.stage, home.eye, STOUT, self.setting.allowance)
            self._terrain = Terrain(*args)
            self._walker = self.engine.walker(home, self._terrain.floor)
            given.append(self.setting.stand(home.eye, home.yaw))
        self._tick(given)

    def _tick(self, given: Iterable[Input] = ()) -> None:
        self.setting.allowance.step()
        entries = [TimedInput(self.engine.tick + 1, found) for found in given]
        self.entries += entries
        self.engine.step(entry.input for entry in entries)
        if self.engine.evaluate(self._goal):
            raise _WonError

    def _wait(self, count: int) -> None:
        """The avatar falls, rides along or is put back, as it would in Play."""
        state, seen, idle = self.stage.state, None, 0
        for _ in range(count):
            now = (state.restarts, state.teleports, state.standing, self._around())
            stand = self._terrain and now != seen and self._walker.next_input((0, 0), False, False)
            seen, idle = now, (idle + 1) * (now == seen)
            if idle == _PAUSE and not (self.stage.dynamics.dynamic or self.program.probes):
                self.stage.dynamics.restore(None)  # it only serves walking, and is slow to step
            self._tick([self._as_input(stand)] if stand else [])

    def _around(self) -> bytes:
        """Changes when anything that could be underfoot does."""
        graph, solids = self.stage.graph, self.stage.colliders.is_solid
        if self._terrain is None:
            return b""
        low = solids & (graph.world[:-1, 2, 3] < graph.world[self.program.avatar, 2, 3] - 1)
        return bytes(graph.world[:-1][low].tobytes() + graph.shown.tobytes())

    def _as_input(self, stand: Stand) -> Stand:
        return self.setting.stand(stand.eye, stand.yaw, stand.pitch)

    @property
    def _eye(self) -> Vec3:
        return self.stage.graph.position(self.program.avatar)

    def _do(self, deed: Deed, due: int) -> None:
        if self._is_leisurely:
            self._wait((self.deeds[-1][0] if self.deeds else 0) + _PAUSE - 1 - self.engine.tick)
        given, path = list[Input](), list[Vec3]()
        if self._terrain is None:
            given = self._jump(deed) if deed.node >= 0 else []
        elif deed.node >= 0 or deed.spot is not None:
            path, aim = self._way_to(deed)
            self._walking = deed
            # A crossing is done on the last stride, so the waiting comes before that.
            crosses = deed.event is not None or deed.is_approach
            self._follow(path[:-1] if crosses and deed.zone is not None else path, deed)
            self._wait(due - self.engine.tick - 2 * (crosses and len(path) > 1))
            given = [] if aim is None or self._is_in_view(aim, deed) else [self._facing(aim)]
        self._wait(due - self.engine.tick if not path else 0)
        self._walking = None
        self.deeds.append((self.engine.tick + 1, deed))
        if deed.sensor:
            self._check_usable(deed, given)
        if path and deed.zone is not None and deed.verb is Verb.WALK:
            self._cross(path, deed)
        elif path and isinstance(deed.event, tr.Collide):
            self._push(deed)
        else:
            has_jumped = bool(given) and self._terrain is None
            self._tick([*given, *self._inputs_of(deed, has_jumped)])

    def _inputs_of(self, deed: Deed, has_jumped: bool) -> list[Input]:
        """As in Play, a click goes to every touch sensor of the object that is within reach."""
        if not (deed.sensor and any(isinstance(given, Click) for given in deed.inputs)):
            return list(deed.inputs)
        names = self.setting.wiring.touch_sensors[deed.node]
        clicks = [Click(name) for name in names if has_jumped or self.engine.view.is_usable(name)]
        first = next(n for n, given in enumerate(deed.inputs) if isinstance(given, Click))
        others = [given for given in deed.inputs if not isinstance(given, Click)]
        return [*others[:first], *clicks, *others[first:]]

    def _check_usable(self, deed: Deed, given: list[Input]) -> None:
        if not (given or self.engine.view.is_usable(deed.sensor)):
            raise _BlockedError(str(deed))

    def _middle(self, deed: Deed) -> Vec3:
        graph = self.stage.graph
        if deed.zone is not None:
            return tf.vec3(
                graph.matrix(deed.node) @ (*self.program.zones[deed.zone].term.center, 1)
            )
        part = self.stage.colliders.shaped(deed.node)[0]
        middle = self.stage.colliders.box(part)[0]
        return tf.vec3(graph.matrix(part) @ (*middle * (np.abs(middle) < _AWAY), 1))

    def _jump(self, deed: Deed) -> list[Input]:
        """Without a Start, the visitor is put wherever they need to be."""
        stand, middle = self.setting.stand, self._middle(deed)
        if deed.sensor:
            is_far = not self.engine.view.is_usable(deed.sensor) and is_for_walking(
                self.program.world
            )
            return [stand(middle)] * is_far
        if isinstance(deed.event, tr.Exit):
            return [stand(tf.add(middle, (0, -_AWAY, 0)))]
        if deed.verb is Verb.LOOK:
            if not self.stage.has_avatar:
                return [stand(tf.add(middle, (0, -_AWAY / 100, 0)), 0.0)]
            return [self._facing(self._looked_at(deed))]
        if isinstance(deed.event, tr.Collide) and self.stage.has_avatar:
            self._tick([stand(tf.add(middle, (0, -_AWAY, 0)))])
        return [stand(middle if deed.zone is not None else tf.add(middle, (0, 0, EYE_HEIGHT / 2)))]

    def _looked_at(self, deed: Deed) -> Vec3:
        way = tf.subtract(self._middle(deed), self._eye)
        return tf.add(self._eye, tf.scaled(way, 1 if isinstance(deed.event, tr.Visible) else -1))

    def _angles(self, point: Vec3) -> tuple[float, float]:
        x, y, z = tf.subtract(point, self._eye)
        return math.degrees(math.atan2(-x, y)), math.degrees(math.atan2(z, math.hypot(x, y)))

    def _is_in_view(self, point: Vec3, deed: Deed) -> bool:
        (yaw, pitch), walker = self._angles(point), self._walker
        is_near = abs((yaw - walker.yaw + 180) % 360 - 180) < 20 and abs(pitch - walker.pitch) < 15
        return is_near and deed.verb is not Verb.LOOK

    def _facing(self, point: Vec3) -> Stand:
        yaw, pitch = self._angles(point)
        if self._terrain is not None:
            self._walker.yaw, self._walker.pitch = yaw, pitch
        return self.setting.stand(self._eye, yaw, pitch)

    def _way_to(self, deed: Deed) -> tuple[list[Vec3], Vec3 | None]:
        """The corners of a walk to where a deed can be done, and what to look at from there."""
        if deed.verb is Verb.LOOK:
            return [], self._looked_at(deed)
        for _ in range(1 + 20 * self._is_leisurely):
            if found := self._try_way(deed):
                return found
            before = self._arrangement()
            self._wait(_PAUSE)
            if self._arrangement() == before:
                break
        raise _BlockedError(f"get to where it can {deed}")

    def _arrangement(self) -> bytes:
        nodes = sorted(self.setting.restless.union(*self.setting.rearranging.values()))
        return self.stage.state.world[nodes].tobytes() + self.stage.state.shown.tobytes()

    def _try_way(self, deed: Deed) -> tuple[list[Vec3], Vec3 | None] | None:
        terrain, program = self._terrain, self.program
        assert terrain is not None
        terrain.strides.clear()
        events = self.setting.logic[Of.EVENT]
        bumps = [
            d.second
            for d in program.detectors
            if type(d.on_enter) is tr.Collide and d.on_enter in events
        ]
        ground = Ground(terrain, self.stage, (), {deed.node, *bumps} - {-1})
        may_stay = deed.spot is None and self.engine.view.is_usable(deed.sensor)
        if may_stay and (aim := ground.aim(deed.node, self._eye)):
            return [], aim
        start = ground.spot_at(tf.subtract(self._eye, (0, 0, EYE_HEIGHT)))
        if start is None:
            return None
        zones = [z for z in ground.zones if self._matters(z) and z != deed.zone]
        bumps = [node for node in bumps if node != deed.node and self.stage.state.shown[node]]

        def is_harmless(spot: Spot) -> bool:
            is_same = all(ground.is_inside(z, spot) == ground.is_inside(z, start) for z in zones)
            return is_same and not any(ground.can_bump(node, spot) for node in bumps)

        for allows in (is_harmless, lambda _: True)[: 1 + bool(zones or bumps)]:
            came_from: dict[Spot, Spot] = {}
            spots = ground.spread(start, came_from, allows)
            if (end := self._end(ground, deed, spots)) is not None:
                path = [end]
                while path[-1] != start:
                    path.append(came_from[path[-1]])
                corners = _corners(path[::-1], {s for s in came_from if allows(s)})
                aim = ground.aim(deed.node, terrain.eye(end)) if deed.sensor else None
                return [terrain.feet(spot) for spot in corners], aim
        return None

    def _matters(self, zone: int) -> bool:
        name, events = self.program.zones[zone].name, self.setting.logic[Of.EVENT]
        return tr.Enter(name) in events or tr.Exit(name) in events

    @staticmethod
    def _end(ground: Ground, deed: Deed, spots: Iterator[Spot]) -> Spot | None:
        """Where the search had the visitor, if it knew, since a door may shut on either side."""
        if deed.spot is None:
            return ground.spot_for(deed, spots)
        passed = []
        for spot in spots:
            passed.append(spot)
            is_there = math.dist(ground.terrain.feet(spot), deed.spot) < 0.1
            if is_there and (not deed.sensor or ground.can_touch(deed.sensor, spot, is_here=True)):
                return spot
        return ground.spot_for(deed, passed) if deed.node >= 0 else None

    def _follow(self, path: list[Vec3], deed: Deed) -> None:
        for corner in path:
            stalled = 0
            while (gap := math.dist(self._eye[:2], corner[:2])) > 0.01:
                self._stride(corner, gap)
                stalled += math.dist(self._eye[:2], corner[:2]) > gap - 1e-3
                if stalled > _LONGEST_STALL:
                    raise _BlockedError(f"walk to where it can {deed}")
            for _ in range(ticks(3)):  # it may have stepped off something
                if self._eye[2] - EYE_HEIGHT < corner[2] + 0.1:
                    break
                self._tick([self._as_input(self._walker.step(0, 0))])

    def _stride(self, toward: Vec3, gap: float) -> None:
        walker, pace = self._walker, WALK if self._is_leisurely else RUN
        pace, (yaw, _) = min(pace, gap * TICKS_PER_SECOND), self._angles(toward)
        turn = (yaw - walker.yaw + 180) % 360 - 180
        walker.look(min(max(turn, -6), 6), -walker.pitch / 8)  # the head follows the feet
        across = math.radians(yaw - walker.yaw)
        stand = walker.step(-pace * math.sin(across), pace * math.cos(across))
        self._tick([self._as_input(stand)])

    def _cross(self, path: list[Vec3], deed: Deed) -> None:
        """The last spot may lie on the very border of the box."""
        self._follow(path[-1:], deed)
        beyond = tf.add(path[-1], tf.subtract(path[-1], path[max(len(path) - 2, 0)]))
        for _ in range(2 * (len(path) > 1)):
            if self.stage.state.inside[deed.zone] != isinstance(deed.event, tr.Enter):
                self._stride(beyond, 0.03)

    def _push(self, deed: Deed) -> None:
        """Walk into a thing, from a step back if the avatar touches it already."""
        detector = next(n for n, d in enumerate(self.program.detectors) if d.on_enter == deed.event)
        close, middle = self.stage.state.close, self._middle(deed)
        for wanted in (False, True):
            way = tf.scaled(tf.subtract(middle, self._eye), 1 if wanted else -1)
            toward = tf.add(self._eye, way)
            for _ in range(_PAUSE):
                if close[detector] == wanted:
                    break
                self._stride(toward, 1.0)


def _corners(path: list[Spot], free: set[Spot]) -> list[Spot]:
    """Cuts across level ground that is free all over. The last stride stays as it is."""
    corners, at = [path[0]], 0
    while at < len(path) - 1:
        (i, j, height), ahead = path[at], at + 1
        for far in range(at + 2, min(at + _CORNER, len(path) - 2) + 1):
            a, b, _ = path[far]
            cells = product(range(min(i, a), max(i, a) + 1), range(min(j, b), max(j, b) + 1))
            if not all((*cell, height) in free for cell in cells):
                break
            ahead = far
        corners.append(path[at := ahead])
    return corners
