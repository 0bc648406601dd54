"""Ready-made logic for one object. What a recipe makes is ordinary logic, to be edited freely."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...world.diagnostics import InputError, Report
from ...world.logic import actions as act
from ...world.logic.expressions import Named, Number, Operation, Operator, Variable
from ...world.logic.rules import Control, Declaration, Rule, Verb
from ...world.logic.sensors import ProximitySensor, TouchSensor
from ...world.logic.terms import Term
from ...world.logic.triggers import Enter, Exit, Touch
from ...world.space import transforms as tf
from ...world.space.transforms import Vec3
from ..logic.items import ItemRef, holder, item_kind, ordered_items, require_local, unused_name
from ..logic.writing import LogicWriter
from ..objects.bounds import box_around
from .inventory import invalidate
from .items import sensor_for
from .terms import channels_of

_SCORE = "score"


@dataclass(frozen=True)
class _RecipeTarget:
    obj: Any
    name: Callable[[str], str]  # makes a name that is not yet in use


def _rule(trigger: Any, *controls: tuple[Verb, Any]) -> tuple[str, Term]:
    then = (Control(verb, act.Use(a) if isinstance(a, str) else a) for verb, a in controls)
    return "", Rule(trigger, then=tuple(then))


def _own_axis(obj: Any, index: int) -> Vec3:
    x, y, z = (float(axis == index) for axis in range(3))
    return (x, y, z)


def _dimensions(obj: Any) -> Vec3:
    return tf.times(box_around(obj, 0.0)[0], tf.vec3(np.abs(obj.matrix_world.to_scale())))


def _swing(obj: Any) -> act.Rotate:
    """A door's turn: about an upright edge, or about its origin if that is at an edge."""
    size, middle = box_around(obj, 0.0)
    upright = max(range(3), key=lambda axis: abs(obj.matrix_world.col[axis].normalized().z))
    wide = max({0, 1, 2} - {upright}, key=lambda axis: _dimensions(obj)[axis])
    x, y, z = (middle[axis] - size[axis] / 2 * (axis == wide) for axis in range(3))
    about = None if abs(middle[wide]) > size[wide] / 4 else (x, y, z)
    axis = _own_axis(obj, upright)
    return act.Rotate(obj.name, 1.0, act.Law.SMOOTH, axis=axis, about=about, local=True)


def _door_on_click(target: _RecipeTarget) -> Iterator[tuple[str, Term]]:
    yield (click := target.name("Handle")), TouchSensor()
    yield (swing := target.name("Open")), _swing(target.obj)
    yield _rule(Touch(click), (Verb.TOGGLE, swing))


def _door_on_approach(target: _RecipeTarget) -> Iterator[tuple[str, Term]]:
    yield (near := target.name("Doorway")), sensor_for(target.obj, ProximitySensor)
    yield (swing := target.name("Open")), _swing(target.obj)
    yield _rule(Enter(near), (Verb.FORWARD, swing))
    yield _rule(Exit(near), (Verb.REVERSE, swing))


def _button(target: _RecipeTarget) -> Iterator[tuple[str, Term]]:
    obj = target.obj
    thin = min((2, 1, 0), key=lambda axis: round(_dimensions(obj)[axis], 4))
    depth = round(_dimensions(obj)[thin] / 2, 4) * (1 if thin == 1 else -1)
    x, y, z = (part * depth + 0.0 for part in _own_axis(obj, thin))
    yield (click := target.name("Button")), TouchSensor()
    # Half a harmonic swing goes in and comes back.
    press = act.Move(obj.name, 0.3, act.Law.HARMONIC, 0.5, by=(x, y, z), local=True)
    yield (name := target.name("Press")), press
    yield _rule(Touch(click), (Verb.PLAY, name))


def _pickup(target: _RecipeTarget) -> Iterator[tuple[str, Term]]:
    yield (click := target.name("Pickup")), TouchSensor()
    count = act.Set(_SCORE, Operation(Named(_SCORE), Operator.PLUS, Number(1.0)))
    yield _rule(Touch(click), (Verb.PLAY, act.Hide(target.obj.name)), (Verb.PLAY, count))


def _action_on_click(target: _RecipeTarget) -> Iterator[tuple[str, Term]]:
    obj = target.obj
    blocks = (obj, getattr(obj.data, "shape_keys", None))
    found = (getattr(getattr(block, "animation_data", None), "action", None) for block in blocks)
    action = next(filter(None, found), None)
    if action is None:
        raise InputError(f"'{obj.name}' has no Action; give it some keyframes first")
    yield (click := target.name("Click")), TouchSensor()
    yield (name := target.name(action.name)), act.Animate(obj.name, action.name)
    yield _rule(Touch(click), (Verb.PLAY, name))


@dataclass(frozen=True)
class Recipe:
    label: str
    tip: str
    icon: str
    make_logic: Callable[[_RecipeTarget], Iterator[tuple[str, Term]]]


RECIPES = {
    "DOOR_CLICK": Recipe(
        "Door on Click", "A click opens or shuts it", "RESTRICT_SELECT_OFF", _door_on_click
    ),
    "DOOR_APPROACH": Recipe(
        "Door on Approach", "It opens while the avatar is near", "ARMATURE_DATA", _door_on_approach
    ),
    "BUTTON": Recipe("Button", "A click presses it in", "RADIOBUT_ON", _button),
    "PICKUP": Recipe("Pickup with a Score", "A click takes it and scores 1", "SOLO_ON", _pickup),
    "ACTION_CLICK": Recipe(
        "Play Its Action on Click", "A click plays its keyframes", "ACTION", _action_on_click
    ),
}


def apply_recipe(context: Any, recipe: str, report: Report) -> list[ItemRef]:
    """Apply a recipe to each selected object that has no selected ancestor."""
    chosen = [
        obj for obj in context.selected_objects if not (obj.parent and obj.parent.select_get())
    ]
    for obj in chosen:
        require_local(obj)
    context.view_layer.update()
    items = ordered_items(context.scene.objects)
    taken = {item.name for _, item in items}

    def name(wish: str) -> str:
        taken.add(found := unused_name(wish, taken))
        return found

    entries: list[tuple[Declaration, Any]] = [
        (Declaration(*made), obj)
        for obj in sorted(chosen, key=lambda obj: obj.name)
        for made in RECIPES[recipe].make_logic(_RecipeTarget(obj, name))
    ]
    known = {
        item.name: ref for ref, item in items if (item.name, item_kind(item)) == (_SCORE, Variable)
    }
    if recipe == "PICKUP" and not known:
        entries.insert(0, (Declaration(_SCORE, Variable(0.0, shown=True)), None))
    objects = {obj.name: obj for obj in chosen}
    made = LogicWriter(objects, {}, partial(holder, context.collection), known).store(
        entries, report
    )
    for ref in made:
        ref.get().start = channels_of(ref.owner)
    invalidate()
    return made
