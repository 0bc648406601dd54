"""Keeps input from reaching Blender during Play. A modal operator hears only its own window."""

from functools import partial
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Event, Operator

from ..scene.play import current
from ..scene.play.current import CURRENT

if TYPE_CHECKING:
    from ..scene.play.live import Playing


class HoldsWindow(Operator):
    """Takes its window's input until the run ends, which also holds off autosave."""

    def hold(self, context: Any, playing: "Playing") -> None:
        # The run keeps its own time. This timer only lets the operator notice that it has ended.
        manager = context.window_manager
        timer = manager.event_timer_add(0.05, window=context.window)
        self._playing, self._remove_timer = playing, partial(manager.event_timer_remove, timer)
        CURRENT.on_leaving.add(self._remove_timer)

    def handle(self, context: Any, event: Event) -> set[Any]:
        return {"PASS_THROUGH"} if event.type.startswith("TIMER") else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        current.leave(self._remove_timer)

    def modal(self, context: Any, event: Event) -> set[Any]:
        playing: Playing = self._playing
        is_escape = event.type == "ESC" and event.value == "PRESS"
        if CURRENT.playing is playing and (is_escape or not playing.viewport.is_on_screen()):
            current.stop()
        if CURRENT.playing is playing:
            return self.handle(context, event)
        self.cancel(context)
        for area in context.screen.areas:
            area.tag_redraw()
        return {"CANCELLED"}  # nothing has changed, so there is nothing to undo


class BlockWindow(HoldsWindow):
    """Let nothing be edited from this window during Play. Esc stops"""

    bl_idname, bl_label = "worldcue.block_window", "Block Window"
    bl_options = {"INTERNAL"}

    def execute(self, context: Any) -> set[Any]:
        if CURRENT.playing is None:
            return {"CANCELLED"}
        self.hold(context, CURRENT.playing)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}


def block_other_windows(playing: "Playing") -> None:
    """Those that are open now, and those that a script opens before the run ends."""

    def block() -> float | None:
        if CURRENT.playing is not playing:
            return None
        context: Any = bpy.context
        operators: Any = bpy.ops
        for window in context.window_manager.windows:
            holders = (op for op in window.modal_operators if isinstance(op, HoldsWindow))
            if not any(holder._playing is playing for holder in holders):
                with context.temp_override(window=window):
                    operators.worldcue.block_window()
        return 0.0  # before each round of events

    bpy.app.timers.register(block)
