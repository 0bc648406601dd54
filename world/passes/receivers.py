"""Adds the rules of `stedel:` receivers to the world that names them."""

from dataclasses import replace
from typing import Any

from ..diagnostics import Report
from ..logic.behaviours import SELF
from ..logic.rules import Declaration, Receiver
from ..logic.terms import Form, Slot, Term, rewrite
from ..model import Fitting, Resource, Statement, World
from ..nodes import Node, walk
from .axes import turned
from .flatten import flatten, seen_from
from .meanings import with_meanings


def runnable(world: World, report: Report) -> World:
    """The flat world that a run plays. Applying it twice changes nothing."""
    world = flatten(world, report)
    scripted = [
        found
        for found in world.declarations
        if isinstance(found.term, Receiver) and found.term.scheme == "stedel" and not found.muted
    ]
    if not scripted:
        return world
    nodes = [node for node, _ in walk(world.nodes)]
    taken = {d.name for d in (*world.declarations, *(s for node in nodes for s in node.sensors))}
    joiner = _Joiner(world, nodes, taken, report)
    statements: list[Statement] = []
    for found in world.statements:
        statements += joiner.rules_of(found) if found in scripted else [found]
    return flatten(replace(world, statements=tuple(statements), resources=joiner.resources), report)


class _Joiner:
    def __init__(self, world: World, nodes: list[Node], taken: set[str], report: Report) -> None:
        self.world, self.taken, self.report = world, taken, report
        self.nodes = {node.name for node in nodes}
        self.scopes = {node.name for node in nodes if node.is_scope}
        self.resources: dict[str, Resource] = dict(world.resources)
        self.receiver, self.script = Receiver(), Resource()
        self.own: dict[str, str] = {}
        self.own_terms: dict[str, Term] = {}
        self.declared = {found.name: found.term for found in world.declarations if found.name}

    def rules_of(self, declaration: Any) -> list[Statement]:
        self.receiver = declaration.term
        self.script = self.world.script(self.receiver) or Resource()
        if self.script.world is None:
            return []
        statements = turned(self.script.world, self.world.up).statements
        logic = [found for found in statements if isinstance(found, Declaration | Fitting)]
        for found in statements:
            if found not in logic or isinstance(getattr(found, "term", None), Receiver):
                message = "a receiver's file holds logic alone: no nodes, models or receivers"
                self.report.error(message, found.note.where)
        names = {
            part.name
            for found in logic
            for part in (found.sensors if isinstance(found, Fitting) else [found])
        } - {""}
        # As everywhere, names are qualified where they repeat; in a placed model, always.
        node = self.receiver.node
        scope = node if node in self.scopes else node.rpartition(".")[0]
        prefix = f"{scope}." if scope in self.scopes else ""
        if any(prefix + name in self.taken for name in names):
            prefix = f"{node or len(self.taken)}."
        self.own = {name: prefix + name for name in names}
        self.own_terms = {d.name: d.term for d in logic if isinstance(d, Declaration) and d.name}
        self.taken.update(self.own.values())
        return [
            replace(found, node=self.node(found.node), sensors=tuple(map(self.bind, found.sensors)))
            if isinstance(found, Fitting)
            else self.bind(found)
            for found in logic
        ]

    def node(self, name: str) -> str:
        if name == SELF and self.receiver.node:
            return self.receiver.node
        return self.script.aliases.get(name) or seen_from(self.receiver.node, name, self.nodes)

    def bind(self, declaration: Declaration) -> Declaration:
        files = self.script.world.resources if self.script.world else {}

        def qualify(_term: Term, slot: Slot, value: Any) -> Any:
            if slot.form is Form.NODE:
                return value and self.node(value)
            if slot.form is Form.NAME:
                return self.own.get(value) or seen_from(self.receiver.node, value, self.taken)
            if slot.form is Form.FILE and value in files:
                self.resources[str(files[value].file)] = files[value]
                return str(files[value].file)
            return value

        def named(name: str) -> Term | None:
            outer = seen_from(self.receiver.node, name, self.taken)
            return self.own_terms.get(name) or self.declared.get(outer)

        term = with_meanings(declaration.term, named, lambda name: self.node(name) in self.nodes)
        name = self.own.get(declaration.name, "")
        return replace(declaration, name=name, term=rewrite(term, qualify))


def warn_of_untrusted(world: World, remedy: str, report: Report) -> None:
    for found in world.declarations:
        if isinstance(found.term, Receiver) and found.term.scheme == "python" and not found.muted:
            message = f"{found.term.url} does not run, since the file is not trusted; {remedy}"
            report.warn(message, found.note.where)
