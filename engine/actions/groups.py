"""The runs of serial and parallel groups."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...world.logic.expressions import State
from ...world.logic.rules import Verb
from .runs import MOVING, Playable, Run

if TYPE_CHECKING:
    from .player import Player


@dataclass(eq=False, slots=True)
class _Lane:
    members: list[Playable]
    runs: list[Run[Any]] = field(default_factory=list)  # of the members that it has reached
    ended_at: int | None = None


class GroupRun(Run[Any]):
    """Plays its members, and remembers their runs so as to reverse or rewind just those."""

    def __init__(self, action: Playable, player: "Player") -> None:
        super().__init__(action.term, player.stage, player.evaluate)
        self.action, self.player = action, player
        self.lanes = [_Lane(members) for members in player.lanes(action)]
        self.period, self.duration = player.period(action), None  # its members say when it ends
        self.history: list[tuple[Playable, Run[Any]]] = []

    def resume(self) -> None:
        for lane in self.lanes:
            if lane.runs and (lane.ended_at is None or self.elapsed <= lane.ended_at):
                lane.ended_at = None
                if self.action.backward:
                    self._tell(lane, Verb.REVERSE)
                elif not lane.runs[-1].at_end:
                    self._tell(lane, Verb.PLAY)
        self.settle()

    def pass_on(self, verb: Verb) -> None:
        for lane in self.lanes:
            if lane.runs and lane.ended_at is None:
                self._tell(lane, verb)

    def settle(self) -> None:
        """Start the members whose turn has come."""
        go_on = self._go_back if self.action.backward else self._go_forward
        arrived = [go_on(lane) for lane in self.lanes]
        if all(arrived) and self.action.state in MOVING:
            self.player.arrive(self.action)

    def undo(self) -> None:
        for member, run in reversed(self.history):
            if member.run is run:
                self.player.control(member, Verb.REWIND)
            elif not run.at_start and member.state is not State.KILLED:
                run.undo()
                run.at_start = True
        self.history.clear()

    def _tell(self, lane: _Lane, verb: Verb) -> None:
        member, run = lane.members[len(lane.runs) - 1], lane.runs[-1]
        if member.run is not run and run.at_end and member.state in (State.IDLE, State.FINISHED):
            member.run, member.state = run, State.FINISHED  # it is in the group more than once
        self.player.control(member, verb)
        if verb is Verb.PLAY:
            self._adopt(lane, member)

    def _adopt(self, lane: _Lane, member: Playable) -> None:
        if member.run is not None and member.run is not lane.runs[-1]:
            lane.runs[-1] = member.run
            self.history.append((member, member.run))

    def _settled(self, lane: _Lane) -> Run[Any]:
        member = lane.members[len(lane.runs) - 1]
        if not lane.runs[-1].at_end and not self.action.backward:
            self._adopt(lane, member)  # a rule may have stopped it and played it afresh
        if isinstance(member.run, GroupRun) and member.state in MOVING:
            member.run.settle()
        return lane.runs[-1]

    def _go_forward(self, lane: _Lane) -> bool:
        while lane.ended_at is None and (not lane.runs or self._settled(lane).at_end):
            if len(lane.runs) == len(lane.members):
                lane.ended_at = self.elapsed
                break
            member = lane.members[len(lane.runs)]
            if member.state is State.KILLED or self.stage.restart is not None:
                break
            self.player.control(member, Verb.PLAY)
            assert member.run is not None
            lane.runs.append(member.run)
            self.history.append((member, member.run))
        return lane.ended_at is not None

    def _go_back(self, lane: _Lane) -> bool:
        if lane.ended_at is not None and self.elapsed <= lane.ended_at:
            lane.ended_at = None
            if lane.runs:
                self._tell(lane, Verb.REVERSE)
        while lane.runs and lane.ended_at is None and self._settled(lane).at_start:
            lane.runs.pop()
            if lane.runs:
                self._tell(lane, Verb.REVERSE)
        return not lane.runs
