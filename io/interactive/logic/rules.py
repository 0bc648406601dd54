"""Hands each event to the rules that name it."""

from ....world.inputs import ticks
from ....world.logic import triggers as tr
from ....world.logic.actions import Restart
from ....world.program import Command, RuleEntry
from ..choice.kinds import with_members
from ..graph.flows import Block, Routine, put, repeat, switch, when
from ..graph.values import NEVER, TRUE, Value, least, math, select, some, variable
from .player import Player
from .triggers import Happening, build, timed_waits


class Rules:
    def __init__(self, player: Player, restart: Block) -> None:
        self.player, self.stage, self.plan = player, player.stage, player.plan
        self.restart = restart
        self.machines = {rule.number: build(rule.trigger, self.stage) for rule in self.plan.rules}
        self.commands = {
            rule.number: [Routine(list(map(self._apply, c))) for c in (rule.then, rule.otherwise)]
            for rule in self.plan.rules
        }
        self.waits = [(w, r) for r in self.plan.rules for w in timed_waits(self.machines[r.number])]
        self.times = [
            event for event in self.plan.listeners if isinstance(event, tr.Time | tr.Every)
        ]
        self.check_conditions = Routine(self._conditions())

    def _apply(self, command: Command) -> Block:
        assert command.action is not None
        program = self.plan.program
        terms = (program.actions[a].term for a in with_members(program, [command.action]))
        restarts = any(isinstance(term, Restart) for term in terms)
        return [self.player.control(command.action, command.verb), self.restart if restarts else ()]

    def _conditions(self) -> Block:
        blocks: list[Block] = []
        for number, entry in enumerate(self.plan.program.conditions):
            if (event := tr.Becomes(entry.name)) in self.plan.listeners:
                holds, held = self.player.expressions.condition(number), variable(False)
                blocks += [
                    when(holds & ~held, self.stage.queue.raise_event(event)),
                    put(held, holds),
                ]
        return blocks

    def _react(self, event: Happening, rules: list[RuleEntry]) -> Block:
        """Every `If` is worked out before any rule's controls apply."""
        decide, apply = list[Block](), list[Block]()
        for place, rule in enumerate(rules):
            block, fires = self.machines[rule.number].hear(event)
            holds = TRUE if rule.test is None else self.player.expressions.holds(rule.test)
            decide.append(block)
            if place:  # the controls of those before it may change what it reads
                fires, holds = (self._noted(found, decide) for found in (fires, holds))
            apply.append(when(fires, when(holds, *self.commands[rule.number])))
        return [decide, apply]

    def _noted(self, found: Value, blocks: list[Block]) -> Value:
        if not found.op:
            return found
        blocks.append(put(note := self.stage.lasting_variable(False), found))
        return note

    def settle(self) -> Block:
        """Until the queue is empty, and no wait has run out."""
        queue, clock = self.stage.queue, self.stage.clock
        current = variable(0)
        reactions = [self._react(event, rules) for event, rules in self.plan.listeners.items()]
        take = [
            put(current, queue.first),
            put(queue.head, queue.head + 1),
            switch(current, reactions),
        ]
        turns = [select(wait.deadline <= clock, wait.turn, NEVER) for wait, _ in self.waits]
        time_out: list[Block] = [put(oldest := variable(0), least(turns))]
        for turn, (wait, rule) in zip(turns, self.waits, strict=True):
            time_out.append(when(turn.equals(oldest), self._react(wait, [rule])))
        is_queued = queue.head < queue.tail
        goes_on = (
            is_queued | some(wait.deadline <= clock for wait, _ in self.waits)
        ) & queue.is_sound
        body = [when(is_queued | (not self.waits), take, time_out), self.check_conditions]
        # Babylon.js leaves a loop after 1,000 rounds, so a second one starts it again.
        return repeat(goes_on, repeat(goes_on, body) if queue.can_cascade else body)

    def raise_times(self) -> Block:
        clock, blocks = self.stage.clock, []
        for event in self.times:
            is_due = clock.equals(at := ticks(event.seconds))
            if isinstance(event, tr.Every):
                is_due = (clock > 0) & math("rem", clock, at).equals(0)
            blocks.append(when(is_due, self.stage.queue.raise_event(event)))
        return blocks

    def wait(self) -> Value:
        """The ticks until the clock raises an event or ends a wait."""
        clock = self.stage.clock
        waits = [wait.deadline - clock for wait, _ in self.waits]
        for event in self.times:
            at = ticks(event.seconds)
            is_once = isinstance(event, tr.Time)
            waits.append(
                select(clock < at, -clock + at, NEVER) if is_once else -math("rem", clock, at) + at
            )
        return least(waits)
