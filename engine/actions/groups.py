"""The runs of groups of actions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...world.logic.actions import Group
from ...world.logic.chance import PickAction
from ...world.logic.expressions import MOVING, Phase
from ...world.logic.rules import Verb
from ...world.program import ActionEntry
from ..state import GroupMemory, Lane, Run
from .runs import Runner, is_repeated

if TYPE_CHECKING:
    from .player import Player


class GroupRunner(Runner[Group, GroupMemory]):
    """Plays its members, and remembers their runs so as to reverse or rewind just those.

    Its methods take a lane by its number, since each change makes the run a new memory.
    """

    def __init__(self, action: ActionEntry, player: "Player") -> None:
        super().__init__(action, player.stage, player.evaluate)
        self.player, self.members = player, action.lanes or ()

    def period(self) -> int | None:
        return self._longest(self.members)

    def _longest(self, lanes: Iterable[tuple[int, ...]]) -> int | None:
        longest = 0
        for lane in lanes:
            periods = [
                None if is_repeated(self.program.actions[m].term) else self.player.period(m)
                for m in lane
            ]
            if None in periods:
                return None
            longest = max(longest, sum(filter(None, periods)))
        return longest

    def begin(self, run: Run[GroupMemory]) -> None:
        run.duration = None  # its members say when it ends
        run.memory = GroupMemory((Lane(),) * len(self.members))
        if isinstance(self.term, PickAction) and self.members:
            picked = self.stage.draw(len(self.members))
            run.memory = run.memory._replace(picked=picked)
            run.period = self._longest([self.members[picked]])

    def resume(self, run: Run[GroupMemory]) -> None:
        for lane in range(len(self.members)):
            runs, ended_at = run.memory.lanes[lane]
            if runs and (ended_at is None or run.elapsed <= ended_at):
                _set_lane(run, lane, runs)
                if self._goes_back(run):
                    self._tell(run, lane, Verb.REVERSE)
                elif not self.state.runs[runs[-1]].at_end:
                    self._tell(run, lane, Verb.PLAY)
        self.settle(run)

    def pass_on(self, run: Run[GroupMemory], verb: Verb) -> None:
        for lane, (runs, ended_at) in enumerate(run.memory.lanes):
            if runs and ended_at is None:
                self._tell(run, lane, verb)

    def settle(self, run: Run[GroupMemory]) -> None:
        """Start the members whose turn has come."""
        go_on = self._go_back if self._goes_back(run) else self._go_forward
        arrived = [go_on(run, lane) for lane in range(len(self.members))]
        if all(arrived) and self.player.playback(run.action).phase in MOVING:
            self.player.arrive(run.action)

    def undo(self, run: Run[GroupMemory]) -> None:
        for number in reversed(run.memory.history):
            part = self.state.runs[number]
            member = self.player.playback(part.action)
            if member.run == number:
                self.player.control(part.action, Verb.REWIND)
            elif not part.at_start and member.phase is not Phase.KILLED:
                self.player.runner(part.action, part.numbers).undo(part)
                part.at_start = True
        run.memory = run.memory._replace(history=())

    def _goes_back(self, run: Run[GroupMemory]) -> bool:
        return self.player.playback(run.action).backward

    def _latest(self, run: Run[GroupMemory], lane: int) -> Run[Any]:
        return self.state.runs[run.memory.lanes[lane].runs[-1]]

    def _tell(self, run: Run[GroupMemory], lane: int, verb: Verb) -> None:
        part = self._latest(run, lane)
        member = self.player.playback(part.action)
        if (
            member.run != part.number
            and part.at_end
            and member.phase in (Phase.IDLE, Phase.FINISHED)
        ):
            # It is in the group more than once.
            self.state.playbacks[part.action] = member._replace(
                phase=Phase.FINISHED, run=part.number
            )
        self.player.control(part.action, verb)
        if verb is Verb.PLAY:
            self._adopt(run, lane)

    def _adopt(self, run: Run[GroupMemory], lane: int) -> None:
        """Take the member's latest run for the lane's own."""
        runs, ended_at = run.memory.lanes[lane]
        newest = self.player.playback(self._latest(run, lane).action).run
        if newest is not None and newest != runs[-1]:
            _set_lane(run, lane, (*runs[:-1], newest), ended_at, begun=newest)

    def _settled(self, run: Run[GroupMemory], lane: int) -> Run[Any]:
        part = self._latest(run, lane)
        if not part.at_end and not self._goes_back(run):
            self._adopt(run, lane)  # a rule may have stopped it and played it afresh
        self.player.settle_group(part.action)
        return self._latest(run, lane)

    def _go_forward(self, run: Run[GroupMemory], lane: int) -> bool:
        members = self.members[lane] if run.memory.picked in (None, lane) else ()
        while run.memory.lanes[lane].ended_at is None:
            if run.memory.lanes[lane].runs and not self._settled(run, lane).at_end:
                return False
            runs = run.memory.lanes[lane].runs
            if len(runs) == len(members):
                _set_lane(run, lane, runs, run.elapsed)
                break
            member = members[len(runs)]
            if self.player.playback(member).phase is Phase.KILLED or self.state.restart is not None:
                return False
            self.player.control(member, Verb.PLAY)
            begun = self.player.playback(member).run
            assert begun is not None
            _set_lane(run, lane, (*runs, begun), begun=begun)
        return True

    def _go_back(self, run: Run[GroupMemory], lane: int) -> bool:
        runs, ended_at = run.memory.lanes[lane]
        if ended_at is not None:
            if run.elapsed > ended_at:
                return not runs
            _set_lane(run, lane, runs)
            if runs:
                self._tell(run, lane, Verb.REVERSE)
        while runs and self._settled(run, lane).at_start:
            _set_lane(run, lane, runs := runs[:-1])
            if runs:
                self._tell(run, lane, Verb.REVERSE)
        return not runs


def _set_lane(
    run: Run[GroupMemory],
    lane: int,
    runs: tuple[int, ...],
    ended_at: int | None = None,
    begun: int | None = None,
) -> None:
    lanes, history, picked = run.memory
    lanes = (*lanes[:lane], Lane(runs, ended_at), *lanes[lane + 1 :])
    run.memory = GroupMemory(lanes, history if begun is None else (*history, begun), picked)
