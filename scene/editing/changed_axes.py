"""Restates logic in an object's new axes, after `anchors` has noticed that they changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...world.diagnostics import InputError
from ...world.logic.actions import Rotate
from ...world.logic.behaviours import AxisSetting, VectorSetting
from ...world.logic.sensors import ProximitySensor, VisibilitySensor
from ...world.logic.terms import Form, Slot, Term, axes_node, descend, rewrite
from ...world.space import transforms as tf
from ...world.space.transforms import Array, Vec3
from ..logic.items import is_local, ordered_items
from ..objects.placements import rounded
from ..stored import anchors
from ..stored.access import stored
from .inventory import is_frozen
from .items import move_item
from .terms import Editor


def follow_changed_axes(meshes: Iterable[Any]) -> None:
    changes: dict[Object, Array] = {}
    for mesh in filter(anchors.is_anchored, meshes):
        if mesh.is_editmode:
            anchors.forget_vertices(mesh)
        elif (change := anchors.take_change(mesh)) is not None:
            changes |= dict.fromkeys(anchors.users_of(mesh), change)
    if changes:
        restate_logic(changes, {obj: obj for obj in changes})


def restate_logic(changes: dict[Object, Array], heirs: dict[Object, Object]) -> None:
    """Each matrix leads from an object's old axes to those of its heir, which may be itself."""
    for ref, _ in ordered_items(filter(is_local, bpy.data.objects)):
        editor = Editor(ref)
        try:
            term = editor.term(0)
        except InputError:  # the panel says what is wrong with it
            continue
        if isinstance(term, ProximitySensor | VisibilitySensor):
            if isinstance(owner := ref.owner, Object) and owner in changes:
                _restate_box(editor, term, changes[owner], heirs[owner])
        else:
            _AxesRewriter(editor, changes, heirs).restate(term)
    anchors.note_parents(
        obj for obj in bpy.data.objects if obj.parent in changes and _has_note(obj)
    )


def _has_note(obj: Object) -> bool:
    return obj.is_property_set("worldcue") and any(stored(obj).parent_inverse)


def _is_aligned(linear: Array) -> bool:
    """Whether it takes each axis to an axis."""
    return bool(((np.abs(linear) > 1e-4 * np.abs(linear).max(axis=0)).sum(axis=0) == 1).all())


def _restate_box(
    editor: Editor, term: ProximitySensor | VisibilitySensor, change: Array, owner: Object
) -> None:
    if _is_aligned(change[:3, :3]):
        size = rounded(tf.vec3(np.abs(change[:3, :3]) @ term.size))
        editor.put(0, replace(term, size=size, center=_moved(term.center, change)))
        return
    # A sensor box lies along its object's axes. If those turned, an Empty with the old takes it.
    carrier = bpy.data.objects.new(f"{owner.name} {editor.ref.get().name}", None)
    carrier.empty_display_size, carrier.parent = 0.2, owner
    carrier.matrix_parent_inverse = Matrix(change.tolist())
    for home in owner.users_collection:
        home.objects.link(carrier)
    move_item(editor.ref, carrier)


def _moved(point: Vec3, change: Array) -> Vec3:
    return rounded(tf.vec3(tf.transform_points(change, np.array(point))))


class _AxesRewriter:
    def __init__(
        self, editor: Editor, changes: dict[Object, Array], heirs: dict[Object, Object]
    ) -> None:
        self._heirs = heirs
        self._find, self._changes = editor.handles.thing, changes
        self._editor = editor

    def restate(self, term: Term) -> None:
        # A rotation about the origin keeps its hinge after Apply, but follows Set Origin.
        for index, part in enumerate(descend(term)):
            if isinstance(part, Rotate) and part.about is None:
                obj = self._find(part.node)
                is_applied = obj in self._changes and (
                    self._heirs[obj] != obj or not any(obj.location)
                )
                if is_applied and self._shifts(obj):
                    self._editor.put(index, replace(part, about=tf.ZERO))
                    term = self._editor.term(0)
        if (restated := rewrite(term, self._field)) != term:
            self._editor.put(0, restated)

    def _shifts(self, obj: Object) -> bool:
        return any(_moved(tf.ZERO, self._changes[obj]))

    def _field(self, term: Term, slot: Slot, value: Any) -> Any:
        if slot.form not in (Form.VECTOR, Form.SIZE):
            return value
        is_setting = isinstance(term, VectorSetting)
        obj: Any = self._editor.ref.owner if is_setting else self._find(axes_node(term, slot))
        if obj is None:
            return value
        is_own = slot.form is Form.SIZE or slot.axes != "parent" or getattr(term, "local", False)
        change = self._changes.get(obj) if is_own else self._change_above(obj)
        if change is None:
            return value
        if slot.is_point:
            return _moved(value, change)
        linear = change[:3, :3]
        if is_setting and slot.form is Form.SIZE:
            return rounded(tf.vec3(np.abs(linear) @ value))
        if is_own:  # whose directions have no scale in them
            linear = np.abs(self._heirs[obj].scale[:])[:, None] * linear
        if is_own or not slot.unit:
            linear = linear / np.linalg.norm(linear, axis=0)
        if slot.form is Form.SIZE:
            return rounded(tf.vec3(np.abs(linear) @ value)) if _is_aligned(linear) else value
        handedness = np.sign(np.linalg.det(linear)) if isinstance(term, Rotate | AxisSetting) else 1
        return rounded(tf.vec3(linear @ value * handedness))

    def _change_above(self, obj: Object) -> Array | None:
        """How its parent's axes changed, counting the new parent inverse that Blender gave it."""
        if obj.parent not in self._changes or not _has_note(obj):
            return None
        before = np.reshape(stored(obj).parent_inverse[:], (4, 4))
        return np.asarray(
            tf.invert(np.array(obj.matrix_parent_inverse)) @ self._changes[obj.parent] @ before
        )


@persistent  # type: ignore[untyped-decorator]
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    if is_frozen():
        return
    updated: list[Any] = [update.id.original for update in depsgraph.updates if update.id]
    objects = [block for block in updated if isinstance(block, Object)]
    if depsgraph.id_type_updated("MESH"):
        follow_changed_axes({*updated, *(obj.data for obj in objects)})
    anchors.note_parents(
        o for o in objects if o.parent and (_has_note(o) or anchors.is_anchored(o.data))
    )


@persistent  # type: ignore[untyped-decorator]
def _replaced(*_arguments: Any) -> None:
    follow_changed_axes(bpy.data.meshes)


@persistent  # type: ignore[untyped-decorator]
def _loaded(*_arguments: Any) -> None:
    follow_changed_axes(bpy.data.meshes)
    holders = [o for o in bpy.data.objects if o.is_property_set("worldcue") and stored(o).logic]
    for ref, item in ordered_items(holders):
        anchors.anchor_item(ref.owner, item)


_HANDLERS = {
    "depsgraph_update_post": _updated,
    "undo_post": _replaced,
    "redo_post": _replaced,
    "load_post": _loaded,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
