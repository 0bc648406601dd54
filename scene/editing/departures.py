"""Deals with the logic of objects that have been deleted, or joined to another.

Logic points at objects, so Blender takes such an object out of its collections but does not free
it. In a window, tidying up is an undo step of its own, which undo and redo then step across.
"""

from collections import Counter
from collections.abc import Collection
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...world.space import transforms as tf
from ...world.space.transforms import Array
from ..blender import arrays
from ..logic.items import is_local, ordered_items
from ..logic.term_rows import Link, read_link, write_link
from ..stored.access import stored
from ..stored.links import object_links, remember_names
from .changed_axes import restate_logic
from .inventory import invalidate, is_frozen
from .items import move_item


class _Seen:
    selected: set[int] = set()  # as of the last update, by `session_uid`
    count = 0
    tidied: set[int] = set()


def lingering(among: Collection[int] | None = None) -> list[Object]:
    """The objects that are in no collection, and that only logic keeps in the file."""
    homes = (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    placed = {obj for home in homes for obj in home.objects}
    loose = [obj for obj in bpy.data.objects if obj not in placed and is_local(obj) and obj.users]
    loose = [obj for obj in loose if among is None or obj.session_uid in among]
    if not loose:
        return []
    ours = [obj for obj in bpy.data.objects if obj.is_property_set("worldcue")]
    pointers = Counter(target for obj in ours for _, _, target in object_links(obj))
    pointers.update(stored(obj).keeper for obj in ours)
    return [obj for obj in loose if obj.users <= pointers[obj]]


def tidy_up(gone: list[Object], heir: Object | None = None) -> None:
    """`heir` may be what they were joined to."""
    if joined := {obj: change for obj in gone if (change := _joining(obj, heir)) is not None}:
        assert heir is not None
        _hand_over(joined, heir)
    for obj in filter(is_local, bpy.data.objects):
        remember_names(obj)
    _Seen.tidied |= {obj.session_uid for obj in gone}
    bpy.data.batch_remove(gone)
    invalidate()


def _joining(obj: Any, heir: Any) -> Array | None:
    """From the object's axes to the heir's, if that now has its vertices."""
    if heir is None or heir.type != obj.type or not is_local(heir):
        return None
    change = np.array(heir.matrix_world.inverted_safe() @ obj.matrix_world)
    if obj.type == "MESH" and len(obj.data.vertices):
        own, theirs = arrays.positions(obj.data), arrays.positions(heir.data)
        limit = 1e-4 * (np.abs(theirs).max(initial=0) + 1e-3)
        for point in tf.transform_points(change, own[:: len(own) // 4 + 1]):
            if np.abs(theirs - point).max(axis=1).min(initial=np.inf) > limit:
                return None
    return change


def _hand_over(joined: dict[Object, Array], heir: Object) -> None:
    restate_logic(joined, dict.fromkeys(joined, heir))
    for ref, _ in ordered_items(joined):
        move_item(ref, heir)
    for obj in filter(is_local, bpy.data.objects):
        for row, field, target in object_links(obj):
            if target in joined and not read_link(row, field).uid:
                write_link(row, field, Link(heir, word=heir.name))


def _tidy_as_a_step(among: set[int], heir: int | None) -> None:
    if gone := lingering(among):
        tidy_up(gone, next((obj for obj in bpy.data.objects if obj.session_uid == heir), None))
        _in_window(bpy.ops.ed.undo_push, message="Tidy Up Logic")


def _in_window(operator: Any, **given: Any) -> None:
    context: Any = bpy.context
    with context.temp_override(window=context.window_manager.windows[0]):
        if operator.poll():
            operator(**given)


@persistent  # type: ignore[untyped-decorator]
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    """A script may unlink an object to link it elsewhere, so only a selected one is deleted."""
    layer: Any = depsgraph.view_layer
    if is_frozen() or layer != bpy.context.view_layer:
        return
    selected, count = _Seen.selected, _Seen.count
    _Seen.selected = {obj.session_uid for obj in layer.objects.selected}
    _Seen.count = len(layer.objects)
    if not (selected - _Seen.selected or _Seen.count < count) or not (loose := lingering()):
        return
    reshaped: list[Any] = [
        u.id.original for u in depsgraph.updates if u.id and u.is_updated_geometry
    ]
    heirs = [one for one in reshaped if isinstance(one, Object) and one not in loose]
    heir = next((h for h in heirs if any(_joining(obj, h) is not None for obj in loose)), None)
    gone = [o for o in loose if o.session_uid in selected or _joining(o, heir) is not None]
    if gone and bpy.app.background:
        tidy_up(gone, heir)
    elif gone:
        uids = {obj.session_uid for obj in gone}
        bpy.app.timers.register(partial(_tidy_as_a_step, uids, heir.session_uid if heir else None))


def _step_across(operator: Any) -> None:
    _Seen.selected = set()
    if _Seen.tidied and not bpy.app.background and lingering(_Seen.tidied):
        bpy.app.timers.register(partial(_in_window, operator))


@persistent  # type: ignore[untyped-decorator]
def _undone(*_arguments: Any) -> None:
    _step_across(bpy.ops.ed.undo)


@persistent  # type: ignore[untyped-decorator]
def _redone(*_arguments: Any) -> None:
    _step_across(bpy.ops.ed.redo)


@persistent  # type: ignore[untyped-decorator]
def _saving(*_arguments: Any) -> None:
    if gone := lingering():
        tidy_up(gone)
        _Seen.tidied.clear()  # no step lies behind these
    for obj in filter(is_local, bpy.data.objects):
        remember_names(obj)


_HANDLERS = {
    "depsgraph_update_post": _updated,
    "undo_post": _undone,
    "redo_post": _redone,
    "save_pre": _saving,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
