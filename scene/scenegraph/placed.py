"""Completes a set that came as a world's nodes, as with STEDEL's `Model "set.xml"`."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
from bpy.types import Context, Object

from ...io.scenegraph import kept
from ...io.scenegraph.document import XML
from ...world.diagnostics import Report
from ...world.nodes import Node
from ...world.steps import Steps
from ..stored.access import stored
from .building import key_track
from .display import choose_levels, refresh
from .instances import store_instance
from .library import GeometryLibrary


def complete_sets(
    context: Context, built: Sequence[tuple[Node, Object]], report: Report
) -> Steps[None]:
    """Key the z-up nodes' tracks, and put Alembic geometry in the place of its boxes."""
    instances, boxes = [], []
    for order, (node, obj) in enumerate(built, 1):
        if node.track is not None:
            key_track(obj, node.track.first_frame, node.track.matrices, obj.users_collection[0])
        if kept.STAND_IN in node.foreign and obj.data is not None:
            boxes += [obj, obj.data]
        elif (instance := kept.recall(node.foreign)) is not None:
            if instance.file_type == XML:  # its contents are nodes already
                instance = replace(instance, file="", file_type="")
            store_instance(obj, instance, order, "")
            stored(obj).node.foreign.clear()
            instances.append(obj)
    if instances:
        bpy.data.batch_remove(boxes)
        choose_levels(instances, "", None)
        yield from refresh(instances, GeometryLibrary(context, report, is_checked=True))
