"""Checks a scene's logic: by the language's rules, and for what only Blender can get wrong."""

from collections.abc import Iterable, Mapping

from bpy.types import Object, Scene

from ...stedel.checker import check
from ...world.diagnostics import Location, Report
from ...world.logic.effects import Effect, effects
from ...world.logic.rules import Declaration
from ...world.model import World
from ...world.nodes import Node, Placement
from ...world.passes.receivers import runnable
from ...world.space.bodies import Body
from ...world.space.shapes import Box, Camera, Curve, Light, Shape
from ...world.space.surface_joints import Joint
from ...world.space.transforms import ZERO
from ..looks.checking import warn_of_unseen_looks, warn_of_unseen_swaps
from ..stored.access import stored
from .geometry_limits import warn_of_geometry
from .reading import Logic

# The constraints that override an action which changes only this.
_CANCELLING = {
    Effect.POSITION: {"COPY_TRANSFORMS", "COPY_LOCATION", "CLAMP_TO"},
    Effect.ROTATION: {
        "COPY_TRANSFORMS",
        "COPY_ROTATION",
        "TRACK_TO",
        "DAMPED_TRACK",
        "LOCKED_TRACK",
    },
    Effect.SCALE: {"COPY_TRANSFORMS", "COPY_SCALE"},
}
_SHAPES: dict[str, Shape] = {"LIGHT": Light(), "CAMERA": Camera(), "CURVE": Curve((ZERO,))}


def sketch_nodes(
    objects: Iterable[Object], sensors: Mapping[str, tuple[Declaration, ...]]
) -> list[Node]:
    """Nodes that tell the checker what it asks, without reading a single mesh."""
    found = list(objects)
    solid = _with_ancestors(
        obj for obj in found if obj.type in ("MESH", "FONT") or obj.is_instancer
    )
    heavy = _with_ancestors(o for o in found if o.rigid_body and o.rigid_body.type == "ACTIVE")
    standing = Placement(from_joint=Joint(), to_joint=Joint())
    return [
        Node(
            obj.name,
            standing if stored(obj).node.from_joint else Placement(),
            _SHAPES.get(obj.type) or (Box() if obj in solid else None),
            body=Body(1.0) if obj in heavy else None,
            sensors=sensors.get(obj.name, ()),
        )
        for obj in found
    ]


def sketch(scene: Scene, logic: Logic) -> World:
    nodes = sketch_nodes(scene.objects, logic.sensors)
    return World((*nodes, *logic.declarations), "z", resources=logic.resources)


def _with_ancestors(objects: Iterable[Object]) -> set[Object]:
    found: set[Object] = set()
    for obj in objects:
        above: Object | None = obj
        while above is not None and above not in found:
            found.add(above)
            above = above.parent
    return found


def check_scene(scene: Scene, logic: Logic, report: Report, world: World | None = None) -> World:
    """Returns the world as it would run. Without the scene's `world`, a sketch is checked."""
    found = Report()
    flat = runnable(world or sketch(scene, logic), found)
    check(flat, found)
    # A missing object is reported as such, and not again as an unknown name.
    explained = {problem.where for problem in logic.problems.errors}
    report.extend(logic.problems.diagnostics)
    report.extend(problem for problem in found.diagnostics if problem.where not in explained)
    constrained = {obj.name: obj for obj in scene.objects if obj.constraints}
    for declaration in logic.declarations if constrained else ():
        _warn_of_constraints(declaration, constrained, report)
    warn_of_unseen_looks(scene, logic.declarations, report)
    warn_of_unseen_swaps(scene, logic.declarations, logic.sensors, report)
    warn_of_geometry(scene, logic.declarations, report)
    for obj in unreal_logic(scene):
        message = (
            "this is linked or instanced: make it real, so that its logic works and can be edited"
        )
        report.warn(message, Location(obj.name))
    return flat


def _warn_of_constraints(found: Declaration, objects: Mapping[str, Object], report: Report) -> None:
    for _, name, effect in () if found.muted else effects(found.term):
        for constraint in objects[name].constraints if name in objects else ():
            adds = getattr(constraint, "use_offset", False) or (
                getattr(constraint, "mix_mode", "REPLACE") != "REPLACE"
            )
            cancels = constraint.type in _CANCELLING.get(effect, ())
            if cancels and not adds and constraint.enabled and constraint.influence == 1:
                message = f"the constraint '{constraint.name}' applies last and cancels this motion"
                report.warn(message, found.note.where)


def unreal_logic(scene: Scene) -> list[Object]:
    """Instances of collections that hold logic, and linked objects that do."""
    holds: dict[object, bool] = {None: False}
    found = []
    for obj in scene.objects:
        source = obj.instance_collection if obj.instance_type == "COLLECTION" else None
        if source is not None and source not in holds:
            holds[source] = any(stored(member).logic for member in source.all_objects)
        if holds[source] or (obj.library is not None and stored(obj).logic):
            found.append(obj)
    return found
