"""Gives each instance of a collection with logic objects of its own, for a run or an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Object

from ...world.diagnostics import InputError, Location
from ...world.logic.actions import Animate
from ...world.logic.behaviours import AnimationSetting
from ...world.nodes import Presence
from ..bake.records import made_record
from ..bake.removal import unbaked_copy
from ..blender.journal import Journal
from ..logic.checking import MAX_INSTANCE_DEPTH, instances_with_logic
from ..objects.twins import point_at_twins, stand_on
from ..objects.visibility import HIDING, in_shown_collections, shown_members
from ..stored.access import stored

MAX_COPIES = 20_000
_ANIMATING = (Animate.__name__, AnimationSetting.__name__)


@contextmanager
def with_real_instances(context: Context) -> Iterator[None]:
    journal = Journal()
    try:
        realize_instances(context, journal)
        yield
    finally:
        journal.restore()
        assert context.view_layer is not None
        context.view_layer.update()


def realize_instances(context: Any, journal: Journal) -> None:
    """Until the journal is restored. An instance's name goes before its objects' and items'."""
    instancers = sorted(instances_with_logic(context.scene.objects), key=lambda obj: obj.name)
    _refuse_too_many(instancers)
    layer = context.view_layer
    unseen = set(instancers) - in_shown_collections(layer) if instancers else set()
    for instancer in instancers:
        own = stored(instancer).node
        is_hidden = instancer in unseen or instancer.hide_get() or instancer.hide_viewport
        # Blender hides an instance whole, but a parent alone.
        if (is_hidden or instancer.hide_render) and own.presence == Presence.SHOWN.name:
            journal.defer(partial(setattr, own, "presence", own.presence))
            own.presence = Presence.HIDDEN.name
        instancers += instances_with_logic(_realize(context, instancer, journal))
    if instancers:
        context.view_layer.update()


def _refuse_too_many(instancers: list[Object]) -> None:
    sizes: dict[Any, int] = {}

    def size(instancer: Any, depth: int = 1) -> int:
        if depth > MAX_INSTANCE_DEPTH:
            message = f"this instance is nested more than {MAX_INSTANCE_DEPTH} deep"
            raise InputError(message, Location(instancer.name))
        if (source := instancer.instance_collection) not in sizes:
            sizes[source] = MAX_COPIES  # in case it holds itself
            inner = instances_with_logic(source.all_objects)
            sizes[source] = len(source.all_objects) + sum(size(one, depth + 1) for one in inner)
        return sizes[source]

    if sum(map(size, instancers)) > MAX_COPIES:
        message = f"the instances with logic hold more than {MAX_COPIES:,} objects"
        raise InputError(message, Location(max(instancers, key=size).name))


def _realize(context: Any, instancer: Any, journal: Journal) -> list[Object]:
    source, home = instancer.instance_collection, context.scene.collection
    is_selected = instancer.select_get()
    originals = [obj for obj in source.all_objects if not made_record(obj)]
    copies = {obj: _copy(obj, instancer.name, journal) for obj in originals}
    twins: dict[Any, Any] = dict(copies)
    rows = [row for obj in originals for item in stored(obj).logic for row in item.terms]
    for served in {row.each for row in rows} - {None}:
        if inside := [copies[obj] for obj in served.all_objects if obj in copies]:
            twins[served] = bpy.data.collections.new(f"{instancer.name}.{served.name}")
            journal.defer(partial(bpy.data.collections.remove, twins[served]))
            for copy in inside:
                twins[served].objects.link(copy)
    plays_actions = any(row.kind in _ANIMATING for row in rows)
    shown = {flag: set(shown_members(source, flag)) for flag in HIDING}
    for obj, copy in copies.items():
        point_at_twins(copy, twins)
        if plays_actions and getattr(copy.data, "shape_keys", None):
            journal.created.append(data := unbaked_copy(copy.data))
            copy.data = data
        for flag in (flag for flag in HIDING if obj not in shown[flag]):
            setattr(copy, flag, True)
        home.objects.link(copy)
        journal.defer(partial(home.objects.unlink, copy))
        if is_selected:
            copy.select_set(True)
    stand_on(instancer, twins)
    journal.set_up(instancer, "instance_type", "NONE")
    return list(copies.values())


def _copy(obj: Object, scope: str, journal: Journal) -> Any:
    journal.created.append(copy := unbaked_copy(obj))
    name = f"{scope}.{obj.name}"
    if (baked := bpy.data.objects.get((name, None))) and made_record(baked):
        journal.defer(partial(setattr, baked, "name", name))  # inputs go by the name
        journal.defer(partial(setattr, copy, "name", obj.name))
        baked.name = f"{name}~"
    copy.name = name
    for item in (item for item in stored(copy).logic if item.name):
        item.name = f"{scope}.{item.name}"
    journal.defer(partial(forget_logic, copy))  # for a bake, which keeps the copy
    return copy


def forget_logic(obj: Object) -> None:
    stored(obj).logic.clear()
    stored(obj).property_unset("keeper")
