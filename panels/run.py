"""What a run has done, and what its rules wait for."""

from typing import Any

from bpy.types import UIList

from ..scene.editing.inventory import inventory
from ..scene.editing.selection import sized_list
from ..scene.editing.sentences import Narrator
from ..scene.logic.items import ItemRef
from ..scene.play.current import CURRENT
from ..scene.play.log import LogLine
from ..scene.stored.interface import interface
from ..world.logic.values import show_value
from .drawing import Sidebar, lines_of, paragraph
from .item_body import item_state

_LOG_LINES = 12
_STATE_LINES = 3


def _draw_log(context: Any, layout: Any) -> None:
    record = CURRENT.playing.record if CURRENT.playing else CURRENT.last
    assert record is not None
    for difference in record.differences:
        paragraph(context, layout, difference, "INFO")
    now = CURRENT.playing.engine.tick if CURRENT.playing else record.moment
    lines = record.log.around(now, _LOG_LINES)
    log = layout.box().column(align=True) if lines else layout
    for line in lines:
        row = log.split(factor=0.2)
        row.scale_y, row.active = 0.8, line.tick <= now
        row.label(text=f"{line.time:.2f}")
        _draw_log_line(row.row(), line)


def _draw_log_line(row: Any, line: LogLine) -> None:
    """No button responds during Play, when the log in the paused view takes the clicks."""
    looks = {"text": line.text, "translate": False, "icon": "PLAY" if line.is_control else "NONE"}
    row.alignment = "LEFT"
    if CURRENT.playing:
        row.label(**looks)
    else:
        properties = row.operator("worldcue.go_to_moment", emboss=False, **looks)
        properties.tick, properties.rule = line.tick, line.rule or 0


class WORLDCUE_PT_run(Sidebar):
    bl_label, bl_order = "Run", 5

    @classmethod
    def poll(cls, context: Any) -> bool:
        return CURRENT.playing is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        assert CURRENT.playing is not None
        _draw_log(context, layout)
        column = layout.column(align=True)
        column.scale_y = 0.8
        for name, value in CURRENT.playing.engine.view.variables.items():
            line = column.split(factor=0.6)
            line.label(text=name, translate=False)
            line.label(text=show_value(value), translate=False)


class WORLDCUE_PT_last_run(Sidebar):
    bl_label, bl_order = "Last Run", 19

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not CURRENT.playing and bool(
            CURRENT.last and CURRENT.last.scene == context.scene.name
        )

    def draw(self, context: Any) -> None:
        _draw_log(context, self.layout)


def _with_rules(context: Any) -> list[ItemRef]:
    sections = inventory(context.scene).sections
    return [*sections.get("RULES", ()), *sections.get("BEHAVIOURS", ())]


def state_title(context: Any, index: int) -> str:
    """A rule has its number, by which the log calls it. A behaviour has none."""
    found, ref = inventory(context.scene), _with_rules(context)[index]
    number = f"{index + 1}  " if index < len(found.sections.get("RULES", ())) else ""
    return f"{number}{Narrator(found).title(ref)}  ({ref.owner.name})"


class WORLDCUE_UL_states(UIList):
    """A list works out only the rows that are in sight, and the wheel scrolls it during Play."""

    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active_data: Any,
        active_property: Any, index: Any = 0, flt_flag: Any = 0,
    ) -> None:  # fmt: skip
        found, ref = inventory(context.scene), _with_rules(context)[index]
        column = layout.column(align=True)
        column.scale_y = 0.8
        column.label(text=state_title(context, index), translate=False)
        lines = lines_of(context, item_state(found, ref) or "is not in this run", has_icon=True)
        for line in (*lines, *[""] * _STATE_LINES)[:_STATE_LINES]:
            below = column.row()
            below.active = False
            below.label(text=line, translate=False)


class WORLDCUE_PT_states(Sidebar):
    bl_label, bl_order = "State of Each Rule", 6

    @classmethod
    def poll(cls, context: Any) -> bool:
        return CURRENT.playing is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        listed = sized_list(interface(context).states, len(_with_rules(context)))
        layout.template_list(
            "WORLDCUE_UL_states", "", listed, "rows", listed, "active", rows=4, maxrows=4
        )


CLASSES = (WORLDCUE_PT_run, WORLDCUE_PT_last_run, WORLDCUE_UL_states, WORLDCUE_PT_states)
