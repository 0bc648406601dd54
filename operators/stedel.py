"""STEDEL files, the samples, and editing the scene's logic as text."""

from hashlib import sha256
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy.types import Context, Text

from ..io.formats import format_of
from ..io.options import Options
from ..scene.stored import stored
from ..world.diagnostics import Diagnostic, InputError, Report
from .files import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries
from .items import EditOperator

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
SAMPLE_ITEMS = (
    ("door", "Door", "The smallest world: ring twice and the door opens"),
    ("lock", "Lock", "Four buttons, and a door that opens for one timed sequence"),
    ("hunt", "Hunt", "A jointed hunter, a spear, two animals and a shy bird"),
    ("drill", "Drill", "Twenty valves to turn in order against a countdown"),
)

text_errors: list[Diagnostic] = []  # of the last attempt to apply the text


def _import(context: Context, path: Path, report: Report, options: Options) -> None:
    from ..scene.texts import import_text_world

    import_text_world(context, format_of(path).codec.read(path, report, options), report)


class ImportStedel(ImportOperator):
    """Add a STEDEL file's objects and rules. Its rules may name objects that are already here"""

    bl_idname, bl_label = "worldcue.import_stedel", "Import STEDEL"
    menu_label, extensions = "STEDEL World (.stedel)", (".stedel",)

    root: props.StringProperty(
        name="Root Folder",
        description="The folder that the file's references may not leave; by default its own",
        subtype="DIR_PATH",
    )

    def file_options(self) -> Options:
        return Options(root=absolute(self.root) if self.root else None)

    def import_file(self, context: Context, path: Path, report: Report, options: Options) -> None:
        _import(context, path, report, options)


class ExportStedel(ExportOperator):
    """Write the scene and its rules as STEDEL text, with its meshes and sounds beside it"""

    bl_idname, bl_label = "worldcue.export_stedel", "Export STEDEL"
    menu_label, extensions = "STEDEL World (.stedel)", (".stedel",)


class OpenSample(EditOperator):
    """Open a sample, in a new scene unless this one is empty"""

    bl_idname, bl_label = "worldcue.open_sample", "Open Sample"
    bl_options = {"UNDO"}

    name: props.EnumProperty(name="Sample", items=SAMPLE_ITEMS, default="lock")

    def run(self, context: Any, report: Report) -> None:
        from ..scene.showing import present

        scene = context.scene
        if scene.objects and context.window is not None:
            scene = context.window.scene = bpy.data.scenes.new(self.name.title())
        layer = scene.view_layers[0]
        with context.temp_override(scene=scene, view_layer=layer, collection=scene.collection):
            _import(bpy.context, SAMPLES / self.name / f"{self.name}.stedel", report, Options())
        present(scene, context.area)


def _digest(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()


def _agree(scene: Any, logic: str) -> None:
    """Remember both sides, to tell later which of them has changed."""
    stored(scene).text_digest = f"{_digest(logic)} {_digest(stored(scene).text.as_string())}"
    text_errors.clear()


class EditText(EditOperator):
    """Show the scene's logic as STEDEL in the Text Editor"""

    bl_idname, bl_label = "worldcue.edit_text", "Edit as Text"

    discard: props.BoolProperty(
        name="Discard Edits", description="Drop edits that were not applied", options={"SKIP_SAVE"}
    )

    def run(self, context: Any, report: Report) -> None:
        from ..scene.texts import logic_as_text

        own = stored(context.scene)
        is_edited = own.text and not own.text_digest.endswith(_digest(own.text.as_string()))
        if is_edited and not self.discard:
            report.warn("the text has edits that were not applied, so it was left as it is")
            _show(context, own.text)
            return
        own.text = own.text or bpy.data.texts.new(f"{context.scene.name}.stedel")
        own.text.from_string(logic := logic_as_text(context.scene))
        own.text.cursor_set(0)
        _agree(context.scene, logic)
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
        return super().poll(context) and stored(context.scene).text is not None

    def run(self, context: Any, report: Report) -> None:
        from ..scene.texts import apply_text, logic_as_text

        own = stored(context.scene)
        try:
            is_current = own.text_digest.startswith(_digest(logic_as_text(context.scene)))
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
        _agree(context.scene, logic_as_text(context.scene))


CLASSES = (ImportStedel, ExportStedel, OpenSample, EditText, ApplyText, drop_handler(ImportStedel))
register, unregister = menu_entries(ImportStedel, ExportStedel)
