"""Opens one of the samples."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ..io.options import Options
from ..world.diagnostics import Report
from .formats.stedel import import_text_file
from .items import EditOperator

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
SAMPLE_ITEMS = (
    ("door", "Door", "The smallest world: ring twice and the door opens"),
    ("lock", "Lock", "Four buttons, and a door that opens for one timed sequence"),
    ("hunt", "Hunt", "A jointed hunter, a spear, two animals and a shy bird"),
    ("drill", "Drill", "Twenty valves to turn in order against a countdown"),
)


class OpenSample(EditOperator):
    """Open a sample, in a new scene unless this one is empty"""

    bl_idname, bl_label = "worldcue.open_sample", "Open Sample"
    bl_options = {"UNDO"}

    name: props.EnumProperty(name="Sample", items=SAMPLE_ITEMS, default="lock")

    def run(self, context: Any, report: Report) -> None:
        from ..scene.editing.sample_view import present

        scene = context.scene
        if scene.objects and context.window is not None:
            scene = context.window.scene = bpy.data.scenes.new(self.name.title())
        layer = scene.view_layers[0]
        with context.temp_override(scene=scene, view_layer=layer, collection=scene.collection):
            import_text_file(
                bpy.context, SAMPLES / self.name / f"{self.name}.stedel", report, Options()
            )
        present(scene, context.area)


CLASSES = (OpenSample,)
