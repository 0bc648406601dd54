"""Has Blender work out geometry as for a render, though Python can only read the viewport's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Context, Object

from ...world.diagnostics import Location, Report
from .journal import Journal
from .modifiers import nodes_of

# By the type of modifier, a setting of the viewport and its twin for renders.
_DETAIL = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
}


@contextmanager
def as_in_renders(context: Context) -> Iterator[None]:
    assert context.scene is not None and context.view_layer is not None
    journal = Journal()
    try:
        for struct, name, twin in _twins(context.scene):
            if getattr(struct, name) != getattr(struct, twin):
                journal.set(struct.id_data, struct.path_from_id(name), getattr(struct, twin))
        context.view_layer.update()
        yield
    finally:
        journal.restore()
        context.view_layer.update()


def _twins(scene: Any) -> Iterator[tuple[Any, str, str]]:
    if scene.render.use_simplify:
        yield scene.render, "simplify_subdivision", "simplify_subdivision_render"
    # Of the whole file, since instances and modifiers bring in objects from outside the scene.
    for modifier in (m for obj in bpy.data.objects for m in obj.modifiers):
        yield modifier, "show_viewport", "show_render"
        if modifier.type in _DETAIL:
            yield modifier, *_DETAIL[modifier.type]
    for curve in bpy.data.curves:
        for axis in "uv":
            if getattr(curve, f"render_resolution_{axis}"):  # 0 stands for the viewport's
                yield curve, f"resolution_{axis}", f"render_resolution_{axis}"


def warn_of_viewport_geometry(obj: Object, report: Report) -> None:
    """Of what `as_in_renders` cannot switch. To set an ocean's resolution would free its bake."""
    modifier: Any
    for modifier in (found for found in obj.modifiers if found.show_render):
        is_coarse = modifier.type == "OCEAN" and modifier.viewport_resolution != modifier.resolution
        if is_coarse or any(n.bl_idname == "GeometryNodeIsViewport" for n in nodes_of(modifier)):
            message = f"its modifier '{modifier.name}' is exported as in the viewport"
            report.warn(f"{message}, which a render may differ from", Location(obj.name))
