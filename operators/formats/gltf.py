"""File > Export for glTF with a behaviour graph."""

from pathlib import Path
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context

from ...io.disk.writing import Files
from ...io.formats import world_files
from ...io.options import Options
from ...world.diagnostics import OutputError, Report
from ...world.steps import Step, Steps, within
from .base import menu_entries
from .drafts import TEXTURE_LIMITS, PublishOperator, draw_losses, loss_lines


class ExportGltf(PublishOperator):
    """Export the scene and its rules as one .glb, for viewers that play KHR_interactivity"""

    bl_idname, bl_label = "worldcue.export_gltf", "Export glTF"
    menu_label, extensions = "Interactive glTF (.glb)", (".glb",)

    texture_limit: EnumProperty(
        name="Texture Limit",
        description="The longest side of an image. Larger ones are scaled down",
        items=TEXTURE_LIMITS,
        default="2048",
    )

    def make_draft(self, context: Context) -> Steps[list[str]]:
        """What the whole scene would lose."""
        report = Report()
        yield from self.make_files(context, Path("draft.glb"), report, is_draft=True)
        return loss_lines(report.warnings)

    def make_files(
        self, context: Context, path: Path, report: Report, is_draft: bool = False
    ) -> Steps[Files]:
        from ...scene.publishing.publication import PageOptions, publish
        from ...scene.publishing.viewers import list_viewer_differences

        is_part = self.selected_only and not is_draft
        wanted = PageOptions(is_part, int(self.texture_limit), False, is_draft, is_for_viewers=True)
        world, picture, _ = yield from within(0, 0.8, publish(context, wanted, report))
        if is_part and not world.statements:
            raise OutputError("nothing is selected")
        yield Step(f"Making {path.name}", 0.8)
        files = world_files(world, path, report, Options(picture=picture))
        list_viewer_differences(context.scene, world, report)
        return files

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "selected_only")
        layout.prop(self, "texture_limit")
        draw_losses(layout, "Before You Export", self._draft or [])


CLASSES = (ExportGltf,)
register, unregister = menu_entries(ExportGltf)
