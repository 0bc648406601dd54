"""Expands placed models, so that every name in a world means one thing."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..diagnostics import InputError, Location, Report, suggest
from ..logic.behaviours import Behaviour, Collection
from ..logic.expressions import Variable
from ..logic.rules import Declaration, Receiver, Rule
from ..logic.terms import Form, Slot, Term, descend, rewrite, values
from ..model import Definition, Fitting, Resource, Statement, World
from ..nodes import AVATAR, Node, walk
from ..space.bodies import Physics
from ..space.shapes import Model
from .axes import turned
from .contacts import convert_marked, marked
from .meanings import settled, with_meanings
from .reuse import UseScopes, check_definition, is_reuse, logic_of, write_out_each, write_out_use

MAX_NESTING = 32
MAX_EXPANDED = 1_000_000  # nodes and terms
MAX_GRAPH_DEPTH = 300
MAX_QUALIFIED_NAME = 500
REUSED = "the behaviours and the rules for collections"

_SUGGESTIONS = 30  # each searches every name


def seen_from(scope: str, name: str, known: Container[str]) -> str:
    """What `name` means inside a dotted scope: the nearest `scope.name` known, or else itself."""
    while scope and f"{scope}.{name}" not in known:
        scope = scope.rpartition(".")[0]
    return f"{scope}.{name}" if scope else name


def flatten(world: World, report: Report, keeps_reuse: bool = False) -> World:
    """A world of nodes and declarations alone, in which a model's names read `Placed.Name`.

    A model's logic stands where the statement that placed it stood. Names that mean nothing stay
    as they are, for the checker to find. If any of the files has Blender's physics, the whole has.

    With `keeps_reuse`, the world's own uses of behaviours, collections and rules for those stay
    beside what they stand for. Such a world is for storing, and cannot be run.
    """
    if (
        any(isinstance(found, Definition | Fitting) for found in world.statements)
        or any(is_reuse(found.term) for found in world.declarations)
        or any(isinstance(node.shape, Model) for node, _ in walk(world.nodes))
    ):
        return _Flattener(world, report, keeps_reuse).flatten()
    return settled(world)


@dataclass(frozen=True, eq=False)
class _Scope:
    """The world, or one placing of a definition or a file."""

    source: Definition | World
    world: World  # the file that the source is in
    prefix: str = ""
    outer: "_Scope | None" = None
    uses: UseScopes = field(default_factory=UseScopes)
    sensed: set[str] = field(default_factory=set)  # see `write_out_each`

    @cached_property
    def collections(self) -> dict[str, Collection]:
        terms = (getattr(found, "term", None) for found in self.source.statements)
        return {term.collection: term for term in terms if isinstance(term, Collection)}

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        return {s.name: s for s in self.source.statements if isinstance(s, Definition)}

    def outward(self) -> Iterator["_Scope"]:
        scope: _Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def in_this_file(self) -> Iterator["_Scope"]:
        return (scope for scope in self.outward() if scope.world is self.world)

    def behaviours_in_sight(self) -> dict[str, Definition]:
        around = reversed(list(self.in_this_file()))
        return {n: d for scope in around for n, d in scope.definitions.items() if d.for_self}

    def collections_in_sight(self) -> dict[str, Collection]:
        around = reversed(list(self.in_this_file()))
        return {name: group for scope in around for name, group in scope.collections.items()}


def too_many(where: Location, what: str = "the placed models") -> InputError:
    return InputError(f"{what} expand to more than {MAX_EXPANDED:,} things", where)


def _weight(thing: Node | Declaration) -> int:
    return 1 if isinstance(thing, Node) else sum(1 for _ in descend(thing.term))


class _Flattener:
    def __init__(self, world: World, report: Report, keeps_reuse: bool) -> None:
        self.world, self.report, self.keeps_reuse = world, report, keeps_reuse
        self.resources: dict[str, Resource] = {}
        self.names: dict[Form, set[str]] = {Form.NODE: set(), Form.NAME: set()}
        self.declared: dict[str, Term] = {}
        self.scopes: dict[int, _Scope] = {}  # by the id of what was expanded in it
        self.upright: dict[int, World] = {}  # by the id of a placed file's world
        self.sizes: dict[int, int] = {}  # by the id of a scope's source
        self.fittings: list[tuple[Fitting, _Scope]] = []
        self.needed_nodes: list[tuple[Declaration, _Scope]] = []
        self.unnamed: Counter[str] = Counter()
        self.unread = set(world.unread)
        self.expanded = self.depth = self.suggestions = 0
        self.mixes_physics = False

    def flatten(self) -> World:
        top = _Scope(self.world, self.world)
        self.size(top)
        self.mixes_physics = any(w.physics is not top.world.physics for w in self.upright.values())
        # Names are qualified first and references after, since a reference may look ahead.
        statements = self.expand(self.world.statements, top)
        self.check_needed_nodes()
        fitted: defaultdict[str, list[Declaration]] = defaultdict(list)
        for fitting, scope in self.fittings:
            name = self.lookup(fitting.node, Form.NODE, scope)
            if name not in self.names[Form.NODE]:
                self.missing("node", name, self.names[Form.NODE], fitting.note.locate(name))
                self.unread.update(sensor.name for sensor in fitting.sensors)
            fitted[name] += fitting.sensors
        bound = tuple(
            self.bind_node(found, fitted) if isinstance(found, Node) else self.bind(found)
            for found in statements
        )
        unread = frozenset(self.unread)
        flat = replace(self.world, statements=bound, resources=self.resources, unread=unread)
        return convert_marked(flat, self.report) if self.mixes_physics else flat

    def missing(self, noun: str, name: str, known: Iterable[str], where: Location) -> None:
        if self.unread.isdisjoint((name, *name.split("."))):
            self.suggestions += 1
            hint = suggest(name, known) if self.suggestions <= _SUGGESTIONS else ""
            self.report.error(f"there is no {noun} '{name}'{hint}", where)

    def size(self, scope: _Scope) -> int:
        """How much a scope expands to. This refuses too much before any of it is made."""
        if id(scope.source) not in self.sizes:
            statements = scope.source.statements
            nodes = [node for node, _ in walk(s for s in statements if isinstance(s, Node))]
            carriers: list[Node | Fitting] = [s for s in statements if isinstance(s, Fitting)]
            total = sum(1 + len(carrier.sensors) for carrier in carriers + nodes)
            total += sum(_weight(s) for s in statements if isinstance(s, Declaration))
            for found in (s for s in statements if isinstance(s, Declaration) and is_reuse(s.term)):
                if (total := total + self.written_out_size(found, scope)) > MAX_EXPANDED:
                    raise too_many(found.note.where, REUSED)
            for node in nodes:
                if isinstance(node.shape, Model) and (inner := self.enter(node, node.shape, scope)):
                    total += self.size(inner)
                    if total > MAX_EXPANDED:
                        raise too_many(node.note.where)
            self.sizes[id(scope.source)] = total
        return self.sizes[id(scope.source)]

    def written_out_size(self, found: Declaration, scope: _Scope) -> int:
        term = found.term
        if isinstance(term, Rule) and (group := scope.collections_in_sight().get(term.each)):
            return len(group.objects) * _weight(found)
        if isinstance(term, Behaviour) and (
            used := scope.behaviours_in_sight().get(term.behaviour)
        ):
            if id(used) not in self.sizes:
                self.sizes[id(used)] = sum(_weight(d) for _, d in logic_of(used.statements))
            return self.sizes[id(used)]
        return 0

    def expand(self, statements: Iterable[Statement], scope: _Scope) -> list[Node | Declaration]:
        out: list[Node | Declaration] = []
        for found in statements:
            if isinstance(found, Node):
                logic: list[Declaration] = []
                out.append(self.node(found, scope, logic))
                out += logic
            elif isinstance(found, Declaration) and is_reuse(found.term):
                is_kept = self.keeps_reuse and scope.outer is None
                out += [self.declare(found, scope)] if is_kept else []
                out += self.expand(self.write_out(found, scope), scope)
            elif isinstance(found, Declaration):
                out.append(self.declare(found, scope))
            elif isinstance(found, Fitting):
                sensors = tuple(self.declare(sensor, scope) for sensor in found.sensors)
                self.fittings.append((replace(found, sensors=sensors), scope))
            elif (last := scope.definitions[found.name]) is not found:
                self.report.error(f"'{found.name}' is defined twice", last.note.where)
            elif found.for_self:
                check_definition(found, self.report)
        return out

    def write_out(self, found: Declaration, scope: _Scope) -> Iterable[Statement]:
        term = found.term
        if isinstance(term, Behaviour):
            known = scope.behaviours_in_sight()
            inner = scope.uses.next(found.name, term)
            self.needed_nodes += [(found, scope)] * (not found.muted)
            if term.behaviour in known:
                written = write_out_use(found, known[term.behaviour], inner, self.report)
                # `check_definition` refuses a use inside a behaviour, which might never end.
                return [s for s in written if isinstance(s, Fitting) or not is_reuse(s.term)]
            if not found.muted:
                self.missing("behaviour", term.behaviour, known, found.note.locate(term.behaviour))
            self.unread.add(inner[:-1])
        elif isinstance(term, Rule):
            groups = scope.collections_in_sight()
            if term.each in groups:
                members = dict.fromkeys(member.node for member in groups[term.each].objects)
                return write_out_each(found, members, scope.sensed)
            if not found.muted:
                self.missing("collection", term.each, groups, found.note.locate(term.each))
        elif isinstance(term, Collection):
            self.needed_nodes.append((found, scope))
            if scope.collections[term.collection] is not term:
                self.report.error(f"'{term.collection}' is declared twice", found.note.where)
        return ()

    def check_needed_nodes(self) -> None:
        """So that a slip is reported where it was made, and not inside a definition."""
        nodes = self.names[Form.NODE]
        for found, scope in self.needed_nodes:
            for _, _, name in values(found.term, Form.NODE):
                if name and name != AVATAR and self.lookup(name, Form.NODE, scope) not in nodes:
                    self.missing("node", name, nodes, found.note.locate(name))
                    self.unread.add(name)

    def declare(self, declaration: Declaration, scope: _Scope) -> Declaration:
        self.count(declaration, scope)
        if scope.prefix and declaration.note.is_reused:  # a model's logic is stored written out
            declaration = replace(declaration, note=replace(declaration.note, is_reused=False))
        name = declaration.name and scope.prefix + declaration.name
        self.names[Form.NAME].add(name)
        if name:
            self.declared[name] = declaration.term
        declared = replace(declaration, name=name)
        self.scopes[id(declared)] = scope
        return declared

    def count(self, thing: Node | Declaration, scope: _Scope) -> None:
        """`size` can be wrong where a model's name means different things in different places."""
        self.expanded += _weight(thing)
        if self.expanded > MAX_EXPANDED:
            raise too_many(thing.note.where)
        if scope.prefix and len(scope.prefix) + len(thing.name) > MAX_QUALIFIED_NAME:
            message = f"with its scopes, this name has more than {MAX_QUALIFIED_NAME} letters"
            raise InputError(message, thing.note.where)

    def node(self, node: Node, scope: _Scope, logic: list[Declaration]) -> Node:
        self.count(node, scope)
        self.depth += 1
        if self.depth > MAX_GRAPH_DEPTH:
            message = f"with its models, the graph is more than {MAX_GRAPH_DEPTH} deep"
            raise InputError(message, node.note.where)
        sensors = tuple(self.declare(sensor, scope) for sensor in node.sensors)
        children: list[Node] = []
        if isinstance(model := node.shape, Model):
            node = replace(node, name=node.name or self.invent_name(model), shape=None)
            node = replace(node, is_scope=True)
            for found in self.place(node, model, scope):
                children.append(found) if isinstance(found, Node) else logic.append(found)
        children += [self.node(child, scope, logic) for child in node.children]
        self.depth -= 1
        name = node.name and scope.prefix + node.name
        self.names[Form.NODE].add(name)
        if node.body is not None and self.mixes_physics and scope.world.physics is Physics.PLAIN:
            node = replace(node, body=marked(node.body))
        joint = node.body_joint
        if joint is not None:
            first, second = (end and scope.prefix + end for end in (joint.first, joint.second))
            joint = replace(joint, first=first, second=second)
        return replace(node, name=name, sensors=sensors, children=tuple(children), body_joint=joint)

    def invent_name(self, model: Model) -> str:
        stem = model.source.replace("\\", "/").rpartition("/")[2].partition(".")[0]
        self.unnamed[stem] += 1
        return f"{stem}_{self.unnamed[stem]}"

    def enter(self, node: Node, model: Model, scope: _Scope) -> _Scope | None:
        """The scope that placing the model opens, if there is such a model."""
        found = (s.definitions.get(model.source) for s in scope.in_this_file() if not model.is_file)
        source: Definition | World | None = next(filter(None, found), None)
        home = scope.world
        if source is None:
            file = home.resources.get(model.source, Resource()).world
            if file is None:
                return None
            if id(file) not in self.upright:
                self.upright[id(file)] = turned(file, self.world.up)
            source = home = self.upright[id(file)]
        placing, where = list(scope.outward()), node.note.locate(model.source)
        if isinstance(source, Definition) and source.for_self:
            raise InputError(f"'{model.source}' is for Self, so use it with 'Behaviour'", where)
        if any(source is outer.source for outer in placing):
            raise InputError(f"the model '{model.source}' contains itself", where)
        if len(placing) > MAX_NESTING:
            raise InputError(f"models are nested more than {MAX_NESTING} deep", where)
        return _Scope(source, home, f"{scope.prefix}{node.name}.", scope)

    def place(self, node: Node, model: Model, scope: _Scope) -> list[Node | Declaration]:
        inner = self.enter(node, model, scope)
        if inner is None:
            if model.source not in scope.world.resources:  # or else its reader has said why
                known = (name for outer in scope.in_this_file() for name in outer.definitions)
                self.missing("model", model.source, known, node.note.locate(model.source))
            self.unread.add(node.name)
            return []
        if inner.source is inner.world:
            self.unread |= inner.world.unread
        return self.expand(self.with_values(inner.source.statements, model, node), inner)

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
            if name not in variables and name not in self.unread:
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

        term = with_meanings(
            declaration.term,
            lambda name: self.declared.get(self.lookup(name, Form.NAME, scope)),
            lambda name: self.lookup(name, Form.NODE, scope) in self.names[Form.NODE],
        )
        term = rewrite(term, qualify)
        if isinstance(written := declaration.term, Receiver) and isinstance(term, Receiver):
            term = replace(term, node=term.node or scope.prefix[:-1])
            if script := scope.world.script(written):
                self.resources[term.key] = script
        return replace(declaration, term=term)

    def bind_node(self, node: Node, fitted: dict[str, list[Declaration]]) -> Node:
        sensors = tuple(map(self.bind, (*node.sensors, *fitted.pop(node.name, ()))))
        children = tuple([self.bind_node(child, fitted) for child in node.children])
        return replace(node, sensors=sensors, children=children)
