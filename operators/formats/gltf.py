"""File > Export for glTF with a behaviour graph."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Event

from ...io.disk.reading import disk_errors_as
from ...io.disk.writing import Files, write_files
from ...io.formats import world_files
from ...io.options import Options
from ...io.web import survey
from ...scene.blender.compat import action_curves
from ...scene.exchange.played import animatable_blocks
from ...scene.play.current import CURRENT
from ...scene.publishing.steps import finish
from ...world.diagnostics import Location, OutputError, Report, WorldcueError
from ...world.logic.actions import Animate
from ...world.logic.effects import Effect, changed_nodes
from ...world.logic.terms import Term, descend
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

        is_part = self.selected_only and not is_draft
        wanted = PageOptions(is_part, int(self.texture_limit), False, is_draft, is_for_viewers=True)
        world, picture, _ = finish(publish(context, wanted, report), options.progress)
        if is_part and not world.statements:
            raise OutputError("nothing is selected")
        files = world_files(world, path, report, Options(picture=picture))
        terms = [term for found, _ in survey.declarations(world) for term in descend(found.term)]
        _list_rigging(context.scene, terms, report)
        _list_mixed_axes(context.scene, terms, report)
        return files

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "selected_only")
        layout.prop(self, "texture_limit")
        draw_losses(layout, "Before You Export", self._losses)


def _list_rigging(scene: Any, terms: list[Term], report: Report) -> None:
    """In Play, Blender's constraints and drivers answer what rules move. No viewer has them."""
    names = changed_nodes(terms, Effect.POSE)
    moved = {obj for obj in scene.objects if obj.name in names}
    for obj in scene.objects if moved else ():
        for constraint in obj.constraints if obj in moved else ():
            if constraint.enabled and constraint.influence:
                message = f"its constraint '{constraint.name}' does not hold when rules move it"
                report.warn(message, Location(obj.name))
        animated = (block.animation_data for block in animatable_blocks(obj))
        drivers = (c.driver for data in animated if data for c in data.drivers if not c.mute)
        read = {t.id for driver in drivers for found in driver.variables for t in found.targets}
        for name in sorted(target.name for target in read & moved):
            report.warn(f"its driver does not follow what rules do to '{name}'", Location(obj.name))


def _list_mixed_axes(scene: Any, terms: list[Term], report: Report) -> None:
    """In Play an Action sets the axes that it keys. In glTF it sets the whole of a property."""
    axes = defaultdict[tuple[str, str], defaultdict[str, set[int]]](lambda: defaultdict(set))
    for term in (found for found in terms if isinstance(found, Animate)):
        obj, action = scene.objects.get(term.node), bpy.data.actions.get(term.clip)
        if obj is None or action is None:
            continue
        for curve in action_curves(action, obj):
            axes[term.node, curve.data_path][term.clip].add(curve.array_index)
    for (name, path), keyed in axes.items():
        if len(set(map(frozenset, keyed.values()))) > 1:
            message = f"its Actions key different axes of '{path}', and each resets the others"
            report.warn(message, Location(name))


CLASSES = (ExportGltf,)
register, unregister = menu_entries(ExportGltf)
