"""Makes a document of a `Mesh`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import Location, OutputError, Report
from ...world.space.materials import TextureUse
from ...world.space.meshes import Floats, Indices, Mesh, Vertices, unit
from . import document as doc
from . import kept
from .document import Geometry, MeshDocument, OgreSubmesh, Semantic, is_since
from .material_writer import script_name
from .poses import add_poses
from .to_mesh import flipped

_OGRE_WEIGHTS = 4


def from_mesh(mesh: Mesh, path: Path, version: str, unshared: bool, report: Report) -> MeshDocument:
    where = Location(str(path))
    _check(mesh, where)
    tables = (vertices.weights for vertices in mesh.starts if vertices.weights)
    if any(np.bincount(table.vertices).max(initial=0) > _OGRE_WEIGHTS for table in tables):
        report.warn(
            f"some vertices follow more bones than the {_OGRE_WEIGHTS} that OGRE uses", where
        )
    users = Counter(part.vertices for part in mesh.submeshes)
    common = [vertices for vertices, count in users.items() if count > 1 or vertices.shared]
    shared = None if unshared or not common else common[0]  # a file has room for one
    parts = [
        part.compacted() if part.vertices in common and part.vertices is not shared else part
        for part in mesh.submeshes
    ]
    mesh = replace(mesh, submeshes=tuple(parts))
    document = MeshDocument(version, _geometry(shared) if shared else None)
    targets = {} if shared is None else {shared: 0}
    for number, part in enumerate(parts, 1):
        is_shared = targets.setdefault(part.vertices, number) == 0
        document.parts.append(
            OgreSubmesh(
                script_name(part.material.name) if part.material else doc.PLAIN_MATERIAL,
                is_shared,
                part.triangles.ravel(),
                geometry=None if is_shared else _geometry(part.vertices),
                name=part.name,
                aliases=list(part.aliases),
            )
        )
    add_poses(document, mesh, targets)
    if len(document.poses) > doc.MAX_POSES:
        raise OutputError(f"the mesh has more than the limit of {doc.MAX_POSES:,} poses", where)
    kept.restore(document, mesh, path, report)
    if not is_since(version, "1.8"):
        _simplify_poses(document, where, report)
    bumpy = any(material.texture(TextureUse.NORMAL) for material in mesh.materials)
    if bumpy or kept.TANGENTS in kept.kept_names(mesh):
        _add_tangents(document, mesh, targets)
    return document


def _check(mesh: Mesh, where: Location) -> None:
    if not 0 < len(mesh.submeshes) <= doc.MAX_SUBMESHES:
        count = len(mesh.submeshes)
        message = (
            f"'{mesh.name}' has {count:,} parts with faces; it needs 1 to {doc.MAX_SUBMESHES:,}"
        )
        raise OutputError(message, where)
    for vertices in mesh.starts:
        tables = [vertices.positions, vertices.normals, vertices.colors, *vertices.uvs]
        tables += [pose.offsets for pose in vertices.poses]
        if not all(table is None or np.isfinite(table).all() for table in tables):
            raise OutputError(f"a vertex of '{mesh.name}' has a number that is not finite", where)


def _geometry(vertices: Vertices) -> Geometry:
    found = {
        (Semantic.POSITION, 0): vertices.positions,
        (Semantic.NORMAL, 0): vertices.normals,
        (Semantic.COLOR, 0): vertices.colors,
        **{(Semantic.UV, index): flipped(uvs) for index, uvs in enumerate(vertices.uvs)},
    }
    elements = {key: values for key, values in found.items() if values is not None}
    return Geometry(
        len(vertices.positions), elements, [vertices.weights] if vertices.weights else []
    )


def _simplify_poses(document: MeshDocument, where: Location, report: Report) -> None:
    for pose in document.poses:
        if pose.normals is not None:
            pose.normals = None
            report.warn(f"version {document.version} cannot hold the normals of poses", where)
    for animation in document.animations:
        if animation.base is not None:
            animation.base = None
            report.warn(f"version {document.version} cannot say that animations add up", where)


def _add_tangents(document: MeshDocument, mesh: Mesh, targets: dict[Vertices, int]) -> None:
    faces: dict[Vertices, list[Indices]] = {}
    for part in mesh.submeshes:
        faces.setdefault(part.vertices, []).append(part.triangles)
    geometries = document.geometries
    for vertices, target in targets.items():
        elements = geometries[target].elements
        if vertices.normals is not None and vertices.uvs and (Semantic.TANGENT, 0) not in elements:
            triangles = np.concatenate(faces[vertices])
            elements[Semantic.TANGENT, 0] = _tangents(vertices, vertices.normals, triangles)


def _tangents(vertices: Vertices, normals: Floats, triangles: Indices) -> Floats:
    """For each vertex, the direction in which u grows, and -1 if the texture is mirrored or 1."""
    points, uvs = vertices.positions[triangles], vertices.uvs[0][:, :2][triangles]
    sides, steps = points[:, 1:] - points[:, :1], uvs[:, 1:] - uvs[:, :1]
    winding = np.sign(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 1, 0] * steps[:, 0, 1])[:, None]
    along = unit((sides[:, 0] * steps[:, 1, 1:] - sides[:, 1] * steps[:, 0, 1:]) * winding)
    columns = np.hstack([along, winding]).repeat(3, axis=0).T
    sums = np.stack([np.bincount(triangles.ravel(), c, len(normals)) for c in columns], axis=1)
    normals = unit(normals)
    flat = sums[:, :3] - normals * np.einsum("ij,ij->i", sums[:, :3], normals)[:, None]
    return np.column_stack([unit(flat), np.where(sums[:, 3] < 0, -1, 1)]).astype(np.float32)
