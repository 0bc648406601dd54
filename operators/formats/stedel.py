"""File > Import and Export for STEDEL."""

from pathlib import Path

from bpy import props
from bpy.types import Context

from ...io.formats import format_of
from ...io.options import Options
from ...world.diagnostics import Report
from ...world.steps import Steps, within
from .base import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries


def import_text_file(context: Context, path: Path, report: Report, options: Options) -> Steps[None]:
    from ...scene.editing.text import import_text_world

    world = format_of(path).codec.read(path, report, options)
    return within(0.4, 1, import_text_world(context, world, report))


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

    def import_file(
        self, context: Context, path: Path, report: Report, options: Options
    ) -> Steps[None]:
        return import_text_file(context, path, report, options)

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        from ...scene.logic.writing import all_logic_or_none

        assert context.scene is not None
        with all_logic_or_none(context.scene):
            yield from super().transfer(context, report)


class ExportStedel(ExportOperator):
    """Write the scene and its rules as STEDEL text, with its meshes and sounds beside it"""

    bl_idname, bl_label = "worldcue.export_stedel", "Export STEDEL"
    menu_label, extensions = "STEDEL World (.stedel)", (".stedel",)


CLASSES = (ImportStedel, ExportStedel, drop_handler(ImportStedel))
register, unregister = menu_entries(ImportStedel, ExportStedel)
