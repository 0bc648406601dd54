"""Lights and cameras as Blender's own, and back."""

import math

import bpy
from bpy.types import Scene

from ...world.diagnostics import Location, Report
from ...world.space.shapes import Camera, Light, LightKind
from ...world.space.transforms import ONE, Vec3
from ..blender.floats import degrees, tidy

_AREA_ANGLE = 160.0


def build_light(light: Light, color: Vec3 | None, name: str) -> bpy.types.Light:
    data = bpy.data.lights.new(name, light.kind.name)  # type: ignore[arg-type]
    assert isinstance(data, bpy.types.PointLight | bpy.types.SpotLight | bpy.types.SunLight)
    data.color, data.energy = color or ONE, light.power
    if isinstance(data, bpy.types.SpotLight):
        data.spot_size = math.radians(light.angle)
    return data


def read_light(data: bpy.types.Light, report: Report, where: Location) -> Light:
    match data:
        case bpy.types.SpotLight():
            return Light(LightKind.SPOT, tidy(data.energy), degrees(data.spot_size))
        case bpy.types.SunLight():
            return Light(LightKind.SUN, tidy(data.energy))
        case bpy.types.PointLight():
            return Light(LightKind.POINT, tidy(data.energy))
    assert isinstance(data, bpy.types.AreaLight)
    report.warn("this area light becomes a wide spot light", where)
    return Light(LightKind.SPOT, tidy(data.energy), _AREA_ANGLE)


def build_camera(camera: Camera, name: str) -> bpy.types.Camera:
    data = bpy.data.cameras.new(name)
    data.sensor_fit = "VERTICAL"
    data.lens = data.sensor_height / 2 / math.tan(math.radians(camera.angle) / 2)
    data.clip_start, data.clip_end = camera.near, camera.far
    return data


def read_camera(data: bpy.types.Camera, scene: Scene, report: Report, where: Location) -> Camera:
    if data.type != "PERSP":
        report.warn("this camera becomes a perspective camera", where)
    render = scene.render
    aspect = render.resolution_x * render.pixel_aspect_x
    aspect /= render.resolution_y * render.pixel_aspect_y
    if data.sensor_fit == "VERTICAL":
        height = data.sensor_height
    else:  # on Auto, the sensor's "width" is that of the picture's longer side
        height = data.sensor_width / (max(aspect, 1) if data.sensor_fit == "AUTO" else aspect)
    angle = math.degrees(2 * math.atan(height / 2 / data.lens))
    return Camera(round(angle, 4), tidy(data.clip_start), tidy(data.clip_end))
