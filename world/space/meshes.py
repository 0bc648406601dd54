"""Triangle meshes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .materials import Material as Material
from .skeletons import Skeleton
from .transforms import Array

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.intp]  # positions in an array


@dataclass(frozen=True, eq=False)
class Weights:
    """Rows of a table: this vertex follows this bone of the skeleton by this much."""

    vertices: Indices
    bones: Indices
    amounts: Floats

    @classmethod
    def joined(cls, tables: "list[Weights]") -> "Weights | None":
        columns = zip(*((t.vertices, t.bones, t.amounts) for t in tables), strict=True)
        return cls(*map(np.concatenate, columns)) if tables else None


@dataclass(frozen=True, eq=False)
class ShapeKey:
    """A shape key, as the offsets of the vertices that it moves."""

    name: str
    vertices: Indices
    offsets: Floats
    normals: Floats | None = None

    @classmethod
    def joined(cls, poses: "list[ShapeKey]") -> "ShapeKey":
        normals = [pose.normals for pose in poses if pose.normals is not None]
        return cls(
            poses[0].name,
            np.concatenate([pose.vertices for pose in poses]),
            np.concatenate([pose.offsets for pose in poses]),
            np.concatenate(normals) if len(normals) == len(poses) else None,
        )


@dataclass(frozen=True, eq=False)
class PoseTrack:
    """The influence of every pose of one name, at keys that blend linearly."""

    pose: str
    times: Array
    influences: Array


@dataclass(frozen=True, eq=False)
class PoseAnimation:
    name: str
    seconds: float
    tracks: tuple[PoseTrack, ...] = ()
    base: tuple[str, float] | None = None  # as for a skeleton's animation


@dataclass(frozen=True, eq=False)
class Vertices:
    """A vertex buffer. Submeshes share one by holding the same object."""

    positions: Floats  # n x 3
    normals: Floats | None = None  # n x 3
    uvs: tuple[Floats, ...] = ()  # each n x 2 or wider; v runs upward, as in Blender
    colors: Floats | None = None  # n x 4
    weights: Weights | None = None
    poses: tuple[ShapeKey, ...] = ()
    shared: bool = False  # stored apart from its submeshes, even if it has only one

    def picked(self, chosen: Places) -> "Vertices":
        """A buffer of the chosen vertices, which may repeat."""
        weights = self.weights
        if weights is not None:
            rows, vertices = _matches(weights.vertices, chosen)
            weights = Weights(vertices, weights.bones[rows], weights.amounts[rows])
        poses = []
        for pose in self.poses:
            rows, vertices = _matches(pose.vertices, chosen)
            if len(rows):
                normals = None if pose.normals is None else pose.normals[rows]
                poses.append(ShapeKey(pose.name, vertices, pose.offsets[rows], normals))
        return Vertices(
            self.positions[chosen],
            None if self.normals is None else self.normals[chosen],
            tuple(uvs[chosen] for uvs in self.uvs),
            None if self.colors is None else self.colors[chosen],
            weights,
            tuple(poses),
        )

    def transformed(self, matrix: Array) -> "Vertices":
        linear = matrix[:3, :3]
        rows = linear.T.astype(np.float32)
        is_rotation = np.allclose(linear @ linear.T, np.eye(3), atol=1e-6)
        inverse = np.linalg.pinv(linear).astype(np.float32)

        def bent(normals: Floats | None) -> Floats | None:
            if normals is None:
                return None
            return normals @ rows if is_rotation else unit(normals @ inverse)

        positions = self.positions @ rows
        if matrix[:3, 3].any():
            positions += matrix[:3, 3].astype(np.float32)
        poses = (
            ShapeKey(p.name, p.vertices, p.offsets @ rows, bent(p.normals)) for p in self.poses
        )
        return replace(self, positions=positions, normals=bent(self.normals), poses=tuple(poses))


@dataclass(frozen=True, eq=False)
class Submesh:
    vertices: Vertices
    triangles: Indices  # m x 3
    material: Material | None = None
    name: str = ""
    aliases: tuple[tuple[str, str], ...] = ()  # OGRE's texture aliases, and their textures

    def compacted(self) -> "Submesh":
        """The same with a buffer of its own, of only the vertices that it uses."""
        used, triangles = np.unique(self.triangles.ravel(), return_inverse=True)
        return replace(
            self,
            vertices=self.vertices.picked(used.astype(np.intp)),
            triangles=triangles.astype(np.uint32).reshape(-1, 3),
        )


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    submeshes: tuple[Submesh, ...]
    skeleton: Skeleton | None = None
    pose_names: tuple[str, ...] = ()  # of all buffers' poses, in order
    pose_animations: tuple[PoseAnimation, ...] = ()
    # What only OGRE's writer understands, such as levels of detail. It knows when it is stale.
    kept: bytes = field(default=b"", repr=False)

    @cached_property
    def starts(self) -> dict[Vertices, int]:
        """Each buffer, and where it starts when all are laid end to end."""
        starts: dict[Vertices, int] = {}
        count = 0
        for part in self.submeshes:
            if part.vertices not in starts:
                starts[part.vertices] = count
                count += len(part.vertices.positions)
        return starts

    @cached_property
    def surface(self) -> tuple[Floats, Indices]:
        """The positions and triangles of all submeshes as one."""
        if not self.submeshes:
            return np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32)
        triangles = [_after(self.starts[part.vertices], part.triangles) for part in self.submeshes]
        return (
            np.concatenate([vertices.positions for vertices in self.starts]),
            np.concatenate(triangles).astype(np.uint32, copy=False),
        )

    @cached_property
    def vertices(self) -> Vertices:
        """All buffers as one. Where one lacks what another has, it gets zeros, or white."""
        if len(self.starts) == 1:
            return self.submeshes[0].vertices
        buffers = list(self.starts)

        def stacked(tables: list[Floats | None], blank: float = 0.0) -> Floats:
            width = max(table.shape[1] for table in tables if table is not None)
            rows = np.full((len(self.surface[0]), width), blank, np.float32)
            for start, table in zip(self.starts.values(), tables, strict=True):
                if table is not None:
                    rows[start : start + len(table), : table.shape[1]] = table
            return rows

        normals, colors = [v.normals for v in buffers], [v.colors for v in buffers]
        uvs = zip_longest(*(vertices.uvs for vertices in buffers))
        weights = [
            replace(vertices.weights, vertices=_after(start, vertices.weights.vertices))
            for vertices, start in self.starts.items()
            if vertices.weights
        ]
        poses: dict[str, list[ShapeKey]] = {}
        for vertices, start in self.starts.items():
            for pose in vertices.poses:
                poses.setdefault(pose.name, []).append(
                    replace(pose, vertices=_after(start, pose.vertices))
                )
        return Vertices(
            self.surface[0],
            stacked(normals) if any(table is not None for table in normals) else None,
            tuple(stacked(list(tables)) for tables in uvs),
            stacked(colors, 1.0) if any(table is not None for table in colors) else None,
            Weights.joined(weights),
            tuple(map(ShapeKey.joined, poses.values())),
        )

    @property
    def materials(self) -> tuple[Material, ...]:
        return tuple(dict.fromkeys(part.material for part in self.submeshes if part.material))

    def transformed(self, matrix: Array) -> "Mesh":
        """The mesh moved by a 4 x 4 matrix. Its faces look outward after a mirroring too."""
        buffers = {old: old.transformed(matrix) for old in self.starts}
        step = -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1
        parts = (
            replace(
                part,
                vertices=buffers[part.vertices],
                triangles=np.ascontiguousarray(part.triangles[:, ::step]),
            )
            for part in self.submeshes
        )
        skeleton = self.skeleton and self.skeleton.transformed(matrix)
        return replace(self, submeshes=tuple(parts), skeleton=skeleton)

    def turned(self, rotation: Array) -> "Mesh":
        """The same mesh in axes that a 3 x 3 rotation leads to."""
        matrix = np.eye(4)
        matrix[:3, :3] = rotation
        return self.transformed(matrix)


def unit(vectors: Floats) -> Floats:
    """The rows at length one. Those of length zero stay."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)


def has_three_corners(triangles: Indices) -> NDArray[np.bool_]:
    """Which triangles name no vertex twice."""
    a, b, c = triangles.T
    return np.asarray((a != b) & (b != c) & (c != a))


def grouped(keys: Indices | Places, count: int) -> list[Places]:
    """For each key from 0 to `count - 1`, the places that hold it, in order."""
    order = np.argsort(keys, kind="stable")
    bounds = np.searchsorted(keys[order], np.arange(count + 1))
    return [order[bounds[key] : bounds[key + 1]] for key in range(count)]


def _after(start: int, indices: Indices) -> Indices:
    return indices + np.uint32(start)


def _matches(column: Indices, chosen: Places) -> tuple[Places, Indices]:
    """Every pair of a row of `column` and a place in `chosen` that hold the same vertex."""
    order = np.argsort(column, kind="stable")
    first = np.searchsorted(column[order], chosen, "left")
    counts = np.searchsorted(column[order], chosen, "right") - first
    places = np.repeat(np.arange(len(chosen)), counts)
    within = np.arange(len(places)) - np.repeat(np.cumsum(counts) - counts, counts)
    return order[first[places] + within], places.astype(np.uint32)
