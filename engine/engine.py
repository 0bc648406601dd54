"""The tick."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..world.diagnostics import Report, RunError
from ..world.inputs import TICKS_PER_SECOND, Input, Stand, TimedInput, ticks
from ..world.logic.actions import Use
from ..world.logic.rules import Control, Verb
from ..world.logic.triggers import Event, Key, Shutdown, Startup, Touch
from ..world.model import World
from ..world.passes.axes import change_of_axes, own_change, turn_vector, turned
from ..world.passes.receivers import runnable
from ..world.space.transforms import Array
from .actions.runs import Playable
from .cast import Cast
from .logic.rules import LiveRule
from .logic.triggers import Timeout
from .trace import TraceEntry

MAX_CASCADE = 50_000  # events that rules cause in one tick, beyond ten for each rule
MAX_RESTARTS = 100  # in one tick
_RECENT = 2000


class Engine:
    """Plays a checked world at 60 ticks a second. The same world and input give the same trace.

    `listener` gets each trace entry. Python receivers run only with `trust`.
    """

    def __init__(
        self,
        world: World,
        listener: Callable[[TraceEntry], None] | None = None,
        trust: bool = False,
    ) -> None:
        report = Report()
        flat = runnable(world, report)
        report.raise_errors()
        self.tick = -1  # the last that was run
        self.restarts = self._restarts_before = 0
        self.animate: Callable[[], None] | None = None  # Blender's part of the second step
        self._listener, self._up = listener, world.up
        self._queue: deque[Event] = deque()
        self._batch: list[tuple[int, Event]] | None = None
        self._recent: deque[LiveRule] = deque(maxlen=_RECENT)
        self._unnamed: dict[tuple[int, int], Playable] = {}
        self.cast = Cast(turned(flat, "z"), self._raise, self._apply, trust)
        self.stage = self.cast.stage

    def step(self, inputs: Iterable[Input] = ()) -> None:
        """Run the next tick. Inputs are in the world's own axes."""
        cast, stage = self.cast, self.stage
        self.tick += 1
        self._restarts_before = self.restarts
        stage.graph.begin_tick()
        if self.tick:
            stage.clock += 1
        else:
            self._queue.append(Startup())
        for deed in inputs:
            if isinstance(deed, Stand):
                deed = replace(deed, eye=turn_vector(deed.eye, change_of_axes(self._up, "z")))
            cast.visitor.do(deed)
        self._queue += cast.clock_events()
        self._in_declared_order(cast.player.step)
        self._animate()
        if self.tick:
            stage.dynamics.step()
        elif stage.dynamics.dynamic:
            stage.dynamics.start()
        self._sense()
        self._restart_if_asked()
        self._settle()

    def run(self, until: float, inputs: Iterable[TimedInput] = ()) -> None:
        """Run up to and including the tick at `until` seconds."""
        due: defaultdict[int, list[Input]] = defaultdict(list)
        for timed in inputs:
            due[timed.tick].append(timed.input)
        while self.tick < ticks(until):
            self.step(due.get(self.tick + 1, ()))

    def finish(self) -> None:
        """End the run: raise `Shutdown`, if anything listens for it."""
        if Shutdown() in self.stage.watched or self.cast.scripts:
            self._queue.append(Shutdown())
            self._settle()

    def poses(self) -> dict[str, Array]:
        """Each named node's world matrix, in the world's own axes."""
        graph, change = self.stage.graph, change_of_axes("z", self._up)
        return {
            name: change @ graph.matrix(node) @ own_change(graph.shapes[node], change).T + 0.0
            for name, node in sorted(graph.index.items(), key=lambda entry: entry[1])
            if node != graph.avatar
        }

    @property
    def variables(self) -> dict[str, float]:
        return dict(self.stage.variables)

    def explain(self, rule: int) -> str:
        """The state of a rule, counted from 1, in words."""
        return self.cast.rules.explain(rule)

    def _raise(self, event: Event, order: int | None = None) -> None:
        if self._batch is None:
            self._queue.append(event)
        else:
            self._batch.append((self.cast.player.acting if order is None else order, event))

    def _in_declared_order(self, *parts: Callable[[], None]) -> None:
        batch = self._batch = []
        for part in parts:
            part()
        self._batch = None
        self._queue += [event for _, event in sorted(batch, key=lambda entry: entry[0])]

    def _animate(self) -> None:
        graph = self.stage.graph
        frames = int(self.stage.clock * self.stage.world.frame_rate / TICKS_PER_SECOND + 1e-9)
        for node, track, undo_rest in self.cast.tracks:
            frame = min(
                max(self.cast.first_frame + frames - track.first_frame, 0), len(track.matrices) - 1
            )
            graph.pose(node).base = track.matrices[frame] @ undo_rest
            if not self.stage.clock:
                graph.jump(node)
        if self.animate is not None:
            self.animate()

    def _sense(self) -> None:
        self._in_declared_order(self.cast.zones.check, self.cast.detectors.check)
        self._queue += self.cast.conditions.turned_true()

    def _settle(self) -> None:
        rules = self.cast.rules
        budget = MAX_CASCADE + 10 * len(rules.live) + len(self._queue)
        self._recent.clear()
        for _ in range(budget):
            if self._queue:
                event = self._queue.popleft()
                if self._listener is not None:
                    self._listener(TraceEntry.of(self.tick, event))
                awaited = rules.as_awaited(event)
                if listening := rules.by_event.get(awaited):
                    self._react(awaited, listening)
                for script in self.cast.scripts:
                    script.hear(event, TraceEntry.of(self.tick, event))
                    self._restart_if_asked()
            elif due := rules.next_timeout():
                self._react(due[0], [due[1]])
            else:
                return
        raise self._endless_cascade()

    def _react(self, event: Event | Timeout, rules: list[LiveRule]) -> None:
        decided = self.cast.rules.react(event, rules)
        for rule, controls in decided:
            self._recent.append(rule)
            for control in controls:
                self._issue(rule, control)
                self._restart_if_asked()
        if decided:
            self._queue += self.cast.conditions.turned_true()

    def _issue(self, rule: LiveRule, control: Control) -> None:
        action = control.action
        name = action.target if isinstance(action, Use) else f"({type(action).__name__})"
        if self._listener is not None:
            self._listener(
                TraceEntry(self.tick, name, control=control.verb.value, rule=rule.number)
            )
        if isinstance(action, Use):
            self._apply(name, control.verb)
            return
        key = (rule.number, id(control))
        if key not in self._unnamed:
            self._unnamed[key] = Playable("", action, where=rule.where)
        self.cast.player.control(self._unnamed[key], control.verb)

    def _apply(self, name: str, verb: Verb) -> None:
        """A name that is in neither list is muted."""
        if action := self.cast.player.named.get(name):
            self.cast.player.control(action, verb)
        elif watch := self.cast.watches.get(name):
            self.cast.detectors.control(watch, verb)

    def _restart_if_asked(self) -> None:
        if self.stage.restart is None:
            return
        kept = {name: self.stage.variables[name] for name in self.stage.restart}
        # What the old world raised goes with it, but the visitor did not act in vain.
        deeds = [event for event in self._queue if isinstance(event, Touch | Key)]
        self.restarts += 1
        if self.restarts - self._restarts_before > MAX_RESTARTS:
            raise self._endless_cascade()
        self.cast.reset()
        self.stage.variables.update(kept)
        self._queue = deque([Startup(), *deeds, *self.cast.clock_events()])
        self._animate()
        self._sense()

    def _endless_cascade(self) -> RunError:
        looping = [rule for rule, times in Counter(self._recent).items() if times > 1]
        looping = sorted(looping or set(self._recent), key=lambda rule: rule.number)
        if not looping:
            return RunError(f"receivers keep raising events within tick {self.tick}")
        names = ", ".join(
            f"rule {rule.number}" + (f" (line {rule.where.line})" if rule.where.line else "")
            for rule in looping[:20]
        )
        message = f"an endless loop within tick {self.tick}: these keep firing: {names}"
        return RunError(message, looping[0].where)
