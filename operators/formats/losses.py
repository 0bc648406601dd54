"""What the dialogs that publish share: above all the list of what a file will lack."""

import textwrap
from typing import Any

from ...world.diagnostics import Diagnostic
from ..reporting import summary

TEXTURE_LIMITS = [(str(side), f"{side} px", "") for side in (256, 512, 1024, 2048, 4096)]
_LINE_LENGTH = 34  # that fits the file browser's side bar
_MOST_LOSSES = 100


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
