"""A world to STEDEL text, with its comments and in its order."""

from collections.abc import Iterator

from ..world.logic.behaviours import BehaviourSetting
from ..world.logic.expressions import Changeable, Condition
from ..world.logic.families import Action, Detector, Sensor
from ..world.logic.rules import Declaration, Note, Receiver
from ..world.logic.screen import ScreenPart
from ..world.logic.terms import kinds_of
from ..world.model import Definition, Fitting, Statement, World
from ..world.nodes import Node, Presence, Role
from ..world.space.bodies import Physics
from ..world.space.shapes import Model
from ..world.space.transforms import ONE, ZERO
from .shape_properties import SHAPES, stated_properties
from .term_printer import print_name, print_number, print_term, quote

_INDENT = "  "
_SHAPE_WORDS = {shape: word for word, shape in SHAPES.items()}
_BRANCH_KEYWORDS = frozenset(word.lower() for word in (*SHAPES, "Model")) | {
    *("spatialgraph", "no_children", "from", "translation", "rotation", "scale", "matrix"),
    *("hidden", "spare", "ghost", "collider"),
}
_STATEMENT_KEYWORDS = _BRANCH_KEYWORDS | {
    *("define", "sensors", "muted", "variable", "condition", "when"),
    *("behaviour", "setting", "collection", "each"),
    *(
        kind.syntax.split()[0].lower()
        for kind in kinds_of(Action, Detector, Receiver)
        if kind.syntax
    ),
}


def print_world(world: World) -> str:
    lines = [*world.opening_comments]
    if world.up == "z" or lines:
        lines.append(f"Up {world.up}")
    if world.physics is Physics.BLENDER:
        lines.append("Physics Blender")
    for statement in world.statements:
        lines += _statement(statement)
    return "\n".join([*lines, *world.closing_comments]).lstrip("\n") + "\n"


def print_declaration(declaration: Declaration) -> str:
    text = print_term(declaration.term, declaration.name)
    says_its_name = Sensor | Changeable | ScreenPart | BehaviourSetting
    needs_name = declaration.name or isinstance(declaration.term, Action | Condition)
    if needs_name and not isinstance(declaration.term, says_its_name):
        text += f" is {print_name(declaration.name)}"
    return f"Muted {text}" if declaration.muted else text


def _statement(statement: Statement) -> Iterator[str]:
    match statement:
        case Declaration():
            yield from _noted(print_declaration(statement), statement.note)
        case Fitting(node, sensors, note):
            yield from _noted(f"Sensors {print_name(node)} {_sensors(sensors)}", note)
        case Definition(name, statements, note, for_self):
            head = f"Define {print_name(name)}{' for Self' * for_self}"
            yield from _block(head, note, statements)
        case Node(children=()):
            empty = not statement.name and statement.shape is None
            yield from _noted(_head(statement) + " { no_children }" * empty, statement.note)
        case Node():
            yield from _block(_head(statement), statement.note, statement.children)


def _noted(line: str, note: Note) -> Iterator[str]:
    yield from map(_comment, note.above)
    yield f"{line}  {_comment(note.beside)}" if note.beside else line


def _comment(text: str) -> str:
    text = " ".join(text.splitlines())
    return text if text.startswith("#") or not text else f"# {text}"


def _block(head: str, note: Note, statements: tuple[Statement, ...]) -> Iterator[str]:
    yield from _noted(f"{head} {{", note)
    for statement in statements:
        for line in _statement(statement):
            yield line and _INDENT + line
    yield "}"


def _sensors(sensors: tuple[Declaration, ...]) -> str:
    return " ".join(["<", *map(print_declaration, sensors), ">"])


def _numbers(*values: float) -> str:
    return " ".join(map(print_number, values))


def _head(node: Node) -> str:
    place = node.placement
    joined = place.from_joint is not None and place.to_joint is not None
    words = (
        node.presence is not Presence.SHOWN and node.presence.value,
        node.role is not Role.BOTH and node.role.value,
        place.base is not None and f"matrix {_numbers(*place.base)}",
        joined and f"from {place.from_joint} to {place.to_joint}",
        place.translation != ZERO and f"translation {_numbers(*place.translation)}",
        place.angle != 0 and f"rotation {_numbers(*place.axis, place.angle)}",
        place.scale != ONE and f"scale {_numbers(*place.scale)}",
        "SpatialGraph",
        bool(node.sensors) and _sensors(node.sensors),
        node.name and print_name(node.name, _STATEMENT_KEYWORDS),
        node.shape is not None and _shape(node),
    )
    return " ".join(word for word in words if isinstance(word, str) and word)


def _shape(node: Node) -> str:
    if isinstance(model := node.shape, Model):
        word = f"Model {quote(model.source) if model.is_file else print_name(model.source)}"
        stated = [(print_name(name, _BRANCH_KEYWORDS), [value]) for name, value in model.values]
    else:
        word, stated = _SHAPE_WORDS[type(node.shape)], stated_properties(node)
    words = [
        part
        for name, values in stated
        for part in (name, *(quote(v) if isinstance(v, str) else print_number(v) for v in values))
    ]
    return f"{word} {{ {' '.join(words)} }}" if words else word
