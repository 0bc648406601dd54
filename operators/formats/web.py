"""File > Export for web pages, X3D and VRML97."""

import textwrap
from pathlib import Path
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Event

from ...io.formats import Content
from ...scene.exchange.exporting import read_content
from ...world.diagnostics import Report, WorldcueError
from ..reporting import summary
from .base import ExportOperator, menu_entries

_FORMATS = (
    (".html", "Web Page (.html)", "One file that opens in a web browser, without a network"),
    (".x3d", "X3D (.x3d)", "For X3D browsers, with textures and sounds in a folder beside it"),
    (".wrl", "VRML97 (.wrl)", "For VRML browsers, with textures and sounds in a folder beside it"),
)
_LINE_LENGTH = 34  # that fits the file browser's side bar


class ExportWeb(ExportOperator):
    """Publish the scene, with its rules and animation, as one web page, as X3D or as VRML97"""

    bl_idname, bl_label = "worldcue.export_web", "Publish"
    menu_label, extensions = "Web Page (.html, .x3d, .wrl)", (".html", ".x3d", ".wrl")

    format: EnumProperty(name="Format", items=_FORMATS)

    # For the file browser: by extension, what the whole scene would lose.
    _losses: dict[str, list[str]] = {}
    _last_format = ""

    def default_extension(self) -> str:
        return str(self.format)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        from ...io.web.omissions import list_omissions
        from ...io.web.x3d.nodes import Target

        reading = Report()
        self._losses, self._last_format = {}, self.format
        self.check(context)
        try:
            world = read_content(context, Content.ANIMATED, reading, self.selected_only)
            for target in Target:
                report = Report()
                list_omissions(world, target, report)
                self._losses[target] = summary(report.warnings + reading.warnings).splitlines()
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
            return {"CANCELLED"}
        return super().invoke(context, event)

    def check(self, context: Context) -> bool:
        """The extension follows the format, and the format a typed extension."""
        path = Path(self.filepath)
        is_changed = path.suffix.lower() in self.extensions and path.suffix.lower() != self.format
        if is_changed and self.format != self._last_format:
            self.filepath = str(path.with_suffix(self.format))
        elif is_changed:
            self.format = path.suffix.lower()
        self._last_format = self.format
        return super().check(context) or is_changed

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "format")
        layout.prop(self, "selected_only")
        if losses := self._losses.get(self.format):
            box = layout.box()
            box.label(text="Before You Publish", icon="ERROR")
            for loss in losses:
                column = box.column(align=True)
                for line in textwrap.wrap(loss[0].upper() + loss[1:], _LINE_LENGTH):
                    column.label(text=line, translate=False)


CLASSES = (ExportWeb,)
register, unregister = menu_entries(ExportWeb)
