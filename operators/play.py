"""Play, and the preview of one action: modal operators that turn events into a visitor's input."""

from functools import partial
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props
from bpy.types import Context, Event, Operator

from ..scene import runs
from ..scene.runs import RUNS
from ..world.diagnostics import Report, WorldcueError
from .addressing import AddressesItem
from .recording import chosen_inputs
from .reporting import summary

if TYPE_CHECKING:
    from ..scene.playing import Playing

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_KEY_NAMES = {"RET": "ENTER", **{name: str(digit) for digit, name in enumerate(_DIGITS)}}
_STRIDES = {
    **dict.fromkeys(("W", "UP_ARROW"), (0, 1)),
    **dict.fromkeys(("S", "DOWN_ARROW"), (0, -1)),
    **dict.fromkeys(("A", "LEFT_ARROW"), (-1, 0)),
    **dict.fromkeys(("D", "RIGHT_ARROW"), (1, 0)),
}
_SCROLLING = {"WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN"}
_NAVIGATING = {*_SCROLLING, "MIDDLEMOUSE", "TRACKPADZOOM", "MOUSEROTATE", "NDOF_MOTION"}
_DEGREES_A_PIXEL = 0.15


class _Plays(Operator):
    """It lets no editing event through, even when paused, which also holds off autosave."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return in_view and context.mode == "OBJECT" and RUNS.playing is None

    def begin(self, context: Context, report: Report) -> "Playing":
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        report = Report()
        try:
            self._playing = self.begin(context, report)
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
            return {"CANCELLED"}
        if report.warnings:
            self.report({"WARNING"}, summary(report.warnings))
        self._held: set[str] = set()
        self._mouse: tuple[int, int] | None = None
        self._cursor = ""
        # The run keeps its own time. This timer only lets the operator notice that it has ended.
        manager, window = context.window_manager, context.window
        timer = manager.event_timer_add(0.05, window=window)
        self._playing.session.journal.defer(window.cursor_modal_restore)
        RUNS.on_leaving[self._playing] = partial(manager.event_timer_remove, timer)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if RUNS.playing is self._playing:  # another may have begun since this one was stopped
            runs.stop()
        runs.leave(self._playing)

    def modal(self, context: Any, event: Event) -> set[Any]:
        playing: Playing = self._playing
        if RUNS.playing is not playing or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            for area in context.screen.areas:
                area.tag_redraw()
            if playing.record.error:
                self.report({"ERROR"}, playing.record.error)
            return {"CANCELLED"}  # nothing has changed, so there is nothing to undo
        if event.type.startswith("TIMER"):
            self._show_cursor(context.window, playing)
            return {"PASS_THROUGH"}
        if event.type == "MOUSEMOVE":
            self._move_mouse(context.window, playing, event)
        elif event.type in _NAVIGATING:
            return {"PASS_THROUGH"} if _only_navigates(playing, event) else {"RUNNING_MODAL"}
        elif event.type == "WINDOW_DEACTIVATE":
            self._held.clear()
        elif event.value == "RELEASE":
            self._held.discard(event.type)
        elif event.value in ("PRESS", "DOUBLE_CLICK"):
            self._press(playing, event)
        strides = [_STRIDES[key] for key in self._held]
        playing.heading = (sum(x for x, _ in strides), sum(y for _, y in strides))
        playing.hurrying = event.shift
        return {"RUNNING_MODAL"}

    def _show_cursor(self, window: Any, playing: "Playing") -> None:
        cursor = "NONE" if playing.is_steering else "HAND" if playing.pointed else "DEFAULT"
        if cursor != self._cursor:
            self._cursor = cursor
            window.cursor_modal_set(cursor)

    def _move_mouse(self, window: Any, playing: "Playing", event: Event) -> None:
        before, self._mouse = self._mouse, (event.mouse_x, event.mouse_y)
        playing.pointer = self._mouse
        if playing.walker is None or not playing.is_steering:
            return
        margin = min(playing.viewport.region.width, playing.viewport.region.height) // 4
        right, up = (
            now - then for now, then in zip(self._mouse, before or self._mouse, strict=True)
        )
        if max(abs(right), abs(up)) < margin:  # more is the jump that the line below makes
            playing.walker.look(-right * _DEGREES_A_PIXEL, up * _DEGREES_A_PIXEL)
        middle = playing.viewport.middle()
        if max(abs(a - b) for a, b in zip(self._mouse, middle, strict=True)) > margin:
            window.cursor_warp(*middle)

    def _press(self, playing: "Playing", event: Event) -> None:
        if event.type == "LEFTMOUSE":
            playing.pointer = (event.mouse_x, event.mouse_y)
            if playing.is_steering or playing.viewport.region_at(*playing.pointer) == "WINDOW":
                playing.click()
            return
        if event.type in _STRIDES:
            self._held.add(event.type)
        key = (
            event.type
            if playing.listens_for(event.type)
            else _KEY_NAMES.get(event.type, event.type)
        )
        if not event.is_repeat:
            playing.press(key)
        if not playing.listens_for(key):  # the world's own keys come first
            _control(playing, key)


def _control(playing: "Playing", key: str) -> None:
    if key == "P":
        playing.paused = not playing.paused
    elif key == "PERIOD":
        playing.single_step()
    elif key in ("LEFT_BRACKET", "MINUS"):
        playing.speed = max(playing.speed / 2, 1 / 16)
    elif key in ("RIGHT_BRACKET", "EQUAL", "PLUS"):
        playing.speed = min(playing.speed * 2, 8)
    elif key == "SPACE":
        playing.jumping = True


def _only_navigates(playing: "Playing", event: Event) -> bool:
    """With a modifier held, the wheel changes the frame or the value under the pointer."""
    region = playing.viewport.region_at(event.mouse_x, event.mouse_y)
    if event.alt or (event.type in _SCROLLING and (event.ctrl or event.oskey)):
        return False
    if region == "UI":
        return event.type in _SCROLLING and not playing.is_steering
    return region == "WINDOW" and playing.engine.stage.view() is None


class Play(_Plays):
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

    def begin(self, context: Context, report: Report) -> "Playing":
        from ..scene.playing import Playing

        return Playing(context, report, chosen_inputs(self.inputs, self.last_run, report))


class Preview(AddressesItem, _Plays):
    """Play this action alone, and then put everything back"""

    bl_idname, bl_label = "worldcue.preview", "Preview"
    bl_options = {"INTERNAL"}

    def begin(self, context: Context, report: Report) -> "Playing":
        from ..scene.playing import Playing

        return Playing(context, report, preview=self.item(context))


CLASSES = (Play, Preview)
register, unregister = runs.register, runs.unregister
