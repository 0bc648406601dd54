"""Opens one of the samples."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ..io.options import Options
from ..scene.stored.moved_files import rebase
from ..world.diagnostics import Report
from ..world.steps import finish
from .formats.stedel import import_text_file
from .items import EditOperator

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
ASSETS = SAMPLES / "assets"
SAMPLE_ITEMS = (
    ("door", "Door", "The smallest world: ring twice and the door opens"),
    ("lock", "Lock", "Four buttons, and a door that opens for one timed sequence"),
    ("hunt", "Hunt", "A jointed hunter, a spear, two animals and a shy bird"),
    ("drill", "Drill", "Twenty valves to turn in order against a countdown"),
    ("chair", "Chair", "A configurator: finishes, a close-up and an exploded view"),
    ("escape", "Escape Room", "A drawer, a key, a random code and a countdown"),
    ("museum", "Museum", "A guide who follows, labels, a film and a lift"),
    ("training", "Training", "Steps in order, penalties and a report"),
)


class OpenSample(EditOperator):
    """Open a sample, leaving your own objects and scenes as they are"""

    bl_idname, bl_label = "worldcue.open_sample", "Open Sample"
    bl_options = {"UNDO"}

    name: props.EnumProperty(name="Sample", items=SAMPLE_ITEMS, default="lock")

    def run(self, context: Any, report: Report) -> None:
        from ..scene.editing.sample_view import present

        if (file := SAMPLES / self.name / f"{self.name}.blend").is_file():
            present(_append_scene(context, file), context.area)
            return
        scene = context.scene
        if scene.objects and context.window is not None:
            scene = context.window.scene = bpy.data.scenes.new(self.name.title())
        layer = scene.view_layers[0]
        with context.temp_override(scene=scene, view_layer=layer, collection=scene.collection):
            finish(import_text_file(bpy.context, file.with_suffix(".stedel"), report, Options()))
        present(scene, context.area)


def _append_scene(context: Any, file: Path) -> Any:
    libraries: Any = bpy.data.libraries
    with libraries.load(str(file)) as (source, target):
        target.scenes = source.scenes
    [scene] = target.scenes
    rebase(scene.objects, lambda path: str(file.parent / path.removeprefix("//")))
    scene.view_layers[0].update()  # or in a script its objects' world matrices stay blank
    context.window.scene = scene
    return scene


class OpenAssets(EditOperator):
    """Show working doors, lamps and more in an Asset Browser, to drag into the scene.
    This adds them to the asset libraries in your preferences"""

    bl_idname, bl_label = "worldcue.open_assets", "Asset Library"
    bl_options = {"INTERNAL"}

    def run(self, context: Any, report: Report) -> None:
        libraries = context.preferences.filepaths.asset_libraries
        library = libraries.get("Worldcue") or libraries.new(name="Worldcue")
        library.path = str(ASSETS)
        if context.area is not None:
            areas = context.screen.areas
            if not any(area.ui_type == "ASSETS" for area in areas):
                bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.3)
                areas[-1].ui_type = "ASSETS"
            browser = next(area for area in areas if area.ui_type == "ASSETS").spaces.active
            bpy.app.timers.register(partial(_choose_library, browser, library.name))


def _choose_library(browser: Any, name: str) -> float | None:
    if browser.params is None:  # until it has been drawn
        return 0.05
    browser.params.asset_library_reference = name
    return None


CLASSES = (OpenSample, OpenAssets)
