"""The scene's World: what is seen behind everything, and the light that it gives."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....io.gltf.document import Json
from ....world.diagnostics import Location, Report
from ....world.space.transforms import Array
from ..scratch.cache import digest, recall, remember
from ..scratch.images import as_radiance, new_image
from ..scratch.scene import Pixels, ScratchScene
from ..shading.shaders import ShaderLayer, constant_layer, own_trees
from ..shading.sockets import LUMINANCE, output_of

_PATCHES = 40  # into which the sky's light is divided; shaders/ambient.js has the same
_SUN_REACH = math.radians(5)
_SUN_CONTRAST, _SUN_SHARE = 12, 0.06  # against the sky's mean, and of its whole light
_WHOLE = (-math.pi, math.pi, -math.pi / 2, math.pi / 2)
_MOST_BYTES = 400_000


class SkySun(NamedTuple):
    toward: Array
    light: Array  # colour times strength
    angle: float  # across, in radians


@dataclass
class SkyImages:
    """Each image is equirectangular. One of a single pixel is a plain colour."""

    seen: Pixels
    lighting: Pixels  # without its suns
    suns: list[SkySun] = field(default_factory=list)


def read_sky(scratch: ScratchScene, world: Any, limit: int, report: Report) -> SkyImages:
    if world is None or output_of(world) is None:
        color = np.array([[world.color[:] if world else (0, 0, 0)]], np.float32)
        return SkyImages(color, color)
    if (volume := output_of(world, "Volume")) and volume.source():
        report.warn("the world's volume, such as fog, is not published", Location(world.name))
    lighting = _as_met_by(scratch, world, "Is Diffuse Ray")
    light = _panorama(scratch, lighting or world, min(limit, 1024 if lighting else 2048))
    sky = SkyImages(light, light)
    if lighting is not None:
        sky.seen = _panorama(scratch, world, min(limit, 2048))
    while len(sky.suns) < 2 and _take_sun(scratch, lighting or world, sky):
        pass
    if lighting is None:
        sky.seen = sky.lighting
    return sky


def _as_met_by(scratch: ScratchScene, world: Any, ray: str) -> Any:
    """A copy as it is for that kind of ray, or None if all rays see the same."""
    surface = output_of(world)
    if surface is None or not any(s.node.type == "LIGHT_PATH" for s in surface.upstream()):
        return None
    copy = scratch.copy(world)
    for tree in own_trees(scratch, copy.node_tree):
        for link in [link for link in tree.links if link.from_node.type == "LIGHT_PATH"]:
            value = tree.nodes.new("ShaderNodeValue").outputs[0]
            value.default_value = link.from_socket.name == ray
            tree.links.new(value, link.to_socket)
    return copy


def _panorama(scratch: ScratchScene, world: Any, limit: int) -> Pixels:
    surface = output_of(world)
    assert surface is not None
    color = constant_layer(surface, ShaderLayer.GLOW)
    if not np.isnan(color).any():
        return np.array([[color]], np.float32)
    images = filter(None, (getattr(source.node, "image", None) for source in surface.upstream()))
    width = min(limit, max([1024, *(image.size[0] for image in images)]))
    return _baked(scratch, world, _WHOLE, (width, width // 2))


def _directions(longitudes: Array, latitudes: Array) -> Array:
    longitude, latitude = np.meshgrid(longitudes, latitudes)
    level = np.cos(latitude)
    parts = level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)
    return np.asarray(np.stack(parts, axis=-1))


def _cells(window: tuple[float, ...], width: int, height: int) -> tuple[Array, Array]:
    """The direction and the solid angle of each pixel of a window of longitude and latitude."""
    west, east, south, north = window
    longitudes = west + (east - west) * (np.arange(width) + 0.5) / width
    latitudes = south + (north - south) * (np.arange(height) + 0.5) / height
    size = (east - west) * (north - south) / (width * height)
    angles = np.repeat(np.abs(np.cos(latitudes))[:, None] * size, width, axis=1)
    return _directions(longitudes, latitudes), angles


def _baked(
    scratch: ScratchScene, world: Any, window: tuple[float, ...], size: tuple[int, int]
) -> Pixels:
    """Cycles bakes the World as seen in the direction of each point of a mesh.

    A render would do too, but would replace the user's Render Result.
    """
    key = digest("sky", world, window, size)
    if (found := recall(key)) is not None:
        return np.asarray(found)
    steps = np.linspace(0, 1, 129)
    points = _directions(np.interp(steps, (0, 1), window[:2]), np.interp(steps, (0, 1), window[2:]))

    def corners(grid: Array) -> Array:
        around = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
        return np.asarray(np.stack(around, axis=2).reshape(-1, grid.shape[2]))

    scratch.clear()
    scratch.enable("cycles")
    scratch.scene.world = scratch.copy(world)
    scratch.scene.world.cycles.sampling_method = "NONE"  # which takes long to prepare
    uvs = np.stack(np.meshgrid(steps, steps), axis=-1)
    globe = scratch.quads(corners(points), corners(uvs), scratch.with_nodes(bpy.data.materials))
    pixels = scratch.bake(globe, "ENVIRONMENT", size, margin=2)[..., :3]
    return np.asarray(remember(key, np.nan_to_num(pixels, posinf=0).clip(0)))


def _take_sun(scratch: ScratchScene, world: Any, sky: SkyImages) -> bool:
    """Move the brightest spot out of the image and into a lamp, which casts a sharp shadow."""
    height, width = sky.lighting.shape[:2]
    directions, angles = _cells(_WHOLE, width, height)
    brightness = sky.lighting @ LUMINANCE
    peak = directions.reshape(-1, 3)[brightness.argmax()]
    near = directions @ peak > math.cos(_SUN_REACH)
    rest = float((brightness * angles)[~near].sum())
    level = _SUN_CONTRAST * rest / (4 * math.pi)
    is_taken = any(sun.toward @ peak > math.cos(2 * _SUN_REACH) for sun in sky.suns)
    if width == 1 or is_taken or brightness.max() <= level:
        return False

    # A sun is a pixel or two across, so it is measured in a closer picture.
    longitude, latitude = math.atan2(peak[1], peak[0]), math.asin(peak[2])
    aside = min(_SUN_REACH / max(math.cos(abs(latitude) + _SUN_REACH), 1e-3), math.pi)
    south, north = max(latitude - _SUN_REACH, _WHOLE[2]), min(latitude + _SUN_REACH, _WHOLE[3])
    window = (longitude - aside, longitude + aside, south, north)
    close = _baked(scratch, world, window, (256, 256))
    directions, angles = _cells(window, 256, 256)
    angles *= directions @ peak > math.cos(_SUN_REACH)
    excess = close * ((1 - level / (close @ LUMINANCE).clip(1e-9)).clip(0) * angles)[..., None]
    weights = excess @ LUMINANCE
    if weights.sum() <= _SUN_SHARE * rest:
        return False
    toward = np.tensordot(weights, directions, 2) / weights.sum()
    length = float(np.linalg.norm(toward))  # a disc of radius r gives 1 - r² / 4
    sky.suns.append(
        SkySun(toward / length, excess.sum(axis=(0, 1)), 4 * math.sqrt(max(1 - length, 0)))
    )
    dimming = np.where(near, (level / brightness.clip(1e-9)).clip(0, 1), 1)
    sky.lighting = (sky.lighting * dimming[..., None]).astype(np.float32)
    return True


def sky_settings(scratch: ScratchScene, sky: SkyImages, files: dict[str, bytes]) -> Json:
    """With z up. The images are added to `files`."""

    def picture(name: str, pixels: Pixels) -> Json:
        if pixels.size == 3:
            return {"color": pixels.ravel().tolist()}
        files[name], unit, stops = as_radiance(scratch, pixels, _MOST_BYTES)
        return {"file": name, "unit": unit, "stops": stops}

    seen = picture("sky", sky.seen)
    return {
        "seen": seen,
        "reflected": seen if sky.lighting is sky.seen else picture("reflections", sky.lighting),
        "patches": _patches(sky.lighting).round(6).tolist(),
        "suns": [[*sun.toward.tolist(), *sun.light.tolist(), sun.angle] for sun in sky.suns],
    }


def _patches(light: Pixels) -> Array:
    """Rows of a direction and the light from around it. They come in opposite pairs."""
    if light.size == 3:
        light = np.tile(light, (64, 128, 1))
    step = max(len(light) // 64, 1)
    height, width = len(light) // step, light.shape[1] // step
    blocks = light[: height * step, : width * step].reshape(height, step, width, step, 3)
    directions, angles = _cells(_WHOLE, width, height)
    power = (blocks.mean(axis=(1, 3)) * angles[..., None]).reshape(-1, 3)
    directions = directions.reshape(-1, 3)
    numbers = np.arange(_PATCHES)
    pairs = numbers // 2
    up, around = 1 - (2 * pairs + 1) / _PATCHES, pairs * math.pi * (3 - math.sqrt(5))
    level = np.sqrt(1 - up * up)
    middles = np.stack([level * np.cos(around), level * np.sin(around), up], axis=1)
    middles[1::2] *= -1
    members = (directions @ middles.T).argmax(axis=1) == numbers[:, None]
    toward = members @ (directions * (power @ LUMINANCE)[:, None]) + middles * 1e-9
    return np.hstack([toward / np.linalg.norm(toward, axis=1, keepdims=True), members @ power])


def as_world(scratch: ScratchScene, light: Pixels) -> Any:
    """A World that shows an image of `SkyImages`."""
    world = scratch.with_nodes(bpy.data.worlds)
    scratch.enable("cycles")
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 256
    nodes = world.node_tree.nodes
    background = next(node for node in nodes if node.type == "BACKGROUND")
    if light.size == 3:
        background.inputs[0].default_value = (*light.ravel().tolist(), 1)
    else:
        texture = nodes.new("ShaderNodeTexEnvironment")
        texture.image = scratch.keep(
            new_image(light[:, ::-1], is_float=True)
        )  # its longitude falls
        world.node_tree.links.new(texture.outputs[0], background.inputs[0])
    return world
