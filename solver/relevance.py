"""Finds the part of a program that can affect a goal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeAlias

from ..world.logic import actions as act
from ..world.logic import chance, characters, hands, screen
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from ..world.logic.effects import Effect, declared_effects
from ..world.logic.families import Expression
from ..world.logic.rules import Verb
from ..world.logic.terms import Form, Term, descend, fields_of, parts
from ..world.passes.lower import awaited
from ..world.program import NO_NODE, Program, is_solid
from ..world.space.shapes import ForceField


class Of(Enum):
    """What of a numbered thing can matter."""

    VARIABLE = auto()
    CONDITION = auto()
    VALUE = auto()  # of an expression
    RULE = auto()
    EVENT = auto()
    PART = auto()
    DETECTOR = auto()
    SENSOR = auto()  # whether a touch or drag sensor takes the pointer
    KEY = auto()  # whether it is held
    CONTROLS = auto()  # whether an action is played
    TIMING = auto()  # also how long it takes
    EFFECT = auto()  # also what it does
    PRESENCE = auto()  # of a node, like the next three
    PLACE = auto()
    SOLIDS = auto()  # the places of all below it
    LOOK = auto()
    CHANCE = auto()  # all draws share one generator
    QUESTIONS = auto()  # the newest covers the others


Need: TypeAlias = tuple[Of, Any]

ASSIGNING = (act.Set, chance.Pick, chance.PickValue, screen.AskText)
DRAWING = (chance.Pick, chance.PickValue, chance.PickAction)
MOVES = Effect.POSE | Effect.VELOCITY | Effect.PARENT | Effect.SHAPE
_HANDLING = (hands.Carry, hands.Drop, hands.Throw)
_UNDOING = {Verb.REVERSE, Verb.TOGGLE, Verb.REWIND}
OF_ACTIONS = (tr.Started, tr.Finished, tr.Reversed, tr.Passed)


class Wiring:
    """What in a program changes what."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.causes: defaultdict[Need, list[Need]] = defaultdict(list)
        self.verbs: defaultdict[int, set[Verb]] = defaultdict(set)  # that can reach each action
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(program.parents):
            self.children[parent].append(node)
        self.touch_sensors: defaultdict[int, list[str]] = defaultdict(list)  # of each node
        for name, node in program.touch_sensors.items():
            self.touch_sensors[node].append(name)
        for number, entry in enumerate(program.actions):
            for need in self.writes(number):
                self.causes[need].append((Of.EFFECT, number))
            for member in self.members(number):
                self.causes[Of.CONTROLS, member].append((Of.TIMING, number))
            if isinstance(entry.term, act.Attach | act.Insert):
                for above in self.lineage(program.node_numbers[entry.term.other]):
                    self.causes[Of.SOLIDS, above].append((Of.SOLIDS, entry.node))
        self._connect_controls()
        self._connect_sensors()
        self.dragged = {sensor.action for sensor in program.pointer_sensors.values()}

    def _connect_controls(self) -> None:
        for rule in self.program.rules.values():
            for command in (*rule.then, *rule.otherwise):
                if command.action is not None:
                    self.causes[Of.CONTROLS, command.action].append((Of.RULE, rule.number))
                    self._tell(command.action, command.verb)
                elif command.detector is not None:
                    self.causes[Of.DETECTOR, command.detector].append((Of.RULE, rule.number))

    def _connect_sensors(self) -> None:
        program = self.program
        for name, sensor in program.pointer_sensors.items():
            if sensor.action is not None:
                self.causes[Of.CONTROLS, sensor.action].append((Of.SENSOR, name))
        # One click can be a use for one sensor of an object, and a touch for another.
        shared = {name for names in self.touch_sensors.values() if names[1:] for name in names}
        for used in program.listeners:
            if isinstance(used, tr.Used) and used.target in shared:
                self.causes[Of.EVENT, tr.Touch(used.target)].append((Of.EVENT, used))
        for number, part in enumerate(program.parts):
            if isinstance(part.term, screen.ScreenSlider):
                variable = program.variable_numbers[part.term.target]
                self.causes[Of.VARIABLE, variable].append((Of.PART, number))
        for number, found in enumerate(program.detectors):
            for event in (found.on_enter, found.on_exit, found.while_close, found.on_distance):
                self.causes[Of.EVENT, event].append((Of.DETECTOR, number))

    def _tell(self, action: int, verb: Verb) -> None:
        if verb not in self.verbs[action]:
            self.verbs[action].add(verb)
            for member in self.members(action):
                self._tell(member, verb)

    def members(self, action: int) -> list[int]:
        return [member for lane in self.program.actions[action].lanes or () for member in lane]

    def subtree(self, node: int) -> list[int]:
        found = [node]
        for member in found:
            found += self.children[member]
        return found

    def lineage(self, node: int) -> Iterator[int]:
        while node != NO_NODE:
            yield node
            node = self.program.parents[node]

    def can_be_undone(self, action: int) -> bool:
        return action in self.dragged or not _UNDOING.isdisjoint(self.verbs[action])

    def is_only_played(self, action: int) -> bool:
        return action not in self.dragged and self.verbs[action] <= {Verb.PLAY}

    def effects(self, action: int) -> Iterator[tuple[int, Effect]]:
        """The nodes that an action changes, and how."""
        term = self.program.actions[action].term
        for field, effect in declared_effects(type(term)).items():
            if name := getattr(term, field):
                node = self.program.node_numbers[name]
                copies = self.program.pools[node] if isinstance(term, characters.Spawn) else None
                for changed in [node] if copies is None else (n for c in copies for n in c.nodes):
                    yield changed, effect

    def writes(self, action: int) -> Iterator[Need]:
        program, term = self.program, self.program.actions[action].term
        if isinstance(term, ASSIGNING):
            yield Of.VARIABLE, program.variable_numbers[term.target]
        if isinstance(term, DRAWING):
            yield Of.CHANCE, None
        if isinstance(term, screen.Ask | screen.AskText):
            yield Of.QUESTIONS, None
        if isinstance(term, screen.ShowOnScreen | screen.HideOnScreen):
            yield Of.PART, program.part_numbers.get(term.target)
        senders = term.answers if isinstance(term, screen.Ask) else (term,)
        for sender in senders:
            if isinstance(sender, act.Send | screen.Answer):
                yield Of.EVENT, tr.Signal(sender.signal)
        for node, effect in self.effects(action):
            name = program.nodes[node].name
            if effect & MOVES:
                yield Of.PLACE, node
            if effect & (Effect.PRESENCE | Effect.PARENT) or isinstance(term, characters.Teleport):
                yield from ((Of.PRESENCE, node), (Of.EVENT, tr.Restyled(name)))
            if effect & (Effect.LOOK | Effect.MATERIALS):
                yield from ((Of.LOOK, node), (Of.EVENT, tr.Restyled(name)))
            if effect & (Effect.SCALE | Effect.SHAPE):
                yield Of.EVENT, tr.Resized(name)
        for copy in program.pools[program.actions[action].node] if _spawns(term) else ():
            yield Of.EVENT, tr.Spawned(program.nodes[copy.nodes[0]].name)
            owned = (copy.actions, copy.detectors, copy.variables, copy.parts, copy.rules)
            kinds = (Of.CONTROLS, Of.DETECTOR, Of.VARIABLE, Of.PART, Of.RULE)
            for kind, numbers in (*zip(kinds, owned, strict=True), (Of.LOOK, copy.nodes)):
                yield from ((kind, number) for number in numbers)

    def everything(self) -> Iterator[Need]:
        """What a script could watch or control."""
        program = self.program
        yield from ((Of.RULE, number) for number in program.rules)
        yield from ((Of.EFFECT, number) for number in range(len(program.actions)))
        yield from ((Of.EVENT, tr.Touch(name)) for name in program.touch_sensors)
        yield from ((Of.DETECTOR, number) for number in range(len(program.detectors)))
        for zone in program.zones:
            yield from ((Of.EVENT, kind(zone.name)) for kind in (tr.Enter, tr.Visible))

    def terms(self, expression: Term) -> Iterator[Term]:
        """All in it, and in the conditions that it names."""
        program, pending, seen = self.program, [expression], set()
        for root in pending:
            for term in descend(root):
                yield term
                if isinstance(term, ex.Named) and term.target not in seen:
                    seen.add(term.target)
                    if (number := program.condition_numbers.get(term.target)) is not None:
                        pending.append(program.conditions[number].value)


def _spawns(term: Term) -> bool:
    return isinstance(term, characters.Spawn)


class Slice:
    """All that a goal depends on, and all that the needs in `also` do."""

    def __init__(self, wiring: Wiring, goal: Expression, also: Iterable[Need] = ()) -> None:
        self.wiring, self.program, self.goal = wiring, wiring.program, goal
        self._also = list(also)
        self.expressions: list[Expression] = []  # all that are read
        self.bodies: set[int] = set()  # whose free motion matters
        self.is_continuous = False  # whether logic can notice a change on any tick
        self._needs: defaultdict[Of, set[Any]] = defaultdict(set)
        restarts = (n for n, a in enumerate(self.program.actions) if type(a.term) is act.Restart)
        pending = [*self._read(goal), *self._also, *((Of.EFFECT, n) for n in restarts)]
        for need in pending:
            kind, which = need
            if which not in self._needs[kind]:
                self._needs[kind].add(which)
                pending += (*wiring.causes.get(need, ()), *self.sources(kind, which))

    def __getitem__(self, kind: Of) -> set[Any]:
        return self._needs[kind]

    def widened(self, also: Iterable[Need]) -> "Slice":
        return Slice(self.wiring, self.goal, [*self._also, *also])

    @cached_property
    def terms(self) -> list[Term]:
        """The parts of all that is read."""
        return [term for expression in self.expressions for term in descend(expression)]

    def sources(self, kind: Of, which: Any) -> Iterator[Need]:
        """What a need depends on directly, besides its causes in the wiring."""
        program, wiring = self.program, self.wiring
        match kind:
            case Of.VALUE | Of.CONDITION:
                yield from self._read(
                    which if kind is Of.VALUE else program.conditions[which].value
                )
            case Of.RULE:
                rule = program.rules[which]
                events = (term for term in descend(rule.trigger) if isinstance(term, tr.Event))
                yield from ((Of.EVENT, awaited(event)) for event in events)
                yield from self._read(rule.test)
            case Of.EVENT:
                yield from self._raisers(which)
            case Of.SENSOR if sensor := program.pointer_sensors.get(which):
                yield Of.PRESENCE, sensor.node
                yield from self._read(sensor.test)
                yield from [(Of.CONTROLS, sensor.action)] * (sensor.action is not None)
            case Of.PART if which is not None:
                part = program.parts[which]
                anchors = (program.node_numbers.get(getattr(part.term, "node", "")), part.copy)
                yield from ((Of.PRESENCE, node) for node in anchors if node is not None)
            case Of.DETECTOR:
                found = program.detectors[which]
                if isinstance(found.on_enter, tr.Collide):  # a bump is a deed
                    yield Of.PRESENCE, found.second
                else:
                    self.is_continuous = True
                    yield from ((Of.SOLIDS, found.first), (Of.SOLIDS, found.second))
            case Of.EFFECT:
                yield from self._inputs_of(which)
            case Of.TIMING:
                term = program.actions[which].term
                yield Of.CONTROLS, which
                yield from ((Of.TIMING, member) for member in wiring.members(which))
                if isinstance(term, screen.Ask | screen.AskText | chance.PickAction):
                    yield Of.EFFECT, which
                for formula in getattr(term, "formulas", ()):
                    yield from self._read(formula.value)
            case Of.SOLIDS:
                yield from ((Of.PLACE, which), (Of.PRESENCE, which))
                yield from ((Of.SOLIDS, child) for child in wiring.children[which])
            case Of.PLACE | Of.PRESENCE:
                yield from self._carriers(kind, which)

    def _carriers(self, kind: Of, node: int) -> Iterator[Need]:
        """The other nodes that decide where a node is, or whether it is shown."""
        program = self.program
        yield from [(kind, program.parents[node])] * (program.parents[node] != NO_NODE)
        for _, action in self.wiring.causes.get((kind, node), ()):
            term = program.actions[action].term
            names = filter(None, (getattr(term, name) for name in fields_of(term, Form.NODE)))
            yield from ((kind, program.node_numbers[name]) for name in names)
            if kind is Of.PLACE and isinstance(term, _HANDLING) and not getattr(term, "other", ""):
                yield kind, program.avatar
            if kind is Of.PLACE and isinstance(term, characters.Chase):
                yield from self._all_solids()
        if kind is Of.PLACE and has_mass(program, node):
            self.bodies.add(node)
            yield from self._all_solids()

    def _all_solids(self) -> Iterator[Need]:
        for number, node in enumerate(self.program.nodes[: self.program.avatar]):
            if is_solid(node) or isinstance(node.shape, ForceField):
                yield Of.SOLIDS, number

    def _inputs_of(self, action: int) -> Iterator[Need]:
        term = self.program.actions[action].term
        yield Of.TIMING, action
        if isinstance(term, act.Set | chance.PickValue):
            for part in parts(term):
                yield from self._read(part if isinstance(part, Expression) else None)
        if isinstance(term, DRAWING):
            yield Of.CHANCE, None
        if isinstance(term, screen.Ask | screen.AskText):
            yield Of.QUESTIONS, None

    def _raisers(self, event: Any) -> Iterator[Need]:
        program, name = self.program, getattr(event, "target", "")
        if name in program.pointer_sensors:
            yield Of.SENSOR, name
        if isinstance(event, tr.Touch) and name in program.part_numbers:
            yield Of.PART, program.part_numbers[name]
        elif isinstance(event, tr.Used):
            yield Of.PRESENCE, program.node_numbers[event.node]
        elif isinstance(event, tr.Changed):
            yield Of.VARIABLE, program.variable_numbers[name]
        elif isinstance(event, tr.Becomes):
            yield Of.CONDITION, program.condition_numbers[name]
        elif isinstance(event, tr.KeyUp):
            yield Of.KEY, program.key_routes.get(event.key, event.key)
        elif isinstance(event, OF_ACTIONS):
            yield from self._controlled(name)
        elif isinstance(event, tr.Resized | tr.Restyled):
            self.is_continuous = True
        elif isinstance(event, tr.Enter | tr.Exit | tr.Visible | tr.NotVisible):
            yield from ((Of.PRESENCE, zone.node) for zone in program.zones if zone.name == name)

    def _controlled(self, name: str) -> Iterator[Need]:
        if name in self.program.detector_numbers:
            yield Of.DETECTOR, self.program.detector_numbers[name]
        elif name in self.program.action_numbers:
            yield Of.TIMING, self.program.action_numbers[name]

    def _read(self, expression: Expression | None) -> Iterator[Need]:
        if expression is None:
            return
        program = self.program
        self.expressions.append(expression)
        for term in descend(expression):
            nodes = [program.node_numbers[getattr(term, f)] for f in fields_of(term, Form.NODE)]
            self.is_continuous |= is_gradual(term)
            match term:
                case ex.Named(name) if name in program.condition_numbers:
                    yield Of.CONDITION, program.condition_numbers[name]
                case ex.Named(name):
                    yield Of.VARIABLE, program.variable_numbers[name]
                case ex.Held(key):
                    yield Of.KEY, program.key_routes[key.upper()]
                case screen.OnScreen(name):
                    yield Of.PART, program.part_numbers.get(name)
                case ex.ActionTime() | ex.ActionIs() | ex.Gap():
                    yield from self._controlled(term.target)
                case ex.HasColor():
                    yield Of.LOOK, nodes[0]
                case ex.NodeIs(ex.Trait.SHOWN) if self._is_held_in_view(nodes[0]):
                    yield Of.SOLIDS, nodes[0]
                case ex.NodeIs(ex.Trait.EXISTS | ex.Trait.SHOWN) | hands.Carrying():
                    yield Of.PLACE if nodes[0] == program.avatar else Of.PRESENCE, nodes[0]
                case ex.Related(relation=ex.Relation.TOUCHING | ex.Relation.INSIDE):
                    yield from ((Of.SOLIDS, node) for node in nodes)
                case _:
                    yield from ((of, node) for node in nodes for of in (Of.PLACE, Of.PRESENCE))

    def _is_held_in_view(self, node: int) -> bool:
        causes = self.wiring.causes.get((Of.PRESENCE, node), ())
        terms = (self.program.actions[action].term for _, action in causes)
        return has_mass(self.program, node) and any(type(term) is hands.Carry for term in terms)


def has_mass(program: Program, node: int) -> bool:
    body = program.nodes[node].body
    return body is not None and body.mass is not None


def is_gradual(term: Term) -> bool:
    """Whether an expression of this kind can change on any tick."""
    if isinstance(term, ex.NodeIs):
        return term.trait in (ex.Trait.STILL, ex.Trait.MOVING)
    kinds = (ex.Clock, ex.ActionTime, ex.MeasureOf, ex.Distance, ex.Gap, ex.Related, ex.HasColor)
    return isinstance(term, kinds)
