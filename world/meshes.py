"""Triangle meshes and their materials."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .transforms import Array, Vec3

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.uint32]


@dataclass(frozen=True, slots=True)
class Material:
    name: str
    color: Vec3 = (0.8, 0.8, 0.8)
    opacity: float = 1.0
    glow: Vec3 = (0.0, 0.0, 0.0)
    roughness: float = 0.5
    metallic: float = 0.0


@dataclass(frozen=True, eq=False)
class Vertices:
    """A vertex buffer. Submeshes share one by holding the same object."""

    positions: Floats  # n x 3
    normals: Floats | None = None  # n x 3
    uvs: tuple[Floats, ...] = ()  # each n x 2 or wider; v runs upward, as in Blender
    colors: Floats | None = None  # n x 4


@dataclass(frozen=True, eq=False)
class Submesh:
    vertices: Vertices
    triangles: Indices  # m x 3
    material: Material | None = None


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    submeshes: tuple[Submesh, ...]

    @cached_property
    def surface(self) -> tuple[Floats, Indices]:
        """The positions and triangles of all submeshes as one."""
        starts: dict[Vertices, int] = {}
        count = 0
        for part in self.submeshes:
            if part.vertices not in starts:
                starts[part.vertices] = count
                count += len(part.vertices.positions)
        if not starts:
            return np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32)
        triangles = [part.triangles + starts[part.vertices] for part in self.submeshes]
        return (
            np.concatenate([vertices.positions for vertices in starts]),
            np.concatenate(triangles).astype(np.uint32),
        )

    def turned(self, rotation: Array) -> "Mesh":
        """The same mesh in axes that a 3 x 3 rotation leads to."""
        rows = rotation.T.astype(np.float32)
        buffers = {
            old: replace(
                old,
                positions=old.positions @ rows,
                normals=None if old.normals is None else old.normals @ rows,
            )
            for old in {part.vertices for part in self.submeshes}
        }
        parts = (replace(part, vertices=buffers[part.vertices]) for part in self.submeshes)
        return replace(self, submeshes=tuple(parts))
