"""A mesh of polygons at one moment, as Alembic holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...world.space.meshes import Floats, Indices
from ...world.space.transforms import Array


@dataclass(frozen=True, eq=False)
class AlembicPolygons:
    points: Floats
    sizes: Indices  # the number of corners of each face
    corners: Indices  # the point at each corner, face after face
    normals: Floats  # these three have a row for each corner
    uv_sets: Mapping[str, Floats]
    color_sets: Mapping[str, Floats]
    face_sets: Mapping[str, Indices]  # the faces that have each material
    velocities: Floats | None = None

    def transformed(self, matrix: Array) -> "AlembicPolygons":
        linear = matrix[:3, :3]
        # The cofactors turn normals as the inverse would, and exist for a flattened mesh too.
        normals = self.normals @ np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]).T
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        is_mirrored = np.linalg.det(linear) < 0
        normals /= np.where(lengths > 0, lengths, 1) * (-1 if is_mirrored else 1)
        moved = replace(
            self,
            points=_floats(self.points @ linear.T + matrix[:3, 3]),
            normals=_floats(normals),
            velocities=None if self.velocities is None else _floats(self.velocities @ linear.T),
        )
        return moved.rewound() if is_mirrored else moved

    def rewound(self) -> "AlembicPolygons":
        """With each face's corners in the opposite order."""
        ends = self.sizes.cumsum(dtype=np.int64)
        order = np.repeat(2 * ends - self.sizes - 1, self.sizes) - np.arange(len(self.corners))
        return replace(
            self,
            corners=self.corners[order],
            normals=self.normals[order],
            uv_sets={name: rows[order] for name, rows in self.uv_sets.items()},
            color_sets={name: rows[order] for name, rows in self.color_sets.items()},
        )


def joined(parts: Sequence[AlembicPolygons]) -> AlembicPolygons:
    """A part that lacks another's UVs gets zeros, and one that lacks its colours gets white."""
    if len(parts) == 1:
        return parts[0]
    first_points = accumulate((len(part.points) for part in parts), initial=0)
    first_faces = accumulate((len(part.sizes) for part in parts), initial=0)
    face_sets: dict[str, list[Indices]] = {}
    for part, first in zip(parts, first_faces, strict=False):
        for name, faces in part.face_sets.items():
            face_sets.setdefault(name, []).append(faces + np.uint32(first))
    counts = [len(part.corners) for part in parts]
    return AlembicPolygons(
        np.vstack([part.points for part in parts]),
        np.hstack([part.sizes for part in parts]),
        np.hstack([p.corners + np.uint32(n) for p, n in zip(parts, first_points, strict=False)]),
        np.vstack([part.normals for part in parts]),
        _joined_sets([part.uv_sets for part in parts], counts, (0, 0)),
        _joined_sets([part.color_sets for part in parts], counts, (1, 1, 1, 1)),
        {name: np.hstack(faces) for name, faces in face_sets.items()},
    )


def _joined_sets(
    sets: list[Mapping[str, Floats]], counts: list[int], blank: tuple[int, ...]
) -> dict[str, Floats]:
    def rows(found: Mapping[str, Floats], name: str, count: int) -> Floats:
        return found[name] if name in found else np.full((count, len(blank)), blank, np.float32)

    return {
        name: np.vstack([rows(found, name, n) for found, n in zip(sets, counts, strict=True)])
        for name in dict.fromkeys(name for found in sets for name in found)
    }


def _floats(values: NDArray[Any]) -> Floats:
    with np.errstate(over="ignore"):  # the writer refuses what is no longer finite
        return values.astype(np.float32)
