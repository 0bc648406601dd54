"""Makes the live parts of a run from a flat, z-up world."""

from collections import defaultdict
from collections.abc import Callable
from typing import Protocol

from ..world.inputs import ticks
from ..world.logic.expressions import ActionTime
from ..world.logic.families import Controlled
from ..world.logic.rules import Declaration, Receiver, Verb
from ..world.logic.sensors import (
    CollisionSensor,
    DetectCollision,
    DetectProximity,
    ProximitySensor,
    VisibilitySensor,
)
from ..world.logic.terms import Form, descend, values
from ..world.logic.triggers import Collide, Event, Every, Passed, Time
from ..world.model import World
from ..world.space import transforms as tf
from .actions.player import Player
from .actions.runs import Playable
from .logic.conditions import Conditions
from .logic.expressions import Interpreter
from .logic.rules import Rules
from .scripts.host import Link, Script
from .sensing.detectors import Detectors, Watch
from .sensing.visitor import Visitor
from .sensing.zones import Zone, Zones
from .stage import Stage


class Raise(Protocol):
    def __call__(self, event: Event, order: int | None = None) -> None: ...


class _Resettable(Protocol):
    def reset(self) -> None: ...


class Cast:
    def __init__(
        self, world: World, raise_event: Raise, apply: Callable[[str, Verb], None], trust: bool
    ) -> None:
        stage = self.stage = Stage(world, raise_event)
        graph, interpreter = stage.graph, Interpreter(stage)
        self.visitor = Visitor(stage)
        self.rules = Rules(world.declarations, interpreter)
        stage.watched.update(self.rules.by_event)
        self.player = interpreter.player = Player(stage, interpreter, raise_event)
        self.watches = interpreter.watches = {}
        self.sounds: list[tuple[Playable, int]] = []
        self._declared = self._in_order(world)
        zones, watches = self._make_parts()
        self.zones = Zones(stage, zones, raise_event)
        self.detectors = interpreter.detectors = Detectors(stage, watches, raise_event)
        self.conditions = Conditions(interpreter)
        self._read_rules()
        self.tracks = [
            (number, node.track, tf.invert(graph.declared_pose(number).matrix()))
            for number, node in enumerate(graph.nodes)
            if node.track is not None
        ]
        self.first_frame = min((track.first_frame for _, track, _ in self.tracks), default=1)
        self.scripts = self._make_scripts(apply) if trust else []

    def _in_order(self, world: World) -> list[tuple[Declaration, int]]:
        """What is not muted, in the order of declaration, with the node that holds each sensor."""
        graph, found = self.stage.graph, list[tuple[Declaration, int]]()
        roots = iter(graph.children[-1])
        for statement in world.statements:
            if isinstance(statement, Declaration):
                found.append((statement, -1))
            else:
                nodes = sorted(graph.subtree(next(roots)))
                found += [(sensor, node) for node in nodes for sensor in graph.nodes[node].sensors]
        return [entry for entry in found if not entry[0].muted]

    def _make_parts(self) -> tuple[list[Zone], list[Watch]]:
        zones: list[Zone] = []
        watches: list[Watch] = []
        for order, (found, node) in enumerate(self._declared):
            name, term = found.name, found.term
            if isinstance(term, ProximitySensor | VisibilitySensor):
                zones.append(Zone(name, term, node, order))
            elif isinstance(term, CollisionSensor):
                avatar = self.stage.graph.avatar_body
                watches.append(Watch(avatar, node, order, on_enter=Collide(name)))
            elif isinstance(term, DetectCollision | DetectProximity):
                watches.append(Watch.of(name, term, order, self.stage))
                self.watches[name] = watches[-1]
            elif isinstance(term, Controlled):
                self.player.named[name] = Playable(name, term, order, found.note.where)
                self.sounds += [(self.player.named[name], node)] if node >= 0 else []
        return zones, watches

    def _read_rules(self) -> None:
        self._alarms: defaultdict[int, list[tuple[int, Event]]] = defaultdict(list)
        self._beats: defaultdict[int, list[tuple[int, Event]]] = defaultdict(list)
        for order, event in enumerate(self.rules.by_event):
            if isinstance(event, Time | Every):
                timetable = self._alarms if isinstance(event, Time) else self._beats
                timetable[ticks(event.seconds)].append((order, event))
            elif isinstance(event, Passed) and event.target in self.player.named:
                self.player.named[event.target].marks.append(event)
        if self.watches:
            terms = (term for found, _ in self._declared for term in descend(found.term))
            asked = {term.target for term in terms if isinstance(term, ActionTime)}
            watches = (self.watches[name] for name in sorted(asked & self.watches.keys()))
            self.detectors.timed |= dict.fromkeys(watches)

    def _make_scripts(self, apply: Callable[[str, Verb], None]) -> list[Script]:
        scripts = []
        controllable = {*self.player.named, *self.watches}
        for found, _ in self._declared:
            if isinstance(receiver := found.term, Receiver) and receiver.scheme == "python":
                resource = self.stage.world.script(receiver)
                if resource is not None and resource.source is not None:
                    link = Link(self.stage, receiver.node, controllable, apply)
                    scripts.append(Script(receiver, resource, link, self._subjects(receiver.node)))
        return scripts

    def _subjects(self, name: str) -> set[str]:
        """The sensors on a node and below it, and the detectors and actions that name those."""
        graph = self.stage.graph
        nodes = set(graph.subtree(graph.index[name]) if name else range(len(graph.nodes)))
        names = {graph.nodes[node].name for node in nodes}
        return {
            found.name
            for found, node in self._declared
            if node in nodes
            or not name
            or any(value in names for _, _, value in values(found.term, Form.NODE))
        } - {""}

    def clock_events(self) -> list[Event]:
        clock = self.stage.clock
        due = list(self._alarms.get(clock, ()))
        due += [
            e for beat, events in self._beats.items() if clock and not clock % beat for e in events
        ]
        return [event for _, event in sorted(due, key=lambda entry: entry[0])]

    def reset(self) -> None:
        stage, standing = self.stage, self.visitor.standing
        stage.graph.reset()
        parts: list[_Resettable] = [stage, stage.dynamics, self.player, self.rules, self.zones]
        for part in (*parts, self.detectors, self.conditions, *self.scripts):
            part.reset()
        if standing is not None:
            self.visitor.stand(standing)
        if stage.dynamics.dynamic:
            stage.dynamics.start()
