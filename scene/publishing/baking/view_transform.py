"""The scene's view transform and look as a table, which Blender itself fills in."""

from typing import Any

import bpy
import numpy as np

from ..scratch.images import new_image, temporary
from ..scratch.scene import ScratchScene, pixels_of

# scenery/shaders/view.js has the same. Half a stop apart, so that one entry is exactly 1.
_SIZE, _DARKEST, _BRIGHTEST = 33, -12, 4


def view_table(scratch: ScratchScene, scene: Any) -> bytes:
    """Four bytes for each colour of a lattice, red fastest. The page applies the exposure.

    `scene` is a copy of the user's, whose settings this changes.
    """
    levels = 2 ** np.linspace(_DARKEST, _BRIGHTEST, _SIZE, dtype=np.float32)
    levels[0] = 0
    lattice = np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)
    scene.view_settings.exposure = scene.render.dither_intensity = 0
    output = scene.render.image_settings
    if hasattr(output, "media_type"):  # since Blender 5
        output.media_type = "IMAGE"
    output.file_format, output.color_mode, output.color_depth = "PNG", "RGB", "8"
    output.color_management = "FOLLOW_SCENE"
    path = str(scratch.folder / "view.png")
    with temporary(new_image(lattice.reshape(-1, _SIZE, 3), is_float=True)) as image:
        image.save_render(path, scene=scene)
    with temporary(bpy.data.images.load(path)) as shown:
        return bytes(np.round(pixels_of(shown) * 255).astype(np.uint8).tobytes())
