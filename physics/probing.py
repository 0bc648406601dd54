"""Rays and casts among solids that stand still."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import rapier3d as rapier

from ..world.space.transforms import Vec3
from .solids import UPRIGHT, Solid, isometry

_UPRIGHT = isometry(((0.0, 0.0, 0.0), UPRIGHT)).rotation
_WHOLE_WAY = rapier.ShapeCastOptions(1.0, 0.0, True, True)


class Hit(NamedTuple):
    part: int
    fraction: float  # of the way
    slope: float = 1.0  # the upward part of the surface's normal


@cache
def _cylinder(radius: float, height: float) -> Any:
    return rapier.SharedShape.cylinder(height / 2, radius)


class Probe:
    def __init__(self, solids: Mapping[int, Solid]) -> None:
        bodies, colliders = rapier.RigidBodySet(), rapier.ColliderSet()
        self._parts = {
            colliders.insert(
                rapier.Collider.new(solid.form.shape).position(isometry(solid.pose))
            ): n
            for n, solid in solids.items()
        }
        self._query: Any = rapier.QueryPipeline(
            rapier.BroadPhaseBvh(), rapier.NarrowPhase(), bodies, colliders
        )
        self._query.update(bodies, colliders)

    def ray(self, start: Vec3, way: Vec3) -> Hit | None:
        hit = self._query.cast_ray(rapier.Ray(start, way), 1.0, True)
        return hit and Hit(self._parts[hit[0]], hit[1])

    def cast(self, radius: float, height: float, middle: Vec3, way: Vec3) -> Hit | None:
        """What an upright cylinder first meets."""
        pose = rapier.Isometry3(rapier.Vec3(*middle), _UPRIGHT)
        hit = self._query.cast_shape(pose, way, _cylinder(radius, height), _WHOLE_WAY)
        return hit and Hit(self._parts[hit[0]], hit[1].time_of_impact, abs(hit[1].normal1.z))
