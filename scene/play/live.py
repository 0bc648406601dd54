"""Play: a session that keeps time with the clock on the wall and listens to the visitor."""

import math
import time
import traceback
from collections import defaultdict
from dataclasses import replace

import bpy
from bpy.types import Context

from ...engine.sensing.walker import Walker
from ...engine.trace import TraceEntry
from ...io.inputs import parse_inputs, print_inputs
from ...world.diagnostics import Report, WorldcueError
from ...world.inputs import TICKS_PER_SECOND, Click, Input, Point, Press, Stand, TimedInput
from ...world.logic.actions import Use
from ...world.logic.expressions import MOVING
from ...world.logic.rules import Control, Declaration, Rule, Verb
from ...world.logic.sensors import CollisionSensor, ProximitySensor, VisibilitySensor
from ...world.logic.triggers import Hover, Started, Startup, Unhover
from ...world.logic.values import show_number
from ...world.nodes import walk
from ...world.space.shapes import Start
from ..editing.inventory import inventory
from ..editing.sentences import Narrator
from ..logic.items import ItemRef
from ..stored.access import stored
from . import current
from .audio import Speakers
from .current import CURRENT, LogLine, Record
from .session import Session
from .viewport import Viewport
from .walk_controls import MouseLook, WalkKeys

_MOST_TICKS = 8  # for one drawn frame at normal speed; a slower machine slows the clock
_PREVIEW_TICKS = (30, 600)  # how long a preview lingers at its end, and lasts at most
_FOR_AVATAR = (CollisionSensor, ProximitySensor, VisibilitySensor)


class Playing:
    """`replay` is an input file's text and name. `preview` plays one action and no rules."""

    def __init__(
        self,
        context: Context,
        report: Report,
        replay: tuple[str, str] | None = None,
        preview: ItemRef | None = None,
    ) -> None:
        self.record = Record(scene=context.scene.name if context.scene else "")
        self.paused = False
        self.walk_keys, self._mouse = WalkKeys(context.window_manager), MouseLook(context.window)
        self.jumping = False
        self.pointer: tuple[int, int] | None = None
        self.pointed: list[str] = []
        self.is_replay, self._previewed = replay is not None, ""
        self._due: defaultdict[int, list[Input]] = defaultdict(list)
        self._done: list[TimedInput] = []
        self._owed = self._idle = 0
        self._rest = 0.0
        self._pump = self._keep_time  # one object, so that the timer can be found again
        self.session = Session(context, report)
        try:
            self._begin(context, report, replay, preview)
        except BaseException:
            self.session.stop()
            raise
        CURRENT.playing, self._then = self, time.perf_counter()
        bpy.app.timers.register(self._pump)

    def _begin(
        self,
        context: Context,
        report: Report,
        replay: tuple[str, str] | None,
        preview: ItemRef | None,
    ) -> None:
        session = self.session
        current.suspend_undo(session.journal)
        self.speed: float = stored(session.scene).play.speed
        for timed in parse_inputs(*replay, session.world, report) if replay else ():
            self._due[timed.tick].append(timed.input)
        if preview is not None:
            self._previewed = session.logic.names[preview]
            kept = [
                s
                for s in session.world.statements
                if not isinstance(getattr(s, "term", None), Rule)
            ]
            rule = Rule(Startup(), then=(Control(Verb.PLAY, Use(self._previewed)),))
            session.world = replace(session.world, statements=(*kept, Declaration("", rule)))
        walks = replay is None and preview is None and self._should_walk()
        self.engine = session.start(self._log, False if preview else None, walks)
        self.viewport = Viewport(context.area, session)
        self.speakers = Speakers(self.engine.view, report)
        self.walker = self._make_walker() if walks else None
        declared = session.world.declarations
        rules = [d.note.where for d in declared if isinstance(d.term, Rule)]
        items = session.logic.items
        self._rule_numbers = {
            (items[where].owner.name, items[where].uid): number
            for number, where in enumerate(rules, 1)
            if where in items
        }
        self._tick()
        self._show()

    def _should_walk(self) -> bool:
        mode = stored(self.session.scene).play.mode
        if mode != "AUTO":
            return bool(mode == "WALK")
        return any(
            isinstance(node.shape, Start)
            or any(isinstance(s.term, _FOR_AVATAR) for s in node.sensors)
            for node, _ in walk(self.session.world.nodes)
        )

    def _make_walker(self) -> Walker:
        home = self.engine.view.entrance() or self.viewport.as_stand()
        # With nothing underfoot, walk on Blender's grid.
        return self.engine.walker(
            home, -math.inf if self.viewport.has_ground_under(home.eye) else 0.0
        )

    def move_pointer(self, x: int, y: int) -> None:
        self.pointer = (x, y)
        left, up = self._mouse.turn(self.pointer)
        if self.walker is not None and self.is_steering:
            self.walker.look(left, up)

    def click(self) -> None:
        self._point()
        self._want(*map(Click, self.pointed))

    def awaited_key(self, names: list[str]) -> str:
        """The first of these keys that a rule waits for, as the rules spell it, or nothing."""
        routes = self.engine.program.key_routes
        return next((routes[name] for name in names if name in routes), "")

    def press(self, key: str) -> None:
        if self.awaited_key([key]) or self.engine.has_scripts:
            self._want(Press(key))

    def single_step(self) -> None:
        self.paused = True
        self._owed += 1

    def _want(self, *deeds: Input) -> None:
        if not self.is_replay:
            self._due[self.engine.tick + 1] += deeds

    def _point(self) -> None:
        place = self.viewport.middle() if self.is_steering else self.pointer
        pointed = self.viewport.sensors_at(*place) if place and not self.is_replay else []
        if pointed != self.pointed:
            watched = self.engine.program.listeners
            heard = [name for name in pointed if Hover(name) in watched or Unhover(name) in watched]
            if heard or self.engine.view.pointed:
                self._want(Point(heard[0] if heard else ""))
        self.pointed = pointed

    @property
    def is_steering(self) -> bool:
        """Whether the mouse turns the avatar, and clicks go to the middle of the view."""
        return self.walker is not None and not self.paused and self.engine.view.is_avatars_view

    def _keep_time(self) -> float | None:
        if not self.viewport.is_on_screen():
            current.stop()
            return None
        if self.is_steering:
            self._mouse.keep_near(self.viewport.middle())
        now = time.perf_counter()
        self._rest += 0 if self.paused else (now - self._then) * self.speed * TICKS_PER_SECOND
        self._then, count = now, min(int(self._rest), math.ceil(_MOST_TICKS * self.speed))
        self._rest %= 1
        try:
            for _ in range(count + self._owed):
                self._tick()
            self._owed = 0
            self._show()
            if not self._preview_is_over():
                return max(1 / TICKS_PER_SECOND - (time.perf_counter() - now), 0.001)
        except WorldcueError as error:
            self.record.error = str(error)
        except Exception as error:  # our own fault, but the scene must still come back
            traceback.print_exc()
            self.record.error = f"Play stopped on an internal error: {error!r}"
        current.stop()
        return None

    def _tick(self) -> None:
        tick = self.engine.tick + 1
        deeds = self._due.pop(tick, [])
        if self.walker is not None and (stand := self._walk(self.walker)):
            deeds.insert(0, stand)
        self._done += [TimedInput(tick, deed) for deed in deeds]
        self.engine.step(deeds)
        if self._previewed:
            action = self.engine.program.action_numbers.get(self._previewed)
            self._idle += action is None or self.engine.view.progress(action).phase not in MOVING

    def _walk(self, walker: Walker) -> Stand | None:
        jumps, self.jumping = self.jumping, False
        return walker.next_input(self.walk_keys.heading, self.walk_keys.is_fast, jumps)

    def _preview_is_over(self) -> bool:
        lingered, longest = _PREVIEW_TICKS
        return bool(self._previewed) and (self._idle > lingered or self.engine.tick > longest)

    def _show(self) -> None:
        self.session.show()
        self.viewport.follow()
        self._point()
        self.speakers.update(self.viewport.eye(), 0.0 if self.paused else self.speed)
        self.viewport.area.tag_redraw()

    def _log(self, entry: TraceEntry) -> None:
        if entry.event == "Started" and Started(entry.name) not in self.engine.program.listeners:
            return  # the control before it says as much
        is_control = entry.control is not None
        text = f"{entry.control or entry.event} {entry.name}".strip()
        text = f"rule {entry.rule}: {text}" if is_control else text
        log = self.record.log
        # What comes on every tick is counted on its line, so that the rest stays in sight.
        for back in range(1, min(len(log), 6) + 1):
            line = log[-back]
            if (
                line.text == text
                and entry.time - line.time <= (line.count + 0.5) / TICKS_PER_SECOND
            ):
                line.count += 1
                return
        log.append(LogLine(entry.time, text, is_control))

    def rule_state(self, owner: str, uid: str) -> str:
        number = self._rule_numbers.get((owner, uid))
        say = Narrator(inventory(self.session.scene)).event
        return self.engine.view.explain(number, say) if number else ""

    def shown_variables(self) -> list[str]:
        values = self.engine.view.variables
        shown = (found.name for found in self.engine.program.variables if found.shown)
        return [f"{name}: {show_number(values[name])}" for name in shown]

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
            if not record.error:
                self.engine.finish()
        except WorldcueError as error:
            record.error = str(error)
        if not self._previewed:
            record.states = {key: self.rule_state(*key) for key in self._rule_numbers}
            record.inputs = print_inputs(self._done)
            record.seconds = self.engine.tick / TICKS_PER_SECOND
            CURRENT.last = record
