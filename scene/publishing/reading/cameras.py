"""How Blender frames a camera's picture, for scenery/framing.js to do the same."""

from typing import Any

from ....io.gltf.document import Json


def lens_settings(camera: Any, render: Any, unit: float) -> Json:
    """`span` is the size of the side that is fitted: at a distance of 1, unless orthographic."""
    is_flat = camera.type == "ORTHO"
    sensor = camera.sensor_height if camera.sensor_fit == "VERTICAL" else camera.sensor_width
    return {
        "orthographic": is_flat,
        "fit": camera.sensor_fit,
        "span": camera.ortho_scale * unit if is_flat else sensor / camera.lens,
        "shift": [camera.shift_x, camera.shift_y],
        "isWide": render.resolution_x >= render.resolution_y,
        "near": camera.clip_start * unit,
        "far": camera.clip_end * unit,
    }
