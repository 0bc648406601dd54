"""Textures to and from Blender's images."""

import tempfile
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
import numpy as np

from ...world.space.materials import Texture, TextureUse

_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"DDS ": ".dds"}


def build_image(texture: Texture) -> Any:
    """A missing file gives an empty image of its name, which Find Missing Files can mend."""
    is_data = texture.use is TextureUse.NORMAL
    path = _stored_path(texture.file) if texture.file else f"//{texture.name}"
    image: Any
    if texture.file is not None:
        for image in bpy.data.images:
            is_file = image.filepath in (path, str(texture.file))  # as before the first save
            same = is_file and image.colorspace_settings.is_data == is_data
            if same and not image.packed_file and not image.is_dirty:
                return image
    image = bpy.data.images.new(texture.name, 1, 1)
    image.filepath_raw = path
    if texture.data is not None:
        image.pack(data=texture.data, data_len=len(texture.data))
    image.source = "FILE"
    if is_data:
        image.colorspace_settings.is_data = True
    return image


def _stored_path(file: Path) -> str:
    """Relative where Blender's own Open Image would make it so."""
    preferences = bpy.context.preferences
    if bpy.data.filepath and preferences and preferences.filepaths.use_relative_paths:
        with suppress(ValueError):  # on another drive
            return str(bpy.path.relpath(str(file)))
    return str(file)


def read_image(image: bpy.types.Image) -> Texture:
    """The image's file as it is, or a PNG of what was generated or painted."""
    name = PureWindowsPath(image.filepath.removeprefix("//")).name or image.name
    if image.is_dirty or image.source == "GENERATED":
        data = _as_png(image)
    elif image.packed_file:
        data = bytes(image.packed_file.data)
    else:
        path = Path(bpy.path.abspath(image.filepath, library=image.library))
        return Texture(name, file=path if path.is_file() else None)
    suffix = next((end for start, end in _SIGNATURES.items() if data.startswith(start)), "")
    if suffix and not name.lower().replace(".jpeg", ".jpg").endswith(suffix):
        name += suffix
    return Texture(name, data=data)


def _as_png(image: Any) -> bytes:
    """Saving changes an image's source and path, so a copy is saved."""
    width, height = image.size
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy: Any = bpy.data.images.new(
        "Worldcue",
        width,
        height,
        alpha=True,
        float_buffer=image.is_float,
        is_data=image.colorspace_settings.is_data,
    )
    try:
        copy.pixels.foreach_set(pixels)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "image.png")
            copy.file_format = "PNG"
            copy.save(filepath=str(path))
            return path.read_bytes()
    finally:
        bpy.data.images.remove(copy)
