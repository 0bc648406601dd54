"""File > Export for web pages, X3D and VRML97, and Preview in Browser."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Event

from ...io.disk.writing import Files
from ...io.formats import Content, world_files
from ...io.options import Options
from ...scene.exchange.exporting import read_content
from ...scene.solving.results import known_dead_ends
from ...world.diagnostics import OutputError, Report
from ...world.steps import Step, Steps, within
from ..reporting import PASSING
from .base import absolute, menu_entries
from .drafts import TEXTURE_LIMITS, PublishOperator, draw_losses, loss_lines

if TYPE_CHECKING:
    from ...scene.publishing.publication import Publication
    from ...scene.publishing.sizes import PartSize

_FORMATS = (
    (".html", "Web Page (.html)", "One file that opens in a web browser, without a network"),
    (".x3d", "X3D (.x3d)", "For X3D browsers, with textures and sounds in a folder beside it"),
    (".wrl", "VRML97 (.wrl)", "For VRML browsers, with textures and sounds in a folder beside it"),
    (".zip", "SCORM 1.2 (.zip)", "A web page as a course, which reports to a learning system"),
)
_PAGES = (".html", ".zip")
_HEAVIEST = 5


class _Draft(NamedTuple):
    losses: dict[str, list[str]]  # by extension
    size: int  # of the page
    parts: list["PartSize"]


class ExportWeb(PublishOperator):
    """Publish the scene, with its rules and animation, as one web page, as X3D or as VRML97"""

    bl_idname, bl_label = "worldcue.export_web", "Publish"
    menu_label = "Web Page (.html, .x3d, .wrl, .zip)"
    extensions = (".html", ".x3d", ".wrl", ".zip")

    format: EnumProperty(name="Format", items=_FORMATS)
    texture_limit: EnumProperty(
        name="Texture Limit",
        description="The longest side of a page's images. Larger ones are scaled down",
        items=TEXTURE_LIMITS,
        default="2048",
    )
    bake_light: BoolProperty(
        name="Bake Light",
        description="Have Cycles bake the indirect light of all that never moves. It takes longer",
    )
    preview: BoolProperty(description="Open the page in a browser", options=PASSING)

    _last_format = ""

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return (
            "Publish a temporary page, and open it in your web browser"
            if properties.preview
            else ""
        )

    def default_extension(self) -> str:
        return str(self.format)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self.preview:
            return self.execute(context)
        self._last_format = self.format
        self.check(context)
        return super().invoke(context, event)

    def make_draft(self, context: Context) -> Steps[_Draft]:
        from ...io.web.omissions import list_omissions
        from ...io.web.x3d.nodes import Target

        reading, losses = Report(), dict[str, list[str]]()
        steps = read_content(context, Content.ANIMATED, reading, self.selected_only)
        world = yield from within(0, 0.25, steps)
        for target in (Target.X3D, Target.VRML):
            report = Report()
            list_omissions(world, target, report)
            losses[target] = loss_lines(report.warnings + reading.warnings)
        report = Report()
        world, picture, parts = yield from within(0.25, 0.9, self._publish(context, report, True))
        yield Step("Making a draft", 0.9)
        [page] = world_files(world, Path("draft.html"), report, Options(picture=picture)).values()
        _mention_dead_ends(context, report)
        return _Draft(losses | dict.fromkeys(_PAGES, loss_lines(report.warnings)), len(page), parts)

    def _publish(
        self, context: Context, report: Report, is_draft: bool = False
    ) -> "Steps[Publication]":
        from ...scene.publishing.publication import PageOptions, publish

        limit = int(TEXTURE_LIMITS[-1][0] if is_draft else self.texture_limit)
        return publish(
            context, PageOptions(self.selected_only, limit, self.bake_light, is_draft), report
        )

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        if self.preview:
            self.selected_only = False  # which Blender remembers from the last export
            self.filepath = str(
                Path(bpy.app.tempdir, f"{Path(bpy.data.filepath).stem or 'preview'}.html")
            )
        yield from super().transfer(context, report)
        if self.preview:
            bpy.ops.wm.url_open(url=absolute(self.filepath).as_uri())

    def make_files(self, context: Context, path: Path, report: Report) -> Steps[Files]:
        from ...solver.publishing import prepare_page

        if path.suffix.lower() not in _PAGES:
            return (yield from super().make_files(context, path, report))
        world, picture, _ = yield from within(0, 0.9, self._publish(context, report))
        if self.selected_only and not world.statements:
            raise OutputError("nothing is selected")
        _mention_dead_ends(context, report)
        yield Step(f"Making {path.name}", 0.9)
        return world_files(world, path, report, Options(picture=picture, solve=prepare_page))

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
        if self.format in _PAGES:
            layout.prop(self, "texture_limit")
            layout.prop(self, "bake_light")
        if self._draft is not None:
            if self.format in _PAGES:
                self._draw_size(layout.box())
            draw_losses(layout, "Before You Publish", self._draft.losses[self.format])

    def _draw_size(self, box: Any) -> None:
        from ...scene.publishing.sizes import estimate_size

        size, sizes = estimate_size(
            self._draft.size, self._draft.parts, int(self.texture_limit), self.bake_light
        )
        box.label(text=f"About {size / 1e6:.1f} MB", icon="FILE")
        column = box.column(align=True)
        for part in sizes[:_HEAVIEST]:
            row = column.split(factor=0.68)
            row.label(text=part.name, icon="IMAGE_DATA" if part.side else "DOT", translate=False)
            row.label(text=f"{max(part.size / 1e3, 1):,.0f} kB")


def _mention_dead_ends(context: Any, report: Report) -> None:
    for text in known_dead_ends(context.scene):
        report.warn(text)


CLASSES = (ExportWeb,)
register, unregister = menu_entries(ExportWeb)
