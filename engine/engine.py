"""The tick."""

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Set, Sized
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..world.diagnostics import RunError
from ..world.gc_pause import collector_paused
from ..world.hints import Advice
from ..world.inputs import TICKS_PER_SECOND, Input, Stand, TimedInput, by_tick, ticks
from ..world.logic.goals import Hint
from ..world.logic.triggers import Event, Key, Shutdown, Startup, Touch
from ..world.model import World
from ..world.passes.axes import change_of_axes, own_change, turn_vector
from ..world.passes.lower import lower
from ..world.program import Command, Program
from ..world.space import transforms as tf
from ..world.space.shapes import Shape
from ..world.space.transforms import Array, Vec3
from .logic.conditions import Conditions
from .logic.deeds import Deeds
from .logic.expressions import Interpreter
from .logic.grip import Grip
from .logic.hints import look_up
from .logic.rules import Rules
from .scripts.host import Script
from .sensing.detectors import Detectors
from .sensing.walker import Walker
from .sensing.zones import Zones
from .space.avatar import place_avatar
from .space.dynamics import BodiesSnapshot
from .space.pose import basis_of, pose_of
from .stage import Stage
from .state import Timeout
from .trace import TraceEntry
from .view import RunView

MAX_CASCADE = 50_000  # events that rules cause in one tick, beyond ten for each rule
MAX_RESTARTS = 100  # in one tick
_RECENT = 2000
_BYTES_AN_ITEM = 200


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A run between two ticks."""

    state: tuple[Hashable, ...]
    bodies: BodiesSnapshot | None
    receivers: tuple[dict[str, Any], ...] = field(compare=False)  # each one's own attributes

    def __deepcopy__(self, memo: object) -> "Snapshot":
        return self  # it never changes

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        parts = (
            *self.state,
            *(self.bodies or ()),
            *(self.bodies.simulation if self.bodies else ()),
        )
        return sum(
            len(part) * (1 if isinstance(part, bytes) else _BYTES_AN_ITEM)
            for part in parts
            if isinstance(part, Sized)
        )


class Animation(NamedTuple):
    """What Blender's own animation has done, by node."""

    world: Mapping[int, Array]  # matrices that stand whatever the node's pose says
    local: Mapping[int, Array]
    hidden: Set[int]
    shapes: Mapping[int, Shape]


class Engine:
    """Plays a checked world at 60 ticks a second. The same world and input give the same trace.

    `listener` gets each trace entry. Python receivers run only with `trust`.
    """

    def __init__(
        self,
        world: World | Program,
        listener: Callable[[TraceEntry], None] | None = None,
        trust: bool = False,
    ) -> None:
        self.program = program = world if isinstance(world, Program) else lower(world)
        self.listener = listener
        self.animate: Callable[[], Animation] | None = None  # called after each tick's actions
        self.advise: Callable[[str], Advice] | None = None  # in place of the program's hints
        stage = self.stage = Stage(program)
        interpreter = self.evaluate = Interpreter(stage)
        self._state, self.view, self._deeds = stage.state, RunView(interpreter), Deeds(interpreter)
        self._player, self._rules = interpreter.player, Rules(interpreter)
        self._conditions = Conditions(interpreter)
        self._zones, self._detectors = Zones(stage), Detectors(stage)
        self._tracks = [
            (number, node.track, tf.invert(basis_of(stage.graph.declared_pose(number))))
            for number, node in enumerate(program.nodes)
            if node.track is not None
        ]
        self._first_frame = min((track.first_frame for _, track, _ in self._tracks), default=1)
        self._start = self._state.frozen()
        self._scripts = [Script(entry, stage, self._apply) for entry in program.scripts if trust]
        # These two matter only within a tick.
        self._recent: deque[int] = deque(maxlen=_RECENT)  # the rules that fired
        self._restarts_before = 0

    @property
    def tick(self) -> int:
        """The last that was run."""
        return self._state.tick

    @property
    def has_scripts(self) -> bool:
        return bool(self._scripts)

    def step(self, inputs: Iterable[Input] = ()) -> None:
        """Run the next tick. Inputs are in the world's own axes."""
        stage, state = self.stage, self._state
        state.tick += 1
        self._restarts_before, stage.spawns = state.restarts, 0
        stage.graph.begin_tick()
        if self.program.probes:
            stage.dynamics.catch_up()
        if state.tick:
            state.clock += 1
        else:
            stage.raise_event(Startup())
        for deed in inputs:
            if isinstance(deed, Stand):
                deed = replace(
                    deed, eye=turn_vector(deed.eye, change_of_axes(self.program.up, "z"))
                )
            self._deeds.take(deed)
        stage.queue += self._clock_events()
        stage.in_declared_order(self._player.step)
        self._animate()
        if state.tick:
            stage.dynamics.step()
        elif stage.dynamics.dynamic:
            stage.dynamics.start()
        self._sense()
        self._restart_if_asked()
        self._settle()
        if state.hint_asked is not None:
            self._give_hint(state.hint_asked)

    def run(self, until: float, inputs: Iterable[TimedInput] = ()) -> None:
        """Run up to and including the tick at `until` seconds."""
        due = by_tick(inputs)
        while self.tick < ticks(until):
            self.step(due.get(self.tick + 1, ()))

    def finish(self) -> None:
        """End the run: raise `Shutdown`, if anything listens for it."""
        if Shutdown() in self.program.listeners or self._scripts:
            self.stage.raise_event(Shutdown())
            self._settle()

    @collector_paused()
    def snapshot(self) -> Snapshot:
        receivers = tuple(script.attributes() for script in self._scripts)
        return Snapshot(self._state.frozen(), self.stage.dynamics.snapshot(), receivers)

    def restore(self, snapshot: Snapshot) -> None:
        self._load(snapshot.state, snapshot.bodies)
        for script, attributes in zip(self._scripts, snapshot.receivers, strict=False):
            script.set_attributes(attributes)

    def walker(self, home: Stand, floor: float = -math.inf) -> Walker:
        return Walker(self.stage, home, floor)

    def grip(self, sensor: str, node: int, point: Vec3, right: Vec3) -> Grip:
        return Grip(self.stage, sensor, node, point, right)

    def poses(self) -> dict[str, Array]:
        """Each named node's world matrix, in the world's own axes."""
        graph, change = self.stage.graph, change_of_axes("z", self.program.up)
        return {
            name: change @ graph.matrix(node) @ own_change(graph.shape(node), change).T + 0.0
            for name, node in sorted(self.program.node_numbers.items(), key=lambda entry: entry[1])
            if node != self.program.avatar
        }

    @collector_paused()
    def _load(self, state: tuple[Hashable, ...], bodies: BodiesSnapshot | None) -> None:
        self._state.load(state)
        self.stage.queue.clear()
        self.stage.graph.note_restored()
        self.stage.dynamics.restore(bodies)

    def _animate(self) -> None:
        graph, clock = self.stage.graph, self._state.clock
        frames = int(clock * self.program.world.frame_rate / TICKS_PER_SECOND + 1e-9)
        for node, track, undo_rest in self._tracks:
            frame = self._first_frame + frames - track.first_frame
            matrix = track.matrices[min(max(frame, 0), len(track.matrices) - 1)]
            graph.pose(node).base = tf.flat(matrix @ undo_rest)
            if not clock:
                graph.jump(node)
        if self.animate is not None:
            self._take(self.animate())

    def _take(self, animation: Animation) -> None:
        graph = self.stage.graph
        for node, matrix in animation.world.items():
            graph.override(node, matrix)
        for node, matrix in animation.local.items():
            graph.set_pose(node, pose_of(matrix))
        for node in () if self._state.clock else (*animation.world, *animation.local):
            graph.jump(node)
        graph.blank(animation.hidden)
        for node, shape in animation.shapes.items():
            self._state.shapes[node] = shape
            graph.reshape(node)

    def _clock_events(self) -> list[Event]:
        return self._rules.clock_events()

    def _give_hint(self, run: int) -> None:
        state = self._state
        state.hint_asked, term = None, self.program.actions[state.runs[run].action].term
        assert isinstance(term, Hint)
        text, node = (
            self.advise(term.target) if self.advise else look_up(self.evaluate, term.target)
        )
        state.hinted = None if node is None else (run, node)
        if state.speaker == run:
            state.message = text

    def _sense(self) -> None:
        self.stage.in_declared_order(self._zones.check, self._detectors.check)
        self._conditions.check()

    def _settle(self) -> None:
        queue, rules = self.stage.queue, self._rules
        self._recent.clear()
        for _ in range(MAX_CASCADE + 10 * len(self.program.rules) + len(queue)):
            if queue:
                event = queue.popleft()
                if self.listener is not None:
                    self.listener(TraceEntry.of(self.tick, event))
                awaited = rules.as_awaited(event)
                self._react(awaited, self.program.listeners.get(awaited, ()))
                for script in self._scripts:
                    script.hear(event, TraceEntry.of(self.tick, event))
                    self._restart_if_asked()
            elif due := rules.next_timeout():
                self._react(due[0], [due[1]])
            else:
                self.stage.graph.end_tick()
                return
        raise self._endless_cascade()

    def _react(self, event: Event | Timeout, rules: Iterable[int]) -> None:
        decided = self._rules.react(event, rules)
        for rule, commands in decided:
            self._recent.append(rule.number)
            for command in commands:
                if self.listener is not None:
                    verb = command.verb.value
                    self.listener(TraceEntry(self.tick, command.name, None, verb, rule.number))
                self._apply(command)
                self._restart_if_asked()
        if decided:
            self._conditions.check()

    def _apply(self, command: Command) -> None:
        if command.action is not None:
            self._player.control(command.action, command.verb)
        elif command.detector is not None:
            self._detectors.control(command.detector, command.verb)

    def _restart_if_asked(self) -> None:
        stage, state = self.stage, self._state
        if state.restart is None:
            return
        if state.restarts - self._restarts_before >= MAX_RESTARTS:
            raise self._endless_cascade()
        saved = (number for number, entry in enumerate(self.program.variables) if entry.saved)
        kept = {variable: state.variables[variable] for variable in (*state.restart, *saved)}
        lasting = (state.tick, state.restarts + 1, state.pointed, state.standing)
        held, random, result = set(state.held), state.random, state.result
        # What the old world raised goes with it, but the visitor did not act in vain.
        deeds = [event for event in stage.queue if isinstance(event, Touch | Key)]
        self._load(self._start, None)
        state.tick, state.restarts, state.pointed, state.standing = lasting
        state.random, state.result = random, result
        state.held.update(held)
        for script in self._scripts:
            script.reset()
        if state.standing is not None:
            place_avatar(stage.graph, state.standing)
        if stage.dynamics.dynamic:
            stage.dynamics.start()
        for variable, value in kept.items():
            state.variables[variable] = value
        stage.queue.clear()
        stage.queue += [Startup(), *deeds, *self._rules.clock_events()]
        self._animate()
        self._sense()

    def _endless_cascade(self) -> RunError:
        repeated = [number for number, times in Counter(self._recent).items() if times > 1]
        looping = [self.program.rules[number] for number in sorted(repeated or set(self._recent))]
        if not looping:
            return RunError(f"receivers keep raising events within tick {self.tick}")
        titles = (  # a rule of a scene has no line, and its place is its title
            f"rule {rule.number} (line {rule.where.line})"
            if rule.where.line
            else rule.where.file or f"rule {rule.number}"
            for rule in looping
        )
        names = ", ".join(list(dict.fromkeys(titles))[:20])
        message = f"an endless loop within tick {self.tick}: these keep firing: {names}"
        return RunError(message, looping[0].where)
