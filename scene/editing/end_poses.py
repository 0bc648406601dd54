"""Takes a motion's end from where its object is now."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...world.diagnostics import InputError, Report
from ...world.logic.actions import Move, Resize, Rotate, Scale
from ...world.logic.terms import Term
from ...world.space import transforms as tf
from ...world.space.transforms import Array, Vec3
from ..logic.items import ItemRef
from ..objects.placements import own_axes
from .terms import TRANSFORM, Editor, channels_of

POSABLE = (Move, Rotate, Scale, Resize)


def _moved_object(editor: Editor, index: int) -> Any:
    term = editor.term(index)
    obj = editor.handles.thing(term.node) if isinstance(term, POSABLE) else None
    if obj is None:
        raise InputError("this action moves, turns or scales no object")
    return obj


def take_start(ref: ItemRef, index: int) -> None:
    obj, item = _moved_object(Editor(ref), index), ref.get()
    item.start, item.start_of = channels_of(obj), "" if obj == ref.owner else obj.name


def take_end(ref: ItemRef, index: int, report: Report) -> None:
    """Make the object's present pose the motion's end, and put the object back at its start."""
    editor, item = Editor(ref), ref.get()
    obj, term, start = _moved_object(editor, index), editor.term(index), item.start[:]
    if not any(start) or obj.name != (item.start_of or ref.owner.name):
        raise InputError("press Start Here first, then move the object to its end")
    end_channels, end, end_euler = (
        channels_of(obj),
        np.array(obj.matrix_basis),
        obj.rotation_euler[:],
    )
    _set_channels(obj, start)
    begin = np.array(obj.matrix_basis)
    axes = own_axes(obj) if getattr(term, "local", False) else np.eye(3)
    turns = (
        tf.subtract(end_euler, obj.rotation_euler[:]) if len(obj.rotation_mode) == 3 else tf.ZERO
    )
    changes = _changes(term, begin, end, turns, axes)
    if changes is None:
        _set_channels(obj, end_channels)
        verb = {Move: "Move", Rotate: "Turn"}.get(type(term), "Scale")
        raise InputError(f"{verb} '{obj.name}' to where it should end, then press this again")
    for field, value in changes.items():
        editor.set_field(index, field, value)
    for what, kind in _not_kept(term, begin, end):
        report.warn(f"the {what} of '{obj.name}' was not kept: add a {kind.label} action for it")


def _not_kept(term: Any, begin: Array, end: Array) -> Iterator[tuple[str, type[Term]]]:
    """The differences between two poses that this kind of motion cannot make."""
    (from_, first, small), (to, last, large) = tf.decompose(begin), tf.decompose(end)
    axis, angle = tf.axis_angle(tf.multiply(last, tf.inverse(first)))
    shift, is_turned = tf.subtract(to, from_), abs(angle) > 0.1
    if isinstance(term, Rotate) and is_turned:  # its hinge accounts for the rest
        if abs(np.dot(shift, axis)) > 1e-4:
            yield "move along the axis", Move
    elif not isinstance(term, Move) and np.linalg.norm(shift) > 1e-4:
        yield "move", Move
    if is_turned and not isinstance(term, Rotate):
        yield "rotation", Rotate
    if isinstance(term, Move | Rotate) and not np.allclose(small, large, rtol=1e-4):
        yield "scaling", Scale


def _set_channels(obj: Any, numbers: Any) -> None:
    given = iter(numbers)
    for name in TRANSFORM:
        setattr(obj, name, [next(given) for _ in getattr(obj, name)])


def _tidy(vector: Any) -> Vec3:
    return tf.vec3(np.round(vector, 5) + 0.0)


def _changes(
    term: Any, begin: Array, end: Array, turns: Vec3, axes: Array
) -> dict[str, Any] | None:
    """`axes` are those that the motion is given in."""
    (from_, first, small), (to, last, large) = tf.decompose(begin), tf.decompose(end)
    shift = tf.subtract(to, from_)
    if isinstance(term, Move):
        by = _tidy(axes.T @ shift)
        return {"by": by} if any(by) else None
    if not isinstance(term, Rotate):
        factors = _tidy(np.abs(np.divide(large, [part or 1.0 for part in small])))
        return {"factors": factors} if factors != tf.ONE else None
    axis, angle = tf.axis_angle(tf.multiply(last, tf.inverse(first)))
    turned = [part for part in turns if abs(part) > 1e-6]
    if len(turned) == 1 and abs(turned[0]) > math.pi:  # a matrix forgets whole turns
        degrees = math.degrees(turned[0])
        short = (degrees + 180) % 360 - 180
        axis = (
            tf.scaled(axis, math.copysign(1, short))
            if angle > 1e-3
            else tf.scaled(turns, 1 / turned[0])
        )
        angle = degrees
    if abs(angle) < 1e-3:
        return None
    # The hinge is the point on the object that is in the same place at the start and the end.
    hinge = _tidy(np.linalg.lstsq((begin - end)[:3, :3], shift, rcond=1e-4)[0])
    axis = tf.vec3(axes.T @ axis * np.sign(np.linalg.det(axes)))
    about = hinge if any(hinge) else term.about
    return {"axis": _tidy(axis), "angle": round(angle, 3), "about": about}
