"""Warns of logic that changes geometry in a way that a run cannot show, or does not feel."""

from collections.abc import Iterable

from bpy.types import Object, Scene

from ...world.diagnostics import Location, Report
from ...world.logic.effects import Effect, changed_nodes
from ...world.logic.rules import Declaration
from ..bake.fingerprints import animated_by_user
from ..bake.stretch_keys import is_resized_by_scale, needs_scale
from ..blender.keyframes import POSE_PATHS
from ..blender.modifiers import cutters_of


def warn_of_geometry(scene: Scene, declarations: Iterable[Declaration], report: Report) -> None:
    terms = [found.term for found in declarations if not found.muted]
    resized, moved = (changed_nodes(terms, how) for how in (Effect.SHAPE, Effect.POSE))
    for obj in scene.objects:
        if obj.name in resized and needs_scale(obj) and not is_resized_by_scale(obj):
            shown = "before its modifiers" if obj.type == "MESH" else "only for collisions"
            report.warn(f"it has children, so it is resized {shown}", Location(obj.name))
        for cutter in cutters_of([obj]):
            if cutter.name in resized or _movers(cutter, moved) - _movers(obj, moved):
                message = (
                    f"its Boolean cutter '{cutter.name}' moves or is resized, "
                    "but it collides as it was cut at the start"
                )
                report.warn(message, Location(obj.name))


def _movers(obj: Object | None, moved: set[str]) -> set[Object]:
    """Of the object and those above it, the ones that rules or keys move."""
    found = set()
    while obj is not None:
        if obj.name in moved or not POSE_PATHS.isdisjoint(animated_by_user(obj)):
            found.add(obj)
        obj = obj.parent
    return found
