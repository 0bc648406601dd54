"""Adds, copies, moves and reorders items."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...world.diagnostics import InputError
from ...world.logic import actions, triggers
from ...world.logic.behaviours import SELF, Behaviour, BehaviourSetting, ChosenSetting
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
    Sound,
    TouchSensor,
    Video,
    VisibilitySensor,
)
from ...world.logic.terms import Form, Term, fields_of, slots, values
from ...world.nodes import AVATAR
from ..blender.units import metres_per_unit
from ..logic import term_rows
from ..logic.items import (
    ItemRef,
    holder,
    is_holder,
    is_local,
    item_kind,
    new_item,
    next_order,
    ordered_items,
    require_local,
    unused_name,
)
from ..objects.bounds import box_around
from ..stored.access import Owner
from ..stored.interface import interface
from ..stored.links import object_links, remember_names
from .end_poses import take_start
from .inventory import SECTIONS, Inventory, edited, invalidate, open_behaviour
from .selection import active_item
from .terms import Editor, Handles, channels_of, fresh
from .wiring import GRADUAL, WATCHING, usual_control, usual_event

# A sensor's name has its object's in the place of the braces.
_NAMES: dict[type[Term], str] = {
    TouchSensor: "{}",
    CollisionSensor: "Bump{}",
    ProximitySensor: "Near{}",
    VisibilitySensor: "See{}",
    DragSensor: "Pull{}",
    Sound: "{}Sound",
    Video: "{}Film",
    DetectCollision: "Hit",
    DetectProximity: "Close",
    Variable: "score",
    TextVariable: "word",
    ScreenButton: "Button",
    ScreenSlider: "Slider",
    ScreenCard: "Card",
    Rule: "",
    Receiver: "",
}
ARMS_LENGTH = 1.5  # metres around an object that count as near it


def add_term(owner: Owner, name: str, term: Term, handles: Handles) -> ItemRef:
    """A new item, in the folder that is chosen. A name that is taken gets a number."""
    require_local(owner)
    assert bpy.context.scene is not None
    is_object = isinstance(owner, Object)
    around = ordered_items(bpy.context.scene.objects if is_object else [owner])
    name = name and unused_name(name, {SELF, *(item.name for _, item in around)})
    ref = new_item(owner, name, next_order(bpy.data.objects if is_object else [owner]))
    if isinstance(term, Action | Rule):
        ref.get().start = channels_of(owner)
    term_rows.put(ref.get(), "folder", interface(bpy.context).folder if is_object else "")
    Editor(ref, handles).put(0, term)
    return ref


def _name_for(kind: type[Term], owner: Owner) -> str:
    if issubclass(kind, Setting | BehaviourSetting):
        return "" if issubclass(kind, Setting) else kind.label.split()[-1].lower()
    own = re.sub(r"\W", "", owner.name) if isinstance(owner, Object) else "It"
    return _NAMES.get(kind, kind.__name__).format(own)


def add_sensor(owner: Owner, kind: Any) -> ItemRef:
    handles, term = Handles(), kind()
    if "size" in slots(kind) and isinstance(owner, Object):
        margin = ARMS_LENGTH / metres_per_unit(bpy.context.scene) * (kind is ProximitySensor)
        term = kind(*box_around(owner, margin))
    if kind is DragSensor:
        own = (ref for ref, item in ordered_items([owner]) if issubclass(item_kind(item), GRADUAL))
        term = replace(term, target=handles.of(next(own, None)))
    return add_term(owner, _name_for(kind, owner), term, handles)


def spare_owner(context: Any) -> Owner:
    """For logic that has no object."""
    return open_behaviour() or holder(context.collection)


def add_item(context: Any, kind: type[Term]) -> ItemRef:
    """Add an item for the active object, or in a behaviour for `Self`."""
    found = edited(context.scene)
    if kind is Rule:
        return _add_rule(context, found)
    is_misplaced = (
        Setting | Receiver | Behaviour if found.behaviour else BehaviourSetting | Behaviour
    )
    if issubclass(kind, is_misplaced):
        raise InputError(f"that cannot be added {'to a behaviour' if found.behaviour else 'here'}")
    if issubclass(kind, Setting) and kind in found.kinds.values():
        return next(ref for ref, old in found.kinds.items() if old is kind)  # a world has only one
    obj = None if found.behaviour or kind is ScreenCard else context.active_object
    if issubclass(kind, Sensor):
        if not (owner := obj or found.behaviour):
            raise InputError("select the object that the sensor is for")
        return add_sensor(owner, kind)
    handles = Handles()
    is_for_self = found.behaviour and not issubclass(kind, ScreenCard | ChosenSetting)
    term = prefilled(context, kind, handles, SELF if is_for_self else obj)
    on_object = obj is not None and fields_of(kind, Form.NODE) and is_local(obj)
    owner = obj if obj and on_object else spare_owner(context)
    return add_term(owner, _name_for(kind, owner), term, handles)


def prefilled(context: Any, kind: type[Term], handles: Handles, obj: Any) -> Any:
    """Its second object is a selected one, and a variable or the like the active one."""
    term, node_fields = fresh(kind, handles, obj), fields_of(kind, Form.NODE)
    if issubclass(kind, BehaviourSetting):
        return term
    others = [] if open_behaviour() else [one for one in context.selected_objects if one != obj]
    if len(node_fields) > 1 and others:
        term = replace(term, **{node_fields[1]: handles.of(others[0])})
    elif kind in (Face, Chase):
        term = replace(term, other=AVATAR)
    actives = [ref for section in SECTIONS if (ref := active_item(context, section))]
    for field in fields_of(kind, Form.NAME):
        fitting = (r for r in actives if issubclass(item_kind(r.get()), slots(kind)[field].accepts))
        term = replace(term, **{field: handles.of(next(fitting, None))})
    if kind is ScreenCard:
        term = replace(term, title=(Words("Title"),))
    if kind is actions.Animate and getattr(obj, "animation_data", None):
        term = replace(term, clip=handles.of(obj.animation_data.action))
    return term


def _add_rule(context: Any, found: Inventory) -> ItemRef:
    """A rule that works as it is. It takes up a sensor and an action that no rule has yet."""
    obj = found.behaviour or context.active_object
    obj = obj if obj is not None and not is_holder(obj) else None
    terms = (declared.term for declared in found.logic.by_item.values())
    used = {name for term in terms for _, _, name in values(term, Form.NAME)}

    def waiting(*sections: str) -> ItemRef | None:
        refs = filter(None, (active_item(context, section) for section in sections))
        return next((ref for ref in refs if found.logic.names[ref] not in used), None)

    own = (ref for ref in found.sections.get("SENSORS", ()) if ref.owner == obj)
    offered = filter(None, (waiting("SENSORS"), waiting("SCREEN"), *own))
    sensor = next((ref for ref in offered if issubclass(found.kinds[ref], (*WATCHING,))), None)
    action, handles = waiting("ACTIONS"), Handles()
    if action:
        control = usual_control(found.kinds[action], handles.of(action)) or Control()
    elif obj is None:
        control = Control(action=actions.Say())
    else:
        others = () if found.behaviour else (one for one in context.selected_objects if one != obj)
        moved: Any = next(iter(others), SELF if found.behaviour else obj)
        control = Control(Verb.TOGGLE, fresh(actions.Move, handles, moved))
    if sensor is None and obj is not None and is_local(obj):
        sensor = add_sensor(obj, TouchSensor)
    event = sensor and usual_event(item_kind(sensor.get()), handles.of(sensor))
    owner = sensor.owner if sensor and is_local(sensor.owner) else spare_owner(context)
    ref = add_term(owner, "", Rule(event or triggers.Startup(), then=(control,)), handles)
    if isinstance(control.action, actions.Move) and not found.behaviour:
        take_start(ref, len(ref.get().terms) - 1)
    return ref


def rehome(context: Any, ref: ItemRef) -> ItemRef:
    """Move an item to the object that it concerns, so that duplicating that object copies it."""
    if not isinstance(ref.owner, Object):
        return ref
    serves_all = bool(ref.get().terms[0].each)  # which a duplicate would do twice
    if serves_all and is_holder(ref.owner):
        return ref
    home = holder(context.scene.collection) if serves_all else Editor(ref).home()
    stays = home is None or home == ref.owner or not is_local(home)
    return (
        ref if stays or home not in context.scene.objects[:] or not home else move_item(ref, home)
    )


def move_item(ref: ItemRef, home: Owner) -> ItemRef:
    is_taken = ItemRef(home, ref.uid).find() is not None
    repoint({ref: (moved := copy_item(ref, home, "" if is_taken else ref.uid))})
    ref.remove()
    invalidate()
    return moved


def repoint(moves: Mapping[ItemRef, ItemRef]) -> None:
    """Point the references to each of these items, and to its members, at the other."""
    for obj in filter(is_local, bpy.data.objects):
        for row, field, owner in object_links(obj):
            old = ItemRef(owner, getattr(row, f"{field}_id", ""))
            new = moves.get(old)
            if new is None and old.whole in moves:
                new = moves[old.whole].member(old.uid.partition("/")[2])
            if new is not None:
                link = term_rows.link_to_item(new, getattr(row, f"{field}_word"))
                term_rows.write_link(row, field, link)


def remove_items(refs: list[ItemRef]) -> None:
    """What named one of them goes on saying so."""
    for obj in filter(is_local, bpy.data.objects):
        remember_names(obj)
    for ref in refs:
        ref.remove()
    invalidate()


def copy_item(ref: ItemRef, owner: Owner, uid: str = "") -> ItemRef:
    editor, old = Editor(ref), ref.get()
    names = ("muted", "above", "beside", "folder", "carrier")
    term, kept = editor.term(0), {name: getattr(old, name) for name in names}
    kept["start"] = old.start[:] if owner == ref.owner else tuple(channels_of(owner))
    editor.ref = new_item(owner, old.name, old.order, uid)
    for name, value in kept.items():
        term_rows.put(editor.ref.get(), name, value)
    editor.put(0, term)
    return editor.ref


def duplicate_item(scene: Scene, ref: ItemRef) -> ItemRef:
    items = ordered_items(edited(scene).owners)
    refs, taken = [found for found, _ in items], {item.name for _, item in items}
    copy = copy_item(ref, ref.owner)
    copy.get().name = copy.get().name and unused_name(copy.get().name.rstrip("0123456789"), taken)
    refs.insert(refs.index(ref) + 1, copy)
    renumber(refs)
    return copy


def swap_items(scene: Scene, one: ItemRef, other: ItemRef) -> None:
    refs = [found for found, _ in ordered_items(edited(scene).owners)]
    first, second = refs.index(one), refs.index(other)
    refs[first], refs[second] = other, one
    renumber(refs)


def renumber(refs: list[ItemRef]) -> None:
    """Give the items consecutive order numbers. Those of a duplicated object shared theirs."""
    for order, ref in enumerate(refs, 1):
        if is_local(ref.owner):
            ref.get().order = order
    invalidate()
