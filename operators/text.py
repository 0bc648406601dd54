"""Editing the scene's logic as text."""

from hashlib import sha256
from typing import Any

import bpy
from bpy import props
from bpy.types import Scene, Text

from ..scene.stored.access import stored
from ..world.diagnostics import Diagnostic, InputError, Report
from .items import EditOperator

text_errors: list[Diagnostic] = []  # of the last attempt to apply the text


def _digest(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()


def _agree(scene: Scene, logic: str) -> None:
    """Store digests of the logic and of its text, to tell later which of them has changed."""
    stored(scene).text_digest = f"{_digest(logic)} {_digest(stored(scene).text.as_string())}"
    text_errors.clear()


class EditText(EditOperator):
    """Show the scene's logic as STEDEL in the Text Editor"""

    bl_idname, bl_label = "worldcue.edit_text", "Edit as Text"

    discard: props.BoolProperty(
        name="Discard Edits", description="Drop edits that were not applied", options={"SKIP_SAVE"}
    )

    def run(self, context: Any, report: Report) -> None:
        from ..scene.editing.text import logic_as_text

        scene: Scene = context.scene
        own = stored(scene)
        is_edited = own.text and not own.text_digest.endswith(_digest(own.text.as_string()))
        if is_edited and not self.discard:
            report.warn("the text has edits that were not applied, so it was left as it is")
            _show(context, own.text)
            return
        own.text = own.text or bpy.data.texts.new(f"{scene.name}.stedel")
        own.text.from_string(logic := logic_as_text(scene))
        own.text.cursor_set(0)
        _agree(scene, logic)
        _show(context, own.text)


def _show(context: Any, text: Text) -> None:
    if bpy.app.background or context.area is None:
        return
    areas = context.screen.areas
    editor = next((area for area in areas if area.type == "TEXT_EDITOR"), None)
    if editor is None:
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.35)
        editor = areas[-1]
        editor.type = "TEXT_EDITOR"
    space = editor.spaces.active
    space.text, space.top, space.show_line_numbers, space.show_word_wrap = text, 0, True, True


class ApplyText(EditOperator):
    """Replace the scene's logic with the text's. If the text has errors, nothing changes"""

    bl_idname, bl_label = "worldcue.apply_text", "Apply"

    overwrite: props.BoolProperty(
        name="Overwrite",
        description="Apply it even though the logic has changed since the text was written",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        scene: Scene = context.scene
        return super().poll(context) and stored(scene).text is not None

    def run(self, context: Any, report: Report) -> None:
        from ..scene.editing.text import apply_text, logic_as_text

        scene: Scene = context.scene
        own = stored(scene)
        try:
            is_current = own.text_digest.startswith(_digest(logic_as_text(scene)))
            if not (is_current or self.overwrite):
                raise InputError(
                    "the logic has changed since this text was written: "
                    "choose Apply Anyway, or Reload the text"
                )
            apply_text(context, own.text.as_string(), own.text.name, report)
        except InputError as error:
            text_errors[:] = error.diagnostics
            where = error.diagnostics[0].where
            if where.file == own.text.name:
                own.text.cursor_set(where.line - 1, character=max(where.column - 1, 0))
            raise
        _agree(scene, logic_as_text(scene))


CLASSES = (EditText, ApplyText)
