"""File > Export for glTF with a behaviour graph."""

from pathlib import Path
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Event

from ...io.disk.reading import disk_errors_as
from ...io.disk.writing import Files, write_files
from ...io.formats import world_files
from ...io.options import Options
from ...scene.play.current import CURRENT
from ...scene.publishing.steps import finish
from ...world.diagnostics import OutputError, Report, WorldcueError
from ..reporting import summary
from .base import ExportOperator, menu_entries
from .losses import TEXTURE_LIMITS, draw_losses, loss_lines


class ExportGltf(ExportOperator):
    """Export the scene and its rules as one .glb, for viewers that play KHR_interactivity"""

    bl_idname, bl_label = "worldcue.export_gltf", "Export glTF"
    menu_label, extensions = "Interactive glTF (.glb)", (".glb",)

    texture_limit: EnumProperty(
        name="Texture Limit",
        description="The longest side of an image. Larger ones are scaled down",
        items=TEXTURE_LIMITS,
        default="2048",
    )

    _losses: list[str] = []  # of the whole scene, for the file browser

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Stop Play first")
        return CURRENT.playing is None

    def invoke(self, context: Context, event: Event) -> set[Any]:
        report = Report()
        try:
            self._files(context, Path("draft.glb"), report, Options(), is_draft=True)
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
            return {"CANCELLED"}
        self._losses = loss_lines(report.warnings)
        return super().invoke(context, event)

    def export_file(self, context: Context, path: Path, report: Report, options: Options) -> None:
        write_files(self._files(context, path, report, options))

    @disk_errors_as(OutputError)
    def _files(
        self, context: Context, path: Path, report: Report, options: Options, is_draft: bool = False
    ) -> Files:
        from ...scene.publishing.publication import PageOptions, publish
        from ...scene.publishing.viewers import list_viewer_differences

        is_part = self.selected_only and not is_draft
        wanted = PageOptions(is_part, int(self.texture_limit), False, is_draft, is_for_viewers=True)
        world, picture, _ = finish(publish(context, wanted, report), options.progress)
        if is_part and not world.statements:
            raise OutputError("nothing is selected")
        files = world_files(world, path, report, Options(picture=picture))
        list_viewer_differences(context.scene, world, report)
        return files

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "selected_only")
        layout.prop(self, "texture_limit")
        draw_losses(layout, "Before You Export", self._losses)


CLASSES = (ExportGltf,)
register, unregister = menu_entries(ExportGltf)
