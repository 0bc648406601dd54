"""Writes a binary mesh, little-endian, in the document's version."""

from collections.abc import Iterator

import numpy as np

from ...world.space.meshes import Indices
from . import chunks, elements
from . import document as doc
from .chunks import MeshChunk, chunk, line, pack, records
from .document import Geometry, MeshDocument, OgreSubmesh, Semantic, is_since

_POSE_TRACK = 2
_LARGEST = float(np.finfo(np.float32).max)
_OLD_STRATEGIES = {
    "distance_sphere": "Distance",
    "distance_box": "Distance",
    "pixel_count": "PixelCount",
    "screen_ratio_pixel_count": "PixelCount",
}
_MOVING = (Semantic.POSITION, Semantic.NORMAL)


def write_binary(document: MeshDocument) -> bytes:
    head = pack("H", chunks.HEADER) + line(f"[MeshSerializer_v{document.version}]")
    return head + chunk(MeshChunk.MESH, pack("?", bool(document.skeleton)), *_contents(document))


def _contents(document: MeshDocument) -> Iterator[bytes]:
    if document.shared is not None:
        yield _geometry(document.shared, document)
    yield from (_submesh(part, document) for part in document.parts)
    if document.skeleton:
        yield chunk(MeshChunk.SKELETON_LINK, line(document.skeleton))
    if document.shared is not None:
        yield _weights(MeshChunk.SHARED_WEIGHT, document.shared)
    if document.levels:
        yield _levels(document)
    yield _bounds(document)
    named = [(number, part.name) for number, part in enumerate(document.parts) if part.name]
    names = (chunk(MeshChunk.NAME, pack("H", number), line(name)) for number, name in named)
    yield chunk(MeshChunk.NAMES, *names)
    if document.edge_lists:
        yield chunk(MeshChunk.EDGE_LISTS, *map(_edge_list, document.edge_lists))
    if document.poses:
        yield chunk(MeshChunk.POSES, *(_pose(pose, document.version) for pose in document.poses))
    if document.animations:
        yield chunk(MeshChunk.ANIMATIONS, *map(_animation, document.animations))
    for number, part in enumerate(document.parts):
        if part.extremes is not None:
            yield chunk(
                MeshChunk.EXTREMES, pack("H", number), part.extremes.astype("<f4").tobytes()
            )
    yield from (chunk(kind, content) for kind, content in document.other_chunks)


def _indices(indices: Indices) -> tuple[bool, bytes]:
    wide = bool(indices.max(initial=0) > 0xFFFF)
    return wide, indices.astype("<u4" if wide else "<u2").tobytes()


def _submesh(part: OgreSubmesh, document: MeshDocument) -> bytes:
    wide, indices = _indices(part.indices)
    return chunk(
        MeshChunk.SUBMESH,
        line(part.material),
        pack("?I?", part.shared, len(part.indices), wide),
        indices,
        _geometry(part.geometry, document) if part.geometry else b"",
        chunk(MeshChunk.OPERATION, pack("H", part.operation)),
        _weights(MeshChunk.SUBMESH_WEIGHT, part.geometry) if part.geometry else b"",
        *(chunk(MeshChunk.TEXTURE_ALIAS, line(alias), line(name)) for alias, name in part.aliases),
    )


def _geometry(geometry: Geometry, document: MeshDocument) -> bytes:
    """A geometry's chunks. Animated attributes get a buffer to themselves, as OGRE demands."""
    lit = any(pose.normals is not None for pose in document.poses)
    moving = _MOVING[:1] if document.poses and not lit else _MOVING
    keys = sorted(geometry.elements)
    groups = [keys]
    if document.poses or document.skeleton:
        groups = [[k for k in keys if k[0] in moving], [k for k in keys if k[0] not in moving]]
    declared, buffers = [], []
    for binding, group in enumerate(filter(None, groups)):
        columns, offset = [], 0
        for meaning, index in group:
            values = geometry.elements[meaning, index]
            if meaning in (Semantic.COLOR, Semantic.SPECULAR):
                number, stored = elements.ABGR, elements.encode_colors(values)
            else:
                number = values.shape[1] - 1
                stored = np.ascontiguousarray(values, "<f4").view(np.uint8)
            declared.append(
                chunk(MeshChunk.ELEMENT, pack("5H", binding, number, meaning, offset, index))
            )
            columns.append(stored)
            offset += stored.shape[1]
        data = chunk(MeshChunk.BUFFER_DATA, np.hstack(columns).tobytes())
        buffers.append(chunk(MeshChunk.BUFFER, pack("HH", binding, offset), data))
    declaration = chunk(MeshChunk.DECLARATION, *declared)
    return chunk(MeshChunk.GEOMETRY, pack("I", geometry.count), declaration, *buffers)


def _weights(kind: MeshChunk, geometry: Geometry) -> bytes:
    tables = ((found.vertices, found.bones, found.amounts) for found in geometry.weights)
    return b"".join(records(kind, chunks.WEIGHT_FIELDS, table) for table in tables)


def _levels(document: MeshDocument) -> bytes:
    count = pack("H", len(document.levels) + 1)
    if document.version == doc.NEWEST:
        levels = map(_new_level, document.levels)
        return chunk(MeshChunk.LEVELS, line(document.strategy), count, *levels)
    has_strategy = is_since(document.version, "1.41")
    strategy = _OLD_STRATEGIES.get(document.strategy, document.strategy)
    return chunk(
        MeshChunk.LEVELS,
        line(strategy) if has_strategy else b"",
        count,
        pack("?", bool(document.levels[0].manual)),
        *(_old_level(level, squared=not has_strategy) for level in document.levels),
    )


def _new_level(level: doc.DetailLevel) -> bytes:
    if level.manual:
        return chunk(MeshChunk.LEVEL_MANUAL, pack("f", level.value), line(level.manual))
    lists = []
    for indices in level.indices:
        wide, stored = _indices(indices)
        lists.append(
            pack("III?I", len(indices), 0, chunks.OWN_INDICES, wide, len(indices)) + stored
        )
    return chunk(MeshChunk.LEVEL_GENERATED, pack("f", level.value), *lists)


def _old_level(level: doc.DetailLevel, squared: bool) -> bytes:
    lists = [chunk(MeshChunk.LEVEL_MANUAL, line(level.manual))] if level.manual else []
    for indices in level.indices:
        wide, stored = _indices(indices)
        lists.append(chunk(MeshChunk.LEVEL_GENERATED, pack("I?", len(indices), wide), stored))
    value = min(level.value**2, _LARGEST) if squared else level.value
    return chunk(MeshChunk.LEVEL_USAGE, pack("f", value), *lists)


def _bounds(document: MeshDocument) -> bytes:
    found = (g.elements.get((Semantic.POSITION, 0)) for g in document.geometries.values())
    filled = [points for points in found if points is not None and len(points)]
    points = np.concatenate(filled or [np.zeros((1, 3), np.float32)]).astype(np.float64)
    radius = min(float(np.einsum("ij,ij->i", points, points).max()) ** 0.5, _LARGEST)
    return chunk(MeshChunk.BOUNDS, pack("7f", *points.min(axis=0), *points.max(axis=0), radius))


def _edge_list(edges: doc.EdgeList) -> bytes:
    groups = (chunk(MeshChunk.EDGE_GROUP, group) for group in edges.groups)
    return chunk(MeshChunk.EDGE_LIST, edges.head, *groups)


def _pose(pose: doc.OgrePose, version: str) -> bytes:
    fields, columns = chunks.POSE_FIELDS, [pose.vertices, pose.offsets]
    if pose.normals is not None:
        fields, columns = chunks.POSE_NORMAL_FIELDS, [*columns, pose.normals]
    return chunk(
        MeshChunk.POSE,
        line(pose.name),
        pack("H", pose.target),
        pack("?", pose.normals is not None) if is_since(version, "1.8") else b"",
        records(MeshChunk.POSE_VERTEX, fields, columns),
    )


def _animation(animation: doc.VertexAnimation) -> bytes:
    contents = [line(animation.name), pack("f", animation.seconds)]
    if animation.base is not None:
        name, time = animation.base
        contents.append(chunk(MeshChunk.ANIMATION_BASE, line(name), pack("f", time)))
    for track in animation.tracks:
        keys = map(_key, track.keys)
        contents.append(chunk(MeshChunk.TRACK, pack("HH", _POSE_TRACK, track.target), *keys))
    return chunk(MeshChunk.ANIMATION, *contents)


def _key(key: doc.VertexKey) -> bytes:
    references = (chunk(MeshChunk.POSE_REFERENCE, pack("Hf", *pair)) for pair in key.influences)
    return chunk(MeshChunk.POSE_KEY, pack("f", key.time), *references)
