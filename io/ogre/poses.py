"""Poses and vertex animation between OGRE's terms and a `Mesh`'s.

OGRE's pose moves one buffer and is known by its number. A shape key moves a whole mesh and is known
by its name. So poses of one name become one, unless they share a buffer or are animated apart.
"""

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from ...world.diagnostics import InputError, Location
from ...world.space.meshes import Mesh, PoseAnimation, PoseTrack, ShapeKey, Vertices
from . import document as doc
from .document import MeshDocument, Semantic

_Curve: TypeAlias = tuple[tuple[float, float], ...]  # times and influences


def morphs_to_poses(document: MeshDocument, where: Location) -> None:
    """Each key of a morph becomes a pose, at full influence then and at none at the others."""
    geometries = document.geometries
    for animation in document.animations:
        for track in animation.tracks:
            for number, key in enumerate(track.keys, 1):
                if key.positions is None:
                    continue
                geometry = geometries.get(track.target)
                if geometry is None or len(key.positions) != geometry.count:
                    raise InputError(
                        f"the morph '{animation.name}' does not fit its vertices", where
                    )
                with np.errstate(over="ignore", invalid="ignore"):  # reported with the poses
                    offsets = key.positions - geometry.elements[Semantic.POSITION, 0]
                moved = np.flatnonzero(offsets.any(axis=1)).astype(np.uint32)
                key.influences, key.positions = [(len(document.poses), 1.0)], None
                name = f"{animation.name} {number}"
                document.poses.append(doc.OgrePose(name, track.target, moved, offsets[moved]))


def named_poses(document: MeshDocument) -> tuple[list[ShapeKey], tuple[PoseAnimation, ...]]:
    """A pose for each of the document's, and the animations of their names."""
    curves = [_curves(animation) for animation in document.animations]
    motions: list[list[tuple[int, _Curve]]] = [[] for _ in document.poses]
    for index, found in enumerate(curves):
        for number, curve in found.items():
            motions[number].append((index, curve))
    seen: Counter[object] = Counter()
    names: dict[object, str] = {}
    taken: dict[str, int] = {}
    poses = []
    for number, pose in enumerate(document.poses):
        kind = (pose.name, *motions[number])
        seen[kind, pose.target] += 1
        identity = (kind, seen[kind, pose.target])
        if identity not in names:
            name = wanted = pose.name or f"Pose {number}"
            while name in taken:
                taken[wanted] += 1
                name = f"{wanted}.{taken[wanted]:03}"
            names[identity], taken[name] = name, 0
        poses.append(ShapeKey(names[identity], pose.vertices, pose.offsets, pose.normals))
    animations = []
    for animation, found in zip(document.animations, curves, strict=True):
        by_name = {poses[number].name: curve for number, curve in found.items()}
        tracks = tuple(PoseTrack(name, *np.array(curve).T) for name, curve in by_name.items())
        animations.append(PoseAnimation(animation.name, animation.seconds, tracks, animation.base))
    return poses, tuple(animations)


def _curves(animation: doc.VertexAnimation) -> dict[int, _Curve]:
    """Each pose's influence at every key, which is 0 where the key does not name it."""
    points: dict[int, dict[float, float]] = {}
    for track in animation.tracks:
        keys = sorted(track.keys, key=lambda key: key.time)
        for index, key in enumerate(keys):
            for number, influence in key.influences:
                curve = points.setdefault(number, {})
                for neighbour in keys[max(index - 1, 0) : index + 2]:
                    curve.setdefault(neighbour.time, 0.0)
                curve[key.time] = influence
    return {number: tuple(sorted(curve.items())) for number, curve in points.items()}


def add_poses(document: MeshDocument, mesh: Mesh, targets: Mapping[Vertices, int]) -> None:
    found: dict[str, list[doc.OgrePose]] = {name: [] for name in mesh.pose_names}
    for vertices, target in targets.items():
        for pose in vertices.poses:
            written = doc.OgrePose(pose.name, target, pose.vertices, pose.offsets, pose.normals)
            found[pose.name].append(written)
    for name, poses in found.items():
        nothing = (np.zeros(0, np.uint32), np.zeros((0, 3), np.float32))
        document.poses += poses or [doc.OgrePose(name, min(targets.values()), *nothing)]
    for animation in mesh.pose_animations:
        curves = {track.pose: track for track in animation.tracks}
        by_target: dict[int, dict[int, PoseTrack]] = {}
        for number, written in enumerate(document.poses):
            if written.name in curves:
                by_target.setdefault(written.target, {})[number] = curves[written.name]
        tracks = [doc.VertexTrack(target, _keys(moved)) for target, moved in by_target.items()]
        document.animations.append(
            doc.VertexAnimation(animation.name, animation.seconds, tracks, animation.base)
        )


def _keys(tracks: Mapping[int, PoseTrack]) -> list[doc.VertexKey]:
    times = np.unique(np.concatenate([track.times for track in tracks.values()]))
    keys = [doc.VertexKey(time) for time in times.tolist()]
    for number, track in tracks.items():
        influences = np.interp(times, track.times, track.influences)
        for index in np.flatnonzero((influences != 0) | np.isin(times, track.times)):
            keys[index].influences.append((number, float(influences[index])))
    return keys
