"""Makes the spare copies that `Spawn` draws on, each with its own logic.

A copy's own logic is the sensors on it; the actions, detectors, conditions and pinned cards that
name any of these or its nodes; the rules that wait for any of those, or that control nothing else;
and, if it is a placed model, the model's variables. Everything else is shared.
"""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from ..diagnostics import InputError
from ..logic.characters import Spawn
from ..logic.rules import Declaration, Rule
from ..logic.terms import Form, Slot, Term, descend, rewrite, substitute, values
from ..logic.triggers import Spawned, Startup
from ..model import Statement, World
from ..nodes import Node, Placement, Presence, walk

MAX_COPIED = 100_000  # nodes and declarations


class Copy(NamedTuple):
    original: str
    root: Node
    logic: tuple[Declaration, ...]


class _Own(NamedTuple):
    nodes: set[str]
    names: set[str]

    def is_in(self, term: Term) -> bool:
        """Whether a term names any of them, other than as what to spawn."""
        return any(
            name in (self.nodes if slot.form is Form.NODE else self.names)
            for user, slot, name in values(term, Form.NODE, Form.NAME)
            if not _is_spawned(user, slot)
        )

    def has_rule(self, rule: Rule) -> bool:
        return self.is_in(rule.trigger) or all(map(self.is_in, (*rule.then, *rule.otherwise)))


def _is_spawned(term: Term, slot: Slot) -> bool:
    return isinstance(term, Spawn) and slot is Spawn.declared["node"]


def with_copies(world: World) -> tuple[World, list[Copy]]:
    """Of a flat world. The copies come last, so every other node and rule keeps its number."""
    copies = list(_copies(world))
    added: list[Statement] = []
    for copy in copies:
        added += [copy.root, *copy.logic]
    return replace(world, statements=(*world.statements, *added)), copies


def _copies(world: World) -> Iterator[Copy]:
    live = [found for found in world.declarations if not found.muted]
    spawns = [(t, found) for found in live for t in descend(found.term) if isinstance(t, Spawn)]
    if not spawns:
        return
    nodes = {node.name: node for node, _ in walk(world.nodes)}
    taken = {*nodes, *(d.name for d in live), *(s.name for n in nodes.values() for s in n.sensors)}
    taken |= {name[:at] for name in taken for at, sign in enumerate(name) if sign == "."}
    copied = 0
    for original in dict.fromkeys(spawn.node for spawn, _ in spawns if spawn.node in nodes):
        size, asker = max(
            ((spawn.pool, found) for spawn, found in spawns if spawn.node == original),
            key=lambda entry: entry[0],
        )
        own, logic = _own_logic(nodes[original], nodes.keys(), live)
        copied += size * (len(list(walk([nodes[original]]))) + len(logic))
        if copied > MAX_COPIED:
            message = f"the pools of Spawn hold more than {MAX_COPIED:,} things"
            raise InputError(message, asker.note.where)
        free = (name for number in count(1) if (name := f"{original}.{number}") not in taken)
        for _ in range(size):
            yield _copy(nodes[original], next(free), own, logic)


def _own_logic(
    root: Node, every_node: Set[str], live: list[Declaration]
) -> tuple[_Own, list[Declaration]]:
    nodes = [node for node, _ in walk([root])]
    own = _Own({n.name for n in nodes} - {""}, {s.name for n in nodes for s in n.sensors})
    # `Ball.worth` is in the scope of `Ball`, but `Ball.001.worth` is in that of another object.
    others = every_node - own.nodes
    scoped = (found.name for found in live if found.name.startswith(f"{root.name}."))
    own.names.update(name for name in scoped if name.rpartition(".")[0] not in others)
    while more := {d.name for d in live if d.name not in own.names and own.is_in(d.term)} - {""}:
        own.names.update(more)
    return own, [
        found
        for found in live
        if found.name in own.names
        or (own.has_rule(found.term) if isinstance(found.term, Rule) else own.is_in(found.term))
    ]


def _copy(root: Node, name: str, own: _Own, logic: list[Declaration]) -> Copy:
    def renamed(old: str) -> str:
        return f"{name}.{old.removeprefix(f'{root.name}.')}"

    nodes = {old: renamed(old) for old in own.nodes} | {root.name: name}
    names = {old: renamed(old) for old in own.names}

    def rename(term: Term, slot: Slot, value: Any) -> Any:
        known = {Form.NODE: nodes, Form.NAME: names}.get(slot.form, {})
        return value if not known or _is_spawned(term, slot) else known.get(value, value)

    def declaration(found: Declaration) -> Declaration:
        term = rewrite(found.term, rename)
        term = substitute(term, lambda part: Spawned(name) if part == Startup() else part)
        return replace(found, name=names.get(found.name, ""), term=term)

    def node(old: Node) -> Node:
        sensors, children = tuple(map(declaration, old.sensors)), tuple(map(node, old.children))
        copy = replace(old, name=nodes.get(old.name, ""), sensors=sensors, children=children)
        return _rejoined(copy, nodes)

    top = replace(node(root), placement=Placement(), presence=Presence.SPARE, track=None)
    return Copy(root.name, top, tuple(map(declaration, logic)))


def _rejoined(node: Node, names: Mapping[str, str]) -> Node:
    """A joint between two of the copy's own bodies goes along. One to the outside does not."""
    joint = node.body_joint
    if joint is None or not (joint.first in names and joint.second in names):
        return replace(node, body_joint=None)
    ends = replace(joint, first=names[joint.first], second=names[joint.second])
    return replace(node, body_joint=ends)
