"""Adds a whole world, logic included, to a scene."""

from collections.abc import Callable, Sequence

import bpy
from bpy.types import Context, Object

from ...world.diagnostics import Report
from ...world.model import World
from ...world.nodes import Node
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ..blender.transaction import all_or_nothing
from ..logic.writing import store_logic
from ..objects.building import build_nodes
from .conventions import to_blender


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
        from ..scenegraph.placed import complete_sets

        complete_sets(context, built, report)
