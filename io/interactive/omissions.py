"""Everything that an interactive glTF lacks, or does otherwise than Play, by rule and by name."""

from collections.abc import Iterator

from ...world.diagnostics import Report
from ...world.logic import screen
from ...world.logic.expressions import Changeable
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.sensors import DragSensor, TouchSensor
from ...world.logic.triggers import Touch
from ...world.model import World
from ...world.nodes import Role, walk
from ...world.passes.outfits import materials_by_name
from ...world.program import Program, is_solid
from ..web import survey
from ..web.assets import media_type
from ..web.omissions import list_undrawn
from ..web.picture import Picture
from ..web.x3d.nodes import Target
from .choice.kinds import SILENT
from .choice.plan import Plan, actions_of

IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp")


def list_omissions(world: World, plan: Plan, reasons: dict[int, str], report: Report) -> None:
    """Of a flat world. `reasons` has why each rule is left out, by its number."""
    carried = {rule.number for rule in plan.rules}
    for number, rule in plan.program.rules.items():
        # In a .blend, its place names it as the list does, where one rule may stand for many.
        name = f"rule {number}" if rule.where.line else "it"
        silent = " and ".join(_silent_parts(plan.program, number))
        if number in reasons and rule.copy is None:
            report.warn(f"{name} is left out: {reasons[number]}", rule.where)
        elif silent and number in carried:
            report.warn(f"{name} plays without its {silent}", rule.where)
        elif silent and rule.copy is None:
            report.warn(f"{name} is left out: glTF has no {silent}", rule.where)
    for name, node in plan.program.touch_sensors.items():
        below = [
            found
            for found, _ in walk([plan.program.nodes[node]])
            if is_solid(found) or found.role is Role.SURFACE
        ]
        if below and all(found.role is Role.COLLIDER for found in below):
            message = f"the touch sensor '{name}' cannot be clicked, since nothing of it is drawn"
            report.warn(message, plan.program.nodes[node].note.where)
    for found, _ in survey.declarations(world):
        for message in () if found.muted else _of_declaration(found, plan):
            report.warn(message, found.note.where)


def list_unshown(world: World, picture: Picture | None, report: Report) -> None:
    """Of its objects. A picture comes from Blender."""
    nodes = [node for node, _ in walk(world.nodes)]
    for node in survey.bodies(world):
        name = f"'{node.name}'" if node.name else "an unnamed node"
        report.warn(f"the body {name} does not fall or get pushed", node.note.where)
    for node in (nodes[aim["node"]] for aim in (picture.settings["aims"] if picture else ())):
        report.warn("its tracking constraint does not follow what rules move", node.note.where)
    list_undrawn(world, Target.PAGE, report)
    if picture is None:
        for texture in (t for found in materials_by_name(world).values() for t in found.textures):
            if (kind := media_type(texture)) and kind not in IMAGE_TYPES:
                report.warn(f"the texture {texture.name} is left out: glTF has no {kind}")


def _silent_parts(program: Program, number: int) -> list[str]:
    kinds = {type(program.actions[a].term) for a in actions_of(program, program.rules[number])}
    return [word for kind, word in SILENT.items() if kind in kinds]


def _of_declaration(found: Declaration, plan: Plan) -> Iterator[str]:
    name, term = found.name, found.term
    match term:
        case screen.ScreenPart() if Touch(name) in plan.listeners:
            yield f"the {term.noun} '{name}' is not shown; a host can send the event 'Touch {name}'"
        case screen.ScreenPart():
            yield f"the {term.noun} '{name}' is not shown"
        case screen.ScreenTheme():
            yield "the screen's theme is not shown"
        case screen.PageSettings():
            yield "no visit is resumed, and no host page is answered"
        case Receiver(url):
            yield f"the receiver {url} is not exported"
        case DragSensor():
            yield f"the drag sensor '{name}' cannot be dragged"
        case TouchSensor(highlight=True):
            yield f"the touch sensor '{name}' has no highlight"
        case Changeable():
            yield from [f"the variable '{name}' is not shown"] * term.shown
            yield from [f"the variable '{name}' is not saved"] * term.saved
