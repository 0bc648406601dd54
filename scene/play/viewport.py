"""The 3D view during Play: looking through it, and finding what is under the pointer."""

import math
from typing import Any

import bpy
from bpy_extras.view3d_utils import (
    location_3d_to_region_2d,
    region_2d_to_origin_3d,
    region_2d_to_vector_3d,
)
from mathutils import Matrix, Vector

from ...engine.sensing.zones import VIEW_ASPECT
from ...world.inputs import Stand
from ...world.space.transforms import Vec3
from .orbit import Orbiter
from .rays import NO_AIM, Aim, aim_along
from .session import Session

_VIEW = ("view_perspective", "view_distance", "view_location", "view_rotation")
_SENSOR_WIDTH = 72  # millimetres: what a viewport's focal length refers to
_NEAREST, _FARTHEST = 0.05, 100.0  # metres that the view reaches at least


class Viewport:
    def __init__(self, area: Any, session: Session) -> None:
        self.area, self.session = area, session
        self.space = area.spaces.active
        self.region = next(region for region in area.regions if region.type == "WINDOW")
        self.view = self.space.region_3d
        self._own = [(self.view, name, _copied(getattr(self.view, name))) for name in _VIEW]
        self._own += [
            (self.space, name, getattr(self.space, name))
            for name in ("lens", "clip_start", "clip_end")
        ]
        self._is_led, self.orbiter = False, Orbiter(session.engine.view)
        self._aids = (self.space.overlay.show_overlays, self.space.show_gizmo)
        session.journal.defer(self._restore)
        self.space.overlay.show_overlays = self.space.show_gizmo = False

    def is_on_screen(self) -> bool:
        """Whether the view still shows the run. If not, Blender may have freed its parts."""
        manager: Any = bpy.context.window_manager
        return any(
            self.area in window.screen.areas[:]
            and self.area.spaces.active == self.space
            and self.region in self.area.regions[:]
            and window.view_layer == self.session.view_layer
            for window in manager.windows
        )

    def redraw_all(self) -> None:
        """Blender tells no view of objects that are moved in bulk."""
        manager: Any = bpy.context.window_manager
        for area in (area for window in manager.windows for area in window.screen.areas):
            if area.type == "VIEW_3D":
                area.tag_redraw()

    def _restore(self) -> None:
        """Writing to a view that has been closed would corrupt memory, and raise nothing."""
        areas = (area for screen in bpy.data.screens for area in screen.areas)
        if any(self.space in area.spaces[:] for area in areas):
            self.space.overlay.show_overlays, self.space.show_gizmo = self._aids
            self._give_back()

    def _give_back(self) -> None:
        self._is_led = False
        for holder, name, value in self._own:
            if holder in (self.space, self.space.region_3d, *self.space.region_quadviews):
                setattr(holder, name, value)

    def eye(self) -> Matrix:
        """In metres."""
        matrix: Matrix = self.view.view_matrix.inverted()
        matrix.translation *= self.session.unit
        return matrix

    def as_stand(self) -> Stand:
        x, y, z = (self.eye().to_3x3() @ Vector((0, 0, -1)))[:]
        pitch = math.degrees(math.atan2(z, math.hypot(x, y)))
        ex, ey, ez = self.eye().translation[:]
        return Stand((ex, ey, ez), math.degrees(math.atan2(-x, y)), max(pitch, -20))

    def follow(self) -> None:
        """Show what the run's visitor sees. Without one, the view is the user's own."""
        run, matrix = self.session.engine.view, self.orbiter.eye(self.eye())
        if matrix is None:
            if self._is_led:
                self._give_back()
            return
        self._is_led = True
        position, rotation, _ = matrix.decompose()
        view = self.view
        view.view_perspective, view.view_distance, view.view_rotation = "PERSP", 1.0, rotation
        view.view_location = position / self.session.unit + rotation @ Vector((0, 0, -1))
        half_width = math.tan(math.radians(run.lens().angle) / 2) * VIEW_ASPECT
        self.space.lens = _SENSOR_WIDTH / 2 / half_width
        self.space.clip_start = _NEAREST / self.session.unit
        self.space.clip_end = max(self.space.clip_end, _FARTHEST / self.session.unit)
        view.update()

    def middle(self) -> tuple[int, int]:
        return self.region.x + self.region.width // 2, self.region.y + self.region.height // 2

    def uncovered(self) -> tuple[float, float]:
        """The left and right of what the toolbar and the sidebar leave of the region."""
        widths = {found.type: found.width for found in self.area.regions}
        return widths.get("TOOLS", 0), self.region.width - widths.get("UI", 0)

    def ceiling(self) -> float:
        """How high the headers leave the region free."""
        bars = (found for found in self.area.regions if found.type in ("HEADER", "TOOL_HEADER"))
        edges = (bar.y - self.region.y for bar in bars if bar.height > 1)
        return float(min([self.region.height, *(y for y in edges if y > self.region.height / 2)]))

    def in_region(self, x: int, y: int) -> tuple[int, int]:
        return x - self.region.x, y - self.region.y

    def pixel_of(self, node: int) -> tuple[float, float] | None:
        """In the region, unless the node is behind the eye."""
        place = Vector(self.session.engine.view.position(node)) / self.session.unit
        pixel = location_3d_to_region_2d(self.region, self.view, place)
        return None if pixel is None else (pixel.x, pixel.y)

    def region_at(self, x: int, y: int) -> str:
        """The type of the region at a pixel of the window. The others lie over the view."""
        found = [
            str(region.type)
            for region in self.area.regions
            if 0 <= x - region.x < region.width and 0 <= y - region.y < region.height
        ]
        return "UI" if "UI" in found else "WINDOW" if "WINDOW" in found else ""

    def ray_at(self, x: int, y: int) -> tuple[Vec3, Vec3]:
        """The origin, in metres, and the direction at a pixel of the window."""
        pixel = self.in_region(x, y)
        origin = region_2d_to_origin_3d(self.region, self.view, pixel) * self.session.unit
        way = region_2d_to_vector_3d(self.region, self.view, pixel)
        return (origin.x, origin.y, origin.z), (way.x, way.y, way.z)

    def aim_at(self, x: int, y: int) -> Aim:
        """What would take a click at a pixel of the window."""
        if not self.session.engine.program.pointer_sensors or not self.region_at(x, y):
            return NO_AIM
        origin, direction = map(Vector, self.ray_at(x, y))
        return aim_along(self.session, origin / self.session.unit, direction)


def _copied(value: Any) -> Any:
    return value.copy() if hasattr(value, "copy") else value
