"""Whole worlds, logic included, into a scene and out of one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Context, Object, Scene

from ..world import transforms as tf
from ..world.axes import turned
from ..world.bodies import Physics
from ..world.contacts import as_imported
from ..world.diagnostics import Report
from ..world.model import World
from ..world.nodes import Node, Role
from ..world.rules import Declaration, Receiver
from ..world.scopes import flatten
from ..world.terms import Form, Slot, Term, rewrite, values
from ..world.transforms import Vec3
from .armatures import animated_rigs_at_rest
from .bodies import is_part
from .build import build_nodes
from .exact import tidy3
from .joints import is_ground
from .logic import Logic, read_logic, store_logic
from .read import Naming, NodeReader, Purpose
from .remarks import lines, read_foreign
from .scatter import evaluated_as_if_shown
from .stored import stored
from .units import from_blender, to_blender
from .visibility import Visibility


def import_world(
    context: Context,
    world: World,
    report: Report,
    progress: Callable[[float], None] | None = None,
) -> bpy.types.Collection:
    """Add the world to the scene as a new collection: all of it, or on any error nothing."""
    assert context.scene is not None
    flat = flatten(world, report)
    report.raise_errors()
    flat = to_blender(turned(flat, "z"), context.scene)
    with all_or_nothing(context):
        built = build_nodes(context, flat, report, progress)
        carriers = [(node, obj) for node, obj in built.nodes if node.sensors]
        store_logic(flat, built.objects, carriers, built.collection, report)
        finish_sets(context, built.nodes, report)
        report.raise_errors()
        if flat.gravity is not None:
            context.scene.use_gravity, context.scene.gravity = True, flat.gravity
    return built.collection


def finish_sets(context: Context, built: Sequence[tuple[Node, Object]], report: Report) -> None:
    """Add the animation and geometry of any ScenegraphXML set among the nodes."""
    if any(node.track or node.foreign for node, _ in built):
        from .scenegraph.placed import complete_sets

        complete_sets(context, built, report)


@contextmanager
def all_or_nothing(context: Context) -> Iterator[None]:
    """If the block fails, every data-block that it made goes, and physics is as it was."""
    scene = context.scene
    assert scene is not None
    before = {block.session_uid for block in _blocks()}
    had_physics = scene.rigidbody_world is not None
    gravity = scene.use_gravity, scene.gravity[:]
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for block in _blocks() if block.session_uid not in before])
        if scene.rigidbody_world is not None and not had_physics:
            bpy.ops.rigidbody.world_remove()
        scene.use_gravity, scene.gravity = gravity
        raise


def _blocks() -> Iterator[ID]:
    for kind in bpy.data.bl_rna.properties:
        # A shape key goes with its mesh, and cannot be removed by itself.
        if kind.type == "COLLECTION" and kind.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, kind.identifier)


def read_scene(
    context: Context,
    report: Report,
    purpose: Purpose = Purpose.EXPORT,
    selected_only: bool = False,
    logic: Logic | None = None,
) -> World:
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
        nodes = reader.read(objects, Naming(names, sensors, needed))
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
    """The objects that cannot do without a name."""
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
    # Where two want one name, both keep Blender's, which may in turn be one that a third wants.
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
