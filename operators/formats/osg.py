"""File > Import and Export for OpenSceneGraph's animation paths."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ...io.disk.writing import Files
from ...io.options import Options
from ...scene.objects.paths import key_path, read_motion
from ...world.diagnostics import InputError, Location, Report
from ...world.logic.actions import Repeat
from ...world.steps import Step, Steps
from .base import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries

_LABEL = "OpenSceneGraph Path (.path)"
_UP = (("z", "Z", "As in OpenSceneGraph and Blender"), ("y", "Y", "As in STEDEL"))


class ImportPath(ImportOperator):
    """Put an OpenSceneGraph animation path on an object or a new camera, as keyframes"""

    bl_idname, bl_label = "worldcue.import_path", "Import Path"
    menu_label, extensions = _LABEL, (".path",)

    target: EnumProperty(
        name="Onto",
        items=(
            (
                "ACTIVE",
                "Active Object",
                "The active object if it is selected, or else a new camera",
            ),
            ("CAMERA", "New Camera", "A new camera for each file"),
        ),
    )
    repeat: EnumProperty(
        name="Repeat",
        items=(
            ("ONCE", "Once", "Hold the first pose before the path, and the last after it"),
            ("LOOP", "Loop", "Jump back to the start"),
            ("SWING", "Swing", "Go back and forth"),
        ),
    )
    up: EnumProperty(name="Up", description="The path's up axis", items=_UP)

    def import_file(
        self, context: Context, path: Path, report: Report, options: Options
    ) -> Steps[None]:
        from ...io.osg import read_path

        points, scene, obj = read_path(path, report), context.scene, context.active_object
        assert scene is not None
        yield Step("Writing keyframes", 0.5, is_last=len(self.files) <= 1)
        if self.target == "CAMERA" or len(self.files) > 1 or obj is None or not obj.select_get():
            obj = bpy.data.objects.new(path.stem, bpy.data.cameras.new(path.stem))
            scene.collection.objects.link(obj)
        elif obj.library is not None:
            raise InputError("a linked object cannot take keyframes", Location(obj.name))
        key_path(scene, obj, points, Repeat[self.repeat], self.up, report, Location(str(path)))
        assert context.view_layer is not None
        scene.frame_set(scene.frame_current)
        for other in context.selected_objects or ():
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
        if obj.type == "CAMERA" and scene.camera is None:
            scene.camera = obj


class ExportPath(ExportOperator):
    """Write the active object's motion, or a recorded walk, as an OpenSceneGraph animation path"""

    bl_idname, bl_label = "worldcue.export_path", "Export Path"
    menu_label, extensions = _LABEL, (".path",)

    inputs: StringProperty(
        name="Walk",
        description="An input file that Play saved. If given, its walk is written, not an object",
        options={"SKIP_SAVE"},
    )
    up: EnumProperty(name="Walk's Up", description="The up axis of the walk's world", items=_UP)

    def make_files(self, context: Context, path: Path, report: Report) -> Steps[Files]:
        from ...io.osg import path_bytes, read_walk

        assert context.scene is not None
        if self.inputs:
            data = path_bytes(read_walk(absolute(self.inputs), self.up, report))
        elif (obj := context.active_object or context.scene.camera) is not None:
            data = path_bytes((yield from read_motion(context, obj, report)), obj.name)
        else:
            raise InputError("select the object whose motion is to be written")
        return {path: data}

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "inputs", placeholder="Input file")
        if self.inputs:
            layout.row().prop(self, "up", expand=True)


CLASSES = (ImportPath, ExportPath, drop_handler(ImportPath))
register, unregister = menu_entries(ImportPath, ExportPath)
