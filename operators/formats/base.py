"""What every import and export operator shares. A format's operators are a few lines each:

class ImportThing(ImportOperator):
    bl_idname, bl_label = "worldcue.import_thing", "Import Thing"
    menu_label, extensions = "Thing (.thing)", (".thing",)

CLASSES = (ImportThing, drop_handler(ImportThing))
register, unregister = menu_entries(ImportThing)
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy import props
from bpy.types import Context, Event, FileHandler, Menu

from ...io.disk.reading import disk_errors_as
from ...io.disk.writing import Files, write_files_in_steps
from ...io.formats import about, format_of, read_world, world_files
from ...io.options import Options
from ...scene.blender.transaction import all_or_nothing
from ...scene.exchange.exporting import read_content
from ...scene.exchange.importing import import_world
from ...world.diagnostics import (
    Diagnostic,
    InputError,
    Location,
    OutputError,
    Report,
    WorldcueError,
)
from ...world.gc_pause import collector_paused
from ...world.steps import Step, Steps, spread, within
from ..reporting import PASSING, summary
from ..stepping import SteppingOperator

REPORT_TEXT = "Worldcue Report"
_props: Any = props  # the stubs say that these calls return nothing


class FileOperator(SteppingOperator):
    """Subclasses override `file_options` to pass their own properties on."""

    menu_label: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]]  # an export uses the first by default

    filepath: props.StringProperty(name="File Path", subtype="FILE_PATH", options={"SKIP_SAVE"})

    def __init_subclass__(cls) -> None:
        # Blender does not look for properties in a base class that is itself an Operator.
        inherited: dict[str, Any] = {}
        for base in reversed(cls.__mro__):
            if issubclass(base, FileOperator):
                inherited |= base.__annotations__
        # The file browser matches a pattern of up to 15 characters.
        patterns = ";".join(f"*{extension}" for extension in getattr(cls, "extensions", ()))
        inherited["filter_glob"] = _props.StringProperty(default=patterns, options={"HIDDEN"})
        cls.__annotations__ = inherited

    def file_options(self) -> Options:
        return Options()

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        raise NotImplementedError

    def steps(self, context: Context, report: Report) -> Steps[None]:
        with disk_errors_as(WorldcueError):
            yield from self.transfer(context, report)
        _show_warnings(context, report.warnings)


class ImportOperator(FileOperator):
    """Reads each file as a world and adds it. Override `import_file` to do something else."""

    bl_options = {"REGISTER", "UNDO"}

    directory: props.StringProperty(subtype="DIR_PATH", options=PASSING)
    files: props.CollectionProperty(type=bpy.types.OperatorFileListElement, options=PASSING)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene is not None and context.scene.library is None

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self.filepath or self.files:  # dropped on the window
            return self.execute(context)
        assert context.window_manager is not None
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def import_file(
        self, context: Context, path: Path, report: Report, options: Options
    ) -> Steps[object]:
        """Its first step, of reading the file, has been announced."""
        return within(0.4, 1, import_world(context, read_world(path, report, options), report))

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        chosen = [Path(self.directory) / file.name for file in self.files if file.name]
        if not (chosen or self.filepath):
            raise InputError("choose a file to import")
        paths = [absolute(str(path)) for path in chosen] or [absolute(self.filepath)]
        with all_or_nothing(context), collector_paused():
            for path, start in spread(paths):
                yield Step(f"Reading {path.name}", start)
                with about(path, report) as own:
                    steps = self.import_file(context, path, own, self.file_options())
                    yield from within(start, start + 1 / len(paths), steps)
                report.raise_errors()


class ExportOperator(FileOperator):
    """Writes the scene's world. Override `make_files` to do something else."""

    check_existing: props.BoolProperty(default=True, options={"HIDDEN"})
    selected_only: props.BoolProperty(
        name="Selected Only", description="Export the selected objects, not the whole scene"
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or "untitled").with_suffix(""))
            self.filepath += self.default_extension()
        assert context.window_manager is not None
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def default_extension(self) -> str:
        return self.extensions[0]

    def check(self, context: Context) -> bool:
        """Called by the file browser, so that it warns of overwriting the right file."""
        before = self.filepath
        self.filepath = self.with_extension(before)
        return bool(self.filepath != before)

    def with_extension(self, path: str) -> str:
        is_folder = not path or path.endswith(("/", "\\"))
        if is_folder or path.lower().endswith(self.extensions):
            return path
        return path + self.default_extension()

    def make_files(self, context: Context, path: Path, report: Report) -> Steps[Files]:
        reading = read_content(context, format_of(path).content, report, self.selected_only)
        with collector_paused():
            world = yield from within(0, 0.6, reading)
            if self.selected_only and not world.statements:
                raise OutputError("nothing is selected")
            yield Step(f"Making {path.name}", 0.6)
            return world_files(world, path, report, self.file_options())

    def transfer(self, context: Context, report: Report) -> Steps[None]:
        name = self.with_extension(self.filepath)
        if not name.lower().endswith(self.extensions):
            raise OutputError("give the file a name", Location(name))
        for obj in context.objects_in_mode or ():
            obj.update_from_editmode()
        with about(path := absolute(name), report) as own:
            files = yield from within(0, 0.9, self.make_files(context, path, own))
            yield from within(0.9, 1, write_files_in_steps(files))


def absolute(path: str) -> Path:
    """A path as Blender's properties hold it, where // is the folder of the .blend."""
    return Path(bpy.path.abspath(path)).absolute()


def _show_warnings(context: Context, warnings: tuple[Diagnostic, ...]) -> None:
    """The status bar has room for one line, so show a list; a long one goes into a Text."""
    shown = summary(warnings).splitlines()
    if len(shown) < len(warnings):
        text = bpy.data.texts.get(REPORT_TEXT) or bpy.data.texts.new(REPORT_TEXT)
        text.from_string("".join(f"{warning}\n" for warning in warnings))
        shown.append(f"All of them are in the Text Editor, as '{REPORT_TEXT}'")

    def draw(menu: Menu, _context: Context) -> None:
        assert menu.layout is not None
        for line in shown:
            menu.layout.label(text=line, translate=False)

    if warnings and not bpy.app.background and context.window and context.window_manager:
        title = f"Done, with {len(warnings)} warning{'s' * (len(warnings) > 1)}"
        context.window_manager.popup_menu(draw, title=title, icon="ERROR")


def drop_handler(operator: type[ImportOperator]) -> type[FileHandler]:
    """The class that lets the operator's files be dropped on a 3D Viewport or the Outliner."""

    def poll_drop(_cls: type, context: Context) -> bool:
        return context.area is not None and context.area.type in ("VIEW_3D", "OUTLINER")

    # Blender compares only what follows a file name's last dot.
    suffixes = dict.fromkeys(Path(f"a{extension}").suffix for extension in operator.extensions)
    name = f"WORLDCUE_FH_{operator.bl_idname.partition('.')[2]}"
    members = {
        "bl_idname": name,
        "bl_label": operator.menu_label,
        "bl_import_operator": operator.bl_idname,
        "bl_file_extensions": ";".join(suffixes),
        "poll_drop": classmethod(poll_drop),
    }
    return type(name, (FileHandler,), members)


def menu_entries(*operators: type[FileOperator]) -> tuple[Callable[[], None], Callable[[], None]]:
    """A module's `register` and `unregister`, which list the operators under File."""

    def entry(operator: type[FileOperator]) -> tuple[Any, Callable[[Menu, Context], None]]:
        def draw(menu: Menu, _context: Context) -> None:
            assert menu.layout is not None
            menu.layout.operator(operator.bl_idname, text=operator.menu_label)

        imports = issubclass(operator, ImportOperator)
        return "TOPBAR_MT_file_import" if imports else "TOPBAR_MT_file_export", draw

    entries = [entry(operator) for operator in operators]

    def register() -> None:
        for menu, draw in entries:
            getattr(bpy.types, menu).append(draw)

    def unregister() -> None:
        for menu, draw in entries:
            getattr(bpy.types, menu).remove(draw)

    return register, unregister
