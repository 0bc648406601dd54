"""Adds a whole world, logic included, to a scene."""

from collections.abc import Callable

from bpy.types import Collection, Context

from ...world.diagnostics import Report
from ...world.model import World
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ...world.steps import Step, Steps, within
from ..blender.transaction import all_or_nothing
from ..logic.writing import store_logic
from ..objects.building import Built, build_nodes
from .conventions import to_blender


def import_world(context: Context, world: World, report: Report) -> Steps[Collection]:
    """Add the world to the scene as a new collection: all of it, or on any error nothing."""
    assert context.scene is not None
    flat = flatten(world, report)
    report.raise_errors()
    flat = to_blender(turned(flat, "z"), context.scene)

    def store(built: Built) -> None:
        carriers = [(node, obj) for node, obj in built.nodes if node.sensors]
        store_logic(flat, built.objects, carriers, built.collection, report)

    built = yield from import_nodes(context, flat, report, store)
    if flat.gravity is not None:
        context.scene.use_gravity, context.scene.gravity = True, flat.gravity
    return built.collection


def import_nodes(
    context: Context,
    flat: World,
    report: Report,
    store: Callable[[Built], None],
    if_no_nodes: Collection | None = None,
) -> Steps[Built]:
    """Make the objects, and have `store` put logic on them. Any error takes all of it out again.

    A world without nodes gets no collection of its own if `if_no_nodes` gives one.
    """
    with all_or_nothing(context):
        if flat.nodes or if_no_nodes is None:
            built = yield from within(0, 0.6, build_nodes(context, flat, report))
        else:
            built = Built(if_no_nodes, {}, [])
        yield Step("Storing rules", 0.6)
        store(built)
        if any(node.track or node.foreign for node, _ in built.nodes):
            from ..scenegraph.placed import complete_sets  # which loads lxml

            yield from within(0.9, 1, complete_sets(context, built.nodes, report))
        report.raise_errors()
        yield Step("Storing rules", 1)  # the last chance to stop
    return built
