"""Saving and opening a run's input."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy.types import Context, Event

from ..io.disk.text import read_text
from ..io.disk.writing import write_files_in_steps
from ..scene.play.current import CURRENT
from ..world.diagnostics import InputError, Report
from ..world.steps import Step, Steps
from .formats.base import FileOperator, absolute


def chosen_inputs(path: str, last_run: bool, report: Report) -> tuple[str, str] | None:
    """The text of an input file and a name for it."""
    if path:
        return read_text(absolute(path), report), str(absolute(path))
    if last_run and CURRENT.last is None:
        raise InputError("nothing has been played yet")
    return (_last_inputs(), "the last run") if last_run else None


def _last_inputs() -> str:
    from ..io.inputs import print_inputs

    return print_inputs(CURRENT.last.entries if CURRENT.last else ())


class SaveInputs(FileOperator):
    """Save what you did in the last run, to replay or bake it later"""

    bl_idname, bl_label = "worldcue.save_inputs", "Save Input"
    bl_options = {"INTERNAL"}
    extensions = (".input",)

    check_existing: props.BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return CURRENT.last is not None

    def invoke(self, context: Any, event: Event) -> set[Any]:
        self.filepath = str(Path(bpy.data.filepath or "untitled").with_suffix(".input"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        return write_files_in_steps({absolute(self.filepath): _last_inputs().encode()})


class OpenInputs(FileOperator):
    """Open an input file as the last run, to replay or bake it"""

    bl_idname, bl_label = "worldcue.open_inputs", "Open Input"
    bl_options = {"INTERNAL"}
    extensions = (".input", ".txt")

    def invoke(self, context: Any, event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        from ..scene.play.recordings import open_recording

        yield Step("Reading the input", 0, is_last=True)
        open_recording(context, absolute(self.filepath), report)


CLASSES = (SaveInputs, OpenInputs)
