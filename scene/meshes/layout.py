"""How a file divided a mesh into buffers and submeshes, so that export can divide it alike."""

import json
import zlib
from dataclasses import asdict, dataclass

import bpy

from ...world.space.meshes import Indices
from ..stored.access import stored

VERSION = 1


@dataclass(frozen=True, slots=True)
class Buffer:
    """A run of the Blender mesh's vertices, and what the file held for them."""

    count: int
    normals: bool
    colors: bool
    uv_widths: list[int]
    shared: bool


@dataclass(frozen=True, slots=True)
class SubmeshLayout:
    """A submesh. In Blender it is the material slot of the same number."""

    buffer: int
    name: str
    aliases: list[list[str]]


@dataclass(frozen=True, slots=True)
class MeshLayout:
    checksum: int  # of the faces as they were built; buffers and copies hold only while it does
    buffers: list[Buffer]
    parts: list[SubmeshLayout]
    copies: list[int]  # the originals of the vertices that follow the last buffer
    skeleton: str  # the name of a skeleton that was not found

    def store(self, data: bpy.types.Mesh) -> None:
        stored(data).layout = json.dumps({"version": VERSION, **asdict(self)})

    @classmethod
    def of(cls, data: bpy.types.Mesh) -> "MeshLayout | None":
        fields = json.loads(stored(data).layout or "{}")
        if fields.pop("version", None) != VERSION:
            return None
        fields["buffers"] = [Buffer(**buffer) for buffer in fields["buffers"]]
        fields["parts"] = [SubmeshLayout(**part) for part in fields["parts"]]
        return cls(**fields)


def checksum(vertex_count: int, triangles: Indices, slots: Indices) -> int:
    return zlib.crc32(slots.data, zlib.crc32(triangles.ravel().data, vertex_count))
