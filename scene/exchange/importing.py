"""Adds a whole world, logic included, to a scene."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpy.types import Collection, Context

from ...world.diagnostics import Report
from ...world.model import World
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ..blender.transaction import all_or_nothing
from ..logic.writing import store_logic
from ..objects.building import Built, build_nodes
from .conventions import to_blender


def import_world(
    context: Context,
    world: World,
    report: Report,
    progress: Callable[[float], None] | None = None,
) -> Collection:
    """Add the world to the scene as a new collection: all of it, or on any error nothing."""
    assert context.scene is not None
    flat = flatten(world, report)
    report.raise_errors()
    flat = to_blender(turned(flat, "z"), context.scene)
    with importing_nodes(context, flat, report, progress) as built:
        carriers = [(node, obj) for node, obj in built.nodes if node.sensors]
        store_logic(flat, built.objects, carriers, built.collection, report)
    if flat.gravity is not None:
        context.scene.use_gravity, context.scene.gravity = True, flat.gravity
    return built.collection


@contextmanager
def importing_nodes(
    context: Context,
    flat: World,
    report: Report,
    progress: Callable[[float], None] | None = None,
    if_no_nodes: Collection | None = None,
) -> Iterator[Built]:
    """Make the objects, for the caller to store logic on. Any error takes all of it out again.

    A world without nodes gets no collection of its own if `if_no_nodes` gives one.
    """
    with all_or_nothing(context):
        if flat.nodes or if_no_nodes is None:
            built = build_nodes(context, flat, report, progress)
        else:
            built = Built(if_no_nodes, {}, [])
        yield built
        if any(node.track or node.foreign for node, _ in built.nodes):
            from ..scenegraph.placed import complete_sets  # which loads lxml

            complete_sets(context, built.nodes, report)
        report.raise_errors()
