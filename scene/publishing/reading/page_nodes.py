"""Which of a world's nodes a page draws, from which objects, and which of them never change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Object

from ....world.diagnostics import Report
from ....world.logic.effects import Effect
from ....world.model import World
from ....world.nodes import Node, Presence, local_matrix, walk
from ....world.passes.outfits import dresses_by_node
from ....world.space.transforms import Array
from ...blender.units import metres_per_unit
from ...logic.reading import Logic
from ...objects.visibility import Sight, Visibility, in_shown_collections

_MOVING = Effect.POSE | Effect.VELOCITY | Effect.PARENT


@dataclass(eq=False)
class PageNode:
    """A node of the world, at the start."""

    number: int
    node: Node
    parent: "PageNode | None"
    obj: Any  # or None, for a node that was made up
    local: Array  # in metres
    matrix: Array  # in the world, in the scene's units
    is_drawn: bool = False  # now, or once a rule shows it
    is_there: bool = True  # at the start
    is_moved: bool = False  # by a rule or by the physics
    is_in_place: bool = True  # for good, though it may come and go
    is_still: bool = True  # always in its place, and always seen
    is_restyled: bool = False
    is_dressed: bool = False
    is_written: bool = False
    is_only_reflected: bool = False  # hidden to the run, though it gives light and shadow
    hiding_keys: tuple[str, ...] = ()  # its visibility properties that are animated


def read_page_nodes(context: Context, world: World, logic: Logic) -> list[PageNode]:
    """In the order of `walk`, of a world that was read as Play reads it."""
    scene, layer = context.scene, context.view_layer
    assert scene is not None and layer is not None
    visibility, unit = Visibility(layer, logic, True, Report()), metres_per_unit(scene)
    moved, switched = world.nodes_changed(_MOVING), world.nodes_changed(Effect.PRESENCE)
    resized, restyled = world.nodes_changed(Effect.SHAPE), world.nodes_changed(Effect.LOOK)
    written, dresses = world.nodes_changed(Effect.TEXT), dresses_by_node(world)
    rendered = in_shown_collections(layer)
    page_nodes: list[PageNode] = []
    for page_node, sight in _with_objects(world, scene, visibility):
        node, above = page_node.node, page_node.parent
        page_node.matrix[:3, 3] /= unit
        page_node.matrix = above.matrix @ page_node.matrix if above else page_node.matrix
        has_mass = node.body is not None and node.body.mass is not None
        page_node.is_moved = node.name in moved or has_mass or bool(above and above.is_moved)
        page_node.is_restyled = node.name in restyled
        page_node.is_dressed = bool(dresses[page_node.number])
        page_node.is_written = node.name in written
        page_node.is_there = node.presence is Presence.SHOWN and (above is None or above.is_there)
        page_node.hiding_keys = visibility.keyed(page_node.obj) if page_node.obj else ()
        is_switched = any(found.node.name in switched for found in lineage(page_node))
        # What Blender hides, though not its children, is a node that is there and has no shape.
        may_show = sight is Sight.HIDDEN and node.presence is not Presence.SHOWN
        page_node.is_drawn = (sight in (Sight.SHOWN, Sight.IN_COPIES) or may_show) and (
            page_node.is_there or is_switched
        )
        page_node.is_only_reflected = page_node.obj in rendered and _is_only_reflected(
            page_node.obj
        )
        page_node.is_drawn |= page_node.is_only_reflected
        page_node.is_in_place = not (
            page_node.is_moved or node.name in resized or any(map(_has_motion, lineage(page_node)))
        )
        page_node.is_still = page_node.is_in_place and not (
            is_switched
            or page_node.is_written
            or any(found.hiding_keys for found in lineage(page_node))
        )
        page_nodes.append(page_node)
    return page_nodes


def _is_only_reflected(obj: Any) -> bool:
    """As a glowing panel that lights a scene from outside the picture often is."""
    is_helper = obj.type == "LIGHT" or obj.display_type in ("WIRE", "BOUNDS")
    is_met = obj.visible_diffuse or obj.visible_glossy
    return bool(is_met and not (is_helper or obj.hide_render or obj.visible_camera))


def _has_motion(page_node: PageNode) -> bool:
    track = page_node.node.track
    return track is not None and len(track.matrices) > 1


def lineage(page_node: PageNode | None) -> Iterator[PageNode]:
    while page_node is not None:
        yield page_node
        page_node = page_node.parent


def _with_objects(
    world: World, scene: Any, visibility: Visibility
) -> Iterator[tuple[PageNode, Sight | None]]:
    own = {obj.name: obj for obj in scene.objects}
    instanced: dict[bpy.types.Collection, dict[str, tuple[Object, Sight]]] = {}
    made: list[PageNode] = []
    offered: list[dict[str, tuple[Object, Sight]]] = []  # to the nodes below each node
    for number, (node, parent) in enumerate(walk(world.nodes)):
        above, names = (made[parent], offered[parent]) if parent >= 0 else (None, {})
        obj, sight = names.get(node.note.where.file, (None, None))
        if node.name in own:
            obj, sight = own[node.name], visibility.of(own[node.name])
        if obj and obj.instance_type == "COLLECTION" and (source := obj.instance_collection):
            if source not in instanced:
                sights = visibility.of_members(source)
                instanced[source] = {found.name: (found, seen) for found, seen in sights.items()}
            names = names | instanced[source] if names else instanced[source]
        local = local_matrix(node, above.node if above else None, "z")
        local = local if node.track is None else node.track.matrices[0]
        made.append(PageNode(number, node, above, obj, local, local.copy()))
        offered.append(names)
        yield made[-1], sight
