"""File > Import and Export for Deeptown models."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...io.options import Options
from ...scene.exchange.importing import import_world
from ...scene.stored.access import stored
from ...world.diagnostics import InputError, Location, Report
from ...world.steps import Steps, within
from ..preferences import bxd_program
from .base import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries

_EXTENSIONS = (".model.xml", ".model", ".bxl")
_MENU_LABEL = "Deeptown Model (.model.xml, .model)"
_ROOT = "The folder at which paths such as /media/meshes/a.mesh start. If empty: "


class ImportModel(ImportOperator):
    """Add a Deeptown model as a collection, with its bodies, shapes, meshes and receivers"""

    bl_idname, bl_label = "worldcue.import_model", "Import Model"
    menu_label, extensions = _MENU_LABEL, _EXTENSIONS

    root: StringProperty(
        name="Media Root",
        description=_ROOT + "the nearest folder above the model under which they exist",
        options={"SKIP_SAVE"},
    )

    def file_options(self) -> Options:
        return Options(root=absolute(self.root) if self.root else None)

    def import_file(
        self, context: Context, path: Path, report: Report, options: Options
    ) -> Steps[None]:
        from ...io.deeptown import read_with_root

        if not path.name.lower().endswith((*_EXTENSIONS, ".xml")):
            raise InputError(f"a model ends in {' or '.join(_EXTENSIONS)}", Location(str(path)))
        world, root = read_with_root(path, report, options)
        collection = yield from within(0.4, 1, import_world(context, world, report))
        stored(collection).model.root = str(root)


class ExportModel(ExportOperator):
    """Write the scene as a Deeptown model, with its meshes, materials and textures"""

    bl_idname, bl_label = "worldcue.export_model", "Export Model"
    menu_label, extensions = _MENU_LABEL, _EXTENSIONS

    form: EnumProperty(
        name="Form",
        description="The ending to give a file name that has none",
        items=(("XML", "XML", "Text: .model.xml"), ("BXL", "BXL", "Binary: .model")),
    )
    root: StringProperty(
        name="Media Root",
        description=_ROOT + "the folder above the 'media' that the model is in, or else its own",
        options={"SKIP_SAVE"},
    )
    strict: BoolProperty(
        name="Strict",
        description="Write only the tags that Deeptown's documentation shows: boxes and meshes",
    )

    def default_extension(self) -> str:
        return ".model.xml" if self.form == "XML" else ".model"

    def check(self, context: Context) -> bool:
        """In the file browser the chosen form sets the extension; in a script, the reverse."""
        before: str = self.filepath
        ending = next((found for found in _EXTENSIONS if before.lower().endswith(found)), "")
        if ending and (ending == ".model.xml") != (self.form == "XML"):
            self.filepath = before[: -len(ending)]
        return super().check(context) or self.filepath != before

    def file_options(self) -> Options:
        root = absolute(self.root) if self.root else None
        return Options(root=root, strict=self.strict, bxd=bxd_program(bpy.context))

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout is not None
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.row().prop(self, "form", expand=True)
        for name in ("root", "selected_only", "strict"):
            layout.prop(self, name)
        note = layout.box().column(align=True)
        if bxd_program(context):
            note.label(text="Your bxd converter writes BXL.", icon="INFO")
        else:
            note.label(text="BXL is in Worldcue's own layout.", icon="INFO")
            note.label(text="It is not known to match", icon="BLANK1")
            note.label(text="Deeptown's bytes.", icon="BLANK1")


CLASSES = (ImportModel, ExportModel, drop_handler(ImportModel))
register, unregister = menu_entries(ImportModel, ExportModel)
