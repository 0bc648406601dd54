"""What the dialogs that publish share: a draft, and the list of what a file will lack."""

import textwrap
from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event

from ...io.disk.reading import disk_errors_as
from ...scene.play.current import CURRENT
from ...world.diagnostics import Diagnostic, OutputError, Report
from ...world.steps import Steps
from ..reporting import summary
from .base import ExportOperator

TEXTURE_LIMITS = [(str(side), f"{side} px", "") for side in (256, 512, 1024, 2048, 4096)]
_LINE_LENGTH = 34  # that fits the file browser's side bar
_MOST_LOSSES = 100


class PublishOperator(ExportOperator):
    """Its dialog opens once a draft has been made, which can take as long as the export."""

    _draft: Any = None  # what `make_draft` returned
    _is_drafting = False
    _waiting: ClassVar[list[Any]] = []  # a draft, on its way to the call that opens the dialog

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Stop Play first")
        return CURRENT.playing is None

    def make_draft(self, context: Context) -> Steps[Any]:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self._waiting:
            self._draft = self._waiting.pop()
            return super().invoke(context, event)
        self._is_drafting = True
        return self.start(context, self._drafting)

    def _drafting(self, context: Context, _report: Report) -> Steps[None]:
        with disk_errors_as(OutputError):
            self._draft = yield from self.make_draft(context)

    def succeeded(self, report: Report) -> set[Any]:
        """A call that has been modal cannot go on to a dialog, so another takes its place."""
        if not self._is_drafting:
            return super().succeeded(report)
        own: Any = self.properties
        names = set(own.bl_rna.properties.keys()) - {"rna_type"}
        given = {name: getattr(own, name) for name in names if own.is_property_set(name)}
        operators: Any = bpy.ops
        again = getattr(operators.worldcue, self.bl_idname.partition("_OT_")[2])
        self._waiting[:] = [self._draft]
        try:
            again("INVOKE_DEFAULT", **given)
        finally:
            self._waiting.clear()
        return {"CANCELLED"}


def loss_lines(warnings: tuple[Diagnostic, ...]) -> list[str]:
    lines = [summary((warning,)) for warning in warnings[:_MOST_LOSSES]]
    rest = len(warnings) - len(lines)
    return lines + [f"and {rest} more, which are listed afterwards"] * bool(rest)


def draw_losses(layout: Any, title: str, losses: list[str]) -> None:
    if losses:
        box = layout.box()
        box.label(text=title, icon="ERROR")
        for loss in losses:
            column = box.column(align=True)
            for line in textwrap.wrap(loss[0].upper() + loss[1:], _LINE_LENGTH):
                column.label(text=line, translate=False)
