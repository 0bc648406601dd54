"""Reads a whole scene, logic included, as a world."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Object, Scene

from ...world.diagnostics import Report
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.terms import Form, Slot, Term, rewrite, values
from ...world.model import World
from ...world.nodes import Role
from ...world.passes.contacts import as_imported
from ...world.space import transforms as tf
from ...world.space.bodies import Physics
from ...world.space.transforms import Vec3
from ...world.steps import Steps, finish
from ..blender.floats import tidy3
from ..logic.reading import Logic, read_logic
from ..meshes.armatures import animated_rigs_at_rest
from ..objects.bodies import is_part
from ..objects.joints import is_ground
from ..objects.reading import NodeNames, NodeReader, Purpose
from ..objects.scatter import evaluated_as_if_shown
from ..objects.visibility import Visibility
from ..stored.access import stored
from ..stored.comments import lines, read_foreign
from .conventions import from_blender


def read_scene(
    context: Context,
    report: Report,
    purpose: Purpose = Purpose.EXPORT,
    selected_only: bool = False,
    logic: Logic | None = None,
) -> World:
    return finish(read_scene_in_steps(context, report, purpose, selected_only, logic))


def read_scene_in_steps(
    context: Context, report: Report, purpose: Purpose, selected_only: bool, logic: Logic | None
) -> Steps[World]:
    """The scene as a z-up world, in metres. `logic` saves reading that again."""
    scene, layer = context.scene, context.view_layer
    assert scene is not None and layer is not None
    layer.update()
    for_play = purpose is Purpose.PLAY
    objects = _selection(scene) if selected_only else list(scene.objects)
    logic = logic or read_logic(scene, objects, report)
    needed = set() if for_play else _mentioned(logic, objects)
    names = {} if for_play else _file_names(objects, needed)
    sensors = {name: _renamed(found, names) for name, found in logic.sensors.items()}
    visibility = Visibility(layer, logic, for_play, report)
    has_skeletons = purpose in (Purpose.EXPORT, Purpose.EXPORT_MESHES)
    with (
        evaluated_as_if_shown(context, objects),
        animated_rigs_at_rest(scene.objects if has_skeletons else (), report),
    ):
        reader = NodeReader(context, report, purpose, visibility)
        nodes = yield from reader.read(objects, NodeNames(names, sensors, needed))
    declarations = _renamed(logic.declarations, names)
    resources = dict(logic.resources)
    for old, new in zip(logic.declarations, declarations, strict=True):
        if isinstance(old.term, Receiver) and isinstance(new.term, Receiver):
            resources[new.term.key] = logic.resources[old.term.key]
    world = World((*nodes, *declarations), "z", resources=resources, gravity=_gravity(scene))
    world = replace(world, frame_rate=scene.render.fps / scene.render.fps_base)
    world = replace(world, physics=Physics.BLENDER)
    if purpose not in (Purpose.PLAY, Purpose.PUBLISH):
        world = as_imported(world)
    return from_blender(_with_models(world, scene, objects), scene, report, for_play)


def _selection(scene: Scene) -> list[Object]:
    """The selected objects, with the collision shapes and motors that belong to them."""

    def is_wanted(obj: Object) -> bool:
        own = stored(obj).node
        belongs = own.role == Role.COLLIDER.name or own.is_helper or is_part(obj)
        return obj.select_get() or (belongs and obj.parent is not None and is_wanted(obj.parent))

    return [obj for obj in scene.objects if is_wanted(obj)]


def _mentioned(logic: Logic, objects: Collection[Object]) -> set[str]:
    """The objects that something refers to by name, so that their nodes must have one."""
    declarations = (*logic.declarations, *(s for found in logic.sensors.values() for s in found))
    names = {name for found in declarations for _, _, name in values(found.term, Form.NODE)}
    for obj in objects:
        if (joint := obj.rigid_body_constraint) is not None:
            ends = (joint.object1, joint.object2)
            names.update(end.name for end in ends if end and not is_ground(end))
    return names


def _file_names(objects: Collection[Object], needed: Collection[str]) -> dict[str, str]:
    """The objects' names in their files, where Blender changed them and the user did not."""
    wishes = {
        obj.name: own.file_name
        for obj in objects
        if (own := stored(obj).node).given_name == obj.name != own.file_name
        and (own.file_name or obj.name not in needed)
    }
    # Objects with the same name in their files keep Blender's names, which may clash in turn.
    while True:
        taken = Counter(wishes.get(obj.name, obj.name) for obj in objects)
        granted = {name: wish for name, wish in wishes.items() if not wish or taken[wish] == 1}
        if len(granted) == len(wishes):
            return granted
        wishes = granted


def _renamed(found: tuple[Declaration, ...], names: Mapping[str, str]) -> tuple[Declaration, ...]:
    def rename(_term: Term, slot: Slot, value: Any) -> Any:
        return names.get(value, value) if slot.form is Form.NODE else value

    return tuple(replace(one, term=rewrite(one.term, rename)) for one in found) if names else found


def _gravity(scene: Scene) -> Vec3 | None:
    weights = scene.rigidbody_world.effector_weights if scene.rigidbody_world else None
    share = (weights.gravity * weights.all if weights else 1.0) * scene.use_gravity
    gravity = tidy3(tf.scaled(tidy3(scene.gravity[:]), share))
    return None if gravity == World(up="z").pull else gravity


def _with_models(world: World, scene: Scene, objects: Collection[Object]) -> World:
    """Add what the imported files, of which `objects` are a part, held beside their nodes."""
    wanted = set(objects)
    everything = len(wanted) == len(scene.objects)
    models = [
        stored(home).model
        for home in scene.collection.children_recursive
        if (stored(home).model.file_name or stored(home).model.last_order)
        and (everything or not wanted.isdisjoint(home.all_objects))
    ]
    return replace(
        world,
        name=models[0].file_name if len(models) == 1 else Path(bpy.data.filepath).stem,
        foreign=tuple(found for model in models for found in read_foreign(model)),
        opening_comments=tuple(c for model in models for c in lines(model.opening_comments)),
        closing_comments=tuple(c for model in models for c in lines(model.closing_comments)),
    )
