"""Saving a run's input, and baking."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy.types import Context, Event

from ..io.files import read_text
from ..io.output import write_files
from ..scene.bakes import is_baked, remove_bake
from ..scene.runs import RUNS
from ..world.diagnostics import InputError, Report
from .files import FileOperator, Progress, absolute
from .reporting import ReportingOperator


def chosen_inputs(path: str, last_run: bool, report: Report) -> tuple[str, str] | None:
    """The text of an input file and a name for it."""
    if path:
        return read_text(absolute(path), report), str(absolute(path))
    if last_run and RUNS.last is None:
        raise InputError("nothing has been played yet")
    return (RUNS.last.inputs, "the last run") if last_run and RUNS.last else None


class SaveInputs(FileOperator):
    """Save what you did in the last run, to replay or bake it later"""

    bl_idname, bl_label = "worldcue.save_inputs", "Save Input"
    bl_options = {"INTERNAL"}
    extensions = (".input",)

    check_existing: props.BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return RUNS.last is not None

    def invoke(self, context: Any, event: Event) -> set[Any]:
        self.filepath = str(Path(bpy.data.filepath or "untitled").with_suffix(".input"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def transfer(self, context: Context, report: Report, progress: Progress) -> None:
        assert RUNS.last is not None
        write_files({absolute(self.filepath): RUNS.last.inputs.encode()})


class OpenInputs(FileOperator):
    """Open an input file as the last run, to replay or bake it"""

    bl_idname, bl_label = "worldcue.open_inputs", "Open Input"
    bl_options = {"INTERNAL"}
    extensions = (".input", ".txt")

    def invoke(self, context: Any, event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def transfer(self, context: Context, report: Report, progress: Progress) -> None:
        from ..scene.recordings import open_recording

        assert context.scene is not None
        open_recording(context.scene, absolute(self.filepath), report)


class Bake(ReportingOperator):
    """Run the scene as Play would, and write keyframes that render without the add-on"""

    bl_idname, bl_label = "worldcue.bake", "Bake"
    bl_options = {"UNDO"}

    seconds: props.FloatProperty(name="Seconds", default=10, min=0, max=86400)
    inputs: props.StringProperty(
        name="Input File",
        description="What the visitor does",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )
    last_run: props.BoolProperty(
        name="Last Run", description="Bake what you did in the last run", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and RUNS.playing is None

    def invoke(self, context: Any, event: Event) -> Any:
        if RUNS.last is not None:
            self.seconds, self.last_run = RUNS.last.seconds, True
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "seconds")
        if RUNS.last is not None:
            layout.prop(self, "last_run", text="With the Last Run's Input")

    def run(self, context: Any, report: Report) -> None:
        from ..scene.baking import bake

        inputs = chosen_inputs(self.inputs, self.last_run, report) or ("", "")
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            bake(context, round(self.seconds, 5), inputs, report, manager.progress_update)
        finally:
            manager.progress_end()


class RemoveBake(ReportingOperator):
    """Remove the baked keyframes and all that came with them. What you made or edited stays"""

    bl_idname, bl_label = "worldcue.remove_bake", "Remove Bake"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("There is no bake" if RUNS.playing is None else "Stop Play first")
        return context.scene is not None and is_baked(context.scene) and RUNS.playing is None

    def run(self, context: Any, report: Report) -> None:
        remove_bake(context.scene, report)


CLASSES = (SaveInputs, OpenInputs, Bake, RemoveBake)
