"""Makes the spare copies that `Spawn` draws on, each with its own logic.

A copy's own logic is the sensors on it; the actions, detectors, conditions and pinned cards that
name any of these or its nodes; the rules that wait for any of those, or that control nothing else;
and, if it is a placed model, the model's variables. Everything else is shared.
"""

from collections import defaultdict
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
MAX_COPIED_TERMS = 1_000_000


class Copy(NamedTuple):
    original: str
    root: Node
    logic: tuple[Declaration, ...]


class _Own(NamedTuple):
    nodes: set[str]
    names: set[str]

    def is_in(self, term: Term) -> bool:
        return any(
            name in (self.nodes if form is Form.NODE else self.names)
            for form, name in _mentions(term)
        )

    def has_rule(self, rule: Rule) -> bool:
        return self.is_in(rule.trigger) or all(map(self.is_in, (*rule.then, *rule.otherwise)))


def _mentions(term: Term) -> Iterator[tuple[Form, str]]:
    """What a term names, other than as what to spawn."""
    for user, slot, name in values(term, Form.NODE, Form.NAME):
        if not _is_spawned(user, slot):
            yield slot.form, name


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
    largest: dict[str, tuple[int, Declaration]] = {}
    for spawn, found in spawns:
        if spawn.node in nodes and spawn.pool > largest.get(spawn.node, (-1,))[0]:
            largest[spawn.node] = spawn.pool, found
    index, pools, things, terms = _LogicIndex(live, nodes.keys()), [], 0, 0
    for original, (size, asker) in largest.items():  # too much is refused before any of it is made
        own, logic = index.own_logic(nodes[original])
        parts = [node for node, _ in walk([nodes[original]])]
        declared = [*logic, *(sensor for node in parts for sensor in node.sensors)]
        things += size * (len(parts) + len(declared))
        terms += size * sum(1 for found in declared for _ in descend(found.term))
        if things > MAX_COPIED:
            message = f"the pools of Spawn hold more than {MAX_COPIED:,} things"
            raise InputError(message, asker.note.where)
        if terms > MAX_COPIED_TERMS:
            message = f"the logic in the pools of Spawn has more than {MAX_COPIED_TERMS:,} parts"
            raise InputError(message, asker.note.where)
        pools.append((original, size, own, logic))
    for original, size, own, logic in pools:
        free = (name for number in count(1) if (name := f"{original}.{number}") not in taken)
        for _ in range(size):
            yield _copy(nodes[original], next(free), own, logic)


class _LogicIndex:
    """Finds a node's own logic without going through all of it, as there may be many pools."""

    def __init__(self, live: list[Declaration], every_node: Set[str]) -> None:
        self._live, self._every_node = live, every_node
        self._users: defaultdict[tuple[Form, str], set[int]] = defaultdict(set)
        self._places: defaultdict[str, set[int]] = defaultdict(set)  # by name
        self._scoped: defaultdict[str, list[str]] = defaultdict(list)
        for place, found in enumerate(live):
            self._places[found.name].add(place)
            for mention in _mentions(found.term):
                self._users[mention].add(place)
            for dot in (at for at, sign in enumerate(found.name) if sign == "."):
                self._scoped[found.name[:dot]].append(found.name)

    def own_logic(self, root: Node) -> tuple[_Own, list[Declaration]]:
        nodes = [node for node, _ in walk([root])]
        own = _Own({n.name for n in nodes} - {""}, {s.name for n in nodes for s in n.sensors})
        # `Ball.worth` is in the scope of `Ball`, but `Ball.001.worth` is in that of another object.
        for name in self._scoped[root.name]:
            if (scope := name.rpartition(".")[0]) in own.nodes or scope not in self._every_node:
                own.names.add(name)
        pending = [(Form.NODE, name) for name in own.nodes] + [(Form.NAME, n) for n in own.names]
        places = {place for name in own.names for place in self._places[name]}
        for mention in pending:  # which grows meanwhile
            for place in self._users[mention]:
                places.add(place)
                if (name := self._live[place].name) and name not in own.names:
                    own.names.add(name)
                    pending.append((Form.NAME, name))
        near = (self._live[place] for place in sorted(places))
        return own, [
            found
            for found in near
            if found.name in own.names
            or not isinstance(found.term, Rule)
            or own.has_rule(found.term)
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
