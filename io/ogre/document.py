"""What an OGRE mesh file holds, whether it is binary or XML, in OGRE's own terms."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ...world.diagnostics import InputError, Location
from ...world.space.meshes import Floats, Indices, Weights

# From oldest to newest. They are no decimals: 1.100 comes after 1.8.
VERSIONS = ("1.30", "1.40", "1.41", "1.8", "1.100")
NEWEST = VERSIONS[-1]
PLAIN_MATERIAL = "BaseWhite"  # built into OGRE, which frowns on a submesh that names none

MAX_FILE_BYTES = 512 << 20
MAX_VERTICES = 20_000_000
MAX_TRIANGLES = 20_000_000
MAX_SUBMESHES = 10_000
MAX_POSES = 10_000
MAX_LEVELS = 1000
MAX_POSED_VERTICES = 100_000_000  # poses times vertices: each shape key holds every vertex
MAX_ELEMENTS = 32  # of one vertex


def check_limit(count: int, limit: int, what: str, where: Location) -> None:
    if count > limit:
        raise InputError(f"the mesh has {count:,} {what}, and the limit is {limit:,}", where)


def is_since(version: str, first: str) -> bool:
    return VERSIONS.index(version) >= VERSIONS.index(first)


class Semantic(IntEnum):
    POSITION = 1
    BLEND_WEIGHTS = 2
    BLEND_INDICES = 3
    NORMAL = 4
    COLOR = 5
    SPECULAR = 6
    UV = 7
    BINORMAL = 8
    TANGENT = 9


class OperationType(IntEnum):
    """Named as in the XML."""

    POINT_LIST = 1
    LINE_LIST = 2
    LINE_STRIP = 3
    TRIANGLE_LIST = 4
    TRIANGLE_STRIP = 5
    TRIANGLE_FAN = 6


@dataclass(eq=False)
class Geometry:
    count: int
    # By meaning and number. Colours are RGBA from 0 to 1; v runs downward.
    elements: dict[tuple[Semantic, int], Floats] = field(default_factory=dict)
    weights: list[Weights] = field(default_factory=list)


@dataclass(eq=False)
class OgreSubmesh:
    material: str
    shared: bool
    indices: Indices
    operation: OperationType = OperationType.TRIANGLE_LIST
    geometry: Geometry | None = None
    name: str = ""
    aliases: list[tuple[str, str]] = field(default_factory=list)
    extremes: Floats | None = None


@dataclass(eq=False)
class DetailLevel:
    """A level of detail: either another mesh file, or indices for each submesh."""

    value: float
    manual: str = ""
    indices: list[Indices] = field(default_factory=list)


@dataclass(eq=False)
class EdgeList:
    """For stencil shadows, little-endian as in the file: a head, and the groups of edges."""

    head: bytes
    groups: list[bytes] = field(default_factory=list)


@dataclass(eq=False)
class OgrePose:
    name: str
    target: int  # 0 for the shared geometry, or else the submesh's number from 1
    vertices: Indices
    offsets: Floats
    normals: Floats | None = None


@dataclass(eq=False)
class VertexKey:
    """Either the influences of poses, by their numbers, or a morph's positions."""

    time: float
    influences: list[tuple[int, float]] = field(default_factory=list)
    positions: Floats | None = None


@dataclass(eq=False)
class VertexTrack:
    target: int
    keys: list[VertexKey] = field(default_factory=list)


@dataclass(eq=False)
class VertexAnimation:
    name: str
    seconds: float
    tracks: list[VertexTrack] = field(default_factory=list)
    base: tuple[str, float] | None = None


@dataclass(eq=False)
class MeshDocument:
    version: str = NEWEST
    shared: Geometry | None = None
    parts: list[OgreSubmesh] = field(default_factory=list)
    skeleton: str = ""
    strategy: str = "distance_sphere"  # of the levels of detail
    levels: list[DetailLevel] = field(default_factory=list)
    edge_lists: list[EdgeList] = field(default_factory=list)
    poses: list[OgrePose] = field(default_factory=list)
    animations: list[VertexAnimation] = field(default_factory=list)
    # What is not understood: chunks by id, and XML by its submesh's number, or -1 for the mesh.
    other_chunks: list[tuple[int, bytes]] = field(default_factory=list)
    other_tags: list[tuple[int, str]] = field(default_factory=list)

    @property
    def geometries(self) -> dict[int, Geometry]:
        """The vertex buffers, by the number with which a pose names its target."""
        found = enumerate([self.shared, *(part.geometry for part in self.parts)])
        return {target: geometry for target, geometry in found if geometry is not None}


def triangles_of(indices: Indices, operation: OperationType) -> Indices:
    match operation:
        case OperationType.TRIANGLE_LIST:
            return indices[: len(indices) // 3 * 3].reshape(-1, 3)
        case OperationType.TRIANGLE_STRIP if len(indices) > 2:
            triangles: Indices = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
            triangles[1::2, :2] = triangles[1::2, 1::-1].copy()
            return triangles
        case OperationType.TRIANGLE_FAN if len(indices) > 2:
            hub = np.full(len(indices) - 2, indices[0])
            return np.stack([hub, indices[1:-1], indices[2:]], axis=1)
    return np.zeros((0, 3), np.uint32)
