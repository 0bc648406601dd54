"""Long work: it shows its progress in the status bar, and Esc cancels it."""

import time
from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Event, Operator, Scene

from ..scene.blender.journal import Journal
from ..scene.editing.inventory import freeze, inventory
from ..scene.play.current import INTERRUPTIONS
from ..world.diagnostics import Report, WorldcueError
from ..world.steps import Step, Steps, finish
from .reporting import ReportingOperator

_SHORTEST_TURN, _LONGEST_TURN = 0.1, 0.5  # seconds of work, between two looks at the keyboard


class _Job:
    """Work that goes on between redraws."""

    current: "_Job | None" = None

    def __init__(self, scene: Scene, steps: Steps[None], report: Report) -> None:
        self.steps, self.report = steps, report
        self.step = Step("", 0)
        self.is_cancelled = False
        # The panels go on showing the scene as it was, and not what the work has half done.
        self._journal = Journal()
        inventory(scene)
        freeze(self._journal)
        self._paused = time.monotonic()

    def take_turn(self) -> bool:
        """Returns whether there is more to do. A new label is shown before its step begins."""
        began, label = time.monotonic(), self.step.label
        # Blender can take long to update a large scene, and that must not be most of the time.
        until = began + min(max(4 * (began - self._paused), _SHORTEST_TURN), _LONGEST_TURN)
        for step in self.steps:
            self.step, self._paused = step, time.monotonic()
            if step.label != label or self._paused > until:
                return True
        return False

    def close(self) -> None:
        try:
            self.steps.close()
        finally:
            self._journal.restore()

    def show(self, context: Any) -> None:
        step = self.step

        def draw(header: Any, _context: Context) -> None:
            bar = header.layout.row()
            bar.ui_units_x = 18
            bar.progress(factor=step.fraction, text=step.label, translate=False)
            if not step.is_last:
                header.layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)


class SteppingOperator(ReportingOperator):
    """Subclasses implement `steps`. A script's call, and a redo, go through them at once."""

    _job: _Job | None = None

    def steps(self, context: Context, report: Report) -> Steps[None]:
        raise NotImplementedError

    def run(self, context: Context, report: Report) -> None:
        manager, shown = context.window_manager, 0
        assert manager is not None

        def show_at_pointer(fraction: float) -> None:
            nonlocal shown
            if (percent := round(100 * fraction)) != shown:  # each change redraws the pointer
                manager.progress_update(shown := percent)

        manager.progress_begin(0, 100)
        try:
            finish(self.steps(context, report), show_at_pointer)
        finally:
            manager.progress_end()

    def execute(self, context: Context) -> set[Any]:
        how = self.options
        if bpy.app.background or not how.is_invoke or how.is_repeat or how.is_repeat_last:
            return super().execute(context)
        return self.start(context, self.steps)

    def start(self, context: Any, work: Callable[[Context, Report], Steps[None]]) -> set[Any]:
        report = Report()
        # Unlike `context`, `bpy.context` stays valid between events.
        return self.go_on(context, work(bpy.context, report), report)

    def go_on(self, context: Any, steps: Steps[None], report: Report) -> set[Any]:
        manager = context.window_manager
        self._job = _Job.current = _Job(context.scene, steps, report)
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.modal_handler_add(self)
        operators: Any = bpy.ops
        for window in [other for other in manager.windows if other != context.window]:
            with context.temp_override(window=window):
                operators.worldcue.wait_for_job()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        """It takes every event, since the scene must not be edited or saved meanwhile."""
        job = self._job
        assert job is not None
        if job.is_cancelled or _is_escape(event):
            self.cancel(context)
            self.report({"INFO"}, f"{self.bl_label} was cancelled, and nothing has changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        is_going = False
        try:
            is_going = job.take_turn()
        except WorldcueError as error:
            return self.failed(error)
        finally:
            if not is_going:
                self.cancel(context)
        if not is_going:
            return self.succeeded(job.report)
        job.show(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if self._job is None:  # Blender calls this for a closed dialog too
            return
        job, self._job, _Job.current = self._job, None, None
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace is not None:
            context.workspace.status_text_set(None)
        job.close()
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


class WaitForJob(Operator):
    """Let nothing be edited from this window while another one works. Esc cancels the work"""

    bl_idname, bl_label = "worldcue.wait_for_job", "Wait"
    bl_options = {"INTERNAL"}

    def execute(self, context: Any) -> set[Any]:
        if _Job.current is None:
            return {"CANCELLED"}
        self._job, manager = _Job.current, context.window_manager
        self._timer = manager.event_timer_add(0.05, window=context.window)  # to notice the end
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if self._job is not _Job.current:
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        self._job.is_cancelled |= _is_escape(event)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)


def _is_escape(event: Event) -> bool:
    return event.type == "ESC" and event.value == "PRESS"


@persistent  # type: ignore[untyped-decorator]
def _interrupt(*_arguments: Any) -> None:
    """A script can save at any time, and so can the dialog of a window that is being closed."""
    if (job := _Job.current) is not None:
        job.is_cancelled = True
        job.close()


def register() -> None:
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).append(_interrupt)


def unregister() -> None:
    _interrupt()
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).remove(_interrupt)


CLASSES = (WaitForJob,)
