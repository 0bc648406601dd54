"""Reads a binary mesh.

Chunk lengths are wrong in nearly every file older than version 1.100. So each chunk is read by its
content, and belongs to the latest chunk that can hold it.
"""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...world.diagnostics import InputError, Report
from ...world.space.meshes import Indices, Weights
from . import chunks, elements
from . import document as doc
from .chunks import OVERHEAD, MeshChunk, Stream
from .document import Geometry, MeshDocument, OgreSubmesh, Semantic, is_since
from .repairs import set_operation

_SIGNATURE = re.compile(r"\[MeshSerializer_v(.*)\]")
_CONTAINERS = {
    MeshChunk.DECLARATION,
    MeshChunk.NAMES,
    MeshChunk.EDGE_LISTS,
    MeshChunk.POSES,
    MeshChunk.ANIMATIONS,
}
_T = TypeVar("_T")


def read_binary(data: bytes, path: Path, report: Report) -> MeshDocument:
    return _BinaryMeshReader(Stream(data, path, "mesh"), report).read()


def _version(stream: Stream) -> str:
    match = _SIGNATURE.fullmatch(stream.signature)
    if match is None:
        raise InputError("this is not an OGRE mesh", stream.where)
    if match[1].startswith("2."):
        raise InputError(
            f"this is an OGRE-Next mesh (version {match[1]}), which Worldcue does not read; "
            "convert it with OgreMeshTool -v1",
            stream.where,
        )
    if match[1] not in doc.VERSIONS:
        known = ", ".join(doc.VERSIONS)
        raise InputError(
            f"the mesh has version {match[1][:20]}; Worldcue reads {known}", stream.where
        )
    return match[1]


class _BinaryMeshReader:
    def __init__(self, stream: Stream, report: Report) -> None:
        self.stream, self.report = stream, report
        self.document = MeshDocument(_version(stream))
        self.geometries: list[Geometry] = []
        self.declared: list[tuple[int, ...]] = []  # the latest geometry's elements
        self.length = 0  # what the current chunk claims
        self.bounded = False
        self.index_count = self.vertex_count = 0  # so far; limits apply before anything is copied

    def read(self) -> MeshDocument:
        stream = self.stream
        handlers: dict[int, Callable[[], object]] = {
            kind: getattr(self, f"on_{kind.name.lower()}")
            for kind in MeshChunk
            if hasattr(self, f"on_{kind.name.lower()}")
        }
        kind, length = stream.chunk()
        if kind != MeshChunk.MESH:
            raise stream.damaged("the mesh should start here")
        overshoots = length - OVERHEAD > stream.left
        stream.skip(1)
        while stream.left >= OVERHEAD:
            kind, self.length = stream.chunk()
            if kind in handlers:
                handlers[kind]()
            elif kind not in _CONTAINERS and not self.unknown(kind):
                break
        if overshoots and (not self.bounded or self.document.version == doc.NEWEST):
            raise stream.cut_short()
        if stream.left:
            self.warn(stream.rest_ignored("mesh"))
        return self.document

    def warn(self, message: str) -> None:
        self.report.warn(message, self.stream.where)

    def unknown(self, kind: int) -> bool:
        """Whether reading can go on. OGRE takes the mesh to end at any part that is unknown."""
        stream = self.stream
        if not self.document.parts:
            raise stream.damaged(f"there is no such part as 0x{kind:04X}")
        if not OVERHEAD <= self.length <= stream.left + OVERHEAD:
            stream.at -= OVERHEAD
            return False
        content = stream.take(self.length - OVERHEAD)
        # What we write is little-endian, and an unknown part cannot be turned round.
        is_kept = stream.order == "<"
        self.document.other_chunks += [(kind, content)] * is_kept
        fate = "kept, but not used" if is_kept else "left out"
        self.warn(f"an unknown part (0x{kind:04X}) is {fate}")
        return True

    def latest(self, found: list[_T], what: str) -> _T:
        if not found:
            raise self.stream.damaged(f"{what} should come before this")
        return found[-1]

    def part(self, number: int) -> OgreSubmesh:
        if number >= len(self.document.parts):
            raise self.stream.damaged(f"there is no submesh {number}")
        return self.document.parts[number]

    def mentioned(self, what: str) -> OgreSubmesh | None:
        """The submesh whose number comes next. Tables often outlive a submesh that was removed."""
        (number,) = self.stream.values("H")
        if number < len(self.document.parts):
            return self.part(number)
        self.warn(f"there is no submesh {number}, so its {what} left out")
        return None

    def geometry_of(self, target: int) -> Geometry:
        found = self.part(target - 1).geometry if target else self.document.shared
        if found is None:
            raise self.stream.damaged("it refers to vertices that are not there")
        return found

    def indices(self, count: int, wide: bool) -> Indices:
        stored = self.stream.array("u4" if wide else "u2", count)
        self.index_count += count
        doc.check_limit(self.index_count // 3, doc.MAX_TRIANGLES, "triangles", self.stream.where)
        return stored.astype(np.uint32)

    def has_normals(self) -> bool:
        return is_since(self.document.version, "1.8") and bool(self.stream.values("?")[0])

    def on_submesh(self) -> None:
        material = self.stream.string()
        shared, count, wide = self.stream.values("?I?")
        self.document.parts.append(OgreSubmesh(material, shared, self.indices(count, wide)))

    def on_operation(self) -> None:
        part = self.latest(self.document.parts, "a submesh")
        if warning := set_operation(part, *self.stream.values("H")):
            self.warn(warning)

    def on_texture_alias(self) -> None:
        alias = (self.stream.string(), self.stream.string())
        self.latest(self.document.parts, "a submesh").aliases.append(alias)

    def on_geometry(self) -> None:
        geometry, parts = Geometry(*self.stream.values("I")), self.document.parts
        if parts and not parts[-1].shared and parts[-1].geometry is None:
            parts[-1].geometry = geometry
        else:
            self.document.shared = geometry
        self.geometries.append(geometry)
        self.declared = []
        self.vertex_count += geometry.count
        doc.check_limit(self.vertex_count, doc.MAX_VERTICES, "vertices", self.stream.where)

    def on_element(self) -> None:
        self.declared.append(self.stream.values("5H"))
        if len(self.declared) > doc.MAX_ELEMENTS:
            raise self.stream.damaged(f"a vertex has over {doc.MAX_ELEMENTS} attributes")

    def on_buffer(self) -> None:
        stream, geometry = self.stream, self.latest(self.geometries, "a vertex count")
        binding, stride = stream.values("HH")
        stream.expect(MeshChunk.BUFFER_DATA)
        start = stream.skip(geometry.count * stride)
        declared = [element[1:] for element in self.declared if element[0] == binding]
        for number, meaning, _, _ in declared:
            if number not in elements.TYPES:
                raise stream.damaged(f"a vertex attribute is unknown ({meaning}, type {number})")
        if sum(elements.TYPES[element[0]].size for element in declared) > stride:
            raise stream.damaged("a vertex's attributes do not fit into its size")
        for number, meaning, offset, index in declared:
            found = elements.TYPES[number]
            if offset + found.size > stride:
                raise stream.damaged("a vertex's attributes do not fit into its size")
            if meaning not in list(Semantic):
                self.warn(f"a vertex attribute of the unknown meaning {meaning} is left out")
                continue
            item = np.dtype(stream.order + found.kind)
            shape, steps = (geometry.count, found.width), (stride, item.itemsize)
            first = start + offset if geometry.count else 0
            stored: NDArray[Any] = np.ndarray(shape, item, stream.data, first, steps)
            geometry.elements[Semantic(meaning), index] = elements.decode(stored, number)

    def on_skeleton_link(self) -> None:
        self.document.skeleton = self.stream.string()

    def on_submesh_weight(self) -> None:
        part = self.latest(self.document.parts, "a submesh")
        self.weights(MeshChunk.SUBMESH_WEIGHT, part.geometry or self.document.shared)

    def on_shared_weight(self) -> None:
        self.weights(MeshChunk.SHARED_WEIGHT, self.document.shared)

    def weights(self, kind: MeshChunk, geometry: Geometry | None) -> None:
        rows = self.stream.rerun(kind, chunks.WEIGHT_FIELDS)
        vertices, bones = rows["vertex"].astype(np.uint32), rows["bone"].astype(np.uint32)
        if geometry is None:
            self.warn("bone weights for shared vertices, of which there are none, are left out")
        else:
            geometry.weights.append(Weights(vertices, bones, rows["amount"].astype(np.float32)))

    def on_levels(self) -> None:
        stream, document = self.stream, self.document
        if is_since(document.version, "1.41"):
            document.strategy = stream.string()
        (count,) = stream.values("H")
        if count * len(document.parts) > chunks.MAX_CHUNKS:
            raise stream.damaged(f"{count} levels of detail are too many")
        if document.version == doc.NEWEST:
            self.new_levels(count - 1)
        else:
            self.old_levels(count - 1)

    def new_levels(self, count: int) -> None:
        """A level may draw a range of an earlier level's indices."""
        stream = self.stream
        buffers = {(0, number): part.indices for number, part in enumerate(self.document.parts)}
        for depth in range(1, count + 1):
            kind, _ = stream.chunk()
            level = doc.DetailLevel(*stream.values("f"))
            self.document.levels.append(level)
            if kind == MeshChunk.LEVEL_MANUAL:
                level.manual = stream.string()
                continue
            for number in range(len(self.document.parts)):
                used, start, lender = stream.values("III")
                if lender == chunks.OWN_INDICES:
                    wide, stored = stream.values("?I")
                    buffers[depth, number] = self.indices(stored, wide)
                elif (lender, number) in buffers:
                    buffers[depth, number] = buffers[lender, number]
                else:
                    raise stream.damaged("a level of detail borrows from one that is not there")
                level.indices.append(buffers[depth, number][start : start + used])
        drawn = sum(len(found) for level in self.document.levels for found in level.indices)
        doc.check_limit(drawn // 3, doc.MAX_TRIANGLES, "triangles in its levels", stream.where)

    def old_levels(self, count: int) -> None:
        stream = self.stream
        (manual,) = stream.values("?")
        for _ in range(count):
            stream.expect(MeshChunk.LEVEL_USAGE)
            (value,) = stream.values("f")
            squared = not is_since(self.document.version, "1.41")
            level = doc.DetailLevel(math.sqrt(abs(value)) if squared else value)
            self.document.levels.append(level)
            if manual:
                stream.expect(MeshChunk.LEVEL_MANUAL)
                level.manual = stream.string()
                continue
            for _ in self.document.parts:
                stream.expect(MeshChunk.LEVEL_GENERATED)
                level.indices.append(self.indices(*stream.values("I?")))

    def on_bounds(self) -> None:
        self.stream.skip(7 * 4)
        self.bounded = True

    def on_name(self) -> None:
        part, name = self.mentioned("name is"), self.stream.string()
        if part is not None:
            part.name = name

    def on_edge_list(self) -> None:
        stream = self.stream
        depth, manual = stream.values("H?")
        edges = doc.EdgeList(chunks.pack("H?", depth, manual))
        self.document.edge_lists.append(edges)
        if manual:
            return
        oldest = self.document.version == doc.VERSIONS[0]
        closed = b"" if oldest else stream.take(1)
        triangles, groups = stream.values("II")
        table = stream.array("u4", triangles * 12).astype("<u4").tobytes()
        edges.head += closed + chunks.pack("II", triangles, groups) + table
        edge = np.dtype([("ends", "u4", 6), ("open", "u1")])
        for _ in range(groups):
            stream.expect(MeshChunk.EDGE_GROUP)
            head = stream.array("u4", 2 if oldest else 4).astype("<u4")
            stored = stream.take(int(head[-1]) * edge.itemsize)
            rows = np.frombuffer(stored, edge.newbyteorder("<" if stream.order == "<" else ">"))
            edges.groups.append(head.tobytes() + rows.astype(edge.newbyteorder("<")).tobytes())

    def on_pose(self) -> None:
        name, (target,) = self.stream.string(), self.stream.values("H")
        lit = self.has_normals()
        fields = chunks.POSE_NORMAL_FIELDS if lit else chunks.POSE_FIELDS
        rows = self.stream.run(MeshChunk.POSE_VERTEX, fields)
        vertices, offsets = rows["vertex"].astype(np.uint32), rows["offset"].astype(np.float32)
        normals = rows["normal"].astype(np.float32) if lit else None
        self.document.poses.append(doc.OgrePose(name, target, vertices, offsets, normals))

    def on_pose_vertex(self) -> None:
        """Reached only for a cut-off vertex, since reading a pose takes all its whole ones."""
        raise self.stream.cut_short()

    def on_animation(self) -> None:
        animation = doc.VertexAnimation(self.stream.string(), *self.stream.values("f"))
        self.document.animations.append(animation)

    def on_animation_base(self) -> None:
        base = (self.stream.string(), self.stream.values("f")[0])
        self.latest(self.document.animations, "an animation").base = base

    def on_track(self) -> None:
        _, target = self.stream.values("HH")
        self.latest(self.document.animations, "an animation").tracks.append(doc.VertexTrack(target))

    def track(self) -> doc.VertexTrack:
        return self.latest(self.latest(self.document.animations, "an animation").tracks, "a track")

    def on_morph_key(self) -> None:
        track, (time,) = self.track(), self.stream.values("f")
        width = 6 if self.has_normals() else 3
        rows = self.stream.array("f4", self.geometry_of(track.target).count * width)
        positions = rows.reshape(-1, width)[:, :3].astype(np.float32)
        track.keys.append(doc.VertexKey(time, positions=positions))

    def on_pose_key(self) -> None:
        self.track().keys.append(doc.VertexKey(*self.stream.values("f")))

    def on_pose_reference(self) -> None:
        pose, influence = self.stream.values("Hf")
        self.latest(self.track().keys, "a key").influences.append((pose, influence))

    def on_extremes(self) -> None:
        part = self.mentioned("extremes are")
        count = max(self.length - OVERHEAD - 2, 0) // 12
        points = self.stream.array("f4", count * 3).astype(np.float32).reshape(-1, 3)
        if part is not None:
            part.extremes = points
