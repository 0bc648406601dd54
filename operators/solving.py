"""Check, and kept runs."""

import time
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props
from bpy.app.handlers import persistent
from bpy.types import Context, Event

from ..scene.editing.selection import activate_rule
from ..scene.play.current import CURRENT
from ..scene.solving import results
from ..scene.solving.kept import kept_texts
from ..scene.solving.results import CHECKED, Progress
from ..world.diagnostics import InputError, Report, WorldcueError
from ..world.steps import Steps
from .play import Plays
from .reporting import PASSING, ReportingOperator, summary
from .stepping import SteppingOperator

if TYPE_CHECKING:
    from ..scene.play.live import Playing

_WORK_A_TURN = 0.05  # seconds, between two looks at the user's input


class _ReadsScene(ReportingOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and CURRENT.playing is None and CHECKED.progress is None

    def execute(self, context: Context) -> set[Any]:
        _redraw(context)
        return super().execute(context)


def _redraw(context: Any) -> None:
    for area in context.screen.areas if context.screen else ():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


class Check(_ReadsScene):
    """Play the world for you: find the way to each goal, and the ways to get stuck"""

    bl_idname, bl_label = "worldcue.check", "Check"

    seconds: props.FloatProperty(
        name="Seconds", description="The longest that it may search", default=30, min=0.1
    )

    def _begin(self, context: Any, report: Report) -> None:
        from ..scene.solving.checking import check, scene_source

        self._progress, self._scene = Progress(self.seconds), context.scene.name
        self._work = check(context.scene, scene_source(report), self._progress)
        CHECKED.results = None

    def run(self, context: Context, report: Report) -> None:
        from ..solver.limits import finished

        self._begin(context, report)
        CHECKED.results = finished(self._work)

    def invoke(self, context: Any, event: Event) -> set[Any]:
        try:
            self._begin(context, Report())
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
            return {"CANCELLED"}
        CHECKED.progress = self._progress
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        """The user can go on working, but not play, since Check may need the scene to replay in."""
        is_busy = CURRENT.playing or context.mode != "OBJECT" or context.scene.name != self._scene
        if self._progress.is_cancelled or is_busy:
            self.cancel(context)
            self.report({"INFO"}, "Check was cancelled")
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        until = time.monotonic() + _WORK_A_TURN
        try:
            while time.monotonic() < until:
                next(self._work)
        except StopIteration as end:
            CHECKED.results = end.value
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
        except BaseException:
            self.cancel(context)
            raise
        else:
            _redraw(context)
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        self._work.close()
        CHECKED.progress = None
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)


class CancelCheck(ReportingOperator):
    """Stop searching"""

    bl_idname, bl_label, bl_options = "worldcue.cancel_check", "Cancel", {"INTERNAL"}

    def run(self, context: Context, report: Report) -> None:
        if CHECKED.progress is not None:
            CHECKED.progress.is_cancelled = True


class _NamesRun:
    """A remark on a goal, or else a kept run."""

    goal: props.StringProperty(options=PASSING)
    remark: props.IntProperty(options=PASSING)
    kept: props.StringProperty(options=PASSING)

    def chosen(self) -> tuple[str, str]:
        """Its text and a name for it."""
        remarks = CHECKED.results.goals.get(self.goal, []) if CHECKED.results else []
        text = kept_texts().get(self.kept, "")
        if not (text := remarks[self.remark].run if self.remark < len(remarks) else text):
            raise InputError("there is no such run now")
        return text, self.goal or self.kept


class ShowRun(_NamesRun, Plays):
    """Play this in the view. Esc stops"""

    bl_idname, bl_label, bl_options = "worldcue.show_run", "Show Me", {"INTERNAL"}

    def make_run(self, context: Context, report: Report) -> "Playing":
        from ..scene.play.live import Playing

        return Playing(context, report, self.chosen())


class KeepSolution(_NamesRun, _ReadsScene):
    """Keep this way with the file, to test after each change that it still wins"""

    bl_idname, bl_label, bl_options = "worldcue.keep_solution", "Keep", {"UNDO", "INTERNAL"}

    def run(self, context: Context, report: Report) -> None:
        from ..scene.solving.checking import keep_solution

        text, name = self.chosen()
        keep_solution(name, text, report)


class KeepRun(_ReadsScene):
    """Keep what you did in the last run with the file, and what must hold at its end"""

    bl_idname, bl_label, bl_options = "worldcue.keep_run", "Keep Last Run", {"UNDO", "INTERNAL"}

    name: props.StringProperty(name="Name", default="Run")
    holds: props.StringProperty(
        name="Must Hold",
        description="A test, such as score > 5. If empty: the goals that it reached, "
        "or else the values that it left the variables at",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        last = CURRENT.last
        return super().poll(context) and last is not None and last.scene == context.scene.name

    def invoke(self, context: Any, event: Event) -> set[Any]:
        return set(context.window_manager.invoke_props_dialog(self))

    def run(self, context: Context, report: Report) -> None:
        from ..scene.solving.checking import keep_recording

        assert CURRENT.last is not None
        keep_recording(self.name, CURRENT.last, self.holds, report)


class RemoveRun(_NamesRun, _ReadsScene):
    """Keep this run no longer"""

    bl_idname, bl_label, bl_options = "worldcue.remove_run", "Remove Run", {"UNDO", "INTERNAL"}

    def run(self, context: Context, report: Report) -> None:
        if (text := bpy.data.texts.get(self.kept)) is not None:
            bpy.data.texts.remove(text)


class TestRuns(_ReadsScene, SteppingOperator):
    """Replay every kept run, and say which broke and where"""

    bl_idname, bl_label = "worldcue.test_runs", "Test All"

    def steps(self, context: Context, report: Report) -> Steps[None]:
        from ..scene.solving.checking import test_kept_runs

        faults = yield from test_kept_runs(report)
        if broken := [name for name, found in faults.items() if found]:
            report.warn(f"{len(broken)} of {len(faults)} broke: {', '.join(broken)}")
        else:
            self.report({"INFO"}, f"{len(faults)} held")


class GoToRule(ReportingOperator):
    """Select this rule's object, and show the rule"""

    bl_idname, bl_label, bl_options = "worldcue.go_to_rule", "Go to Rule", {"UNDO", "INTERNAL"}

    owner: props.StringProperty(options=PASSING)
    uid: props.StringProperty(options=PASSING)

    def run(self, context: Any, report: Report) -> None:
        if (obj := context.view_layer.objects.get(self.owner)) is not None:
            obj.select_set(True)
            context.view_layer.objects.active = obj
        activate_rule(context, (self.owner, self.uid))


@persistent  # type: ignore[untyped-decorator]
def _forget(*_arguments: Any) -> None:
    results.forget()


def register() -> None:
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    results.forget()
    bpy.app.handlers.load_pre.remove(_forget)


CLASSES = (Check, CancelCheck, ShowRun, KeepSolution, KeepRun, RemoveRun, TestRuns, GoToRule)
