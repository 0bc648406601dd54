"""The runs of groups. Each place in a lane remembers the run that it began."""

from typing import TYPE_CHECKING

from ....world.logic.actions import Group
from ....world.logic.chance import PickAction
from ....world.logic.expressions import Phase
from ....world.logic.rules import Verb
from ..choice.kinds import period_of
from ..graph.flows import Block, Routine, put, put_all, switch, when
from ..graph.values import NEVER, TRUE, Value, drawn, every, select, value
from .runs import PHASES, Playback, Runner

if TYPE_CHECKING:
    from .player import Player


class Place:
    """Where a member stands. If others control that too, its latest run may be another's."""

    def __init__(self, player: "Player", group: Playback, member: Playback, begins: int) -> None:
        self.player, self.member, self.begins = player, member, begins
        self.is_begun = group.memory(False)  # and not taken back
        self.run: list[Value] = []  # a copy, once the member has gone on to another
        self.is_latest = TRUE
        if player.plan.is_shared(member.action):
            self.run, copies = player.copy_of_run(member)
            self._latest, _ = player.copy_of_run(member)  # while an older one is taken back
            group.run += self.run
            group.copies += copies
            self.is_latest = self._kept(member.number).equals(member.number)
        self.at_end, self.at_start = (
            select(self.is_latest, found, self._kept(found))
            for found in (member.at_end, member.at_start)
        )

    def _kept(self, found: Value) -> Value:
        return self.run[self.member.run.index(found)] if self.run else found

    def _call(self, name: str) -> Block:
        return self.player.routine(self.member.action, name)

    def start(self) -> Block:
        return [self._call("play"), self.adopt(), put(self.is_begun, True)]

    def adopt(self) -> Block:
        """Take the member's latest run for this place's own."""
        number = self.member.number
        return when(number > 0, put(self._kept(number), number)) if self.run else ()

    def settle(self, is_back: bool) -> Block:
        adopt = () if is_back else when(~self.at_end, self.adopt())
        return [adopt, self._call("settle") if self.member.is_group else ()]

    def tell(self, verb: Verb) -> Block:
        member = self.member
        is_free = ~self.is_latest & self.at_end & member.is_in(Phase.IDLE, Phase.FINISHED)
        return [
            when(is_free, [self._load(), put(member.phase, PHASES[Phase.FINISHED])]),
            self._call(verb.value),
            self.adopt() if verb is Verb.PLAY else (),
        ]

    def _load(self) -> Block:
        return [self._call("keep"), put_all(self.member.run, self.run)] if self.run else ()

    def undo(self) -> Block:
        member, older = self.member, list[Block]()
        if self.run:
            latest = self._latest
            older += [put_all(latest, member.run), self._load(), self._call("undo")]
            older += [put(member.at_start, True), self._call("keep"), put_all(member.run, latest)]
            older.append(self._call("show"))
        is_left = ~self.at_start & ~member.is_in(Phase.KILLED)
        undo = when(self.is_latest, self._call("rewind"), when(is_left, older))
        return [when(self.is_begun, undo), put(self.is_begun, False)]


class Lane:
    def __init__(self, group: Playback, places: list[Place]) -> None:
        self.places = places
        self.count, self.ended_at = group.memory(0), group.memory(NEVER)  # it counts those begun
        self.is_open = self.ended_at.equals(NEVER)

    def at_latest(self, blocks: list[Block]) -> Block:
        return switch(self.count, [(), *blocks])


class GroupRunner(Runner[Group]):
    def seat(self, player: "Player") -> None:
        """Once its members have all their memory."""
        self.player, self.lanes = player, list[Lane]()
        self.picked = self.playback.memory(0) if isinstance(self.term, PickAction) else None
        for members in self.playback.entry.lanes or ():
            places, begins = [], 0
            for member in members:
                places.append(Place(player, self.playback, player.playback(member), begins))
                begins += period_of(self.stage.program, member) or 0
            self.lanes.append(Lane(self.playback, places))
        self.places = [place for lane in self.lanes for place in lane.places]

    def begin(self) -> Block:
        return [
            [[put(lane.count, 0), put(lane.ended_at, NEVER)] for lane in self.lanes],
            [put(place.is_begun, False) for place in self.places],
            () if self.picked is None else put(self.picked, drawn(len(self.lanes))),
        ]

    def _resume(self, verb: Verb) -> Block:
        blocks = []
        for lane in self.lanes:
            told = [when(~p.at_end | (verb is Verb.REVERSE), p.tell(verb)) for p in lane.places]
            is_due = (lane.count > 0) & (self.playback.elapsed <= lane.ended_at)
            blocks.append(when(is_due, [put(lane.ended_at, NEVER), lane.at_latest(told)]))
        return [blocks, self.player.routine(self.playback.action, "settle")]

    def resume(self) -> Block:
        return self._resume(Verb.PLAY) if self.playback.verbs & {Verb.PAUSE, Verb.REVERSE} else ()

    def resume_back(self) -> Block:
        return self._resume(Verb.REVERSE)

    def pass_on(self, verb: Verb) -> Block:
        return [
            when(lane.is_open, lane.at_latest([place.tell(verb) for place in lane.places]))
            for lane in self.lanes
        ]

    def settle(self) -> Block:
        """Start the members whose turn has come."""
        playback, arrive = self.playback, self.player.routine(self.playback.action, "arrive")
        ahead = [self._go_forward(number, lane) for number, lane in enumerate(self.lanes)]
        ahead.append(when(every(~lane.is_open for lane in self.lanes), arrive))
        back: list[Block] = []
        if Verb.REVERSE in playback.verbs:
            back += map(self._go_back, self.lanes)
            back.append(when(every(lane.count.equals(0) for lane in self.lanes), arrive))
        return when(playback.is_moving, when(playback.is_back, back, ahead))

    def _go_forward(self, number: int, lane: Lane) -> Block:
        steps, is_ready = list[Block](), TRUE
        for count, place in enumerate(lane.places):
            can_start = ~place.member.is_in(Phase.KILLED) & self.stage.restart.equals(0)
            is_due = lane.count.equals(count) & is_ready & can_start
            steps.append(when(is_due, [place.start(), put(lane.count, count + 1)]))
            steps.append(when(lane.count.equals(count + 1), place.settle(is_back=False)))
            is_ready = place.at_end
        end = put(lane.ended_at, self.playback.elapsed)
        steps.append(when(lane.count.equals(len(lane.places)) & is_ready, end))
        is_picked = TRUE if self.picked is None else self.picked.equals(number)
        return when(lane.is_open, when(is_picked, steps, end))

    def _go_back(self, lane: Lane) -> Block:
        told: list[Block] = [Routine(place.tell(Verb.REVERSE)) for place in lane.places]
        steps = []
        for count, place in reversed(list(enumerate(lane.places))):
            earlier = [put(lane.count, count), told[count - 1] if count else ()]
            step = [place.settle(is_back=True), when(place.at_start, earlier)]
            steps.append(when(lane.count.equals(count + 1), step))
        is_reached = ~lane.is_open & (self.playback.elapsed <= lane.ended_at)
        reopen = [put(lane.ended_at, NEVER), lane.at_latest(told)]
        return [when(is_reached, reopen), when(lane.is_open, steps)]

    def undo(self) -> Block:
        return [place.undo() for place in sorted(self.places, key=lambda p: p.begins)[::-1]]

    def wait(self) -> Value:
        """Its members wake it, unless others control them or a lane waits to go back."""
        if any(place.run for place in self.places):
            return value(1)
        return select(self.playback.is_back, 1, NEVER)
