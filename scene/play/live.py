"""Play: a session that keeps time with the clock on the wall and listens to the visitor."""

import math
import time
import traceback
from typing import NamedTuple

import bpy
from bpy.types import Context

from ...io.inputs import parse_inputs
from ...solver.hints import Adviser
from ...world.diagnostics import InputError, Report, WorldcueError
from ...world.gc_pause import collector_paused
from ...world.inputs import TICKS_PER_SECOND, Input, by_tick
from ...world.logic.expressions import MOVING, Phase
from ...world.logic.values import show_value
from ...world.passes.walking import is_for_walking
from ...world.steps import Step, Steps, within
from ..editing.inventory import Inventory, inventory
from ..editing.sentences import Narrator
from ..logic.items import ItemRef
from ..stored.access import stored
from . import current
from .audio import Speakers
from .current import CURRENT, Record
from .log import Log
from .moving.crowd import can_show_crowd
from .preview import ActionPreview
from .recorder import Recorder
from .session import Session
from .time_bar import TimeBar
from .viewport import Viewport
from .visitor import Visitor

_MOST_TICKS = 8  # for one drawn frame at normal speed; a slower machine slows the clock
_MOST_STATES = 3
_CATCHING_UP = 0.25  # seconds between two drawn frames, while an earlier run is played again


class Resumption(NamedTuple):
    """An earlier run to go on from: all its input is played again, and then it is at `moment`."""

    record: Record
    moment: int
    paused: bool


def _preview_of(session: Session, ref: ItemRef, index: int) -> ActionPreview:
    """As the run has it: in metres, and for a collection's first member."""
    where = session.logic.by_item[ref].note.where
    written = (found for found in session.world.declarations if found.note.where == where)
    if (found := next(written, None)) is None:
        raise InputError("its collection is empty")
    return ActionPreview(found, index)


class Playing:
    """`replay` is an input file's text and name. `preview` plays one term and no rules.

    Nothing happens before `begin`.
    """

    def __init__(
        self,
        context: Context,
        report: Report,
        replay: tuple[str, str] | None = None,
        preview: tuple[ItemRef, int] | None = None,
        resumption: Resumption | None = None,
    ) -> None:
        self._replay, self._previewed = replay, preview
        self.record = Record(scene=context.scene.name if context.scene else "")
        self.paused, self.is_replay = False, replay is not None
        self.resumption = resumption  # until the run has caught up
        self.resumed_at: int | None = None
        self.shows_log = True  # in the paused view
        self._sought: int | None = None
        self._owed, self._rest = 0, 0.0  # single steps, and the part of a tick that is left over
        self._pump = self._keep_time  # one object, so that the timer can be found again
        self.session = Session(context, report, read_now=False)

    def begin(self, context: Context) -> Steps[None]:
        session = self.session
        try:
            with collector_paused():
                current.suspend_undo(session.journal)
                yield from within(0, 0.65, session.read(context))
                yield from self._set_up(context, session.report)
        except BaseException:
            session.stop()
            raise
        CURRENT.playing, self._then = self, time.perf_counter()
        bpy.app.timers.register(self._pump)

    def _set_up(self, context: Context, report: Report) -> Steps[None]:
        session, settings = self.session, stored(self.session.scene).play
        replay, preview = self._replay, self._previewed
        self.speed: float = settings.speed
        given = self.resumption.record.entries if self.resumption else []
        self._given = by_tick(parse_inputs(*replay, session.world, report) if replay else given)
        self._preview = preview and _preview_of(session, *preview)
        if self._preview:
            session.world = self._preview.world(session.world)
        walks = (
            is_for_walking(session.world) if settings.mode == "AUTO" else settings.mode == "WALK"
        )
        walks &= replay is None and preview is None
        starting = session.start_in_steps(None, False if preview else None, walks)
        self.engine = yield from within(0.65, 0.9, starting)
        yield Step("Starting", 0.9, is_last=True)
        self.engine.advise = Adviser(self.engine, session.driven)
        self.recorder = Recorder(self.engine, self.record)
        self.viewport = Viewport(context.area, session)
        session.move_in_bulk(as_crowd=can_show_crowd(session.view_layer))
        self.speakers = Speakers(self.engine.view, report)
        self.visitor = Visitor(context, self.engine, self.viewport, walks)
        self.record.rules = {n: (r.owner.name, r.uid) for n, r in session.rule_items().items()}
        self.record.log.rule_titles = session.rule_titles()
        self._rule_numbers: dict[tuple[str, str], list[int]] = {}
        for number, key in self.record.rules.items():
            self._rule_numbers.setdefault(key, []).append(number)
        self._tick()
        self._show()

    @property
    def is_steering(self) -> bool:
        """Whether the mouse turns the avatar, and clicks go to the middle of the view."""
        visitor = self.visitor
        walks = visitor.walker is not None and self.engine.view.is_avatars_view
        return walks and self.is_live and not visitor.screen.has_pointer

    @property
    def is_live(self) -> bool:
        return not self.paused and not self._follows_given_input

    @property
    def is_typing(self) -> bool:
        """Whether keys go into the answer to a question."""
        return self.is_live and self.visitor.screen.is_typing

    @property
    def place(self) -> tuple[int, int] | None:
        """The pixel of the window that a click would go to."""
        return self.viewport.middle() if self.is_steering else self.visitor.pointer

    def time_bar(self) -> TimeBar | None:
        if not self.paused or self.resumption:
            return None
        log = self.record.log if self.shows_log else Log()
        return TimeBar(self.viewport, log, self.engine.tick, self.recorder.history.end)

    def seek(self, tick: int) -> None:
        """Pause, and go to another moment before the next frame is drawn."""
        self.paused, self._sought = True, max(tick, 0)

    def step(self, ticks: int) -> None:
        """One tick forward or back. Forward follows the recorded future, while there is one."""
        wanted = (self.engine.tick if self._sought is None else self._sought) + ticks
        if wanted <= self.recorder.history.end:
            self.seek(wanted)
        else:
            self.paused, self._owed = True, self._owed + 1

    def click(self) -> None:
        self._point()
        if self.place:
            self.visitor.click(self.place)

    def let_go(self) -> None:
        self._point()  # for the last move, if no frame has come since
        self.visitor.let_go()

    def _point(self) -> None:
        place, bar = self.place, self.time_bar()
        is_covered = place and bar and (bar.holds(*place) or bar.line_at(*place))
        is_idle = is_covered or self._follows_given_input
        self.visitor.point_at(None if is_idle else place, self.is_steering)

    @property
    def _follows_given_input(self) -> bool:
        return self.is_replay or self.resumption is not None

    def _keep_time(self) -> float | None:
        if not self.viewport.is_on_screen():
            current.stop()
            return None
        began = time.perf_counter()
        try:
            if self.resumption:
                self._catch_up(self.resumption, began + _CATCHING_UP)
            else:
                self._advance(began)
            self._show()
            if not (self._preview and self._preview.is_over(self.engine)):
                return max(1 / TICKS_PER_SECOND - (time.perf_counter() - began), 0.001)
        except WorldcueError as error:
            self.record.error = str(error)
        except Exception as error:  # our own fault, but the scene must still come back
            traceback.print_exc()
            self.record.error = f"Play stopped on an internal error: {error!r}"
        current.stop()
        return None

    def _advance(self, now: float) -> None:
        if self._sought is not None:
            self._go_to(self._sought)
        if self.is_steering:
            self.visitor.hold_pointer()
        self._rest += 0 if self.paused else (now - self._then) * self.speed * TICKS_PER_SECOND
        self._then, count = now, min(int(self._rest), math.ceil(_MOST_TICKS * self.speed))
        self._rest %= 1
        for _ in range(count + self._owed):
            self._tick()
        self._owed = 0

    def _catch_up(self, resumption: Resumption, deadline: float) -> None:
        while self.engine.tick < resumption.record.end:
            if time.perf_counter() > deadline:
                return
            self._tick()
        self.recorder.compare_with(resumption.record)
        self._go_to(resumption.moment)
        self.resumption, self.resumed_at, self.paused = None, self.engine.tick, resumption.paused
        self._owed, self._then = 0, time.perf_counter()

    def _go_to(self, tick: int) -> None:
        self._sought = None
        self.recorder.history.seek(tick)
        self.speakers.stop()  # they begin again where the run now has them
        self.visitor.take_over()

    def _tick(self) -> None:
        deeds: list[Input] = self.visitor.next_deeds() if not self.resumption else []
        given = self._given.get(self.engine.tick + 1, [])
        self.recorder.step(given if self._follows_given_input else deeds)

    def _show(self) -> None:
        self.session.show()
        self.viewport.follow()
        self.visitor.screen.update()
        self._point()
        is_silent = self.paused or self.resumption
        self.speakers.update(self.viewport.eye(), 0.0 if is_silent else self.speed)
        self.viewport.redraw_all()

    def rule_state(self, owner: str, uid: str) -> str:
        """A behaviour, or a rule for a collection, stands for several."""
        numbers = self._rule_numbers.get((owner, uid), [])
        say = Narrator(inventory(self.session.scene)).event
        states = [self.engine.view.explain(number, say) for number in numbers]
        states.sort(key=lambda state: state.startswith("waits"))  # what has happened comes first
        more = [f"and {len(states) - _MOST_STATES} more"] * (len(states) > _MOST_STATES)
        return "\n".join(states[:_MOST_STATES] + more)

    def state_of(self, ref: ItemRef, found: Inventory) -> str:
        """Of any item: a rule's waits, a variable's value, or how far an action has come."""
        view, name = self.engine.view, found.logic.names[ref]
        if name in view.program.variable_numbers:
            value = view.variables[name]
            return f"is “{value}”" if isinstance(value, str) else f"is {show_value(value)}"
        if name in view.program.action_numbers:
            progress = view.progress(view.program.action_numbers[name])
            is_under_way = progress.period and progress.phase in (*MOVING, Phase.PAUSED)
            part = progress.elapsed / (progress.period or 1)
            return f"{progress.phase}, {part % 1:.0%}" if is_under_way else str(progress.phase)
        return self.rule_state(ref.owner.name, ref.uid)

    def stop(self) -> None:
        """Call `current.stop`, which calls this once."""
        try:
            if bpy.app.timers.is_registered(self._pump):
                bpy.app.timers.unregister(self._pump)
            self.speakers.stop()
            self._sum_up()
        finally:
            self.session.stop()

    def _sum_up(self) -> None:
        record = self.record
        try:
            self.recorder.close()
        except WorldcueError as error:
            record.error = str(error)
        # A run that never caught up must not take the place of the longer one.
        if not self._preview and not self.resumption:
            record.states = {key: self.rule_state(*key) for key in self._rule_numbers}
            record.was_paused, CURRENT.last = self.paused, record
