"""Makes linked and instanced collections real, so that each copy's logic can be edited."""

from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ..logic.checking import unreal_logic
from ..objects.twins import point_at_twins, stand_on
from ..stored.access import stored
from .inventory import invalidate


def make_real(context: Any, only_selected: bool = False) -> None:
    scene: Scene = context.scene
    chosen = {context.active_object, *context.selected_objects}
    spared = set(scene.objects) - chosen if only_selected else set()
    for collection in scene.collection.children_recursive:
        linked = [obj for obj in collection.objects if obj.library and obj not in spared]
        if collection.library is not None and any(stored(obj).logic for obj in linked):
            _localize(collection)
    for obj in unreal_logic(scene):
        if obj.library is not None and obj not in spared:
            obj.make_local()
    while instances := [
        o for o in unreal_logic(scene) if o.instance_collection and o not in spared
    ]:
        for instance in instances:
            _realize(instance, scene)
    invalidate()


def _localize(collection: Collection) -> None:
    """Replace a linked collection by a local copy. Its meshes and materials stay linked."""
    pairs: dict[Any, Any] = {}
    _copy_tree(collection, collection.name, pairs)
    _remap(pairs)
    collection.user_remap(pairs[collection])


def _realize(instance: Any, scene: Any) -> None:
    """Replace a collection instance by copies of its objects, with its Empty as their parent."""
    source, pairs = instance.instance_collection, dict[Any, Any]()
    homes = [home for home in instance.users_collection if home.library is None]
    (homes[0] if homes else scene.collection).children.link(
        _copy_tree(source, instance.name, pairs)
    )
    _remap(pairs)
    stand_on(instance, pairs)
    instance.instance_type, instance.instance_collection = "NONE", None


def _copy_tree(source: Collection, name: str, pairs: dict[Any, Any]) -> Collection:
    collection = pairs[source] = bpy.data.collections.new(name)
    stored(collection).model.root = stored(source).model.root
    for obj in source.objects:
        if obj not in pairs:
            pairs[obj] = obj.copy()
        collection.objects.link(pairs[obj])
    for child in source.children:
        collection.children.link(pairs.get(child) or _copy_tree(child, child.name, pairs))
    return collection


def _remap(pairs: dict[Any, Any]) -> None:
    """Make the copies point at each other where the originals did."""
    for copy in (found for found in pairs.values() if isinstance(found, Object)):
        point_at_twins(copy, pairs)
