"""Adds, copies and reorders items."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ..world import actions, triggers
from ..world.diagnostics import InputError
from ..world.expressions import Variable
from ..world.families import Action, Sensor, Valued
from ..world.rules import Control, Receiver, Rule, Verb
from ..world.sensors import (
    CollisionSensor,
    DetectCollision,
    DetectProximity,
    ProximitySensor,
    TouchSensor,
    VisibilitySensor,
)
from ..world.terms import Term, slots
from ..world.transforms import Vec3
from .editing import Editor, channels_of, copy_item, fresh
from .inventory import invalidate
from .items import (
    ItemRef,
    holder,
    is_local,
    item_kind,
    new_item,
    next_order,
    ordered_items,
    require_local,
    unused_name,
)
from .selection import active_item
from .units import metres_per_unit

_NAMES: dict[type[Term], str] = {
    TouchSensor: "Click",
    CollisionSensor: "Bump",
    ProximitySensor: "Near",
    VisibilitySensor: "Seen",
    DetectCollision: "Hit",
    DetectProximity: "Close",
    Variable: "score",
    Rule: "",
    Receiver: "",
}
_EVENTS: dict[type[Term], Any] = {
    TouchSensor: triggers.Touch,
    CollisionSensor: triggers.Collide,
    ProximitySensor: triggers.Enter,
    VisibilitySensor: triggers.Visible,
    DetectCollision: triggers.Enter,
    DetectProximity: triggers.Enter,
}
_DEEPEST = 20
_ARMS_LENGTH = 1.5  # metres around an object that count as near it


def _begin(owner: Object, kind: type[Term]) -> Editor:
    require_local(owner)
    assert bpy.context.scene is not None
    taken = {item.name for _, item in ordered_items(bpy.context.scene.objects)}
    name = _NAMES.get(kind, kind.__name__)
    ref = new_item(owner, name and unused_name(name, taken), next_order(bpy.data.objects))
    ref.get().start = channels_of(owner)
    return Editor(ref)


def _corners(obj: Any, children: Mapping[Any, list[Object]], depth: int = 0) -> list[Vector]:
    """Of the object's own box; for an Empty, of what it instances and what hangs from it."""
    if obj.type != "EMPTY" or depth > _DEEPEST:
        return [Vector(corner) for corner in obj.bound_box]
    parts = [(child.matrix_local, child) for child in children.get(obj, ())]
    if obj.instance_type == "COLLECTION" and (source := obj.instance_collection):
        offset = Matrix.Translation(-source.instance_offset)
        members = (part for part in source.all_objects if part.is_instancer or part.type != "EMPTY")
        parts += [(offset @ _placed(part), part) for part in members]
    points: list[Any] = [
        m @ corner for m, part in parts for corner in _corners(part, children, depth + 1)
    ]
    if not points:
        return []
    spans = zip(np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist(), strict=True)
    return [Vector(corner) for corner in product(*spans)]


def _placed(obj: Any) -> Any:
    """Blender does not keep `matrix_world` up to date outside the scene."""
    own = obj.matrix_basis
    return _placed(obj.parent) @ obj.matrix_parent_inverse @ own if obj.parent else own


def box_around(obj: Any, margin: float) -> tuple[Vec3, Vec3]:
    """The size and middle, in the object's own axes, of a box that many units larger all round."""
    children: defaultdict[Any, list[Object]] = defaultdict(list)
    for other in bpy.data.objects if obj.type == "EMPTY" else ():  # `children` searches each time
        children[other.parent].append(other)
    corners = np.array(_corners(obj, children) or [Vector()])
    low, high = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    scale = [abs(part) or 1.0 for part in obj.matrix_world.to_scale()]
    x, y, z = (round(high[i] - low[i] + 2 * margin / scale[i], 3) or 1.0 for i in range(3))
    cx, cy, cz = (round((high[i] + low[i]) / 2, 3) for i in range(3))
    return (x, y, z), (cx, cy, cz)


def sensor_for(obj: Object, kind: Any) -> Any:
    if "size" not in slots(kind):
        return kind()
    margin = _ARMS_LENGTH / metres_per_unit(bpy.context.scene) if kind is ProximitySensor else 0.0
    return kind(*box_around(obj, margin))


def add_sensor(owner: Object, kind: type[Term]) -> ItemRef:
    editor = _begin(owner, kind)
    editor.put(0, sensor_for(owner, kind))
    return editor.ref


def add_item(context: Any, kind: type[Term]) -> ItemRef:
    """On the active object. A second selected object becomes the other of a pair."""
    obj = context.active_object
    if kind is Rule:
        return _add_rule(context)
    if issubclass(kind, Sensor):
        if obj is None:
            raise InputError("select the object that the sensor is for")
        return add_sensor(obj, kind)
    on_object = obj is not None and "node" in slots(kind) and not issubclass(kind, Valued)
    editor = _begin(obj if on_object and is_local(obj) else holder(context.collection), kind)
    term = fresh(kind, editor.handles, obj)
    others = [found for found in context.selected_objects if found != obj]
    if "other" in slots(kind) and others:
        term = replace(term, other=editor.handles.of(others[0]))
    if kind is actions.Animate and obj is not None and obj.animation_data is not None:
        term = replace(term, clip=editor.handles.of(obj.animation_data.action))
    editor.put(0, term)
    return editor.ref


def usual_verb(kind: type[Term]) -> Verb:
    """`forward`, so that a door opens once."""
    return Verb.FORWARD if issubclass(kind, actions.Gradual | actions.Animate) else Verb.PLAY


def _add_rule(context: Any) -> ItemRef:
    """It joins the sensor and the action that are active in their lists."""
    sensor, action = active_item(context, "SENSORS"), active_item(context, "ACTIONS")
    event = _EVENTS.get(item_kind(sensor.get())) if sensor else None
    sensor = sensor if event else None
    owner = sensor.owner if sensor else context.active_object
    owner = owner if owner and is_local(owner) else holder(context.collection)
    verb = usual_verb(item_kind(action.get()) if action else Action)
    editor = _begin(owner, Rule)
    trigger = (event or triggers.Touch)(editor.handles.of(sensor))
    editor.put(0, Rule(trigger, then=(Control(verb, actions.Use(editor.handles.of(action))),)))
    return editor.ref


def duplicate_item(scene: Scene, ref: ItemRef) -> ItemRef:
    items = ordered_items(scene.objects)
    refs, taken = [found for found, _ in items], {item.name for _, item in items}
    copy = copy_item(ref, ref.owner)
    copy.get().name = copy.get().name and unused_name(copy.get().name.rstrip("0123456789"), taken)
    refs.insert(refs.index(ref) + 1, copy)
    _number(refs)
    return copy


def swap_items(scene: Scene, one: ItemRef, other: ItemRef) -> None:
    refs = [found for found, _ in ordered_items(scene.objects)]
    first, second = refs.index(one), refs.index(other)
    refs[first], refs[second] = other, one
    _number(refs)


def _number(refs: list[ItemRef]) -> None:
    """Copies made by duplicating an object share their numbers until now."""
    for order, ref in enumerate(refs, 1):
        if is_local(ref.owner):
            ref.get().order = order
    invalidate()
