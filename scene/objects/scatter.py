"""Reads what geometry nodes, hair, vertices and faces instance."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Object

from ...world.diagnostics import InputError, Location
from ...world.nodes import Node, Role
from .placements import placement_of

MAX_INSTANCED = 1_000_000  # nodes that all instances together may add


def scatters(obj: Object) -> bool:
    return obj.instance_type in ("VERTS", "FACES") or any(
        modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers
    )


def is_repeated(obj: Object) -> bool:
    """Whether its parent's vertices or faces repeat it. A render then omits the object itself."""
    return obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES")


def too_many(holder: Object) -> InputError:
    message = f"the instances add up to more than {MAX_INSTANCED:,} objects"
    return InputError(message, Location(holder.name))


def read_scattered(
    depsgraph: Depsgraph, read: Callable[[Object], Node], with_hair: bool
) -> dict[Object, list[Node]]:
    """The instances of each object, in its own axes. `read` gives a bare node of one's shape.

    Hair is seen only, since a lawn of it would stop the visitor.
    """
    nodes: defaultdict[Object, list[Node]] = defaultdict(list)
    known: dict[int, Node] = {}
    count = 0
    for found in depsgraph.object_instances:
        source: Any = found.object
        holder: Any = found.parent
        if holder is None or holder.instance_type == "COLLECTION":
            continue
        is_hair = found.particle_system is not None
        if is_hair and not (with_hair and _stays(found.particle_system)):
            continue
        # A curve or text comes again as a mesh: among the instances, or as an instance of itself.
        if source.type not in ("MESH", "LIGHT") or (
            source.original == holder.original and _is_own_surface(found)
        ):
            continue
        if (count := count + 1) > MAX_INSTANCED:
            raise too_many(holder)
        key = hash((source.data.as_pointer(), source.original))
        if key not in known:
            known[key] = read(source)
        matrix = np.array(holder.matrix_world.inverted_safe() @ found.matrix_world, np.float64)
        node, role = known[key], Role.SURFACE if is_hair else Role.BOTH
        if node.shape is not None:
            nodes[holder.original].append(
                Node("", placement_of(matrix), node.shape, node.color, role)
            )
    return nodes


def _stays(system: Any) -> bool:
    return bool(system.settings.type == "HAIR" or system.settings.physics_type == "NO")


def _is_own_surface(found: Any) -> bool:
    """An instance's id has one number for each level of instancing, and then the largest int."""
    return bool(found.parent.type != "MESH" and found.persistent_id[1] == 2**31 - 1)


@contextmanager
def evaluated_as_if_shown(context: Context, objects: Iterable[Object]) -> Iterator[None]:
    """Have Blender work out the modifiers and instances of hidden and instanced objects too.

    It lists the instances of an instanced object only under the outermost instancer, so each is
    put in the scene itself for the while.
    """
    scene, layer = context.scene, context.view_layer
    assert scene is not None and layer is not None
    wanted = [
        obj
        for obj in _with_members(objects)
        if (obj.modifiers or scatters(obj) or is_repeated(obj))
        and not obj.visible_get(view_layer=layer)
    ]
    with ExitStack() as undo:
        if wanted:
            undo.callback(layer.update)
            home = bpy.data.collections.new("Worldcue")
            undo.callback(bpy.data.collections.remove, home)
            scene.collection.children.link(home)
            for obj in wanted:
                home.objects.link(obj)
            for obj in wanted:
                if obj.hide_viewport:
                    obj.hide_viewport = False
                    undo.callback(setattr, obj, "hide_viewport", True)
                if obj.hide_get(view_layer=layer):
                    obj.hide_set(False, view_layer=layer)
                    undo.callback(obj.hide_set, True, view_layer=layer)
        yield


def _with_members(objects: Iterable[Object]) -> list[Object]:
    """The objects, and those of the collections that they instance, at any depth."""
    found = list(objects)
    seen = set()
    for obj in found:
        source = obj.instance_collection if obj.instance_type == "COLLECTION" else None
        if source is not None and source not in seen:
            seen.add(source)
            found += source.all_objects
    return list(dict.fromkeys(found))
