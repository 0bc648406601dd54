"""Play, the recipes, the run's log and the overlays' switches."""

from typing import Any

import bpy
from bpy.types import Menu, Scene, Text

from ..operators.samples import SAMPLE_ITEMS
from ..operators.text import text_errors
from ..scene.bake.removal import is_baked
from ..scene.editing.inventory import inventory
from ..scene.editing.recipes import RECIPES
from ..scene.editing.selection import section_items
from ..scene.play.current import CURRENT
from ..scene.play.log import LogLine
from ..scene.stored.access import stored
from ..scene.stored.interface import interface
from ..world.diagnostics import Severity
from .drawing import Sidebar, button, draw_problems, paragraph
from .logic import concerns_selection, rule_state, title

_LOG_LINES = 12
_RULE_STATES = 8


class WORLDCUE_MT_samples(Menu):
    bl_label = "Samples"

    def draw(self, context: Any) -> None:
        for name, label, _ in SAMPLE_ITEMS:
            button(self.layout, "open_sample", label, name=name)


class WORLDCUE_MT_recipes(Menu):
    bl_label = "Recipes"

    def draw(self, context: Any) -> None:
        for name, recipe in RECIPES.items():
            button(self.layout, "add_recipe", recipe.label, recipe.icon, recipe=name)


class WORLDCUE_PT_play(Sidebar):
    bl_label, bl_order = "Worldcue", 0

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if CURRENT.playing is not None:
            state, icon = ("Paused", "PAUSE") if CURRENT.playing.paused else ("Playing", "PLAY")
            layout.label(text=f"{state}. Esc stops.", icon=icon)
            return
        large = layout.row(align=True)
        large.scale_y = 1.5
        button(large, "play", icon="PLAY")
        if CURRENT.last and CURRENT.last.scene == context.scene.name:
            button(large, "continue_run", icon="FF")
        button(layout, "export_web", "Preview in Browser", "URL", preview=True)
        line = layout.row(align=True)
        scene: Scene = context.scene
        line.prop(stored(scene).play, "mode", text="")
        line.prop(stored(scene).play, "speed")
        line = layout.row(align=True)
        line.menu("WORLDCUE_MT_recipes")
        line.menu("WORLDCUE_MT_samples")
        found = inventory(context.scene)
        if not found.kinds and not found.unreal:
            paragraph(context, layout, "Select an object, pick a recipe, and press Play.", "INFO")
        errors = [p for ps in found.problems.values() for p in ps if p.severity is Severity.ERROR]
        draw_problems(context, layout, errors[:2], placed=True)
        if found.unreal:
            text = f"'{found.unreal[0].name}' is linked or instanced, and has logic."
            paragraph(context, layout, text, "LINKED")
            button(layout, "make_real")


class WORLDCUE_PT_run(Sidebar):
    bl_label, bl_order = "Run", 5

    @classmethod
    def poll(cls, context: Any) -> bool:
        return CURRENT.playing is not None or bool(
            CURRENT.last and CURRENT.last.scene == context.scene.name
        )

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        record = CURRENT.playing.record if CURRENT.playing else CURRENT.last
        assert record is not None
        if record.error:
            alarm = layout.column()
            alarm.alert = True
            paragraph(context, alarm, record.error, "CANCEL")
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


class WORLDCUE_PT_states(Sidebar):
    bl_label, bl_parent_id = "State of Each Rule", "WORLDCUE_PT_run"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        found, selected = inventory(context.scene), {obj.name for obj in context.selected_objects}
        rules = [
            (number, ref)
            for number, ref in enumerate(section_items(context, "RULES"), 1)
            if not interface(context).only_selected or concerns_selection(found, ref, selected)
        ]
        for number, ref in rules[:_RULE_STATES]:
            column = layout.column(align=True)
            column.label(text=f"{number}  {title(found, ref)}", translate=False)
            paragraph(context, column, rule_state(ref) or "was not in this run", "BLANK1")
        if len(rules) > _RULE_STATES:
            paragraph(
                context, layout, "For the others, stop and pick one in the Rules list.", "INFO"
            )


class WORLDCUE_PT_record(Sidebar):
    bl_label, bl_order = "Record", 20
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        last = CURRENT.last
        layout.label(text=f"Last run: {last.seconds:.1f} s" if last else "Every run is recorded.")
        line = layout.row()
        line.enabled = last is not None
        button(line, "play", "Replay", "LOOP_BACK", last_run=True)
        line = layout.row(align=True)
        button(line, "save_inputs", "Save", "FILE_TICK")
        button(line, "open_inputs", "Open", "FILE_FOLDER")
        button(layout, "bake", "Bake to Keyframes", "KEYINGSET")
        if is_baked(context.scene):
            button(layout, "remove_bake", icon="TRASH")


class WORLDCUE_PT_overlays(Sidebar):
    bl_label, bl_order = "Overlays", 90
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for name in ("sensors", "links", "paths", "joints", "shapes"):
            column.prop(interface(context), f"show_{name}")


def _is_logic_text(text: Text | None, scene: Scene) -> bool:
    return text is not None and text == stored(scene).text


def _text_header(header: Any, context: Any) -> None:
    if not _is_logic_text(context.space_data.text, context.scene):
        return
    line = header.layout.row(align=True)
    button(line, "apply_text", "Apply to Scene", "CHECKMARK")
    if text_errors and not text_errors[0].where.line:
        button(line, "apply_text", "Apply Anyway", overwrite=True)
    button(line, "edit_text", "Reload", "FILE_REFRESH", discard=True)


def _text_footer(footer: Any, context: Any) -> None:
    if text_errors and _is_logic_text(context.space_data.text, context.scene):
        first, line = text_errors[0], footer.layout.row()
        line.alert = True
        place = f"Line {first.where.line}: " if first.where.line else ""
        more = f" (and {len(text_errors) - 1} more)" if len(text_errors) > 1 else ""
        line.label(text=place + first.message + more, icon="CANCEL", translate=False)


CLASSES = (
    WORLDCUE_MT_samples,
    WORLDCUE_MT_recipes,
    WORLDCUE_PT_play,
    WORLDCUE_PT_run,
    WORLDCUE_PT_states,
    WORLDCUE_PT_record,
    WORLDCUE_PT_overlays,
)


def register() -> None:
    bpy.types.TEXT_HT_header.append(_text_header)
    bpy.types.TEXT_HT_footer.append(_text_footer)


def unregister() -> None:
    bpy.types.TEXT_HT_header.remove(_text_header)
    bpy.types.TEXT_HT_footer.remove(_text_footer)
