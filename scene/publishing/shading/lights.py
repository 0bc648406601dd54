"""Blender's lights as glTF's, with what only the page understands in their `extras`."""

import math
from typing import Any

import numpy as np

from ....io.gltf.document import Json
from ....world.space.transforms import Array
from ..scratch.scene import cycles_setting
from .shaders import ShaderLayer, constant_layer
from .sockets import output_of


def _tint(light: Any) -> Array:
    """What its nodes and its temperature make of its colour. NaN if its nodes have a pattern."""
    surface = output_of(light)
    tint = np.ones(3) if surface is None else constant_layer(surface, ShaderLayer.GLOW)
    return tint * light.temperature_color[:] if getattr(light, "use_temperature", False) else tint


def is_portal(light: Any) -> bool:
    """Such a light only tells Cycles where the sky comes in."""
    has_settings = light.type == "AREA" and "cycles" in light.bl_rna.properties
    return has_settings and bool(cycles_setting(light, "is_portal"))


def has_pattern(light: Any) -> bool:
    return bool(np.isnan(_tint(light)).any())


def _size(light: Any) -> tuple[float, float]:
    """Of an area light, as a rectangle of the same area."""
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    factor = math.sqrt(math.pi / 4) if light.shape in ("DISK", "ELLIPSE") else 1
    return light.size * factor, height * factor


def _per_watt(light: Any, unit: float) -> float:
    """Its intensity straight ahead, in the "Unitless" mode of Blender's exporter."""
    gain: float = 2 ** getattr(light, "exposure", 0)
    if not getattr(light, "normalize", True):  # since Blender 4.5, like the exposure
        gain *= light.area()
    if light.type == "SUN":
        return gain
    return gain * unit**2 / (math.pi if light.type == "AREA" else 4 * math.pi)


def emitted(light: Any, unit: float) -> Array:
    """Colour times intensity."""
    color = np.nan_to_num(_tint(light), nan=1) * light.color[:]
    return np.asarray(color * light.energy * _per_watt(light, unit)).clip(0)


def split_color(light: Array) -> tuple[Array, Array]:
    """Colours that go up to 1, and their strengths, as glTF keeps them apart."""
    strength = light.max(axis=-1, keepdims=True)
    return np.where(strength > 0, light / strength.clip(1e-30), 1), strength


def light_entry(light: Any, unit: float, layer: int | None = None) -> Json:
    color, intensity = split_color(emitted(light, unit))
    extras: Json = {
        "tint": np.nan_to_num(_tint(light), nan=1).tolist(),
        "perWatt": _per_watt(light, unit),
        "shadowless": not light.use_shadow,
    }
    extras |= {} if layer is None else {"layer": layer}
    entry: Json = {"name": light.name, "color": color.tolist(), "intensity": intensity.item()}
    if light.type == "SUN":
        return entry | {"type": "directional", "extras": extras | {"angle": light.angle}}
    if light.type == "AREA":
        extras |= {"area": [side * unit for side in _size(light)], "spread": light.spread}
        half, blend = math.pi / 2, 1.0  # for other viewers
    else:
        extras["radius"] = light.shadow_soft_size * unit
        if light.type == "POINT":
            return entry | {"type": "point", "extras": extras}
        half, blend = min(light.spot_size, math.pi) / 2, max(light.spot_blend, 1e-3)
    inner = math.acos(min(math.cos(half) + (1 - math.cos(half)) * blend, 1))
    cone = {"innerConeAngle": inner, "outerConeAngle": half}
    return entry | {"type": "spot", "spot": cone, "extras": extras}
