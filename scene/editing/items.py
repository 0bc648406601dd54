"""Adds, copies, moves and reorders items."""

from dataclasses import replace
from itertools import product
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...world.diagnostics import InputError
from ...world.logic import actions, triggers
from ...world.logic.characters import Chase, Face
from ...world.logic.expressions import TextVariable, Variable, Words
from ...world.logic.families import Action, Sensor
from ...world.logic.rules import Control, Receiver, Rule, Verb
from ...world.logic.screen import ScreenButton, ScreenCard, ScreenSlider, Setting
from ...world.logic.sensors import (
    CollisionSensor,
    DetectCollision,
    DetectProximity,
    DragSensor,
    ProximitySensor,
    TouchSensor,
    Video,
    VisibilitySensor,
)
from ...world.logic.terms import KINDS, Form, Term, fields_of, slots
from ...world.nodes import AVATAR
from ..blender.units import metres_per_unit
from ..logic import term_rows
from ..logic.items import (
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
from ..objects.bounds import box_around
from ..stored.access import stored
from .inventory import SECTIONS, invalidate, inventory
from .selection import active_item
from .terms import Editor, channels_of, fresh

_NAMES: dict[type[Term], str] = {
    TouchSensor: "Click",
    CollisionSensor: "Bump",
    ProximitySensor: "Near",
    VisibilitySensor: "Seen",
    DetectCollision: "Hit",
    DetectProximity: "Close",
    Variable: "score",
    TextVariable: "word",
    DragSensor: "Pull",
    Video: "Film",
    ScreenButton: "Button",
    ScreenSlider: "Slider",
    ScreenCard: "Card",
    Rule: "",
    Receiver: "",
}
_EVENTS: dict[type[Term], Any] = {
    TouchSensor: triggers.Touch,
    ScreenButton: triggers.Touch,
    DragSensor: triggers.Grab,
    CollisionSensor: triggers.Collide,
    ProximitySensor: triggers.Enter,
    VisibilitySensor: triggers.Visible,
    DetectCollision: triggers.Enter,
    DetectProximity: triggers.Enter,
}
_GRADUAL = (actions.Gradual, actions.Animate)
_ARMS_LENGTH = 1.5  # metres around an object that count as near it


def _begin(owner: Object, kind: type[Term]) -> Editor:
    require_local(owner)
    assert bpy.context.scene is not None
    taken = {item.name for _, item in ordered_items(bpy.context.scene.objects)}
    name = "" if issubclass(kind, Setting) else _NAMES.get(kind, kind.__name__)
    ref = new_item(owner, name and unused_name(name, taken), next_order(bpy.data.objects))
    ref.get().start = channels_of(owner)
    return Editor(ref)


def sensor_for(obj: Object, kind: Any) -> Any:
    if "size" not in slots(kind):
        return kind()
    margin = _ARMS_LENGTH / metres_per_unit(bpy.context.scene) if kind is ProximitySensor else 0.0
    return kind(*box_around(obj, margin))


def add_sensor(owner: Object, kind: type[Term]) -> ItemRef:
    editor = _begin(owner, kind)
    term = sensor_for(owner, kind)
    if kind is DragSensor:
        own = (ref for ref, item in ordered_items([owner]) if issubclass(item_kind(item), _GRADUAL))
        term = replace(term, target=editor.handles.of(next(own, None)))
    editor.put(0, term)
    return editor.ref


def add_item(context: Any, kind: type[Term]) -> ItemRef:
    """Add an item for the active object. Its second object, if it has one, is a selected one.

    A variable or the like that it names is the one that is active in its list.
    """
    obj: Any = None if kind is ScreenCard else context.active_object
    if kind is Rule:
        return _add_rule(context)
    if issubclass(kind, Setting) and kind in (kinds := inventory(context.scene).kinds).values():
        return next(ref for ref in kinds if kinds[ref] is kind)  # a world has only one
    actives = [ref for section in SECTIONS if (ref := active_item(context, section))]
    if issubclass(kind, Sensor):
        if obj is None:
            raise InputError("select the object that the sensor is for")
        return add_sensor(obj, kind)
    node_fields = fields_of(kind, Form.NODE)
    on_object = obj is not None and bool(node_fields)
    editor = _begin(obj if on_object and is_local(obj) else holder(context.collection), kind)
    term = fresh(kind, editor.handles, obj)
    others = [found for found in context.selected_objects if found != obj]
    if len(node_fields) > 1 and others:
        term = replace(term, **{node_fields[1]: editor.handles.of(others[0])})
    elif kind in (Face, Chase):
        term = replace(term, other=AVATAR)
    for field in fields_of(kind, Form.NAME):
        fitting = (r for r in actives if issubclass(item_kind(r.get()), slots(kind)[field].accepts))
        term = replace(term, **{field: editor.handles.of(next(fitting, None))})
    if kind is ScreenCard:
        term = replace(term, title=(Words("Title"),))
    if kind is actions.Animate and obj is not None and obj.animation_data is not None:
        term = replace(term, clip=editor.handles.of(obj.animation_data.action))
    editor.put(0, term)
    return editor.ref


def usual_verb(kind: type[Term]) -> Verb:
    """The verb for a new control: `forward` for a motion, so that a door opens only once."""
    return Verb.FORWARD if issubclass(kind, _GRADUAL) else Verb.PLAY


def _add_rule(context: Any) -> ItemRef:
    """Add a rule that joins the sensor, or else the button, and the action that are active."""
    sensor = active_item(context, "SENSORS") or active_item(context, "SCREEN")
    action = active_item(context, "ACTIONS")
    event = _EVENTS.get(item_kind(sensor.get())) if sensor else None
    sensor = sensor if event else None
    owner = sensor.owner if sensor else context.active_object
    owner = owner if owner and is_local(owner) else holder(context.collection)
    verb = usual_verb(item_kind(action.get()) if action else Action)
    editor = _begin(owner, Rule)
    trigger = (event or triggers.Touch)(editor.handles.of(sensor))
    editor.put(0, Rule(trigger, then=(Control(verb, actions.Use(editor.handles.of(action))),)))
    return editor.ref


def rehome(ref: ItemRef, objects: list[Object]) -> ItemRef:
    """Move an item to the object that it concerns, so that duplicating that object copies it."""
    editor = Editor(ref)
    home = editor.home()
    if home is None or home == ref.owner or not is_local(home) or home not in objects:
        return ref
    return move_item(ref, home, objects)


def move_item(ref: ItemRef, home: Object, objects: list[Object]) -> ItemRef:
    """Move an item to `home`, and point the references in the logic of `objects` at it there."""
    moved = copy_item(ref, home)
    rows = (row for obj in objects for item in stored(obj).logic for row in item.terms)
    fields = {field for kind in KINDS.values() for field in fields_of(kind, Form.NAME)}
    for row, field in product(rows, fields):
        if term_rows.reference(row, field) == ref:
            term_rows.set_reference(row, field, moved)
    ref.remove()
    invalidate()
    return moved


def copy_item(ref: ItemRef, owner: Object) -> ItemRef:
    editor, old = Editor(ref), ref.get()
    term, kept = editor.term(0), {name: getattr(old, name) for name in ("muted", "above", "beside")}
    kept["start"] = old.start[:] if owner == ref.owner else channels_of(owner)
    editor.ref = new_item(owner, old.name, old.order)
    for name, value in kept.items():
        setattr(editor.ref.get(), name, value)
    editor.put(0, term)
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
    """Give the items consecutive order numbers. Those of a duplicated object shared theirs."""
    for order, ref in enumerate(refs, 1):
        if is_local(ref.owner):
            ref.get().order = order
    invalidate()
