"""STEDEL text to a world."""

from collections import deque
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ..world.diagnostics import Location, Report, suggest
from ..world.logic.families import Expression
from ..world.logic.rules import Declaration, Note
from ..world.model import Definition, Fitting, Statement, World
from ..world.nodes import Node, Placement, Presence, Role
from ..world.passes.reuse import with_typed_uses
from ..world.space.bodies import Physics
from ..world.space.shapes import Model
from ..world.space.transforms import Up
from . import shape_properties
from .feeder import Branch, first_token, read_statements
from .term_builder import TermBuilder, keywords, subtrees
from .tokens import Source, scan

_ANCHORS = ("up", "physics", "node", "definition", "fitting", "declaration")
_SHAPES = {name.lower(): shape for name, shape in shape_properties.SHAPES.items()}


def parse(text: str, file: str, report: Report) -> World:
    """Every syntax error goes to `report`; the world has the statements that could be read."""
    source = scan(text, file)
    forest = read_statements(source, report)
    builder = _WorldBuilder(source, report)
    builder.find_definitions(forest.statements)
    closing = builder.place_comments(forest.statements)
    up: Up = "y"
    physics = Physics.PLAIN
    opening: tuple[str, ...] = ()
    statements = []
    for tree in forest.statements:
        if tree.data == "statement":
            statements.append(builder.statement(tree))
            continue
        if tree.data == "up":
            up = builder.up(tree)
        else:
            physics = builder.physics(tree)
        note = builder.note(tree)
        opening += (*note.above, *filter(None, [note.beside]))
    return World(
        with_typed_uses(tuple(statements), {}),
        up,
        PurePath(file).stem,
        opening_comments=opening,
        closing_comments=closing,
        unread=frozenset(forest.unread),
        physics=physics,
    )


def parse_expression(text: str, report: Report) -> Expression:
    return TermBuilder(scan("", ""), report).expression_in(text, Location())


def parse_values(text: str, report: Report) -> tuple[Expression, ...]:
    """Expressions with commas between them."""
    return TermBuilder(scan("", ""), report).expressions_in(text, Location(), "field_choices")


def parse_message(text: str, report: Report) -> tuple[Expression, ...]:
    return TermBuilder(scan("", ""), report).message(text, Location())


class _WorldBuilder(TermBuilder):
    def __init__(self, source: Source, report: Report) -> None:
        super().__init__(source, report)
        self.notes: dict[int, Note] = {}  # by the id of a tree
        self.defined: set[str] = set()

    def find_definitions(self, statements: list[Branch]) -> None:
        found = (inner for tree in statements for inner in tree.find_data("definition"))
        self.defined = {self.name(subtrees(tree)[0]) for tree in found}
        self.names.clear()

    def place_comments(self, statements: list[Branch]) -> tuple[str, ...]:
        """Give each comment to the statement or node that it is beside, or else to the next."""
        trees = (found for tree in statements for found in tree.iter_subtrees())
        anchors = [tree for tree in trees if tree.data in _ANCHORS]
        anchors.sort(key=lambda tree: first_token(tree).start_pos or 0)
        lines = [first_token(tree).line or 0 for tree in anchors]
        comments = deque(self.source.comments)
        for tree, line, next_line in zip(anchors, lines, [*lines[1:], 1 << 60], strict=False):
            above, beside = [], ""
            while comments and comments[0].line < line:
                above.append(comments.popleft().text)
            if comments and not comments[0].alone and comments[0].line < next_line:
                beside = comments.popleft().text
            self.notes[id(tree)] = Note(self.where(tree), tuple(above), beside)
        while comments and not comments[-1].text:
            comments.pop()
        return tuple(comment.text for comment in comments)

    def note(self, tree: Branch) -> Note:
        """Takes the names that were read since the last note."""
        names, self.names = tuple(self.names), []
        return replace(self.notes.get(id(tree)) or Note(self.where(tree)), names=names)

    def up(self, tree: Branch) -> Up:
        axis = keywords(tree)[1]
        if axis not in ("y", "z"):
            self.report.error("'Up' must be followed by y or z", self.where(tree))
        return "z" if axis == "z" else "y"

    def physics(self, tree: Branch) -> Physics:
        try:
            return Physics(keywords(tree)[1])
        except ValueError:
            self.report.error("'Physics' must be followed by Blender or plain", self.where(tree))
            return Physics.PLAIN

    def statement(self, statement: Branch) -> Statement:
        (tree,) = subtrees(statement)
        if tree.data == "node":
            return self.node(tree)
        if tree.data == "declaration":
            return self.declaration(tree)
        name, note = self.name(subtrees(tree)[0]), self.note(tree)
        if tree.data == "fitting":
            return Fitting(name, self.sensors(tree), note)
        inner = tuple(map(self.statement, subtrees(tree, "statement")))
        return Definition(name, inner, note, for_self="self" in keywords(tree))

    def declaration(self, tree: Branch) -> Declaration:
        body = subtrees(tree)[0]
        term = self.term(body)
        names = subtrees(tree, "name") or subtrees(body, "name")
        name = self.name(names[0]) if names else ""
        return Declaration(name, term, keywords(tree)[:1] == ["muted"], self.note(tree))

    def sensors(self, tree: Branch) -> tuple[Declaration, ...]:
        lists = subtrees(tree, "sensors")
        return tuple(self.declaration(sensor) for found in lists for sensor in subtrees(found))

    def node(self, tree: Branch) -> Node:
        node = Node(sensors=self.sensors(tree))
        seen: set[str] = set()
        for child in subtrees(tree, "placing", "name", "shape", "properties"):
            if child.data == "placing":
                if (word := keywords(child)[0]) in seen:
                    self.report.error(f"'{word}' is given twice", self.where(child))
                seen.add(word)
                node = self.placed(node, word, subtrees(child))
            elif child.data == "name":
                node = replace(node, name=self.name(child))
            elif child.data == "shape":
                node = replace(node, shape=self.shape(child))
            else:
                node = self.with_properties(node, subtrees(child))
        note = self.note(tree)
        below = [child for found in subtrees(tree, "branches") for child in subtrees(found)]
        return replace(node, note=note, children=tuple(map(self.node, below)))

    def placed(self, node: Node, word: str, parts: list[Branch]) -> Node:
        place: Placement = node.placement
        match word:
            case "hidden" | "spare":
                return replace(node, presence=Presence(word))
            case "ghost" | "collider":
                return replace(node, role=Role(word))
            case "from":
                place = replace(place, from_joint=self.joint(parts[0]))
                place = replace(place, to_joint=self.joint(parts[1]))
            case "translation":
                place = replace(place, translation=self.vector(parts[0]))
            case "scale":
                place = replace(place, scale=self.vector(parts[0]))
            case "rotation":
                place = replace(place, axis=self.vector(parts[0]), angle=self.number(parts[1]))
                if place.angle and not any(place.axis):
                    self.report.error("a rotation needs an axis", self.where(parts[0]))
            case _:
                numbers = (found for part in parts for found in subtrees(part) or [part])
                place = replace(place, base=tuple(map(self.number, numbers)))
        return replace(node, placement=place)

    def shape(self, tree: Branch) -> Any:
        for name in subtrees(tree):
            source = self.name(name)
            may_be_file = first_token(name).type == "STRING" and "." in source
            return Model(source, may_be_file and source not in self.defined)
        return _SHAPES[keywords(tree)[0]]()

    def with_properties(self, node: Node, words: list[Branch]) -> Node:
        groups: list[tuple[Branch, list[Any]]] = []
        for word in words:
            is_text = first_token(word).type == "STRING" and not isinstance(node.shape, Model)
            if not groups or (word.data == "name" and not is_text):
                groups.append((word, []))
            else:
                groups[-1][1].append(self.name(word) if is_text else self.number(word))
        seen: set[str] = set()
        for word, values in groups:
            name = self.name(word)
            name = name if isinstance(node.shape, Model) else name.lower()
            if fault := f"'{name}' is given twice" if name in seen else _fault(node, name, values):
                self.report.error(fault, self.where(word))
            elif isinstance(model := node.shape, Model):
                node = replace(
                    node, shape=replace(model, values=(*model.values, (name, values[0])))
                )
            else:
                node = shape_properties.with_property(node, name, values)
            seen.add(name)
        return node


def _fault(node: Node, name: str, values: list[Any]) -> str:
    is_model = isinstance(node.shape, Model)
    known = {name: 1} if is_model else shape_properties.properties_of(node.shape)
    if name not in known:
        return f"this shape has no '{name}'{suggest(name, known)}"
    count, texts = known[name], sum(isinstance(value, str) for value in values)
    if count == shape_properties.ONE_TEXT:
        return "" if texts == len(values) == 1 else f"'{name}' takes one text in quotes"
    if count == shape_properties.ANY_POINTS:
        return f"'{name}' takes three numbers for each point" if texts or len(values) % 3 else ""
    if texts or len(values) != count:
        return f"'{name}' takes {count} number{'' if count == 1 else 's'}, not {len(values)}"
    if is_model or name in shape_properties.SIGNED or not values:
        return ""
    if name in shape_properties.POSITIVE and min(values) <= 0:
        return f"'{name}' must be more than 0"
    return f"'{name}' cannot be negative" if min(values) < 0 else ""
