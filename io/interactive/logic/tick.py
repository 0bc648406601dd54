"""The tick. A frame runs those that are due, so an idle world costs one comparison a frame."""

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic import actions as act
from ....world.logic import triggers as tr
from ....world.logic.expressions import Clock, NodeIs
from ..choice.subjects import sensed_nodes
from ..graph.flows import (
    Assignment,
    Block,
    Flow,
    Routine,
    animate,
    put,
    put_all,
    repeat,
    stop_animation,
    when,
)
from ..graph.values import Value, least, math, select, some, value
from ..graph.writer import reachable
from ..scenery.tree import lineage
from .changes import AnimateRunner
from .player import Player
from .queue import MOST_INPUTS
from .rules import Rules
from .sensing import Senses
from .space import EYE
from .stage import Stage

_INFINITY = Value("float", "math/Inf")


class Ticker:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.plan, self.queue = stage, stage.plan, stage.queue
        self.tick, self.due = stage.lasting_variable(0), stage.lasting_variable(0)
        self._restart, self._admit = Routine(), Routine()
        self.player, self.senses = Player(stage), Senses(stage, self._admit)
        self.rules = Rules(self.player, self._restart)
        self.sense = Routine([self.senses.check_zones(), self.rules.check_conditions])
        self.raise_times = Routine(self.rules.raise_times())
        self.timeline = Routine(self._timeline())
        program = stage.program
        watched = {node for term in self.plan.watched for node in sensed_nodes(program, term)}
        self.watched = watched | {zone.node for zone in self.senses.zones}

    def events(self) -> list[Flow]:
        if not self.plan.rules:
            return []
        frame = Flow("event/onTick")
        now = math("floor", frame.output("timeSinceStart", "float") * TICKS_PER_SECOND + 0.5)
        run = Routine(self._run())
        # The frame's time is NaN before the first, and a comparison with that is false.
        coming = select(now > self.tick, now, self.tick) + 1
        wake = put(self.due, math("min", self.due, coming))
        is_sound = self.queue.is_sound
        self._admit.body = [when((self.queue.tail >= MOST_INPUTS) & is_sound, run), wake]
        frame.flows["out"] = [self._watch_camera(now), repeat((self.due <= now) & is_sound, run)]
        events = [frame, *self.senses.events]
        if self.plan.has(act.Restart):
            self._restart.body = when(self.stage.restart > 0, self._restarting(events))
        return events

    def _watch_camera(self, now: Value) -> Block:
        if not (self.senses.zones or self.stage.program.avatar in self.watched):
            return ()
        seen = self.stage.lasting_variable((0, 0, 0))
        # A viewer may keep its camera to itself, and then gives NaN, which equals nothing.
        has_moved = ~EYE.equals(seen) & EYE.equals(EYE) & (self.tick < now)
        return when(has_moved, [put(seen, EYE), put(self.due, math("min", self.due, now))])

    def _run(self) -> Block:
        stage, queue, gap = self.stage, self.queue, self.due - self.tick
        waits = [self.player.wait(), self.rules.wait(), self.senses.wait()]
        waits += [value(1)] * self._is_restless()
        return [
            self.senses.follow_pointer,
            put_all((stage.gap, stage.clock, self.tick), (gap, stage.clock + gap, self.due)),
            self.raise_times,
            queue.in_declared_order(self.player.step()),
            self.sense,
            self._restart,
            self.rules.settle(),
            when(queue.is_sound, [put(queue.head, 0), put(queue.tail, 0)]),
            put(self.due, self.tick + least(waits)),
        ]

    def _is_restless(self) -> bool:
        """Whether what is sensed can change though no action moves."""
        above = {found for node in self.watched for found in lineage(self.stage.program, node)}
        is_timed = any(isinstance(term, Clock) for term in self.plan.watched)
        asked = (
            self.stage.program.node_numbers[t.node]
            for t in self.plan.watched
            if isinstance(t, NodeIs)
        )
        is_keyed = not self.stage.sights.keyed.keys().isdisjoint((*asked, *self.watched))
        return is_timed or is_keyed or not above.isdisjoint(self.stage.space.animated)

    def _timeline(self) -> Block:
        animations, blocks = self.stage.animations, list[Block]()
        for once, repeated in animations.timeline():
            loop = () if repeated is None else animate(repeated, 0, _INFINITY)
            blocks += [() if repeated is None else stop_animation(repeated)] * self.plan.has(
                act.Restart
            )
            blocks.append(animate(once, 0, animations.seconds(once), done=loop))
        return blocks

    def _restarting(self, events: list[Flow]) -> Block:
        stage, queue, program = self.stage, self.queue, self.stage.program
        assigned = (found.values for found in reachable(events) if isinstance(found, Assignment))
        reset = dict.fromkeys(target for targets in assigned for target in targets)
        kept: list[Block] = []
        for target, entry in zip(stage.variables, program.variables, strict=True):
            if reset.pop(target, False) is None and not entry.saved:
                is_kept = some(
                    stage.restart.equals(action + 1)
                    for action in self.plan.actions
                    if act.Kept(entry.name) in getattr(program.actions[action].term, "keep", ())
                )
                kept.append(when(~is_kept, put(target, target.at_start)))
        targets = [target for target in reset if target not in stage.lasting]
        # What the old world raised goes with it, but the visitor did not act in vain.
        end, code = stage.lasting_variable(0), stage.lasting_variable(0)
        is_deed = some(code.equals(n) for e, n in queue.codes.items() if isinstance(e, tr.Touch))
        sift = [
            put(code, queue.first),
            put(queue.head, queue.head + 1),
            when(is_deed, queue.push(code)),
        ]
        return [
            kept,
            put_all(targets, [value(target.at_start) for target in targets]),
            put(end, queue.tail),
            queue.raise_event(tr.Startup()),
            repeat(queue.head < end, sift),
            self._show_all(),
            self.raise_times,
            self.sense,
        ]

    def _show_all(self) -> Block:
        stage, runners = self.stage, self.player.runners.values()
        played = (r.number for r in runners if isinstance(r, AnimateRunner))
        clips = list(dict.fromkeys(number for number in played if number is not None))
        return [
            stage.space.show(),
            [*stage.sights.updates.values(), *stage.looks.updates.values()],
            [*map(stop_animation, clips), animate(stage.animations.add_start(clips), 0, 0)]
            if clips
            else (),
            self.timeline,
        ]
