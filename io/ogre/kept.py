"""Carries what a `Mesh` has no place for from one OGRE file to the next.

That is levels of detail, edge lists, extremes, tangents, the normals of poses, unknown parts, and
the indices of strips, fans, lines and points. They travel as a binary mesh that holds nothing else,
after a checksum of their geometry. Once that has changed they are left out by name.
"""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import Location, Report
from ...world.space.meshes import Indices, Mesh, has_three_corners
from .binary_reader import read_binary
from .binary_writer import write_binary
from .document import (
    NEWEST,
    PLAIN_MATERIAL,
    VERSIONS,
    Geometry,
    MeshDocument,
    OgrePose,
    OgreSubmesh,
    OperationType,
    Semantic,
    is_since,
)

TANGENTS = "tangents"  # these alone are worked out anew
_TAGS_CHUNK = 0xFFFE
_NO_INDICES: Indices = np.zeros(0, np.uint32)
_CARRIED = {(Semantic.TANGENT, 0), (Semantic.BINORMAL, 0), (Semantic.SPECULAR, 0)}


def keep(document: MeshDocument, mesh: Mesh) -> bytes:
    parts = [
        OgreSubmesh(
            part.material,
            part.shared,
            _NO_INDICES if _is_plain(part) else part.indices,
            part.operation,
            _extras(part.geometry),
            extremes=part.extremes,
        )
        for part in document.parts
    ]
    rest = MeshDocument(document.version, _extras(document.shared), parts)
    rest.strategy, rest.levels, rest.edge_lists = (
        document.strategy,
        document.levels,
        document.edge_lists,
    )
    if any(pose.normals is not None for pose in document.poses):
        rest.poses = document.poses
    rest.other_chunks, rest.other_tags = document.other_chunks, document.other_tags
    needed = _names(rest) or any(len(part.indices) or not part.material for part in parts)
    return _checksum(mesh) + _packed(rest) if needed else b""


def _packed(rest: MeshDocument) -> bytes:
    """If anything is unknown, a last chunk of our own holds the unknown XML."""
    if not (rest.other_chunks or rest.other_tags):
        return write_binary(rest)
    tags = (_TAGS_CHUNK, json.dumps(rest.other_tags).encode())
    return write_binary(replace(rest, other_chunks=[*rest.other_chunks, tags]))


def _unpacked(mesh: Mesh, path: Path) -> MeshDocument:
    rest = read_binary(mesh.kept[4:], path, Report())
    if rest.other_chunks:
        tags = json.loads(rest.other_chunks.pop()[1])
        rest.other_tags = [(number, text) for number, text in tags]
    return rest


def restore(document: MeshDocument, mesh: Mesh, path: Path, report: Report) -> None:
    """Put what `mesh` has kept into the document that was made from it."""
    if not mesh.kept:
        return
    rest, where = _unpacked(mesh, path), Location(str(path))
    fits = mesh.kept[:4] == _checksum(mesh) and rest.geometries.keys() == document.geometries.keys()
    if not fits:
        if names := [name for name in _names(rest) if name != TANGENTS]:
            report.warn(
                f"the geometry has changed, so these are left out: {', '.join(names)}", where
            )
        return
    document.other_chunks, document.other_tags = rest.other_chunks, rest.other_tags
    if rest.other_chunks if path.suffix.lower() == ".xml" else rest.other_tags:
        report.warn("unknown parts do not pass between binary and XML, and are left out", where)
    for target, geometry in document.geometries.items():
        geometry.elements.update(rest.geometries[target].elements)
    for part, old in zip(document.parts, rest.parts, strict=True):
        part.extremes = old.extremes
        if not old.material and part.material == PLAIN_MATERIAL:
            part.material = ""
        if len(old.indices):
            part.indices, part.operation = old.indices, old.operation
    if rest.poses and _poses_fit(rest, document):
        known = _by_identity(rest)
        document.poses = [known[pose.name, pose.target] for pose in document.poses]
    elif rest.poses:
        report.warn("the poses have changed, so their normals are left out", where)
    if _levels_fit(rest, document.version):
        document.strategy, document.levels = rest.strategy, rest.levels
    else:
        report.warn(f"version {document.version} cannot hold these levels of detail", where)
    same_layout = (rest.version == VERSIONS[0]) == (document.version == VERSIONS[0])
    if same_layout and document.levels == rest.levels and path.suffix.lower() != ".xml":
        document.edge_lists = rest.edge_lists
    elif rest.edge_lists:
        report.warn("the edge lists do not fit this version; OGRE's tools make new ones", where)


def kept_names(mesh: Mesh) -> list[str]:
    return _names(_unpacked(mesh, Path(mesh.name))) if mesh.kept else []


def _by_identity(document: MeshDocument) -> dict[tuple[str, int], OgrePose]:
    return {(pose.name, pose.target): pose for pose in document.poses}


def _poses_fit(rest: MeshDocument, document: MeshDocument) -> bool:
    """Whether each pose still moves every vertex as far, but for rounding."""
    known, geometries = _by_identity(rest), document.geometries
    for key, new in _by_identity(document).items():
        if key not in known:
            return False
        points = geometries[new.target].elements[Semantic.POSITION, 0]
        change = np.zeros_like(points)
        change[new.vertices] += new.offsets
        change[known[key].vertices] -= known[key].offsets
        if np.abs(change).max(initial=0) > 1e-5 * np.abs(points).max(initial=1):
            return False
    return True


def _levels_fit(rest: MeshDocument, version: str) -> bool:
    mixed = len({bool(level.manual) for level in rest.levels}) > 1
    by_distance = rest.strategy.lower().startswith("distance") or not rest.levels
    return (version == NEWEST or not mixed) and (is_since(version, "1.41") or by_distance)


def _is_plain(part: OgreSubmesh) -> bool:
    if part.operation is not OperationType.TRIANGLE_LIST or len(part.indices) % 3:
        return False
    return bool(has_three_corners(part.indices.reshape(-1, 3)).all())


def _extras(geometry: Geometry | None) -> Geometry | None:
    if geometry is None:
        return None
    elements = {key: values for key, values in geometry.elements.items() if key in _CARRIED}
    return replace(geometry, elements=elements, weights=[])


def _names(rest: MeshDocument) -> list[str]:
    meanings = {meaning for found in rest.geometries.values() for meaning, _ in found.elements}
    present = {
        "levels of detail": rest.levels,
        "unknown parts": rest.other_chunks or rest.other_tags,
        "edge lists": rest.edge_lists,
        "the normals of poses": rest.poses,
        "extremes": any(part.extremes is not None for part in rest.parts),
        "lines and points": any(
            part.operation < OperationType.TRIANGLE_LIST for part in rest.parts
        ),
        TANGENTS: Semantic.TANGENT in meanings,
        "binormals": Semantic.BINORMAL in meanings,
        "specular colours": Semantic.SPECULAR in meanings,
    }
    return [name for name, found in present.items() if found]


def _checksum(mesh: Mesh) -> bytes:
    """A checksum of the buffers' sizes and the faces' corners, which ignores unused vertices."""
    value, zero = 0, np.float32(0)  # adding zero leaves no negative zeros
    for vertices in mesh.starts:
        value = zlib.crc32((vertices.positions + zero).tobytes(), value)
    for part in mesh.submeshes:
        faces = part.triangles[has_three_corners(part.triangles)]
        value = zlib.crc32(faces.tobytes(), value + mesh.starts[part.vertices] + 1 & 0xFFFFFFFF)
        for uvs in part.vertices.uvs[:1]:
            value = zlib.crc32((uvs.take(faces.ravel(), 0)[:, :2] + zero).tobytes(), value)
    return value.to_bytes(4, "little")
