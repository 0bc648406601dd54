"""Keeps hinges, sensor boxes and motions in place when Blender changes an object's axes.

Apply Transforms and Set Origin move every vertex of a mesh, and tell nobody. So a mesh that logic
depends on notes where a few of its vertices are. When all of those have moved by one matrix,
outside Edit Mode, the logic's points and directions go through the same matrix. The note is part
of the .blend, so this also holds after undo, and for a change made while the add-on was off.
"""

from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...world.logic.terms import KINDS, Form, Term, slots
from ...world.space.transforms import Array
from ..blender import arrays
from .access import Owner, stored

_TOLERANCE = 1e-4  # of the mesh's size
_SPREAD = 4  # vertices that are taken evenly, besides the four that span the mesh


def anchor_item(owner: Owner, item: Any) -> None:
    """Start to watch the axes that an item's points and directions are given in."""
    if not isinstance(owner, Object):
        return
    for row in item.terms:
        fields = slots(KINDS.get(row.kind, Term))
        if any(slot.form in (Form.VECTOR, Form.SIZE) for slot in fields.values()):
            named: list[Object | None] = [
                getattr(row, name) for name, slot in fields.items() if slot.form is Form.NODE
            ]
            for obj in filter(None, named or [owner]):
                _watch(obj.data)
                note_parents([obj] if not any(stored(obj).parent_inverse) else [])


def note_parents(objects: Iterable[Object]) -> None:
    """An object moves in its parent's axes, as seen through its parent inverse matrix."""
    for obj in objects:
        if obj.parent is not None and obj.library is None and _is_ours(obj.parent.data):
            _watch(obj.parent.data)
            inverse = tuple(np.ravel(obj.matrix_parent_inverse).tolist())
            if stored(obj).parent_inverse[:] != inverse:
                stored(obj).parent_inverse = inverse


def _watch(data: object) -> None:
    if _is_ours(data) and not stored(data).anchor:
        note_vertices(data)


def _is_ours(data: object) -> TypeGuard[Mesh]:
    return isinstance(data, bpy.types.Mesh) and data.library is None and not data.is_editmode


def is_anchored(data: object) -> bool:
    if not isinstance(data, Mesh) or data.library is not None:
        return False
    return data.is_property_set("worldcue") and bool(stored(data).anchor)


def vertex_note(mesh: Mesh) -> str:
    """The number of vertices, and then a number and a position for each chosen one."""
    points = arrays.positions(mesh).astype(np.float64)
    rows = [[number, *points[number].tolist()] for number in _telling(points)]
    return " ".join(f"{part:.9g}" for part in (len(points), *np.ravel(rows)))


def note_vertices(mesh: Mesh) -> None:
    stored(mesh).anchor = vertex_note(mesh)


def forget_vertices(mesh: Mesh) -> None:
    """Whatever happens to them until the next note is an edit."""
    if stored(mesh).anchor != "0":
        stored(mesh).anchor = "0"


def _telling(points: Array) -> Iterator[int]:
    if len(points):
        yield 0
        offsets = points - points[0]
        for _ in range(3):  # each is the farthest from the space that those before it span
            yield (farthest := int(np.einsum("ij,ij->i", offsets, offsets).argmax()))
            along = offsets[farthest] / (np.linalg.norm(offsets[farthest]) or 1)
            offsets = offsets - np.outer(offsets @ along, along)
        yield from np.linspace(0, len(points) - 1, _SPREAD + 1)[1:].astype(int).tolist()


def take_change(mesh: Mesh) -> Array | None:
    """The matrix that has moved the whole mesh since its note, if any. The note is renewed."""
    places = _noted_places(mesh, stored(mesh).anchor)
    if places is not None and np.array_equal(*places):
        return None
    note_vertices(mesh)
    return None if places is None else _matrix_between(*places)


def change_since(mesh: Mesh, note: str) -> Array | None:
    places = _noted_places(mesh, note)
    return None if places is None or np.array_equal(*places) else _matrix_between(*places)


def _noted_places(mesh: Mesh, note: str) -> tuple[Array, Array] | None:
    """Where the note's vertices were and are. None if vertices have come or gone."""
    count, *numbers = map(float, note.split())
    if count != len(mesh.vertices) or not count:
        return None
    rows = np.reshape(numbers, (-1, 4))
    before = rows[:, 1:].astype(np.float32).astype(np.float64)
    return before, np.array([mesh.vertices[int(number)].co[:] for number in rows[:, 0]])


def _matrix_between(before: Array, after: Array) -> Array | None:
    size = float(np.ptp(before, axis=0).max())
    spans = np.linalg.svd(before - before[0], compute_uv=False)
    if not np.isfinite(after).all() or spans[1] <= _TOLERANCE * size:
        return None
    if spans[2] <= _TOLERANCE * size:  # a flat mesh, to which its normal gives a third direction
        before, after = (np.vstack([points, _off_plane(points)]) for points in (before, after))
    sources = np.c_[before, np.ones(len(before))]
    solution = np.linalg.lstsq(sources, after, rcond=None)[0]
    if np.abs(sources @ solution - after).max() > _TOLERANCE * np.ptp(after, axis=0).max():
        return None
    matrix = np.vstack([solution.T, (0, 0, 0, 1)])
    return matrix if abs(np.linalg.det(matrix)) > 1e-18 else None


def _off_plane(points: Array) -> Array:
    normal = np.cross(points[1] - points[0], points[2] - points[0])
    return np.asarray(points[0] + normal / np.sqrt(np.linalg.norm(normal) or 1))


def users_of(mesh: Mesh) -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.data == mesh]
