"""Checks a document, and makes a `Mesh` of it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import InputError, Location, Report
from ...world.space.meshes import Floats, Material, Mesh, ShapeKey, Submesh, Vertices, Weights
from ...world.space.skeletons import Skeleton
from . import document as doc
from .document import Geometry, MeshDocument, OperationType, Semantic
from .kept import keep
from .poses import morphs_to_poses, named_poses
from .repairs import repair
from .skeletons import find_skeleton

_LONGEST = 1e18
_WIDTHS = {Semantic.POSITION: 3, Semantic.NORMAL: 3, Semantic.COLOR: 4, Semantic.SPECULAR: 4}


def stem(path: Path) -> str:
    """The file's name without `.mesh` or `.mesh.xml`."""
    return Path(path.stem).stem if path.suffix.lower() == ".xml" else path.stem


def to_mesh(
    document: MeshDocument, path: Path, materials: Mapping[str, Material], report: Report
) -> Mesh:
    where = Location(str(path))
    _check_sizes(document, where)
    repair(document, where, report)
    for geometry in document.geometries.values():
        _check_geometry(geometry, where, report)
    morphs_to_poses(document, where)
    _check_poses(document, where)
    poses, animations = named_poses(document)
    by_target: dict[int, list[ShapeKey]] = {target: [] for target in document.geometries}
    for pose, source in zip(poses, document.poses, strict=True):
        by_target[source.target].append(pose)
        source.name = pose.name  # by which what is kept of it finds it again
    buffers = {
        target: _vertices(geometry, tuple(by_target[target]), shared=target == 0)
        for target, geometry in document.geometries.items()
    }
    parts = []
    for number, part in enumerate(document.parts):
        vertices = buffers.get(0 if part.shared else number + 1)
        count = 0 if vertices is None else len(vertices.positions)
        if vertices is None or (len(part.indices) and part.indices.max() >= count):
            raise InputError(
                f"submesh {number} names vertices beyond the {count} that it has", where
            )
        if part.operation < OperationType.TRIANGLE_LIST:
            report.warn(f"submesh {number} is lines or points, which are kept but not shown", where)
        material = materials.get(part.material)
        if material is None and part.material:
            material = Material(part.material, missing=True)
            if part.material != doc.PLAIN_MATERIAL:
                report.warn(
                    f"no script defines the material '{part.material}'; its name is kept", where
                )
        triangles = doc.triangles_of(part.indices, part.operation)
        parts.append(Submesh(vertices, triangles, material, part.name, tuple(part.aliases)))
    names = tuple(dict.fromkeys(pose.name for pose in poses))
    mesh = Mesh(stem(path), tuple(parts), None, names, animations)
    return replace(mesh, skeleton=_skeleton(document, path, report), kept=keep(document, mesh))


def _check_sizes(document: MeshDocument, where: Location) -> None:
    if not document.parts:
        raise InputError("the mesh has no submeshes", where)
    doc.check_limit(len(document.parts), doc.MAX_SUBMESHES, "submeshes", where)
    vertices = sum(geometry.count for geometry in document.geometries.values())
    doc.check_limit(vertices, doc.MAX_VERTICES, "vertices", where)
    triangles = sum(
        len(part.indices) // (3 if part.operation is OperationType.TRIANGLE_LIST else 1)
        for part in document.parts
    )
    doc.check_limit(triangles, doc.MAX_TRIANGLES, "triangles", where)
    doc.check_limit(len(document.levels), doc.MAX_LEVELS, "levels of detail", where)


def _check_geometry(geometry: Geometry, where: Location, report: Report) -> None:
    elements = geometry.elements
    if not geometry.count:
        elements.setdefault((Semantic.POSITION, 0), np.zeros((0, 3), np.float32))
    if (Semantic.POSITION, 0) not in elements:
        raise InputError("some of the mesh's vertices have no positions", where)
    for (meaning, index), values in list(elements.items()):
        name = meaning.name.lower()
        if not np.isfinite(values).all():
            vertex = np.isfinite(values).all(axis=1).argmin()
            raise InputError(f"the {name} of vertex {vertex} is not a finite number", where)
        if meaning in _WIDTHS:
            blank = 1 if _WIDTHS[meaning] == 4 else 0
            elements[meaning, index] = _widened(values, _WIDTHS[meaning], blank)
        if index and meaning is not Semantic.UV:
            report.warn(f"only a vertex's first {name} is read", where)


def _check_poses(document: MeshDocument, where: Location) -> None:
    geometries = document.geometries
    doc.check_limit(len(document.poses), doc.MAX_POSES, "poses", where)
    posed = len(document.poses) * sum(geometry.count for geometry in geometries.values())
    doc.check_limit(posed, doc.MAX_POSED_VERTICES, "vertices in all its poses", where)
    for pose in document.poses:
        if not np.isfinite(pose.offsets).all():  # of a morph
            raise InputError(f"pose '{pose.name}' has a number that is not finite", where)
    for animation in document.animations:
        keys = [key for track in animation.tracks for key in track.keys]
        used = [pair for key in keys for pair in key.influences]
        values = [animation.seconds, *(key.time for key in keys), *(value for _, value in used)]
        if not all(abs(value) < _LONGEST for value in values):
            raise InputError(
                f"animation '{animation.name}' has a number that is too large, or not finite", where
            )


def _widened(values: Floats, width: int, blank: float) -> Floats:
    if values.shape[1] >= width:
        return values[:, :width]
    return np.pad(values, ((0, 0), (0, width - values.shape[1])), constant_values=blank)


def flipped(uvs: Floats) -> Floats:
    """OGRE's v runs down an image, and Blender's up."""
    result = _widened(uvs, max(uvs.shape[1], 2), 0).copy()
    result[:, 1] = 1 - result[:, 1]
    return result


def _vertices(geometry: Geometry, poses: tuple[ShapeKey, ...], shared: bool) -> Vertices:
    elements = geometry.elements
    return Vertices(
        elements[Semantic.POSITION, 0],
        elements.get((Semantic.NORMAL, 0)),
        tuple(flipped(elements[key]) for key in sorted(elements) if key[0] is Semantic.UV),
        elements.get((Semantic.COLOR, 0)),
        Weights.joined(geometry.weights),
        poses,
        shared,
    )


def _skeleton(document: MeshDocument, path: Path, report: Report) -> Skeleton | None:
    tables = [found for geometry in document.geometries.values() for found in geometry.weights]
    if not document.skeleton:
        if tables:
            report.warn("the mesh has bone weights but names no skeleton", Location(str(path)))
        return None
    skeleton = find_skeleton(document.skeleton, path, report)
    last = max((int(weights.bones.max()) for weights in tables), default=0)
    if skeleton.bones and last >= len(skeleton.bones):
        message = f"'{skeleton.name}' has no bone {last}, so the mesh is read without its skeleton"
        report.warn(message, Location(str(path)))
        return Skeleton(skeleton.name)
    return skeleton
