"""Checks a scene's logic: by the language's rules, and for what only Blender can get wrong."""

from collections.abc import Iterable, Mapping

from bpy.types import Object, Scene

from ...stedel.checker import check
from ...world.diagnostics import Report
from ...world.logic import behaviours as be
from ...world.logic.actions import Timer
from ...world.logic.effects import Effect, effects
from ...world.logic.expressions import TextVariable, Variable
from ...world.logic.rules import Declaration
from ...world.logic.terms import Term
from ...world.model import Definition, Statement, World
from ...world.nodes import Node, Placement
from ...world.passes.receivers import runnable
from ...world.passes.reuse import check_definition, settings_of, write_out_use
from ...world.space.bodies import Body
from ...world.space.shapes import Box, Camera, Curve, Light, Shape
from ...world.space.surface_joints import Joint
from ...world.space.transforms import ZERO
from ..looks.checking import warn_of_unseen_looks, warn_of_unseen_swaps
from ..stored.access import stored
from .geometry_limits import warn_of_geometry
from .reading import Logic

MAX_INSTANCE_DEPTH = 100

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
_STAND_INS: dict[type, Term] = {
    be.VariableSetting: Variable(),
    be.TextVariableSetting: TextVariable(),
    be.ActionSetting: Timer(),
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


def check_behaviour(definition: Definition, logic: Logic, report: Report) -> None:
    """As if it were on a box, with a thing of the right kind chosen for each setting."""
    found, around = Report(), list[Statement]([Node(be.SELF, shape=Box(), body=Body(1.0))])
    given = []
    for name, setting in settings_of(definition).items():
        if isinstance(setting, be.ChosenSetting):
            given.append(be.Given(name, setting.holding(name)))
        if isinstance(setting, be.ObjectSetting):
            around.append(Node(name, shape=Box(), body=Body(1.0)))
        elif type(setting) in _STAND_INS:
            around.append(Declaration(name, _STAND_INS[type(setting)]))
    check_definition(definition, found)
    use = Declaration("", be.Behaviour(definition.name, be.SELF, tuple(given)))
    written = write_out_use(use, definition, "", found)
    free = frozenset(
        n for n, s in settings_of(definition).items() if isinstance(s, be.LogicSetting)
    )
    check(runnable(World((*around, *written), "z", unread=free), found), found)
    report.extend(logic.problems.diagnostics)
    report.extend(found.errors)  # a warning would be about the stand-ins


def unreal_logic(scene: Scene) -> list[Object]:
    """Instances of collections that hold logic, and linked objects that do."""
    linked = [obj for obj in scene.objects if obj.library is not None and stored(obj).logic]
    return list(dict.fromkeys(instances_with_logic(scene.objects) + linked))


def instances_with_logic(objects: Iterable[Object]) -> list[Object]:
    """And those that are too deep to tell, which a run and an export refuse."""
    holds: dict[object, bool] = {None: False}

    def has_logic(obj: Object, depth: int = 1) -> bool:
        source = obj.instance_collection if obj.instance_type == "COLLECTION" else None
        if source is not None and source not in holds:
            holds[source] = False  # in case it holds itself
            holds[source] = depth > MAX_INSTANCE_DEPTH or any(
                stored(one).logic or has_logic(one, depth + 1) for one in source.all_objects
            )
        return holds[source]

    return list(filter(has_logic, objects))
