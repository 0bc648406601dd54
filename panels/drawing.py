"""What Worldcue's panels share."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Panel

from ..scene.play.screen.lines import wrap
from ..world.diagnostics import Diagnostic, Severity

_MARGINS = 68  # of a panel, a box in it and the sidebar's tabs, in pixels at scale 1
_ICON = 22


class Sidebar(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Worldcue"


def lines_of(context: Any, text: str, has_icon: bool, width: float = 0) -> tuple[str, ...]:
    """Without a `width`, for the sidebar."""
    scale = context.preferences.system.ui_scale or 1.0
    width = (width or context.region.width - _MARGINS * scale) - has_icon * _ICON * scale
    return wrap(text, width, context.preferences.ui_styles[0].widget.points * scale)


def paragraph(context: Any, layout: Any, text: str, icon: str = "NONE", width: float = 0) -> None:
    """Draw a text as several labels, since one label does not wrap."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(lines_of(context, text, icon != "NONE", width)):
        column.label(
            text=line, translate=False, icon="BLANK1" if number and icon != "NONE" else icon
        )


def mute_switch(layout: Any, item: Any) -> None:
    check = "CHECKBOX_DEHLT" if item.muted else "CHECKBOX_HLT"
    layout.prop(item, "muted", text="", emboss=False, icon_only=True, icon=check)


def sentence(text: str) -> str:
    """The text with a capital first letter, unless it begins with something like a path."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].strip(",;").isalpha() else text


def problem_icon(problems: Iterable[Diagnostic]) -> str:
    return "CANCEL" if any(found.severity is Severity.ERROR for found in problems) else "ERROR"


def draw_problems(
    context: Any,
    layout: Any,
    problems: Iterable[Diagnostic],
    placed: bool = False,
    width: float = 0,
) -> None:
    for found in problems:
        column = layout.column()
        column.alert = found.severity is Severity.ERROR
        message = sentence(found.message)
        text = f"{found.where}: {found.message}" if placed and str(found.where) else message
        paragraph(context, column, text, problem_icon([found]), width)


def button(
    layout: Any, operator: str, text: str | None = None, icon: str = "NONE", **given: Any
) -> None:
    labels = {} if text is None else {"text": text}
    properties = layout.operator(f"worldcue.{operator}", icon=icon, **labels)
    for name, value in given.items():
        setattr(properties, name, value)
