"""Watches pairs of nodes. All their boxes are compared at once; few need their true shapes."""

import numpy as np

from ...world.logic.expressions import Phase
from ...world.logic.rules import Verb
from ...world.logic.triggers import Event, Finished, Started
from ..space.graph import ChangeFlag
from ..stage import Stage
from ..state import Flags, Numbers
from .closeness import MARGIN, Sides, are_close, gap_between, gaps_between, sides_of, swept_bounds


class Detectors:
    """Detectors are their numbers in the program."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.state, self.graph = stage, stage.state, stage.graph
        entries = self.entries = stage.program.detectors
        self._timed = [number for number, found in enumerate(entries) if found.is_timed]
        self._stepping = [number for number, found in enumerate(entries) if found.step > 1]
        self._measuring = [number for number, found in enumerate(entries) if found.on_distance]
        self._repeats = np.array([found.while_close is not None for found in entries], bool)
        self._reach = np.array([found.distance for found in entries]) + MARGIN
        self._structure = -1  # of the graph, as `_regroup` last saw it

    def control(self, detector: int, verb: Verb) -> None:
        state, entry = self.state, self.entries[detector]
        phase = state.detector_phases[detector]
        if phase is Phase.KILLED:
            return
        if verb is Verb.TEST:
            self._regroup()
            was = state.close[detector] and phase is Phase.RUNNING
            close = are_close(self.stage, self._sides[detector], entry.distance, sweep=False)
            self._record(detector, close, entered=close and not was)
            self._raise(detector, entry.while_close if close else None)
            self._announce_gap(detector)
        elif verb is Verb.PLAY:
            if phase not in (Phase.RUNNING, Phase.PAUSED) or detector in state.unstarted:
                state.unstarted.discard(detector)
                state.gaps.pop(detector, None)
                state.detector_ticks[detector], state.close[detector] = 0, False
                self._raise(detector, Started(entry.name))
            state.unchecked[detector] |= phase is not Phase.RUNNING
            self._enter(detector, Phase.RUNNING)
        elif verb is not Verb.PAUSE or phase is Phase.RUNNING:
            phases = {Verb.PAUSE: Phase.PAUSED, Verb.STOP: Phase.STOPPED}
            self._enter(detector, phases.get(verb, Phase.KILLED))

    def check(self) -> None:
        if not self.entries:
            return
        state = self.state
        self._regroup()
        checking = self._checking_now()
        stirred = self._check_moved(checking)
        for detector in np.flatnonzero(checking & state.close & self._repeats).tolist():
            self._raise(detector, self.entries[detector].while_close)
        for detector in self._measuring:
            if stirred[detector]:
                self._announce_gap(detector)
        for detector in self._timed:
            if state.running[detector]:
                state.detector_ticks[detector] += state.clock > 0
                entry = self.entries[detector]
                if entry.duration is not None and state.detector_ticks[detector] >= entry.duration:
                    self._enter(detector, Phase.FINISHED)
                    self._raise(detector, Finished(entry.name))

    def _enter(self, detector: int, phase: Phase) -> None:
        self.state.detector_phases[detector] = phase
        self.state.running[detector] = phase is Phase.RUNNING

    def _raise(self, detector: int, event: Event | None) -> None:
        if event is not None:
            self.stage.raise_event(event, self.entries[detector].order)

    def _record(self, detector: int, close: bool, entered: bool) -> None:
        entry, has_left = self.entries[detector], self.state.close[detector] and not close
        self._raise(detector, entry.on_enter if entered else entry.on_exit if has_left else None)
        self.state.close[detector] = close

    def _announce_gap(self, detector: int) -> None:
        entry = self.entries[detector]
        if entry.on_distance is not None:
            gap = gap_between(self.stage, entry.first, entry.second)
            if gap != self.state.gaps.get(detector):
                self.state.gaps[detector] = gap
                self._raise(detector, entry.on_distance)

    def _checking_now(self) -> Flags:
        """One that takes steps looks afresh at each, and misses what passes between them."""
        state = self.state
        checking = state.running.copy()
        for detector in self._stepping:
            if (
                not (state.detector_ticks[detector] + (state.clock > 0))
                % self.entries[detector].step
            ):
                state.unchecked[detector] = True
            checking[detector] &= state.unchecked[detector]
        return checking

    def _regroup(self) -> None:
        """Work out each detector's sides. Those that several share get one box between them."""
        self.graph.refresh()
        if self._structure == self.graph.structure:
            return
        self._structure = self.graph.structure
        self._sides: list[Sides] = [sides_of(self.stage, d.first, d.second) for d in self.entries]
        groups: dict[tuple[int, ...], int] = {}
        pairs = [[groups.setdefault(tuple(s), len(groups)) for s in sides] for sides in self._sides]
        self._firsts, self._seconds = np.array(pairs, np.intp).T
        self._members: Numbers = np.array([node for group in groups for node in group], np.intp)
        self._starts: Numbers = np.cumsum([0, *map(len, groups)])[:-1]
        self._lows = self._highs = np.zeros((0, 3))

    def _check_moved(self, checking: Flags) -> Flags:
        """Returns those whose objects have changed since their last check."""
        state, members, starts = self.state, self._members, self._starts
        changed = self.graph.unseen(ChangeFlag.FOR_DETECTORS)[members]
        self.graph.mark_seen(ChangeFlag.FOR_DETECTORS)
        if not len(self._lows):
            self._lows, self._highs = swept_bounds(self.stage, members)
        elif changed.any():
            self._lows[changed], self._highs[changed] = swept_bounds(self.stage, members[changed])
        stirred, ones, others = np.logical_or.reduceat(changed, starts), self._firsts, self._seconds
        due: Flags = checking & (stirred[ones] | stirred[others] | state.unchecked)
        if not due.any():
            return due
        low = np.minimum.reduceat(self._lows, starts)
        high = np.maximum.reduceat(self._highs, starts)
        near = gaps_between(low[ones], high[ones], low[others], high[others]) <= self._reach
        passing: list[int] = []
        for detector in np.flatnonzero(due & (near | state.close)).tolist():
            sweep = not (state.close[detector] or state.unchecked[detector])
            sides, distance = self._sides[detector], self.entries[detector].distance
            close = bool(near[detector]) and are_close(self.stage, sides, distance, sweep)
            if close != state.close[detector]:
                self._record(detector, close, entered=close)
                # What only passed by is gone by the next tick, even if it then stands still.
                passing += [detector] if close and sweep else []
        state.unchecked &= ~checking
        state.unchecked[passing] = True
        return due
