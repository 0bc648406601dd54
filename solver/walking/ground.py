"""Where the avatar can stand, on a lattice, and what it can touch from there."""

import copy
import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from ...engine.stage import Stage
from ...physics.probing import Probe
from ...world.avatar import BODY, EYE_HEIGHT, STEP_HEIGHT
from ...world.logic.sensors import ProximitySensor
from ...world.logic.triggers import Enter
from ...world.nodes import Role
from ...world.program import Program
from ...world.space import transforms as tf
from ...world.space.shapes import Box, Geometry, MeshShape, Plane
from ...world.space.tessellation import CORNERS
from ...world.space.transforms import Array, Vec3
from ..deeds import Deed
from ..limits import Allowance

PITCH = 0.25  # of the lattice, in metres
_SLACK = PITCH / math.sqrt(2)  # no place is farther than this from the lattice
_TALL = BODY.height + 2 * BODY.radius
_DEEPEST = 50.0
_MARGIN, _WIDEST_MARGIN = 2.0, 12.0  # around everything, where endless ground is still walked
_NEAR = 3.0  # beyond this, sight is tried from fewer spots
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))
_AIMS = np.vstack([np.zeros(3), 0.9 * np.eye(3), -0.9 * np.eye(3), 1.1 * CORNERS])
_LAYER = 40  # centimetres between the heights at which a leap is followed

Spot: TypeAlias = tuple[int, int, int]  # the last is the height of the feet, in centimetres


class Build(NamedTuple):
    """A body that stands for the avatar's."""

    radius: float
    climb: float
    leap: int  # in strides
    slope: float  # the least upward part of a normal that it can stand on
    slack: float  # added to every distance that matters
    aims: int  # points on a thing that it tries to see


# The avatar can go wherever the first can, and nowhere that the second cannot, even by jumping.
STOUT = Build(BODY.radius + 0.02, STEP_HEIGHT - 0.01, 0, math.cos(math.radians(48)), -0.02, 20)
NIMBLE = Build(BODY.radius - _SLACK, 1.2, 26, 0.0, _SLACK, 60)


class Terrain:
    """What all the arrangements of a world's solids have in common."""

    def __init__(
        self, program: Program, stage: Stage, eye: Vec3, build: Build, allowance: Allowance
    ) -> None:
        self.program, self.build, self.allowance = program, build, allowance
        self.home: Vec3 = (eye[0], eye[1], eye[2] - EYE_HEIGHT)
        self.changeable: set[int] = set()
        self.strides: dict[Spot, tuple[Spot, ...]] = {}  # away from all that is changeable
        self.heights: dict[tuple[int, int], list[int]] = {}
        graph = stage.graph
        graph.refresh()
        solids = {n: stage.colliders.solid(n) for n in standing_solids(stage)}
        underfoot = Probe(solids).ray(eye, (0, 0, -1e4))
        # As in Play: with nothing underfoot at the start, the visitor walks at height 0.
        self.floor = -math.inf if underfoot else 0.0
        slab = underfoot.part if underfoot and _is_lowest_slab(stage, underfoot.part) else None
        self.ends_in_a_drop = slab is not None  # somewhere beyond the lattice
        bounded = (n for n in range(program.avatar) if not isinstance(graph.shape(n), Plane))
        nodes = np.array([node for node in bounded if node != slab])
        low, high = stage.colliders.bounds(nodes, graph.world[nodes])
        # What stands high up may only be seen from some way off.
        far = (s.node for s in program.pointer_sensors.values() if (s.reach or math.inf) > _MARGIN)
        rise = max((graph.position(node)[2] - eye[2] for node in far), default=0.0)
        margin = min(_MARGIN + 4 * max(rise, 0.0), _WIDEST_MARGIN)
        self.low, self.high = low.min(axis=0) - margin, high.max(axis=0) + margin
        for zone in program.zones:
            corners = zone.term.center + CORNERS * zone.term.size
            corners = tf.transform_points(graph.world[zone.node], corners)
            self.low = np.minimum(self.low, corners.min(axis=0) - 2 * PITCH)
            self.high = np.maximum(self.high, corners.max(axis=0) + 2 * PITCH)
        self.columns = [
            range(a, b + 1) for a, b in zip(self.cell(self.low), self.cell(self.high), strict=True)
        ]

    def cell(self, point: Vec3 | Array) -> tuple[int, int]:
        return round((point[0] - self.home[0]) / PITCH), round((point[1] - self.home[1]) / PITCH)

    def is_at_the_edge(self, spot: Spot) -> bool:
        return any(at in (span[0], span[-1]) for at, span in zip(spot, self.columns, strict=False))

    def feet(self, spot: Spot) -> Vec3:
        return (self.home[0] + spot[0] * PITCH, self.home[1] + spot[1] * PITCH, spot[2] / 100)

    def eye(self, spot: Spot) -> Vec3:
        return tf.add(self.feet(spot), (0.0, 0.0, EYE_HEIGHT + 0.01))

    def spot(self, i: int, j: int, height: float) -> Spot:
        """Casts differ by a hair, and must not make two spots of one."""
        known, level = self.heights.setdefault((i, j), []), round(height * 100)
        for other in known:
            if abs(other - level) <= 2:
                return i, j, other
        known.append(level)
        return i, j, level

    def columns_under(
        self, stage: Stage, nodes: Collection[int], margin: float
    ) -> set[tuple[int, int]]:
        found: set[tuple[int, int]] = set()
        numbers = np.array(sorted(nodes), np.intp)
        for low, high in zip(
            *stage.colliders.bounds(numbers, stage.graph.world[numbers]), strict=True
        ):
            first, last = (
                self.cell(p.clip(self.low, self.high)) for p in (low - margin, high + margin)
            )
            self.allowance.bytes_held += 100 * (last[0] - first[0]) * (last[1] - first[1])
            self.allowance.step()
            found.update(product(range(first[0], last[0] + 1), range(first[1], last[1] + 1)))
        return found


def _is_lowest_slab(stage: Stage, node: int) -> bool:
    """Whether it is a plain, level floor with nothing under it, so its bare parts lead nowhere."""
    shape, matrix = stage.graph.shape(node), stage.graph.world[node]
    corners = shape.mesh.surface[0] if isinstance(shape, MeshShape) and shape.mesh else ()
    is_level = np.count_nonzero(np.abs(matrix[2, :3]) > 1e-6) == 1
    if not (is_level and (isinstance(shape, Box) or len(corners) in (4, 8))):
        return False
    nodes = np.array([node, *np.flatnonzero(stage.colliders.is_solid[:-1])])
    tops = stage.colliders.bounds(nodes, stage.graph.world[nodes])[1][:, 2]
    return bool(tops.min() > tops[0] - 0.05)


def standing_solids(stage: Stage) -> list[int]:
    carried = set(stage.graph.subtree(stage.program.avatar))
    solids = np.flatnonzero(stage.colliders.is_solid & stage.state.shown[:-1]).tolist()
    return [node for node in solids if node not in carried]


class _Box(NamedTuple):
    matrix: Array
    inverse: Array
    middle: Array
    half: Array

    @classmethod
    def at(cls, matrix: Array, middle: Vec3 | Array, half: Vec3 | Array) -> "_Box":
        return cls(matrix.copy(), tf.invert(matrix), np.array(middle), np.array(half))

    def distance(self, point: Vec3) -> float:
        own = self.inverse[:3, :3] @ point + self.inverse[:3, 3] - self.middle
        return math.hypot(*self.matrix[:3, :3] @ (own - own.clip(-self.half, self.half)))


class _Thing:
    """A node and what is below it, as it stood."""

    def __init__(self, stage: Stage, node: int, aims: int) -> None:
        graph, colliders = stage.graph, stage.colliders
        parts = colliders.shaped(node)
        self.boxes = [_Box.at(graph.world[n], *colliders.box(n)) for n in parts]
        low, high = colliders.bounds(np.array(parts), graph.world[parts])
        self.low, self.high = tf.vec3(low.min(axis=0)), tf.vec3(high.max(axis=0))
        # A click on a part that has a sensor of its own goes to that.
        sensing = {sensor.node for sensor in stage.program.pointer_sensors.values()} | {node}
        own = [n for n in parts if next(a for a in graph.lineage(n) if a in sensing) == node]
        self.parts = own or [node]
        points = np.vstack([self._points(stage, n) for n in self.parts])
        chosen = np.unique(np.linspace(0, len(points) - 1, aims).astype(int))
        self.aims = [tf.vec3(point) for point in points[chosen]]

    @staticmethod
    def _points(stage: Stage, node: int) -> Array:
        shape, points = stage.graph.shape(node), np.zeros((1, 3))
        if isinstance(shape, MeshShape) and shape.mesh and len(shape.mesh.surface[1]):
            corners, triangles = shape.mesh.surface
            triangles = triangles[:: max(len(triangles) // 40, 1)]
            points = corners[triangles].mean(axis=1) * stage.state.stretch[node]
        elif isinstance(shape, Geometry) and not isinstance(shape, Plane):
            middle, half = stage.colliders.box(node)
            points = middle + _AIMS * half
        return tf.transform_points(stage.graph.world[node], points)

    def gap(self, point: Vec3) -> float:
        """To the box around it all."""
        sides = zip(point, self.low, self.high, strict=True)
        return math.hypot(*(max(low - part, part - high, 0.0) for part, low, high in sides))

    def is_within(self, point: Vec3, reach: float) -> bool:
        return self.gap(point) <= reach and any(b.distance(point) <= reach for b in self.boxes)


class Ground:
    """One arrangement of the solids, without those in `absent`. It keeps no hold on the stage."""

    def __init__(
        self, terrain: Terrain, stage: Stage, absent: Collection[int], things: Collection[int]
    ) -> None:
        """`things` are the nodes that may be touched or walked up to."""
        self.terrain, self.build, program = terrain, terrain.build, terrain.program
        graph = stage.graph
        graph.refresh()
        solids = {n: stage.colliders.solid(n) for n in standing_solids(stage) if n not in absent}
        self._solids = solids
        self._probe = self._sight = Probe(solids)
        if self.build.leap:  # a click passes through what is only solid
            self._sight = Probe({n: s for n, s in solids.items() if _is_opaque(program, n)})
        near = terrain.changeable.intersection(solids)
        self.matrices = {node: graph.matrix(node) for node in near}
        self._own_columns = terrain.columns_under(stage, near, 2.5 * PITCH)
        self._strides: dict[Spot, tuple[Spot, ...]] = {}
        self.things = {node: _Thing(stage, node, self.build.aims) for node in things}
        self._touches: dict[tuple[str, Spot], bool] = {}
        self.zones = {
            number: _Box.at(
                graph.world[zone.node], zone.term.center, tf.scaled(zone.term.size, 0.5)
            )
            for number, zone in enumerate(program.zones)
            if isinstance(zone.term, ProximitySensor)
        }
        self._inside: dict[tuple[int, Spot], bool] = {}

    def without(self, nodes: Collection[int]) -> "Ground":
        """The same but for some changeable solids, and only for walking."""
        other = self.on(self.terrain)
        other._solids = {n: solid for n, solid in self._solids.items() if n not in nodes}
        other._probe = Probe(other._solids)
        return other

    def on(self, terrain: Terrain) -> "Ground":
        """The same for the body that another terrain is for, and only for walking."""
        other = copy.copy(self)
        other.terrain, other.build, other._strides = terrain, terrain.build, {}
        return other

    def _footing(self, i: int, j: int, level: float) -> tuple[Spot, int | None] | None:
        """Where a body comes down that is lifted as high as it can climb, and on what."""
        terrain, (radius, climb, _, slope, _, _) = self.terrain, self.build
        x, y, _ = terrain.feet((i, j, 0))
        middle = (x, y, level + (climb + _TALL) / 2)
        hit = self._probe.cast(min(radius, BODY.radius), _TALL - climb, middle, (0, 0, -_DEEPEST))
        height = -math.inf if hit is None else level + climb - hit.fraction * _DEEPEST
        if height < terrain.floor:
            return terrain.spot(i, j, terrain.floor), None
        if hit is None or not hit.fraction or hit.slope < slope:
            return None
        return terrain.spot(i, j, height), hit.part

    def underfoot(self, spot: Spot) -> int | None:
        found = self._footing(spot[0], spot[1], spot[2] / 100)
        return found and found[1]

    def spot_at(self, feet: Vec3) -> Spot | None:
        """The nearest at which the body fits."""
        terrain, (i, j) = self.terrain, self.terrain.cell(feet)
        around = product(range(i - 2, i + 3), range(j - 2, j + 3))
        for a, b in sorted(
            around, key=lambda c: math.dist(terrain.feet((c[0], c[1], 0))[:2], feet[:2])
        ):
            waist, (x, y, _) = tf.add(feet, (0, 0, 1.3)), terrain.feet((a, b, 0))
            is_cut_off = (a, b) != (i, j) and self._probe.ray(waist, (x - feet[0], y - feet[1], 0))
            if not is_cut_off and (found := self._footing(a, b, feet[2])):
                return found[0]
        return None

    def strides(self, spot: Spot) -> tuple[Spot, ...]:
        """The spots that are one stride away. A leap's have a height that `is_in_the_air`."""
        known = self._strides if spot[:2] in self._own_columns else self.terrain.strides
        if spot not in known:
            self.terrain.allowance.step()
            self.terrain.allowance.bytes_held += 600
            known[spot] = tuple(self._find_strides(spot))
        return known[spot]

    def _find_strides(self, spot: Spot) -> Iterator[Spot]:
        terrain, (radius, climb, leap, *_) = self.terrain, self.build
        x, y, z = terrain.feet(spot)
        middle = (x, y, z + (climb + _TALL) / 2)
        for di, dj in _WAYS:
            i, j = spot[0] + di, spot[1] + dj
            if i not in terrain.columns[0] or j not in terrain.columns[1]:
                continue
            if self._probe.cast(radius, _TALL - climb, middle, (di * PITCH, dj * PITCH, 0)):
                continue
            if found := self._footing(i, j, z):
                yield found[0]
            if leap and (found is None or found[0][2] < spot[2] - 100 * STEP_HEIGHT):
                yield i, j, -(-spot[2] // _LAYER) * _LAYER

    def is_in_the_air(self, spot: Spot) -> bool:
        return spot[2] not in self.terrain.heights.get(spot[:2], ())

    def spread(
        self, start: Spot, came_from: dict[Spot, Spot], allows: Callable[[Spot], bool]
    ) -> Iterator[Spot]:
        """The spots that can be walked to, nearest first. It goes on only from allowed ones."""
        came_from[start], pending = start, deque([start])
        yield start
        while pending:
            for found in self.strides(spot := pending.popleft()):
                if found not in came_from:
                    came_from[found] = spot
                    yield found
                    if allows(found):
                        pending.append(found)

    def is_inside(self, zone: int, spot: Spot) -> bool:
        if (zone, spot) not in self._inside:
            box, eye = self.zones[zone], self.terrain.eye(spot)
            lifts = (0.0, 0.4, 0.8, 1.2) if self.build.leap else (0.0,)
            gap = min(box.distance(tf.add(eye, (0, 0, lift))) for lift in lifts)
            self._inside[zone, spot] = gap <= (2 * _SLACK if self.build.leap else 1e-9)
        return self._inside[zone, spot]

    def can_bump(self, node: int, spot: Spot) -> bool:
        thing, (x, y, z) = self.things[node], self.terrain.feet(spot)
        reach = BODY.radius + PITCH + 0.03
        heights = (0.2, 0.6, 1.0, 1.45, *((1.9, 2.3) if self.build.leap else ()))
        return thing.gap((x, y, z + 1)) < 2 and any(
            thing.is_within((x, y, z + height), reach) for height in heights
        )

    def can_touch(self, name: str, spot: Spot, is_here: bool = False) -> bool:
        """Unless the visitor `is_here` already, only some of the far spots count."""
        sensor, eye = self.terrain.program.pointer_sensors[name], self.terrain.eye(spot)
        thing = self.things[sensor.node]
        is_passed_over = (spot[0] + spot[1]) % (2 if self.build.leap else 3)
        if is_passed_over and not is_here and thing.gap(eye) > _NEAR:
            return False
        if (name, spot) not in self._touches:
            is_near = sensor.reach is None or thing.is_within(eye, sensor.reach + self.build.slack)
            self._touches[name, spot] = is_near and self.aim(sensor.node, eye) is not None
        return self._touches[name, spot]

    def can_touch_from_afar(self, name: str, spots: Iterable[Spot]) -> bool:
        """From beyond the lattice, if the ground goes on there."""
        terrain, sensor = self.terrain, self.terrain.program.pointer_sensors[name]
        thing, edge = self.things[sensor.node], filter(terrain.is_at_the_edge, spots)
        for spot, factor in product(sorted(edge)[::4], (1.5, 3, 10, 100)):
            (x, y, z), (a, b, _) = terrain.eye(spot), thing.aims[0]
            eye = (a + (x - a) * factor, b + (y - b) * factor, z)
            if thing.gap(eye) <= (sensor.reach or math.inf) and self.aim(sensor.node, eye):
                return True
        return False

    def spot_for(self, deed: Deed, spots: Iterable[Spot]) -> Spot | None:
        """The first of these at which a deed is done, or for an approach the nearest."""
        if deed.sensor:
            fitting = (spot for spot in spots if self.can_touch(deed.sensor, spot))
        elif (zone := deed.zone) is not None:
            fitting = (s for s in spots if self.is_inside(zone, s) == isinstance(deed.event, Enter))
        elif deed.event is not None:
            fitting = (spot for spot in spots if self.can_bump(deed.node, spot))
        else:
            gap, terrain = self.things[deed.node].gap, self.terrain
            return min(spots, key=lambda s: gap(tf.add(terrain.feet(s), (0, 0, 0.8))), default=None)
        return next(fitting, None)

    def aim(self, node: int, eye: Vec3) -> Vec3 | None:
        """A point of a thing that is in sight."""
        self.terrain.allowance.step()
        thing, (x, y, z) = self.things[node], eye
        for point in thing.aims:
            hit = self._sight.ray(eye, (point[0] - x, point[1] - y, point[2] - z))
            if hit is None or hit.part in thing.parts or hit.fraction > 0.9999:
                return point
        return None


def _is_opaque(program: Program, node: int) -> bool:
    """A collider counts if it stands in for something that is drawn."""
    if program.nodes[node].role is not Role.COLLIDER:
        return True
    parent = program.parents[node]
    return (
        parent >= 0 and not program.nodes[node].name and program.nodes[parent].role is Role.SURFACE
    )
