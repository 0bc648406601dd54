"""The visitor: the pointer, the camera's place, and what a host sends."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from ....world.logic import triggers as tr
from ....world.logic.screen import ScreenButton, ScreenCard
from ....world.program import ZoneEntry
from ....world.space.shapes import Geometry, center, extent
from ..graph.flows import Block, Flow, Routine, put, switch, when
from ..graph.values import NEVER, TRUE, Value, chosen, every, math, select, some, value, variable
from ..graph.writer import HOVERABILITY, SELECTABILITY
from ..scenery.tree import lineage
from .space import EYE
from .stage import Stage


class Senses:
    """`admit` comes before each input: it makes room in the queue, and asks for the next tick."""

    def __init__(self, stage: Stage, admit: Block) -> None:
        self.stage, self.program, self.admit = stage, stage.program, admit
        self.listeners, self.queue = stage.plan.listeners, stage.queue
        self.sensors: defaultdict[int, list[str]] = defaultdict(list)  # by node, parents first
        for name, entry in sorted(self.program.pointer_sensors.items(), key=lambda e: e[1].node):
            if entry.node in stage.tree.indices:
                self.sensors[entry.node].append(name)
        zones = (z for z in self.program.zones if self._is_heard(z.name, tr.Enter, tr.Exit))
        self.zones = {zone: variable(False) for zone in zones}  # whether the eye was inside
        self.follow_pointer = Routine()
        self.events = [*self._hovers(), *self._touches(), *self._from_host()]

    def _is_heard(self, name: str, *kinds: Callable[[str], tr.Event]) -> bool:
        return any(kind(name) in self.listeners for kind in kinds)

    def _takers(self, *kinds: Callable[[str], tr.Event]) -> Iterator[tuple[int, int]]:
        """The sensors' nodes that rules wait for, and those that keep the pointer from them.

        Each comes with a glTF node that takes the pointer for it.
        """
        heard = {
            n for n, names in self.sensors.items() if any(self._is_heard(s, *kinds) for s in names)
        }
        tree, skinned = self.stage.tree, defaultdict[int | None, list[int]](list)
        for node, index in tree.skinned():
            skinned[next((n for n in lineage(self.program, node) if n in self.sensors), None)] += [
                index
            ]
        for node in self.sensors:
            if heard.intersection(lineage(self.program, node)):
                yield from ((node, index) for index in (tree.indices[node], *skinned[node]))

    def _is_usable(self, name: str) -> Value:
        entry = self.program.pointer_sensors[name]
        is_near = TRUE if entry.reach is None else self._is_within(entry.node, entry.reach)
        return self.stage.sights.is_seen(entry.node) & is_near

    def _is_within(self, node: int, reach: float) -> Value:
        """Whether the eye is that near the box around a shape of the node's, or else its origin."""
        program, space = self.program, self.stage.space
        below = (n for n in range(program.avatar) if node in lineage(program, n))
        tests = []
        for part in [n for n in below if isinstance(program.nodes[n].shape, Geometry)] or [node]:
            shape, axes = program.nodes[part].shape, self.stage.tree.own_axes(part)[:3, :3]
            middle, half = axes @ center(shape), np.abs(axes) @ extent(shape, "z") / 2
            low, high = (space.stretch(part) * corner for corner in (middle - half, middle + half))
            nearest = math("clamp", space.in_node(part, EYE), low, high)
            gap = math("length", space.in_world(part, nearest) - EYE, gives="float")
            tests.append(gap <= reach + 1e-6)
        return some(tests)

    def _touches(self) -> Iterator[Flow]:
        for node, index in self._takers(tr.Touch):
            names = [name for name in self.sensors[node] if tr.Touch(name) in self.listeners]
            touches = [when(self._is_usable(n), self.queue.raise_event(tr.Touch(n))) for n in names]
            event = Flow("event/onSelect", configuration={"nodeIndex": index})
            block: list[Block] = [self.admit, self.follow_pointer, touches] if touches else []
            if any(found in self.sensors for found in list(lineage(self.program, node))[1:]):
                inputs = {"event": event.output("event", "ref"), "stopImmediate": value(False)}
                block.insert(0, Flow("event/stopPropagation", inputs))
            event.flows["out"] = block
            self.stage.tree.glb.use(SELECTABILITY)
            yield event

    def _hovers(self) -> Iterator[Flow]:
        """A node is hovered while any below it is, so the pointer is on the deepest of them."""
        takers = list(self._takers(tr.Hover, tr.Unhover))
        if not takers:
            return
        self.stage.tree.glb.use(HOVERABILITY)
        has_moved, pointed = map(self.stage.lasting_variable, (False, 0))
        # Of a node's sensors, the first that a rule waits for is hovered.
        is_heard = {
            n: self._is_heard(n, tr.Hover, tr.Unhover) for n in self.program.pointer_sensors
        }
        names = [max(self.sensors[node], key=is_heard.__getitem__) for node, _ in takers]
        under = value(0)
        for name, (_, index) in zip(names, takers, strict=True):
            is_over = self.stage.lasting_variable(False)
            under = select(is_over, names.index(name) + 1, under)
            for op, state in (("event/onHoverIn", True), ("event/onHoverOut", False)):
                block = [self.admit, put(is_over, state), put(has_moved, True)]
                yield Flow(op, configuration={"nodeIndex": index}, flows={"out": block})
        usable = chosen(under, [TRUE, *map(self._is_usable, names)])
        left, entered = (
            switch(pointed, [(), *(self.queue.raise_event(kind(name)) for name in names)])
            for kind in (tr.Unhover, tr.Hover)
        )
        change = when(
            ~under.equals(pointed), [left, put(pointed, select(usable, under, 0)), entered]
        )
        self.follow_pointer.body = when(has_moved, [put(has_moved, False), change])

    def _from_host(self) -> Iterator[Flow]:
        """Signals, and the buttons that a viewer cannot draw, are custom events."""
        for event in self.listeners:
            name, block = "", self.queue.raise_event(event)
            if isinstance(event, tr.Signal):
                name = event.signal
            elif isinstance(event, tr.Touch) and event.target in self.program.part_numbers:
                number = self.program.part_numbers[event.target]
                term = self.program.parts[number].term
                if isinstance(term, ScreenCard) and term.closable:
                    block = [put(self.stage.on_screen[number], False), block]
                if isinstance(term, ScreenButton) or getattr(term, "closable", False):
                    name = f"Touch {event.target}"
                block = when(self.stage.is_on_screen(event.target), block)
            if name:
                flows: dict[str, Block] = {"out": [self.admit, self.follow_pointer, block]}
                yield Flow("event/receive", configuration={"event": name}, flows=flows)

    def _is_inside(self, zone: ZoneEntry) -> Value:
        axes = self.stage.tree.own_axes(zone.node)[:3, :3]
        offset = math("abs", self.stage.space.in_node(zone.node, EYE) - axes @ zone.term.center)
        half = np.abs(axes) @ zone.term.size / 2 + 1e-9
        is_within = every(offset.part(axis) <= half[axis] for axis in range(3))
        return is_within & self.stage.sights.is_seen(zone.node)

    def check_zones(self) -> Block:
        blocks = []
        for zone, was_inside in self.zones.items():
            is_inside = self._is_inside(zone)
            raised = (self.queue.raise_event(kind(zone.name)) for kind in (tr.Enter, tr.Exit))
            change = [put(was_inside, is_inside), when(was_inside, *raised)]
            blocks.append(when(~is_inside.equals(was_inside), change))
        return blocks

    def wait(self) -> Value:
        """A rule may move or hide a zone after it was checked, which the next tick must notice."""
        pairs = ((self._is_inside(zone), was_inside) for zone, was_inside in self.zones.items())
        return select(some(~now.equals(before) for now, before in pairs if now.reads), 1, NEVER)
