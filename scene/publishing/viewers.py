"""Lists what Blender does for rules in Play, and a glTF viewer will not."""

from collections import defaultdict
from typing import Any

import bpy

from ...io.web import survey
from ...world.diagnostics import Location, Report
from ...world.logic.actions import Animate
from ...world.logic.effects import Effect, changed_nodes
from ...world.logic.terms import Term, descend
from ...world.model import World
from ..blender.compat import action_curves
from ..exchange.played import animatable_blocks


def list_viewer_differences(scene: Any, world: World, report: Report) -> None:
    terms = [term for found, _ in survey.declarations(world) for term in descend(found.term)]
    _list_rigging(scene, terms, report)
    _list_mixed_axes(scene, terms, report)


def _list_rigging(scene: Any, terms: list[Term], report: Report) -> None:
    """In Play, Blender's constraints and drivers answer what rules move. No viewer has them."""
    names = changed_nodes(terms, Effect.POSE)
    moved = {obj for obj in scene.objects if obj.name in names}
    for obj in scene.objects if moved else ():
        for constraint in obj.constraints if obj in moved else ():
            if constraint.enabled and constraint.influence:
                message = f"its constraint '{constraint.name}' does not hold when rules move it"
                report.warn(message, Location(obj.name))
        animated = (block.animation_data for block in animatable_blocks(obj))
        drivers = (c.driver for data in animated if data for c in data.drivers if not c.mute)
        read = {t.id for driver in drivers for found in driver.variables for t in found.targets}
        for name in sorted(target.name for target in read & moved):
            report.warn(f"its driver does not follow what rules do to '{name}'", Location(obj.name))


def _list_mixed_axes(scene: Any, terms: list[Term], report: Report) -> None:
    """In Play an Action sets the axes that it keys. In glTF it sets the whole of a property."""
    axes = defaultdict[tuple[str, str], defaultdict[str, set[int]]](lambda: defaultdict(set))
    for term in (found for found in terms if isinstance(found, Animate)):
        obj, action = scene.objects.get(term.node), bpy.data.actions.get(term.clip)
        if obj is None or action is None:
            continue
        for curve in action_curves(action, obj):
            axes[term.node, curve.data_path][term.clip].add(curve.array_index)
    for (name, path), keyed in axes.items():
        if len(set(map(frozenset, keyed.values()))) > 1:
            message = f"its Actions key different axes of '{path}', and each resets the others"
            report.warn(message, Location(name))
