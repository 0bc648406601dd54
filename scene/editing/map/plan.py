"""What the map shows. Blender slows down with every node, so much logic is split into pages."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....world.logic.terms import Term
from ...logic.items import ItemRef, is_holder
from ..inventory import Inventory
from ..selection import concerns
from ..sentences import Narrator
from .layout import Place, arrange
from .wires import IN, Wire, sockets_of, wires_of

PAGE = 150  # nodes
_LETTERS, _LINE, _SOCKET, _HEAD = 36, 17, 22, 45
_ECHO = 60
_STATE_LINES = 1  # left free for what a run shows


class PlannedNode(NamedTuple):
    """Blender takes links that form a loop for an error. So where an item's link would close one,
    it comes from an *echo*: a second node for that item, which has no input."""

    name: str  # the item's key, and for an echo more
    ref: ItemRef
    kind: type[Term]
    title: str
    group: str
    place: Place = (0, 0)
    height: float = 0


@dataclass(frozen=True)
class Plan:
    nodes: list[PlannedNode]
    links: list[tuple[str, str, str, str]]  # a node's name and socket, at each end
    pages: list[str]  # the title of each
    page: int


def plan_map(
    found: Inventory, by_folder: bool, only: Set[str] | None, page: int, focus: Set[ItemRef]
) -> Plan:
    """`only` names the objects to show. A page with some of `focus` comes before `page`."""
    wires = list(dict.fromkeys(wires_of(found)))
    refs = [ref for ref in found.kinds if ref.whole is ref]
    if only is not None:
        own = {ref for ref in refs if concerns(found, ref, only)}
        near = {
            end for w in wires if w.source in own or w.target in own for end in (w.source, w.target)
        }
        refs = [ref for ref in refs if ref in own or ref in near]
    groups: dict[str, list[ItemRef]] = {}
    for ref in refs:
        owner = "" if found.behaviour else "No Object" if is_holder(ref.owner) else ref.owner.name
        groups.setdefault(ref.get().folder if by_folder else owner, []).append(ref)
    pages = _pages(groups)
    holding = [n for n, one in enumerate(pages) if any(r in focus for g in one.values() for r in g)]
    page = min(page if page in holding or not holding else holding[0], len(pages) - 1)
    shown = {ref: group for group, held in pages[page].items() for ref in held}
    wires = [wire for wire in wires if _can_be_drawn(found, wire, shown.keys())]
    narrator = Narrator(found)
    nodes = {
        ref.key: PlannedNode(ref.key, ref, found.kinds[ref], narrator.title(ref), group)
        for ref, group in shown.items()
    }
    heights = {ref.key: _height(found, ref, narrator.about(ref)) for ref in shown}
    links = list(_links_without_loops(wires, nodes))
    frames: dict[str, list[str]] = {}
    for name, node in nodes.items():
        frames.setdefault(node.group, []).append(name)
        heights.setdefault(name, _ECHO)
    places = arrange(frames.values(), [link[::2] for link in links], heights)
    placed = [
        node._replace(place=places[name], height=heights[name]) for name, node in nodes.items()
    ]
    titles = [" to ".join(dict.fromkeys((*[*one][:1], *[*one][-1:]))) for one in pages]
    return Plan(placed, links, titles, page)


def with_room(plan: Plan, name: str, height: float) -> Plan:
    """For a node that shows its fields: what stands below it in its column moves down."""
    if (opened := next((node for node in plan.nodes if node.name == name), None)) is None:
        return plan
    lefts: dict[str, float] = {}
    for node in plan.nodes:
        lefts[node.group] = min(node.place[0], lefts.get(node.group, node.place[0]))
    (x, y), shift = opened.place, max(height - opened.height, 0)

    def moved(node: PlannedNode) -> PlannedNode:
        is_own = node.group == opened.group
        is_in_line = node.place[0] == x if is_own else lefts[node.group] == lefts[opened.group]
        is_below = is_in_line and node.place[1] < y
        return node._replace(place=(node.place[0], node.place[1] - shift * is_below))

    return replace(plan, nodes=list(map(moved, plan.nodes)))


def _links_without_loops(
    wires: list[Wire], nodes: dict[str, PlannedNode]
) -> Iterator[tuple[str, str, str, str]]:
    """Adds the echoes to `nodes`. What a rule does comes first, so only its causes need one."""
    effects: defaultdict[str, list[str]] = defaultdict(list)

    def leads(start: str, end: str) -> bool:
        pending, seen = [start], {start}
        for name in pending:
            pending += (new := set(effects[name]) - seen)
            seen |= new
        return end in seen

    for source, output, target, input_ in sorted(wires, key=lambda wire: wire.input != IN):
        name, group = source.key, nodes[target.key].group
        if leads(target.key, name):
            name = f"{source.key}\n{group}"
            nodes[name] = nodes[source.key]._replace(name=name, group=group)
        effects[name].append(target.key)
        yield name, output, target.key, input_


def _can_be_drawn(found: Inventory, wire: Wire, shown: Set[ItemRef]) -> bool:
    if wire.source not in shown or wire.target not in shown or wire.source == wire.target:
        return False
    outputs, inputs = (
        sockets_of(found.kinds[wire.source])[1],
        sockets_of(found.kinds[wire.target])[0],
    )
    return wire.output in outputs and wire.input in inputs


def _pages(groups: dict[str, list[ItemRef]]) -> list[dict[str, list[ItemRef]]]:
    """A group is split only if it is larger than a page."""
    pages: list[dict[str, list[ItemRef]]] = [{}]
    room = PAGE
    for name, refs in groups.items():
        for part in (refs[start : start + PAGE] for start in range(0, len(refs), PAGE)):
            if len(part) > room:
                pages.append({})
                room = PAGE
            pages[-1][name], room = part, room - len(part)
    return pages


def _height(found: Inventory, ref: ItemRef, said: str) -> float:
    texts = (said, *(problem.message for problem in found.problems.get(ref, ())))
    lines = sum(len(text) // _LETTERS + 1 for text in texts) + _STATE_LINES
    return _HEAD + _LINE * lines + _SOCKET * sum(map(len, sockets_of(found.kinds[ref])))
