"""Turns events and their statements into the graph's JSON, without what has no effect."""

from collections.abc import Hashable, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import Any, TypeVar

import numpy as np

from ...gltf.document import Json
from .flows import Assignment, Block, Flow, Routine
from .values import Value, math

SELECTABILITY, HOVERABILITY = "KHR_node_selectability", "KHR_node_hoverability"
_POINTER = {"controllerIndex": "int", "event": "ref"}
_RAY = {"selectionPoint": "float3", "selectionRayOrigin": "float3"}
# The operations that other extensions define, with their outputs.
_BORROWED = {
    "event/onSelect": (SELECTABILITY, {"selectedNode": "ref", **_RAY, **_POINTER}),
    "event/onHoverIn": (HOVERABILITY, {"hoveredNode": "ref", **_POINTER}),
    "event/onHoverOut": (HOVERABILITY, {"hoveredNode": "ref", **_POINTER}),
}
_VECTORS, _LENDING = ("float3", "float4"), ("math/combine", "math/select", "pointer/get")
_CHOICES = ("flow/branch", "flow/switch")
_LONGEST_CHAIN = 8  # of statements that activate each other, each deeper in a viewer's stack

K = TypeVar("K", bound=Hashable)
Statement = Flow | Assignment | Routine


def as_graph(events: Sequence[Flow]) -> Json:
    return _Writer(events).graph()


def _statements(block: Block) -> Iterator[Statement]:
    if isinstance(block, Statement):
        yield block
    else:
        for part in block:
            yield from _statements(part)


def _inside(statement: Statement) -> Iterator[Statement]:
    if isinstance(statement, Routine):
        return _statements(statement.body)
    return _statements(list(statement.flows.values()) if isinstance(statement, Flow) else ())


def reachable(block: Block) -> dict[Statement, list[Statement]]:
    """Each statement, with those that hold or call it."""
    found: dict[Statement, list[Statement]] = {one: [] for one in _statements(block)}
    pending = list(found)
    for statement in pending:  # which grows meanwhile
        for inner in _inside(statement):
            pending += [inner] * (inner not in found)
            found.setdefault(inner, []).append(statement)
    return found


def _effective(holders: dict[Statement, list[Statement]]) -> set[Statement | Value]:
    """The statements and the variables that what a viewer shows depends on."""
    setters: dict[Value, list[Assignment]] = {}
    for statement in (found for found in holders if isinstance(found, Assignment)):
        for target in statement.values:
            setters.setdefault(target, []).append(statement)
    pending: list[Statement | Value] = [
        found for found in holders if isinstance(found, Flow) and found.op not in _CHOICES
    ]
    needed: set[Statement | Value] = set()
    while pending:
        if (one := pending.pop()) in needed:
            continue
        needed.add(one)
        if isinstance(one, Value):
            for setter in setters.get(one, ()):
                pending += [setter, *setter.values[one].reads]
        else:
            pending += holders[one]
            inputs = one.inputs.values() if isinstance(one, Flow) else ()
            pending += [read for part in inputs for read in part.reads]
    return needed


def _apart(new: Value) -> Value:
    """Babylon.js gives out the same vector again with other numbers, so a variable needs a copy."""
    if new.type in _VECTORS and new.op.startswith(_LENDING):
        return math("add", new, np.zeros(int(new.type[-1])))
    return new


def _number(known: dict[K, int], key: K) -> int:
    return known.setdefault(key, len(known))


class _Writer:
    """Nodes are numbered as they come, and put into the order that the standard asks for last."""

    def __init__(self, events: Sequence[Flow]) -> None:
        holders = reachable(events)
        self.events, self.needed = events, _effective(holders)
        self.calls = {found: len(callers) for found, callers in holders.items()}
        self.nodes: list[Json] = []
        self.types: dict[str, int] = {}
        self.operations: dict[str, int] = {}
        self.variables: dict[Value, int] = {}
        self.custom_events: dict[str, int] = {}
        self.written: dict[object, int | None] = {}  # each value, routine and event
        self.alike: dict[Hashable, int] = {}

    def graph(self) -> Json:
        for event in self.events:
            self.written[event] = self.add(event.op, event.configuration, {})
        for number, event in enumerate(self.events):
            self.link(number, event.flows)
        graph = {
            "declarations": list(map(self.declaration, self.operations)),
            "variables": [self.source(found.start or found) for found in self.variables],
            "events": [{"id": name} for name in self.custom_events],
            "nodes": self.in_order(),
            "types": [{"signature": name} for name in self.types],
        }
        return {name: entries for name, entries in graph.items() if entries}

    def declaration(self, op: str) -> Json:
        if op not in _BORROWED:
            return {"op": op}
        extension, outputs = _BORROWED[op]
        sockets = {name: {"type": _number(self.types, kind)} for name, kind in outputs.items()}
        return {"op": op, "extension": extension, "outputValueSockets": sockets}

    def in_order(self) -> list[Json]:
        """A value comes from an earlier node, and a flow goes to a later one."""
        sorter = TopologicalSorter[int]()
        for number, node in enumerate(self.nodes):
            sorter.add(number, *(v["node"] for v in node.get("values", {}).values() if "node" in v))
            for flow in node.get("flows", {}).values():
                sorter.add(flow["node"], number)
        places = {number: place for place, number in enumerate(sorter.static_order())}
        for node in self.nodes:
            for link in (*node.get("values", {}).values(), *node.get("flows", {}).values()):
                link |= {"node": places[link["node"]]} if "node" in link else {}
        return [self.nodes[number] for number in places]

    def add(self, op: str, configuration: Any, values: Json) -> int:
        settings = dict(configuration)
        for name, known in (("type", self.types), ("event", self.custom_events)):
            settings |= {name: _number(known, settings[name])} if name in settings else {}
        lists = {n: {"value": v if isinstance(v, list) else [v]} for n, v in settings.items()}
        node = {"declaration": _number(self.operations, op)}
        parts = {"configuration": lists, "values": values}
        self.nodes.append(node | {name: part for name, part in parts.items() if part})
        return len(self.nodes) - 1

    def source(self, found: Value) -> Json:
        if not found.op:
            numbers = np.ravel(found.constant).tolist()
            return {"type": _number(self.types, found.type), "value": numbers}
        if (key := found.source or found) not in self.written:
            values = {name: self.source(part) for name, part in found.inputs.items()}
            settings = found.configuration
            if found.start is not None:
                settings = {"variable": _number(self.variables, found)}
            same = found if found.op == "math/random" else repr((found.op, settings, values))
            if same not in self.alike:
                self.alike[same] = self.add(found.op, settings, values)
            self.written[key] = self.alike[same]
        return {"node": self.written[key], "socket": found.socket}

    def link(self, node: int, flows: dict[str, Block]) -> None:
        for socket, block in flows.items():
            self.connect(node, socket, self.block(block))

    def connect(self, node: int, socket: str, target: int | None) -> None:
        if target is not None:
            self.nodes[node].setdefault("flows", {})[socket] = {"node": target, "socket": "in"}

    def flattened(self, block: Block) -> Iterator[Statement]:
        for statement in (found for found in _statements(block) if found in self.needed):
            if isinstance(statement, Routine) and self.calls[statement] == 1:
                yield from self.flattened(statement.body)
            elif isinstance(statement, Assignment):
                yield Assignment({t: v for t, v in statement.values.items() if t in self.needed})
            else:
                yield statement

    def merged(self, block: Block) -> list[Statement]:
        """Assignments share a node, unless one reads what an earlier one has set."""
        found: list[Statement] = []
        for statement in self.flattened(block):
            last = found[-1] if found else None
            if (
                isinstance(statement, Assignment)
                and isinstance(last, Assignment)
                and not any(
                    r in last.values for new in statement.values.values() for r in new.reads
                )
            ):
                last.values.update(statement.values)
            else:
                found.append(statement)
        return found

    def block(self, block: Block) -> int | None:
        """Its first node."""
        heads, last, length = [], None, 0
        for statement in self.merged(block):
            if (node := self.statement(statement)) is None:
                continue
            if last is not None and length < _LONGEST_CHAIN:
                self.connect(last, "out", node)
                length += 1
            else:
                heads.append(node)
                length = 1
            # Other operations may fail in some viewer, and must not hold up what follows them.
            last = node if isinstance(statement, Assignment) else None
        if len(heads) < 2:
            return heads[0] if heads else None
        sequence = self.add("flow/sequence", {}, {})
        for place, head in enumerate(heads):  # sockets are sorted as texts
            self.connect(sequence, str(place).zfill(len(str(len(heads) - 1))), head)
        return sequence

    def statement(self, statement: Statement) -> int | None:
        if isinstance(statement, Assignment):
            values = {_number(self.variables, t): new for t, new in statement.values.items()}
            sources = {str(number): self.source(_apart(new)) for number, new in values.items()}
            return self.add("variable/set", {"variables": list(values)}, sources)
        if statement not in self.written:
            if isinstance(statement, Routine):
                self.written[statement] = self.block(statement.body)
            else:
                sources = {name: self.source(part) for name, part in statement.inputs.items()}
                node = self.add(statement.op, statement.configuration, sources)
                self.written[statement] = node
                self.link(node, statement.flows)
        return self.written[statement]
