"""Lowers a checked world to the program that the engines run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from ..avatar import AVATAR_NODE
from ..diagnostics import Location, Report
from ..inputs import ticks
from ..logic import actions as act
from ..logic import chance, characters, hands, screen, sensors
from ..logic import expressions as ex
from ..logic import triggers as tr
from ..logic.effects import Effect, changed_nodes
from ..logic.families import Computable, Controlled, Detector, Formula
from ..logic.keys import key_name, key_routes
from ..logic.rules import Control, Declaration, Receiver, Rule
from ..logic.terms import Form, Term, descend, slots, values
from ..model import World
from ..nodes import Node, walk
from ..program import (
    NO_NODE,
    ActionEntry,
    Command,
    ConditionEntry,
    CopyEntry,
    DetectorEntry,
    Look,
    PartEntry,
    PointerEntry,
    Program,
    RuleEntry,
    ScriptEntry,
    VariableEntry,
    ZoneEntry,
)
from ..space import transforms as tf
from ..space.shapes import Light, MeshShape
from .axes import turned
from .pools import Copy, with_copies
from .receivers import runnable

_ARITHMETIC = (
    *(ex.Number, ex.Named, ex.Operation, ex.Not, ex.Negative),
    *(ex.Quote, ex.Applied, ex.ExtremeOf, ex.AsClock),
)
_RANDOM = (chance.Pick, chance.PickValue, chance.PickAction)
_PROBING = (characters.Chase, hands.Drop)
S = TypeVar("S", bound=screen.Setting)
_GREY: tf.Vec3 = (0.8, 0.8, 0.8)


def lower(world: World) -> Program:
    report = Report()
    flat = runnable(world, report)
    report.raise_errors()
    return lower_flat(flat)


def lower_flat(world: World) -> Program:
    """Of a world that `runnable` has returned."""
    return _Lowering(*with_copies(turned(world, "z"))).program(world.up)


def awaited(event: tr.Event) -> tr.Event:
    """The one spelling under which rules listen for an event."""
    return type(event)(key_name(event.key)) if isinstance(event, tr.Key | tr.KeyUp) else event


def look_of(node: Node) -> Look:
    shape = node.shape
    if isinstance(shape, Light):
        return Look(node.color or tf.ONE, power=shape.power)
    parts = shape.mesh.submeshes if isinstance(shape, MeshShape) and shape.mesh else ()
    first = next((part.material for part in parts if part.material), None)
    if first is None:
        return Look(node.color or _GREY)
    color = node.color or first.color
    return Look(color, max(first.glow), first.opacity, first.roughness, first.metallic)


def _numbered(names: list[str]) -> dict[str, int]:
    """Of two that share a name, the first keeps it."""
    return {name: number for number, name in reversed(list(enumerate(names))) if name}


class _Lowering:
    def __init__(self, world: World, copies: list[Copy]) -> None:
        self.world, self.copies = world, copies
        self.nodes, self.parents = map(tuple, zip(*walk((*world.nodes, AVATAR_NODE)), strict=True))
        self.node_numbers = _numbered([node.name for node in self.nodes])
        # What is not muted, with its order and the node that holds it.
        self.live = [
            (found, order, node)
            for order, (found, node) in enumerate(e for e in _in_order(world) if not e[0].muted)
        ]
        self.terms = [term for found, _, _ in self.live for term in descend(found.term)]
        written = [found for found in world.declarations if isinstance(found.term, Rule)]
        # By the id of each declaration that belongs to a copy: that copy's root.
        self.copy_of = {id(d): self.node_numbers[c.root.name] for c in copies for d in c.logic}
        self.rule_count = sum(id(found) not in self.copy_of for found in written)
        self.rules = {number: found for number, found in enumerate(written, 1) if not found.muted}
        self.listeners: defaultdict[tr.Event, dict[int, None]] = defaultdict(dict)
        for number, found in self.rules.items():
            for term in descend(found.term):
                if isinstance(term, tr.Event):
                    self.listeners[awaited(term)][number] = None
        self.marks: defaultdict[str, list[tr.Passed]] = defaultdict(list)
        for event in self.listeners:
            if isinstance(event, tr.Passed):
                self.marks[event.target].append(event)
        self.named = [
            entry
            for entry in self.live
            if isinstance(entry[0].term, Controlled) and not isinstance(entry[0].term, Detector)
        ]
        self.action_numbers = _numbered([found.name for found, _, _ in self.named])
        self.unnamed: list[ActionEntry] = []  # numbered after the named ones
        self.detector_numbers: dict[str, int] = {}
        # By a copy's root: the numbers of its own actions and detectors.
        self.own_actions: defaultdict[int | None, list[int]] = defaultdict(list)
        self.own_detectors: defaultdict[int | None, list[int]] = defaultdict(list)

    def program(self, up: tf.Up) -> Program:
        detectors = tuple(self.detectors())
        named = [self.named_action(number, *entry) for number, entry in enumerate(self.named)]
        rules = {number: self.rule(number, found) for number, found in self.rules.items()}
        conditions, readers = self.conditions()
        variables = tuple(
            _variable(found, found.term, readers.get(found.name, ()))
            for found in self.world.declarations
            if isinstance(found.term, ex.Variable | ex.TextVariable)
        )
        parts = tuple(
            PartEntry(d.name, d.term, d.term.hidden, self.copy_of.get(id(d)))
            for d in self.world.declarations
            if isinstance(d.term, screen.ScreenPart) and not d.muted
        )
        actions, keys = (*named, *self.unnamed), (tr.Key, tr.KeyUp, ex.Held)
        program = Program(
            world=self.world,
            up=up,
            nodes=self.nodes,
            parents=self.parents,
            looks={node: look_of(self.nodes[node]) for node in self.styled_nodes()},
            actions=actions,
            detectors=detectors,
            zones=tuple(
                ZoneEntry(found.name, found.term, order, node)
                for found, order, node in self.live
                if isinstance(found.term, sensors.ProximitySensor | sensors.VisibilitySensor)
            ),
            pointer_sensors={
                found.name: self.pointer_sensor(found.term, node)
                for found, _, node in self.live
                if isinstance(found.term, sensors.PointerSensor)
            },
            parts=parts,
            questions=tuple(
                number
                for number, entry in enumerate(actions)
                if isinstance(entry.term, screen.Ask | screen.AskText)
            ),
            theme=self.setting(screen.ScreenTheme),
            page=self.setting(screen.PageSettings),
            pools={},
            originals={},
            is_random=any(isinstance(term, _RANDOM) for term in self.terms),
            probes=any(isinstance(term, _PROBING) for term in self.terms),
            variables=variables,
            conditions=conditions,
            rules=rules,
            rule_count=self.rule_count,
            scripts=tuple(self.scripts()),
            listeners={event: tuple(numbers) for event, numbers in self.listeners.items()},
            key_routes=key_routes(term.key for term in self.terms if isinstance(term, keys)),
            node_numbers=self.node_numbers,
            action_numbers=self.action_numbers,
            detector_numbers=self.detector_numbers,
            variable_numbers=_numbered([found.name for found in variables]),
            condition_numbers=_numbered([found.name for found in conditions]),
            part_numbers=_numbered([found.name for found in parts]),
        )
        return self.with_pools(program)

    def with_pools(self, program: Program) -> Program:
        pools, originals = defaultdict[int, tuple[CopyEntry, ...]](tuple), dict[int, int]()
        for copy in self.copies:
            root, original = self.node_numbers[copy.root.name], self.node_numbers[copy.original]
            nodes = range(root, root + len(list(walk([copy.root]))))
            originals.update((node, original + node - root) for node in nodes)
            variables, conditions, parts = (
                tuple(numbers[found.name] for found in copy.logic if found.name in numbers)
                for numbers in (
                    program.variable_numbers,
                    program.condition_numbers,
                    program.part_numbers,
                )
            )
            own = tuple(self.own_actions[root]), tuple(self.own_detectors[root])
            rules = tuple(number for number, rule in program.rules.items() if rule.copy == root)
            pools[original] += (CopyEntry(tuple(nodes), *own, variables, conditions, parts, rules),)
        return replace(program, pools=dict(pools), originals=originals)

    def owner(self, found: Declaration, node: int) -> int | None:
        """The root of the copy that a declaration belongs to. If it is a sensor, `node` has it."""
        if node == NO_NODE or not self.copies:
            return self.copy_of.get(id(found))
        while self.parents[node] != NO_NODE:
            node = self.parents[node]
        return node

    def setting(self, kind: type[S]) -> S:
        return next((term for term in self.terms if isinstance(term, kind)), kind())

    def pointer_sensor(self, term: sensors.PointerSensor, node: int) -> PointerEntry:
        entry = PointerEntry(node, term.within, term.highlight, is_drag=False)
        if not isinstance(term, sensors.DragSensor):
            return entry
        action = self.action_numbers.get(term.target)
        return replace(entry, is_drag=True, action=action, test=term.test)

    def named_action(self, number: int, found: Declaration, order: int, node: int) -> ActionEntry:
        first = len(self.named) + len(self.unnamed)
        entry = self.action(found.name, found.term, order, found.note.where, node)
        members = range(first, len(self.named) + len(self.unnamed))
        self.own_actions[self.owner(found, node)] += [number, *members]
        return entry

    def styled_nodes(self) -> list[int]:
        changed = changed_nodes((found.term for found, _, _ in self.live), Effect.LOOK)
        asked = {term.node for term in self.terms if isinstance(term, ex.HasColor)}
        return sorted(self.node_numbers[name] for name in changed | asked)

    def action(self, name: str, term: Term, order: int, where: Location, node: int) -> ActionEntry:
        node = self.node_numbers.get(getattr(term, "node", ""), node)
        lanes = self.lanes(term, order, where) if isinstance(term, act.Group) else None
        term = term if lanes is not None else _with_bounded_formulas(term)
        return ActionEntry(name, term, order, where, node, lanes, tuple(self.marks.get(name, ())))

    def add_unnamed(self, term: Term, order: int, where: Location) -> int:
        entry = self.action("", term, order, where, NO_NODE)
        self.unnamed.append(entry)
        return len(self.named) + len(self.unnamed) - 1

    def lanes(self, group: act.Group, order: int, where: Location) -> tuple[tuple[int, ...], ...]:
        lanes: list[list[int]] = [[]]
        for member in group.members:
            if not isinstance(member, act.Use):
                lanes[-1].append(self.add_unnamed(member, order, where))
            elif member.target in self.action_numbers:
                lanes[-1].append(self.action_numbers[member.target])
            if not isinstance(group, act.Serial) and not isinstance(member, act.Wait):
                lanes.append([])
        return tuple(tuple(lane) for lane in lanes if lane)

    def rule(self, number: int, found: Declaration) -> RuleEntry:
        term, where = found.term, found.note.where
        assert isinstance(term, Rule)
        first, copy = len(self.named) + len(self.unnamed), self.copy_of.get(id(found))
        then, otherwise = (
            tuple(self.command(control, where) for control in controls)
            for controls in (term.then, term.otherwise)
        )
        self.own_actions[copy] += range(first, len(self.named) + len(self.unnamed))
        return RuleEntry(number, where, term.trigger, term.test, then, otherwise, copy)

    def command(self, control: Control, where: Location) -> Command:
        action = control.action
        if not isinstance(action, act.Use):
            number = self.add_unnamed(action, 0, where)
            return Command(control.verb, f"({action.written_as or type(action).__name__})", number)
        name = action.target
        return Command(
            control.verb, name, self.action_numbers.get(name), self.detector_numbers.get(name)
        )

    def detectors(self) -> Iterator[DetectorEntry]:
        asked = {term.target for term in self.terms if isinstance(term, ex.ActionTime)}
        kinds = (sensors.CollisionSensor, Detector)
        watching = (entry for entry in self.live if isinstance(entry[0].term, kinds))
        for number, (found, order, node) in enumerate(watching):
            term = found.term
            self.own_detectors[self.owner(found, node)].append(number)
            if not isinstance(term, sensors.DetectCollision | sensors.DetectProximity):
                body = len(self.nodes) - 1
                yield DetectorEntry(found.name, order, body, node, tr.Collide(found.name))
                continue
            self.detector_numbers[found.name] = number
            name = found.name or f"{term.node}, {term.other}"
            first, second = self.node_numbers[term.node], self.node_numbers[term.other]
            entry = DetectorEntry(name, order, first, second, tr.Enter(name), tr.Exit(name))
            measured, step = tr.DetectedDistance(name), max(ticks(term.time_step), 1)
            yield replace(
                entry,
                while_close=tr.DetectedCollision(name)
                if isinstance(term, sensors.DetectCollision)
                else None,
                on_distance=measured if measured in self.listeners else None,
                distance=term.radius if isinstance(term, sensors.DetectProximity) else 0.0,
                duration=None if term.limit is None else ticks(term.limit),
                step=step,
                paused=term.paused,
                is_timed=term.limit is not None or step > 1 or name in asked,
            )

    def conditions(self) -> tuple[tuple[ConditionEntry, ...], Mapping[str, tuple[int, ...]]]:
        """With the awaited ones that read each variable."""
        declared = [d for d in self.world.declarations if isinstance(d.term, ex.Condition)]
        bodies = {
            d.name: ex.Number() if d.muted else d.term.value
            for d in declared
            if isinstance(d.term, ex.Condition)
        }
        entries, readers = [], defaultdict[str, tuple[int, ...]](tuple)
        for number, found in enumerate(declared):
            is_awaited = tr.Becomes(found.name) in self.listeners
            terms = list(_written_out(found.name, bodies)) if is_awaited else []
            for name in {term.target for term in terms if isinstance(term, ex.Named)}:
                readers[name] += (number,)
            is_restless = not all(isinstance(term, _ARITHMETIC) for term in terms)
            entries.append(
                ConditionEntry(
                    found.name, bodies[found.name], found.note.where, is_awaited, is_restless
                )
            )
        return tuple(entries), readers

    def scripts(self) -> Iterator[ScriptEntry]:
        for found, _, _ in self.live:
            if isinstance(receiver := found.term, Receiver) and receiver.scheme == "python":
                resource = self.world.script(receiver)
                if resource is not None and resource.source is not None:
                    yield ScriptEntry(receiver, resource, self.subjects(receiver.node))

    def subjects(self, name: str) -> frozenset[str]:
        """The sensors on a node and below it, and the detectors and actions that name those."""
        below = {self.node_numbers[name]} if name else set()
        for node, parent in enumerate(self.parents):
            below.update([node] if parent in below else [])
        names = {self.nodes[node].name for node in below}
        return frozenset(
            found.name
            for found, _, node in self.live
            if not name
            or node in below
            or any(value in names for _, _, value in values(found.term, Form.NODE))
        ) - {""}


def _variable(
    found: Declaration, term: ex.Variable | ex.TextVariable, readers: tuple[int, ...]
) -> VariableEntry:
    blank = type(term)() if found.muted else term
    start = blank.text if isinstance(blank, ex.TextVariable) else blank.number
    full = term.full if isinstance(term, ex.Variable) else None
    caption = blank.message
    if caption and full is None and all(isinstance(part, ex.Words) for part in caption):
        label = "".join(part.text for part in caption if isinstance(part, ex.Words))
        caption = (ex.Words(f"{label.rstrip(': ')}: "), ex.Named(found.name))
    return VariableEntry(found.name, start, term.shown, caption, full, blank.saved, readers)


def _with_bounded_formulas(term: Term) -> Term:
    """Each formula gets its sign and its field's limits into its expression."""

    def bounded(formula: Formula) -> Formula:
        slot = slots(term)[formula.stands_for]
        value = ex.Negative(formula.value) if formula.negated else formula.value
        for extreme, limit in ((ex.Extreme.MAX, slot.minimum), (ex.Extreme.MIN, slot.maximum)):
            value = value if limit is None else ex.ExtremeOf(extreme, value, ex.Number(limit))
        return Formula(formula.stands_for, formula.part, value)

    if not (isinstance(term, Computable) and term.formulas):
        return term
    blank = term.filled([0.0] * len(term.formulas))
    return replace(blank, formulas=tuple(map(bounded, term.formulas)))


def _in_order(world: World) -> Iterator[tuple[Declaration, int]]:
    """Each declaration, with the number of the node that holds it if it is a sensor."""
    count = 0
    for statement in world.statements:
        if isinstance(statement, Declaration):
            yield statement, NO_NODE
        elif isinstance(statement, Node):
            for node, _ in walk([statement]):
                yield from ((sensor, count) for sensor in node.sensors)
                count += 1


def _written_out(condition: str, bodies: Mapping[str, Term]) -> Iterator[Term]:
    """The terms of a condition, and of those that it names."""
    names = [condition]
    for name in names:
        for term in descend(bodies[name]):
            yield term
            if isinstance(term, ex.Named) and term.target in bodies and term.target not in names:
                names.append(term.target)
