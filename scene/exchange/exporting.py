"""Reads a scene as a format needs it, for the export operators and the command line alike."""

from collections.abc import Iterable
from contextlib import nullcontext

from bpy.types import Context, Object

from ...io.formats import Content
from ...world.diagnostics import Location, Report
from ...world.model import World
from ...world.steps import Steps
from ..bake.removal import without_bake
from ..blender.render_settings import as_in_renders
from ..logic.checking import check_scene
from ..logic.reading import read_logic
from ..objects.bullet_settings import warn_of_bullet_settings
from ..objects.reading import Purpose
from .instances import with_real_instances
from .reading import read_scene_in_steps
from .tracks import read_animated_scene


def read_content(
    context: Context, content: Content, report: Report, selected_only: bool = False
) -> Steps[World]:
    from ..scenegraph.display import warn_of_missing_geometry

    scene = context.scene
    assert scene is not None
    has_logic = content in (Content.RULES, Content.ANIMATED)
    instances = with_real_instances(context) if has_logic else nullcontext()
    with without_bake(context), instances, as_in_renders(context):
        objects = list((context.selected_objects if selected_only else scene.objects) or ())
        warn_of_missing_geometry(objects, report)
        if content not in (Content.GEOMETRY, Content.SET):  # which hold no bodies
            warn_of_bullet_settings(scene, report)
        if content is Content.ANIMATED:
            # That checks it too.
            return (yield from read_animated_scene(context, report, selected_only))
        logic = None
        if content is Content.RULES:
            logic = read_logic(scene, list(scene.objects), report)
            check_scene(scene, logic, report)
            report.raise_errors()
        purpose = Purpose.EXPORT if content is Content.RULES else Purpose.EXPORT_MESHES
        world = yield from read_scene_in_steps(
            context, report, purpose, selected_only, None if selected_only else logic
        )
        if content is Content.GEOMETRY:  # whose skeleton takes its Actions along
            objects = [obj for obj in objects if obj.type != "ARMATURE"]
        warn_of_lost_animation(objects, report)
    return world


def warn_of_lost_animation(objects: Iterable[Object], report: Report) -> None:
    for obj in objects:
        animation = obj.animation_data
        if animation and (
            animation.action or animation.drivers or not all(t.mute for t in animation.nla_tracks)
        ):
            report.warn("this format cannot carry its keyframes or drivers", Location(obj.name))
