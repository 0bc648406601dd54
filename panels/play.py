"""Play, the recipes, the run's log and the overlays' switches."""

from typing import Any

import bpy
from bpy.types import Menu, Scene, Text

from ..operators.samples import SAMPLE_ITEMS
from ..operators.text import text_errors
from ..scene.bake.removal import is_baked
from ..scene.editing.inventory import inventory
from ..scene.play.current import CURRENT
from ..scene.stored.access import stored
from ..scene.stored.interface import interface
from ..world.diagnostics import Severity
from .drawing import Sidebar, button, draw_problems, paragraph


class WORLDCUE_MT_samples(Menu):
    bl_label = "Samples"

    def draw(self, context: Any) -> None:
        for name, label, _ in SAMPLE_ITEMS:
            button(self.layout, "open_sample", label, name=name)
        layout: Any = self.layout
        layout.separator()
        button(layout, "open_assets", icon="ASSET_MANAGER")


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
        button(line, "open_map", "Logic Map", "NODETREE")
        line.menu("WORLDCUE_MT_samples")
        if CURRENT.last and CURRENT.last.error and CURRENT.last.scene == scene.name:
            alarm = layout.column()
            alarm.alert = True
            paragraph(context, alarm, CURRENT.last.error, "CANCEL")
        found = inventory(context.scene)
        if not found.kinds and not found.unreal:
            paragraph(context, layout, "Select an object, add a behaviour, and press Play.", "INFO")
        errors = [p for ps in found.problems.values() for p in ps if p.severity is Severity.ERROR]
        draw_problems(context, layout, errors[:2], placed=True)
        if context.active_object in found.unreal:
            text = "It plays with its collection's logic. Make that real to edit it here."
            paragraph(context, layout, text, "LINKED")
            button(layout, "make_real", only_selected=True)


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
    WORLDCUE_PT_play,
    WORLDCUE_PT_record,
    WORLDCUE_PT_overlays,
)


def register() -> None:
    bpy.types.TEXT_HT_header.append(_text_header)
    bpy.types.TEXT_HT_footer.append(_text_footer)


def unregister() -> None:
    bpy.types.TEXT_HT_header.remove(_text_header)
    bpy.types.TEXT_HT_footer.remove(_text_footer)
