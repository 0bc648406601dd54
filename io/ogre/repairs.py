"""Mends the faults with which OGRE still loads and draws a mesh. Each gets a warning."""

from dataclasses import replace

import numpy as np

from ...world.diagnostics import Location, Report
from ...world.space.meshes import Weights
from .document import Geometry, MeshDocument, OgreSubmesh, OperationType, Semantic
from .skeletons import MAX_BONES

_ADJACENCY = 64  # added to an operation whose indices also name each face's neighbours
_TRIANGLE_PATCHES = 9


def repair(document: MeshDocument, where: Location, report: Report) -> None:
    shared = document.shared
    is_used = any(part.shared and len(part.indices) for part in document.parts)
    if shared and shared.count and not is_used and (Semantic.POSITION, 0) not in shared.elements:
        report.warn("the shared vertices have no positions and no faces, and are left out", where)
        document.shared = None
    for number, part in enumerate(document.parts):
        if (document.shared if part.shared else part.geometry) is None and not len(part.indices):
            report.warn(f"submesh {number} has no vertices", where)
            part.shared, part.geometry = False, Geometry(0)
    for geometry in document.geometries.values():
        _repair_vertices(geometry, where, report)
    _repair_poses(document, where, report)


def set_operation(part: OgreSubmesh, number: int) -> str:
    """Returns a warning if the number is none of the six that a submesh can have."""
    if number in list(OperationType):
        part.operation = OperationType(number)
        return ""
    if number - _ADJACENCY in range(OperationType.LINE_LIST, OperationType.TRIANGLE_FAN):
        part.operation, indices = OperationType(number - _ADJACENCY), part.indices
        part.indices = {
            OperationType.LINE_LIST: indices[np.isin(np.arange(len(indices)) % 4, (1, 2))],
            OperationType.LINE_STRIP: indices[1:-1],
        }.get(part.operation, indices[::2])
        return "a submesh's indices of neighbours are left out"
    part.operation = (
        OperationType.TRIANGLE_LIST if number == _TRIANGLE_PATCHES else OperationType.POINT_LIST
    )
    instead = part.operation.name.lower().replace("_", " ")
    return f"a submesh's way to draw, number {number}, is read as a {instead}"


def _repair_vertices(geometry: Geometry, where: Location, report: Report) -> None:
    for (meaning, index), values in geometry.elements.items():
        if meaning is not Semantic.POSITION and not (finite := np.isfinite(values)).all():
            name, vertex = meaning.name.lower(), finite.all(axis=1).argmin()
            report.warn(
                f"the {name} of vertex {vertex} is not finite; each such counts as 0", where
            )
            geometry.elements[meaning, index] = np.where(finite, values, np.float32(0))
    tables = []
    for table in geometry.weights:
        fit = (table.vertices < geometry.count) & (table.bones < MAX_BONES)
        fit &= np.isfinite(table.amounts)
        if not fit.all():
            fault = "are not finite, or name a vertex or bone that is not there"
            report.warn(f"bone weights that {fault} are left out", where)
        if fit.any():
            tables.append(Weights(table.vertices[fit], table.bones[fit], table.amounts[fit]))
    geometry.weights = tables


def _repair_poses(document: MeshDocument, where: Location, report: Report) -> None:
    geometries, poses = document.geometries, document.poses
    numbers: dict[int, int] = {}  # each pose's in the file, and now
    document.poses = []
    for number, pose in enumerate(poses):
        geometry = geometries.get(pose.target)
        fit = pose.vertices < (geometry.count if geometry else 0)
        for values in (pose.offsets, pose.normals):
            fit &= True if values is None else np.isfinite(values).all(axis=1)
        if geometry is None or not fit.all():
            fault = "moves vertices that are not there, or by numbers that are not finite"
            report.warn(f"pose '{pose.name}' {fault}; those are left out", where)
        if geometry is not None:
            numbers[number] = len(document.poses)
            normals = None if pose.normals is None else pose.normals[fit]
            pose = replace(pose, vertices=pose.vertices[fit], offsets=pose.offsets[fit])
            document.poses.append(replace(pose, normals=normals))
    for animation in document.animations:
        for track in animation.tracks:
            for key in track.keys:
                if any(number not in numbers for number, _ in key.influences):
                    message = f"animation '{animation.name}' names a pose that is not there"
                    report.warn(f"{message}, and plays without it", where)
                key.influences = [
                    (numbers[n], share) for n, share in key.influences if n in numbers
                ]
                count = geometries[track.target].count if track.target in geometries else 0
                if key.positions is not None and 0 < count < len(key.positions):
                    report.warn(f"the morph '{animation.name}' has positions to spare", where)
                    key.positions = key.positions[:count]
