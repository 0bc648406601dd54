"""Check, and the kept runs."""

from typing import Any

import bpy

from ..scene.editing.inventory import inventory
from ..scene.play.current import CURRENT
from ..scene.solving.kept import SUFFIX
from ..scene.solving.results import CHECKED, Results
from ..world.logic.goals import Goal
from .drawing import Sidebar, button, paragraph, sentence

_MOST_RULES = 10


class WORLDCUE_PT_check(Sidebar):
    bl_label, bl_order, bl_options = "Check", 18, {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return CURRENT.playing is None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if (progress := CHECKED.progress) is not None:
            line = layout.split(factor=0.68, align=True)
            line.progress(factor=progress.fraction, text=f"{progress.states:,} states")
            button(line, "cancel_check")
            return
        button(layout, "check", icon="VIEWZOOM")
        if Goal not in inventory(context.scene).kinds.values():
            paragraph(context, layout, "Add a goal, and Check finds the way to it.", "INFO")
            button(layout, "add_item", "Add Goal", "ADD", section="VARIABLES", kind="Goal")
        if (results := CHECKED.results) is not None and results.scene == context.scene.name:
            if not results.fits(context.scene):
                paragraph(context, layout, "The logic has changed since.", "FILE_REFRESH")
            _draw_goals(context, layout, results)
            _draw_rules(context, layout, results)


def _draw_goals(context: Any, layout: Any, results: Results) -> None:
    for goal, remarks in results.goals.items():
        box = layout.box()
        box.label(text=goal, translate=False)
        for number, remark in enumerate(remarks):
            paragraph(context, box, remark.text, remark.icon)
            if remark.run:
                line = box.row(align=True)
                button(line, "show_run", icon="PLAY", goal=goal, remark=number)
                if remark.icon == "CHECKMARK":
                    button(line, "keep_solution", icon="PINNED", goal=goal, remark=number)


def _draw_rules(context: Any, layout: Any, results: Results) -> None:
    if not results.dead_rules:
        paragraph(context, layout, "No rule was found that can never fire.", "CHECKMARK")
        return
    box = layout.box()
    box.label(text="Can Never Fire")
    for text, (owner, uid) in results.dead_rules[:_MOST_RULES]:
        paragraph(context, box, text, "ERROR")
        button(box, "go_to_rule", icon="RESTRICT_SELECT_OFF", owner=owner, uid=uid)
    if (more := len(results.dead_rules) - _MOST_RULES) > 0:
        box.label(text=f"and {more} more")


class WORLDCUE_PT_kept_runs(Sidebar):
    bl_label, bl_parent_id = "Kept Runs", "WORLDCUE_PT_check"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        names = [text.name for text in bpy.data.texts if text.name.endswith(SUFFIX)]
        for name in names:
            faults, line = CHECKED.faults.get(name), layout.row(align=True)
            icon = "TEXT" if faults is None else "CANCEL" if faults else "CHECKMARK"
            line.label(text=name.removesuffix(SUFFIX), icon=icon, translate=False)
            button(line, "show_run", "", "PLAY", kept=name)
            button(line, "remove_run", "", "X", kept=name)
            for fault in faults or ():
                alarm = layout.column()
                alarm.alert = True
                told = fault.partition(": ")[2] if fault.startswith(name) else fault
                paragraph(context, alarm, sentence(told))
        button(layout, "keep_run", icon="PINNED")
        if names:
            button(layout, "test_runs", icon="CHECKMARK")


CLASSES = (WORLDCUE_PT_check, WORLDCUE_PT_kept_runs)
