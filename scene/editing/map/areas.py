"""The editors that show the map, and the workspace that has one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ....world.space.transforms import Array
from ...stored.trees import MAP_TYPE

WORKSPACE = "Logic"
_MARGIN = 70  # for the frames
_TRIES = 50


def shows_map(space: Any) -> bool:
    return getattr(space, "tree_type", "") == MAP_TYPE


def map_areas(context: Any) -> Iterator[tuple[Any, Any]]:
    """Each with its window."""
    for window in context.window_manager.windows:
        yield from ((window, a) for a in window.screen.areas if shows_map(a.spaces.active))


def is_over_map(context: Any, x: int, y: int) -> bool:
    areas = (area for window, area in map_areas(context) if window == context.window)
    return any(0 <= x - a.x < a.width and 0 <= y - a.y < a.height for a in areas)


def bring_into_view(context: Any, corners: Array) -> None:
    """Blender's View All leaves half of the editor empty. This stops at the natural size."""
    scale = context.preferences.system.ui_scale
    low, high = corners.min(axis=0) * scale, corners.max(axis=0) * scale
    for window, area in map_areas(context):
        region = next(region for region in area.regions if region.type == "WINDOW")
        size = np.array([region.width, region.height])
        half = size * max(*((high - low + 2 * _MARGIN * scale) / size), 1) / 2
        (xmin, ymin), (xmax, ymax) = (
            region.view2d.view_to_region(*((low + high) / 2 + side * half), clip=False)
            for side in (-1, 1)
        )
        with context.temp_override(window=window, area=area, region=region):
            bpy.ops.view2d.zoom_border(xmin=xmin, xmax=xmax, ymin=ymin, ymax=ymax)


def open_workspace(window: Any) -> Iterator[None]:
    """The 3D view above the map. Blender has to handle its events between the steps."""
    context: Any = bpy.context
    if (workspace := bpy.data.workspaces.get(WORKSPACE)) is None:
        had = set(bpy.data.workspaces)
        with context.temp_override(window=window):
            bpy.ops.workspace.duplicate()
        (workspace,) = set(bpy.data.workspaces) - had
        workspace.name = WORKSPACE
    window.workspace = workspace
    while window.workspace != workspace:
        yield
    yield
    if any(found == window for found, _ in map_areas(context)):
        return
    view = max(window.screen.areas, key=lambda a: (a.type == "VIEW_3D", a.width * a.height))
    view.type = "VIEW_3D"
    for area in [a for a in window.screen.areas if a.x == view.x and a != view]:
        with context.temp_override(window=window, area=area):
            bpy.ops.screen.area_close()
        yield
    had = set(window.screen.areas)
    with context.temp_override(window=window, area=view):
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.499)
    yield
    lower = min({view, *(set(window.screen.areas) - had)}, key=lambda area: area.y)
    lower.ui_type = MAP_TYPE
    lower.spaces.active.show_region_ui = False
    upper = max({view, *(set(window.screen.areas) - had)}, key=lambda area: area.y)
    upper.spaces.active.show_region_ui = True
    sidebar = next(region for region in upper.regions if region.type == "UI")
    for _ in range(_TRIES):  # a tab exists only once it has been drawn
        yield
        with suppress(AttributeError, TypeError):
            sidebar.active_panel_category = "Worldcue"
            return
