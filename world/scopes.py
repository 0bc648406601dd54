"""Expands placed models, so that every name in a world means one thing."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

from .axes import turned
from .diagnostics import InputError, Report
from .expressions import Variable
from .model import Definition, Fitting, Resource, Statement, World
from .nodes import Node, walk
from .rules import Declaration, Receiver
from .shapes import Model
from .terms import Form, Slot, Term, rewrite

MAX_NESTING = 32
MAX_EXPANDED = 1_000_000  # nodes and declarations


def suggest(name: str, known: Iterable[str]) -> str:
    """'; did you mean ...?' with the nearest of the known names, or nothing."""
    folded = {candidate.casefold(): candidate for candidate in known if candidate}
    nearest = get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    return f"; did you mean '{folded[nearest[0]]}'?" if nearest else ""


def flatten(world: World, report: Report) -> World:
    """A world of nodes and declarations alone, in which a model's names read `Placed.Name`.

    A model's logic stands where the statement that placed it stood. Names that mean nothing stay
    as they are, for the checker to find.
    """
    if not any(isinstance(s, Definition | Fitting) for s in world.statements) and not any(
        isinstance(node.shape, Model) for node, _ in walk(world.nodes)
    ):
        return world
    return _Flattener(world, report).flatten()


@dataclass(frozen=True, eq=False)
class _Scope:
    prefix: str
    world: World
    outer: "_Scope | None" = None
    definitions: dict[str, tuple[Definition, World]] = field(default_factory=dict)
    sources: tuple[object, ...] = ()  # the models being placed, outermost first


class _Flattener:
    def __init__(self, world: World, report: Report) -> None:
        self.world, self.report = world, report
        self.resources: dict[str, Resource] = {}
        self.names: dict[Form, set[str]] = {Form.NODE: set(), Form.NAME: set()}
        self.scopes: dict[int, _Scope] = {}  # by the id of what was expanded in it
        self.fittings: list[tuple[Fitting, _Scope]] = []
        self.unnamed: Counter[str] = Counter()
        self.expanded = 0

    def flatten(self) -> World:
        # Names are qualified first and references after, since a reference may look ahead.
        statements = self.expand(self.world.statements, _Scope("", self.world))
        fitted: defaultdict[str, list[Declaration]] = defaultdict(list)
        for fitting, scope in self.fittings:
            name = self.lookup(fitting.node, Form.NODE, scope)
            if name not in self.names[Form.NODE]:
                hint = suggest(name, self.names[Form.NODE])
                self.report.error(f"there is no node '{name}'{hint}", fitting.note.locate(name))
            fitted[name] += fitting.sensors
        bound = tuple(
            self.bind_node(found, fitted) if isinstance(found, Node) else self.bind(found)
            for found in statements
        )
        return replace(self.world, statements=bound, resources=self.resources)

    def expand(self, statements: tuple[Statement, ...], scope: _Scope) -> list[Node | Declaration]:
        own: set[str] = set()
        for found in statements:
            if isinstance(found, Definition):
                if found.name in own:
                    self.report.error(f"'{found.name}' is defined twice", found.note.where)
                own.add(found.name)
                scope.definitions[found.name] = (found, scope.world)
        out: list[Node | Declaration] = []
        for found in statements:
            if isinstance(found, Node):
                logic: list[Declaration] = []
                out.append(self.node(found, scope, logic))
                out += logic
            elif isinstance(found, Declaration):
                out.append(self.declare(found, scope))
            elif isinstance(found, Fitting):
                sensors = tuple(self.declare(sensor, scope) for sensor in found.sensors)
                self.fittings.append((replace(found, sensors=sensors), scope))
        return out

    def declare(self, declaration: Declaration, scope: _Scope) -> Declaration:
        self.count(declaration)
        name = declaration.name and scope.prefix + declaration.name
        self.names[Form.NAME].add(name)
        declared = replace(declaration, name=name)
        self.scopes[id(declared)] = scope
        return declared

    def count(self, thing: Node | Declaration) -> None:
        self.expanded += 1
        if self.expanded > MAX_EXPANDED:
            message = f"the placed models expand to more than {MAX_EXPANDED:,} things"
            raise InputError(message, thing.note.where)

    def node(self, node: Node, scope: _Scope, logic: list[Declaration]) -> Node:
        self.count(node)
        sensors = tuple(self.declare(sensor, scope) for sensor in node.sensors)
        children: list[Node] = []
        if isinstance(model := node.shape, Model):
            node = replace(node, name=node.name or self.invent_name(model), shape=None)
            node = replace(node, is_scope=True)
            for found in self.place(node, model, scope):
                children.append(found) if isinstance(found, Node) else logic.append(found)
        children += [self.node(child, scope, logic) for child in node.children]
        name = node.name and scope.prefix + node.name
        self.names[Form.NODE].add(name)
        joint = node.body_joint
        if joint is not None:
            first, second = (end and scope.prefix + end for end in (joint.first, joint.second))
            joint = replace(joint, first=first, second=second)
        return replace(node, name=name, sensors=sensors, children=tuple(children), body_joint=joint)

    def invent_name(self, model: Model) -> str:
        stem = model.source.replace("\\", "/").rpartition("/")[2].partition(".")[0]
        self.unnamed[stem] += 1
        return f"{stem}_{self.unnamed[stem]}"

    def place(self, node: Node, model: Model, scope: _Scope) -> list[Node | Declaration]:
        where = node.note.locate(model.source)
        resource = scope.world.resources.get(model.source)
        source: object
        if not model.is_file and model.source in scope.definitions:
            source, home = scope.definitions[model.source]
            statements, definitions = source.statements, dict(scope.definitions)
        elif resource is not None and resource.world is not None:
            source, home = resource.world, turned(resource.world, self.world.up)
            statements, definitions = home.statements, {}
        else:
            hint = suggest(model.source, scope.definitions)
            self.report.error(f"there is no model '{model.source}'{hint}", where)
            return []
        if any(source is placing for placing in scope.sources):
            raise InputError(f"the model '{model.source}' contains itself", where)
        if len(scope.sources) >= MAX_NESTING:
            raise InputError(f"models are nested more than {MAX_NESTING} deep", where)
        prefix = f"{scope.prefix}{node.name}."
        inner = _Scope(prefix, home, scope, definitions, (*scope.sources, source))
        return self.expand(self.with_values(statements, model, node), inner)

    def with_values(
        self, statements: tuple[Statement, ...], model: Model, node: Node
    ) -> tuple[Statement, ...]:
        given = dict(model.values)
        out, variables = list(statements), []
        for index, found in enumerate(statements):
            if isinstance(found, Declaration) and isinstance(found.term, Variable):
                variables.append(found.name)
                if found.name in given:
                    out[index] = replace(found, term=replace(found.term, number=given[found.name]))
        for name in given:
            if name not in variables:
                message = f"'{model.source}' has no variable '{name}'{suggest(name, variables)}"
                self.report.error(message, node.note.locate(name))
        return tuple(out)

    def lookup(self, name: str, form: Form, scope: _Scope | None) -> str:
        while scope is not None and name:
            if scope.prefix + name in self.names[form]:
                return scope.prefix + name
            scope = scope.outer
        return name

    def bind(self, declaration: Declaration) -> Declaration:
        scope = self.scopes[id(declaration)]

        def qualify(_term: Term, slot: Slot, value: Any) -> Any:
            if slot.form in self.names:
                return self.lookup(value, slot.form, scope)
            if slot.form in (Form.FILE, Form.CLIP) and value in scope.world.resources:
                resource = scope.world.resources[value]
                # Two models may each have a file of one name.
                if self.resources.setdefault(value, resource) != resource:
                    value = str(resource.file)
                    self.resources[value] = resource
            return value

        term = rewrite(declaration.term, qualify)
        if isinstance(written := declaration.term, Receiver) and isinstance(term, Receiver):
            term = replace(term, node=term.node or scope.prefix[:-1])
            if script := scope.world.script(written):
                self.resources[term.key] = script
        return replace(declaration, term=term)

    def bind_node(self, node: Node, fitted: dict[str, list[Declaration]]) -> Node:
        sensors = tuple(map(self.bind, (*node.sensors, *fitted.pop(node.name, ()))))
        children = tuple([self.bind_node(child, fitted) for child in node.children])
        return replace(node, sensors=sensors, children=children)
