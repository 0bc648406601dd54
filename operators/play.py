"""Play, and the preview of one action: modal operators that turn events into a visitor's input."""

import time
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props
from bpy.types import Context, Event

from ..scene.editing.map.areas import is_over_map
from ..scene.editing.selection import activate_rule
from ..scene.play import current
from ..scene.play.current import CURRENT
from ..world.diagnostics import Report, WorldcueError
from ..world.logic.keys import key_name
from ..world.steps import Steps
from .addressing import AddressesItem
from .keys import names_of
from .play_windows import BlockWindow, HoldsWindow, block_other_windows
from .recording import chosen_inputs
from .reporting import PASSING
from .stepping import SteppingOperator

if TYPE_CHECKING:
    from ..scene.play.live import Playing

QUICK_START = 0.5  # seconds, after which a start goes on between redraws and shows its progress
# Blender calls a move "in between" if another follows it before the next frame.
_MOVING = {"MOUSEMOVE", "INBETWEEN_MOUSEMOVE"}
_SCROLLING = {"WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN"}
_NAVIGATING = {*_SCROLLING, "MIDDLEMOUSE", "TRACKPADZOOM", "MOUSEROTATE", "NDOF_MOTION"}


class Plays(HoldsWindow, SteppingOperator):
    """It lets no editing event through, even when paused."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return in_view and context.mode == "OBJECT" and CURRENT.playing is None

    def make_run(self, context: Context, report: Report) -> "Playing":
        raise NotImplementedError

    def steps(self, context: Context, report: Report) -> Steps[None]:
        self._playing = self.make_run(context, report)
        yield from self._playing.begin(context)

    def execute(self, context: Any) -> set[Any]:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        report, began = Report(), time.monotonic()
        steps = self.steps(bpy.context, report)
        try:
            for step in steps:
                is_slow = time.monotonic() - began > QUICK_START and not step.is_last
                if is_slow and self.options.is_invoke:
                    return self.go_on(context, steps, report)
        except WorldcueError as error:
            return self.failed(error)
        context.window_manager.modal_handler_add(self)
        return self.succeeded(report)

    def succeeded(self, report: Report) -> set[Any]:
        """The run has begun."""
        super().succeeded(report)
        context: Any = bpy.context
        self._cursor, self._is_scrubbing = "", False
        self._playing.session.journal.defer(context.window.cursor_modal_restore)
        block_other_windows(self._playing)
        self.hold(context, self._playing)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if self._job is not None:
            return SteppingOperator.modal(self, context, event)
        return super().modal(context, event)

    def cancel(self, context: Context) -> None:
        if self._job is not None:
            SteppingOperator.cancel(self, context)
            return
        if CURRENT.playing is self._playing:  # another may have begun since this one was stopped
            current.stop()
        if self._playing.record.error:
            self.report({"ERROR"}, self._playing.record.error)
        super().cancel(context)

    def handle(self, context: Any, event: Event) -> set[Any]:
        playing: Playing = self._playing
        visitor = playing.visitor
        if event.type.startswith("TIMER"):
            self._show_cursor(context.window, playing)
        elif event.type in _MOVING:
            if visitor.pointer is None:  # so that the first move counts too
                visitor.move_pointer(event.mouse_prev_x, event.mouse_prev_y, playing.is_steering)
            visitor.move_pointer(event.mouse_x, event.mouse_y, playing.is_steering)
            if self._is_scrubbing and (bar := playing.time_bar()):
                playing.seek(bar.tick_at(event.mouse_x))
        elif event.type in _NAVIGATING:
            if _only_navigates(playing, event):
                return {"PASS_THROUGH"}
            _orbit(playing, event)
        elif event.type == "WINDOW_DEACTIVATE":
            visitor.release_all()
            self._is_scrubbing = False
        elif event.value == "RELEASE" and event.type == "LEFTMOUSE":
            playing.let_go()
            self._is_scrubbing = False
        elif event.value == "RELEASE":
            visitor.release(event.type)
        elif event.value in ("PRESS", "DOUBLE_CLICK") and event.type == "LEFTMOUSE":
            self._click(context, playing, (event.mouse_x, event.mouse_y))
        elif event.value in ("PRESS", "DOUBLE_CLICK"):
            _type(playing, event) if playing.is_typing else _press(playing, event)
        return super().handle(context, event)

    def _show_cursor(self, window: Any, playing: "Playing") -> None:
        can_click = playing.visitor.pointed or playing.visitor.is_on_control
        cursor = "NONE" if playing.is_steering else "HAND" if can_click else "DEFAULT"
        if cursor != self._cursor:
            self._cursor = cursor
            window.cursor_modal_set(cursor)

    def _click(self, context: Context, playing: "Playing", place: tuple[int, int]) -> None:
        playing.visitor.pointer, bar = place, playing.time_bar()
        if bar and bar.holds(*place):
            self._is_scrubbing = True
            playing.seek(bar.tick_at(place[0]))
        elif bar and (line := bar.line_at(*place)):
            playing.seek(line.tick)
            activate_rule(context, playing.record.rules.get(line.rule or 0))
        elif playing.is_steering or playing.viewport.region_at(*place) == "WINDOW":
            playing.click()


def _type(playing: "Playing", event: Event) -> None:
    screen, manager = playing.visitor.screen, bpy.context.window_manager
    if event.type in ("RET", "NUMPAD_ENTER"):
        if not event.is_repeat:
            screen.submit()
    elif event.type == "BACK_SPACE":
        screen.erase()
    elif event.type == "V" and (event.ctrl or event.oskey) and not event.alt and manager:
        screen.type(manager.clipboard)
    else:
        screen.type(event.unicode)


def _press(playing: "Playing", event: Event) -> None:
    visitor, names = playing.visitor, names_of(event)
    digits = (name.removeprefix("NUMPAD_") for name in names)
    number = next((int(digit) for digit in digits if digit.isdecimal()), 0) * (not event.is_repeat)
    if playing.is_live and visitor.screen.answer_by_number(number):
        return
    walks = visitor.walker is not None and event.type in visitor.walk_keys
    if walks:
        visitor.walk_keys.held.add(event.type)
    awaited = visitor.awaited_key(names)
    if names and not event.is_repeat:
        visitor.press(awaited or key_name(event.type) or names[0], event.type)
    if not (awaited or walks):  # the world's own keys come first
        visitor.screen.choose_by_number(number)
        _control(playing, set(names), event.is_repeat)


def _control(playing: "Playing", names: set[str], is_repeat: bool) -> None:
    if "P" in names and not is_repeat:
        playing.paused = not playing.paused
    elif "L" in names and playing.paused and not is_repeat:
        playing.shows_log = not playing.shows_log
    elif names & {"PERIOD", "COMMA"}:
        playing.step(1 if "PERIOD" in names else -1)
    elif names & {"LEFT_BRACKET", "MINUS"}:
        playing.speed = max(playing.speed / 2, 1 / 16)
    elif names & {"RIGHT_BRACKET", "EQUAL", "PLUS"}:
        playing.speed = min(playing.speed * 2, 8)
    elif "TAB" in names and not is_repeat:
        playing.visitor.screen.switch_pointer()
    elif "SPACE" in names:
        playing.visitor.jumping = True


def _orbit(playing: "Playing", event: Event) -> None:
    """These count only while a `View` has something to go round."""
    orbiter = playing.viewport.orbiter
    right, up = event.mouse_x - event.mouse_prev_x, event.mouse_y - event.mouse_prev_y
    if event.type == "MIDDLEMOUSE":
        playing.visitor.is_orbiting = event.value != "RELEASE"
    elif event.type == "TRACKPADPAN":
        orbiter.turn(-right * 0.3, up * 0.3)
    elif event.type == "TRACKPADZOOM":
        orbiter.zoom(0.995**right)
    elif event.type in _SCROLLING:
        orbiter.zoom(1 / 1.15 if event.type == "WHEELUPMOUSE" else 1.15)


def _only_navigates(playing: "Playing", event: Event) -> bool:
    """With a modifier held, the wheel changes the frame or the value under the pointer."""
    region = playing.viewport.region_at(event.mouse_x, event.mouse_y)
    if event.alt or (event.type in _SCROLLING and (event.ctrl or event.oskey)):
        return False
    if not region:
        return not playing.is_steering and is_over_map(bpy.context, event.mouse_x, event.mouse_y)
    if region == "UI":
        return event.type in _SCROLLING and not playing.is_steering
    return region == "WINDOW" and playing.engine.view.eye() is None


class Play(Plays):
    """Run the scene's rules. Esc stops and puts everything back"""

    bl_idname, bl_label = "worldcue.play", "Play"

    inputs: props.StringProperty(
        name="Inputs",
        description="An input file to replay",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )
    last_run: props.BoolProperty(
        name="Last Run", description="Replay what you did in the last run", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Watch the last run again" if properties.last_run else cls.__doc__ or ""

    def make_run(self, context: Context, report: Report) -> "Playing":
        from ..scene.play.live import Playing

        return Playing(context, report, chosen_inputs(self.inputs, self.last_run, report))


class _Resumes(Plays):
    @classmethod
    def poll(cls, context: Any) -> bool:
        last = CURRENT.last
        return super().poll(context) and last is not None and last.scene == context.scene.name


class Continue(_Resumes):
    """Do again what you did in the last run, at full speed, and play on from where you stopped"""

    bl_idname, bl_label = "worldcue.continue_run", "Continue"

    def make_run(self, context: Context, report: Report) -> "Playing":
        from ..scene.play.live import Playing, Resumption

        last = CURRENT.last
        assert last is not None
        resumption = Resumption(last, last.moment, last.was_paused)
        return Playing(context, report, resumption=resumption)


class GoToMoment(_Resumes):
    """Go to this moment of the last run, and select its rule"""

    bl_idname, bl_label = "worldcue.go_to_moment", "Go to Moment"
    bl_options = {"INTERNAL"}

    tick: props.IntProperty(min=0, options=PASSING)
    rule: props.IntProperty(min=0, options=PASSING)

    def make_run(self, context: Context, report: Report) -> "Playing":
        from ..scene.play.live import Playing, Resumption

        last = CURRENT.last
        assert last is not None
        return Playing(context, report, resumption=Resumption(last, self.tick, True))

    def steps(self, context: Context, report: Report) -> Steps[None]:
        last = CURRENT.last
        assert last is not None
        yield from super().steps(context, report)
        # Applying the text gives every rule a new id, and then its number must do.
        rules = self._playing.record.rules
        activate_rule(context, last.rules.get(self.rule), rules.get(self.rule))


class Preview(AddressesItem, Plays):
    """Play this action alone, and then put everything back"""

    bl_idname, bl_label = "worldcue.preview", "Preview"
    bl_options = {"INTERNAL"}

    def make_run(self, context: Context, report: Report) -> "Playing":
        from ..scene.play.live import Playing

        return Playing(context, report, preview=(self.item(context), self.index))


CLASSES = (Play, Continue, GoToMoment, Preview, BlockWindow)
register, unregister = current.register, current.unregister
