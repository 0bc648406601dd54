"""File > Export for web pages, X3D and VRML97, and Preview in Browser."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Event

from ...io.disk.reading import disk_errors_as
from ...io.formats import Content, world_files, write_world
from ...io.options import Options
from ...scene.exchange.exporting import read_content
from ...scene.play.current import CURRENT
from ...scene.publishing.steps import Step, Steps, finish
from ...scene.solving.results import known_dead_ends
from ...world.diagnostics import OutputError, Report, WorldcueError
from ..reporting import PASSING, summary
from .base import ExportOperator, menu_entries
from .losses import TEXTURE_LIMITS, draw_losses, loss_lines

if TYPE_CHECKING:
    from ...scene.publishing.publication import Publication

_FORMATS = (
    (".html", "Web Page (.html)", "One file that opens in a web browser, without a network"),
    (".x3d", "X3D (.x3d)", "For X3D browsers, with textures and sounds in a folder beside it"),
    (".wrl", "VRML97 (.wrl)", "For VRML browsers, with textures and sounds in a folder beside it"),
    (".zip", "SCORM 1.2 (.zip)", "A web page as a course, which reports to a learning system"),
)
_PAGES = (".html", ".zip")
_HEAVIEST = 5
_WORK_A_TURN = 0.1  # seconds, between two looks at the keyboard


class ExportWeb(ExportOperator):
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

    # For the file browser: by extension, what the whole scene would lose; and a page's size.
    _losses: dict[str, list[str]] = {}
    _sizes: list[Any] = []
    _draft_size = 0
    _last_format = ""
    # While a page is made between redraws.
    _is_invoked = False
    _made: Any = None  # the Publication, or the error

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Stop Play first")
        return CURRENT.playing is None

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
        self._is_invoked = True
        if self.preview:
            return self.execute(context)
        self._losses, self._last_format = {}, self.format
        self.check(context)
        try:
            self._look_ahead(context)
        except WorldcueError as error:
            self.report({"ERROR"}, summary(error.diagnostics))
            return {"CANCELLED"}
        return super().invoke(context, event)

    @disk_errors_as(OutputError)
    def _look_ahead(self, context: Context) -> None:
        from ...io.web.omissions import list_omissions
        from ...io.web.x3d.nodes import Target

        reading = Report()
        world = read_content(context, Content.ANIMATED, reading, self.selected_only)
        for target in (Target.X3D, Target.VRML):
            report = Report()
            list_omissions(world, target, report)
            self._losses[target] = loss_lines(report.warnings + reading.warnings)
        report = Report()
        world, picture, self._sizes = finish(self._steps(context, report, is_draft=True))
        [page] = world_files(world, Path("draft.html"), report, Options(picture=picture)).values()
        assert isinstance(page, bytes)
        _mention_dead_ends(context, report)
        self._losses |= dict.fromkeys(_PAGES, loss_lines(report.warnings))
        self._draft_size = len(page)

    def _steps(
        self, context: Context, report: Report, is_draft: bool = False
    ) -> "Steps[Publication]":
        from ...scene.publishing.publication import PageOptions, publish

        limit = int(TEXTURE_LIMITS[-1][0] if is_draft else self.texture_limit)
        return publish(
            context, PageOptions(self.selected_only, limit, self.bake_light, is_draft), report
        )

    def execute(self, context: Any) -> set[Any]:
        if self.preview:
            self.selected_only = False  # which Blender remembers from the last export
            self.filepath = str(
                Path(bpy.app.tempdir, f"{Path(bpy.data.filepath).stem or 'preview'}.html")
            )
        is_page = self.with_extension(self.filepath).lower().endswith(_PAGES)
        if not (is_page and self._is_invoked) or bpy.app.background:
            return super().execute(context)
        for obj in context.objects_in_mode or ():
            obj.update_from_editmode()
        self._found = Report()
        # `bpy.context` stays valid between events.
        self._work = self._steps(bpy.context, self._found)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        """It takes every event, since the scene must not be edited or saved meanwhile."""
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Publishing was cancelled, and nothing was written")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = time.monotonic() + _WORK_A_TURN
        try:
            with disk_errors_as(OutputError):
                while (step := next(self._work)) and time.monotonic() < until:
                    pass
        except StopIteration as stop:
            self._made = stop.value
        except WorldcueError as error:
            self._made = error
        except BaseException:
            self.cancel(context)
            raise
        else:
            _show_progress(context, step)
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return super().execute(context)

    def cancel(self, context: Any) -> None:
        if hasattr(self, "_work"):  # Blender calls this for a closed file browser too
            self._work.close()
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)

    def export_file(self, context: Context, path: Path, report: Report, options: Options) -> None:
        from ...solver.publishing import prepare_page

        if path.suffix.lower() not in _PAGES:
            super().export_file(context, path, report, options)
            return
        if isinstance(self._made, WorldcueError):
            raise self._made
        report.extend(self._found.diagnostics if self._made else ())
        world, picture, _ = self._made or finish(self._steps(context, report), options.progress)
        if self.selected_only and not world.statements:
            raise OutputError("nothing is selected")
        _mention_dead_ends(context, report)
        write_world(world, path, report, Options(picture=picture, solve=prepare_page))
        if self.preview:
            bpy.ops.wm.url_open(url=path.as_uri())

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
            self._draw_size(layout.box())
        draw_losses(layout, "Before You Publish", self._losses.get(self.format, []))

    def _draw_size(self, box: Any) -> None:
        from ...scene.publishing.sizes import estimate_size

        size, sizes = estimate_size(
            self._draft_size, self._sizes, int(self.texture_limit), self.bake_light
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


def _show_progress(context: Any, step: Step) -> None:
    """In the status bar."""

    def draw(header: Any, _context: Context) -> None:
        bar = header.layout.row()
        bar.ui_units_x = 18
        bar.progress(factor=step.fraction, text=step.label, translate=False)
        header.layout.label(text="Cancel", icon="EVENT_ESC")

    context.workspace.status_text_set(draw)


CLASSES = (ExportWeb,)
register, unregister = menu_entries(ExportWeb)
