"""Joins all that a world draws into the one mesh that an OGRE file holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...world.diagnostics import Location, Report
from ...world.model import World
from ...world.nodes import Node, Presence, Role, local_matrix, walk
from ...world.passes.axes import change_of_axes, turned
from ...world.passes.flatten import flatten
from ...world.space import transforms as tf
from ...world.space.meshes import (
    Indices,
    Material,
    Mesh,
    PoseAnimation,
    Submesh,
    Vertices,
    grouped,
    unit,
)
from ...world.space.shapes import Box, MeshShape, Primitive
from ...world.space.skeletons import Skeleton
from ...world.space.tessellation import tessellate
from ...world.space.transforms import Array
from ..limits import LARGEST, refuse_beyond
from .kept import TANGENTS, kept_names

_SMOOTH = np.cos(np.radians(30))  # faces of a primitive that meet more sharply keep their edge
_NAMED = 5


def drawn_meshes(world: World, where: Location, report: Report) -> list[Mesh]:
    """Each in the world's axes, with y up. All else is named in a warning."""
    world = turned(flatten(world, report), "y")
    lost: dict[str, list[str]] = {}
    placed: list[tuple[Node, Array, bool]] = []
    owners: list[str] = []  # for each node, its name or the nearest above it
    meshes = []
    for node, index in walk(world.nodes):
        parent, outer, shown = placed[index] if index >= 0 else (None, np.eye(4), True)
        matrix = outer @ local_matrix(node, parent, "y")
        shown &= node.presence is Presence.SHOWN
        placed.append((node, matrix, shown))
        mesh = _mesh_of(node) if shown and node.role is not Role.COLLIDER else None
        owners.append(node.name or (owners[index] if index >= 0 else ""))
        # A hidden shape is reported, and its collision shape need not be as well.
        is_told = not (shown or node.name) and parent is not None and parent.shape is not None
        for kind in (
            () if is_told and node.role is Role.COLLIDER else _losses(node, mesh is not None)
        ):
            lost.setdefault(kind, []).append(_called(node, owners[-1]))
        if mesh is not None:
            if mesh.skeleton and not _is_even(matrix):
                report.warn(
                    f"'{node.name}' is scaled unevenly, which its bones cannot follow", where
                )
            mesh = mesh if np.array_equal(matrix, np.eye(4)) else mesh.transformed(matrix)
            refuse_beyond(LARGEST, mesh, node)
            meshes.append(mesh)
    for found in world.declarations:
        name = f"'{found.name}'" if found.name else type(found.term).__name__
        lost.setdefault("logic", []).append(name)
    for foreign in world.foreign:
        if foreign.label:
            lost.setdefault("data of another format", []).append(foreign.label)
    for kind, losers in lost.items():
        names = [name if n == 1 else f"{name} ({n} times)" for name, n in Counter(losers).items()]
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        report.warn(f"an OGRE mesh holds no {kind}: {', '.join(names[:_NAMED])}{more}", where)
    return meshes


def _called(node: Node, owner: str) -> str:
    if node.name:
        return f"'{node.name}'"
    return f"a part of '{owner}'" if owner else "an unnamed node"


def _is_even(matrix: Array) -> bool:
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(np.allclose(stretches, stretches[0], rtol=1e-4))


def _losses(node: Node, is_drawn: bool) -> Iterator[str]:
    if node.shape is not None and not is_drawn:
        if node.role is Role.COLLIDER:
            yield "collision shape"
        elif isinstance(node.shape, MeshShape | Primitive):
            yield "hidden, empty or missing shape"
        else:
            yield type(node.shape).__name__.lower().replace("field", " field")
    parts = {"rigid body": node.body, "joint": node.body_joint, "object animation": node.track}
    yield from (kind for kind, found in parts.items() if found is not None)
    if node.sensors:
        yield "sensor"
    yield from (found.label for found in node.foreign if found.label)


def _mesh_of(node: Node) -> Mesh | None:
    if isinstance(node.shape, MeshShape):
        mesh = node.shape.mesh
        return mesh if mesh is not None and mesh.submeshes else None
    if not isinstance(node.shape, Primitive):
        return None
    shape = node.shape
    polygons = tessellate(shape)
    points, triangles = polygons.points, polygons.triangles()
    if not len(triangles):  # a sphere whose radius is 0
        return None
    if not isinstance(shape, Box):  # a box's size is already in the world's axes
        points = tf.transform_points(change_of_axes("z", "y"), points)
    color = node.color
    name = color and "Color_" + bytes(round(255 * min(max(c, 0), 1)) for c in color).hex()
    material = Material(name, color) if name and color else None
    return Mesh(node.name, (_shaded(points, triangles, material),))


def _shaded(points: Array, triangles: Indices, material: Material | None) -> Submesh:
    """A corner's normal is the mean of the faces around it that face nearly its way."""
    a, b, c = points[triangles].transpose(1, 0, 2)
    facing = unit(np.cross(b - a, c - a).astype(np.float32)).repeat(3, axis=0)
    corners = triangles.ravel()
    normals = np.zeros_like(facing)
    for around in grouped(corners, len(points)):
        faces = np.unique(facing[around].round(5), axis=0)
        normals[around] = (facing[around] @ faces.T > _SMOOTH) @ faces
    rows = np.hstack([points[corners], unit(normals)]).astype(np.float32)
    rows, numbers = np.unique(rows, axis=0, return_inverse=True)
    faces = numbers.reshape(-1, 3).astype(np.uint32)
    return Submesh(Vertices(rows[:, :3], rows[:, 3:]), faces, material)


def joined(meshes: Sequence[Mesh], name: str, where: Location, report: Report) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    skeleton = next((mesh.skeleton for mesh in meshes if mesh.skeleton), None)
    alike: dict[object, list[Submesh]] = {}  # OGRE draws each submesh with a call of its own
    for mesh in meshes:
        is_foreign = mesh.skeleton is not None and not _is_same(mesh.skeleton, skeleton)
        if is_foreign:
            report.warn(
                f"a mesh has one skeleton, so '{mesh.name}' is written without its own", where
            )
        if names := [found for found in kept_names(mesh) if found != TANGENTS]:
            report.warn(
                f"'{mesh.name}' is joined, so these are left out: {', '.join(names)}", where
            )
        for part in mesh.submeshes:
            if is_foreign:
                part = replace(part, vertices=replace(part.vertices, weights=None))
            if len(part.triangles):
                key = (part.material, part.name, part.aliases, part.vertices.normals is None)
                alike.setdefault(key, []).append(part.compacted())
    parts = [_merged(found) for found in alike.values()]
    animations: dict[str, PoseAnimation] = {}
    for new in (found for mesh in meshes for found in mesh.pose_animations):
        old = animations.setdefault(new.name, new)
        tracks = {track.pose: track for track in (*new.tracks, *old.tracks)}
        animations[new.name] = replace(old, tracks=tuple(tracks.values()))
    poses = tuple(dict.fromkeys(pose for mesh in meshes for pose in mesh.pose_names))
    return Mesh(name, tuple(parts), skeleton, poses, tuple(animations.values()))


def _merged(parts: list[Submesh]) -> Submesh:
    mesh = Mesh("", tuple(parts))
    return replace(parts[0], vertices=mesh.vertices, triangles=mesh.surface[1])


def _is_same(a: Skeleton, b: Skeleton | None) -> bool:
    if b is None or (a.name, len(a.bones)) != (b.name, len(b.bones)):
        return False
    first, second = ([bone.position for bone in found.bones] for found in (a, b))
    return bool(np.allclose(first, second, rtol=1e-4, atol=1e-4))
