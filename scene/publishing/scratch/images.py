"""Turns pixels into small files, with Blender's own codecs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from .cache import digest, recall, remember
from .scene import Pixels, ScratchScene, pixels_of

LOSSLESS, _FINE = 100, 90
_SMALL_FILE = 64_000  # bytes, below which nothing is gained by losing detail


class RadianceImage(NamedTuple):
    """Of light. A stored value v from 0 to 1 stands for `unit * (2 ** (v * stops) - 1)`."""

    file: bytes
    unit: float
    stops: float


def new_image(pixels: Pixels, is_float: bool = False, is_data: bool = False) -> Any:
    """From three or four channels. The caller removes it."""
    height, width, channels = pixels.shape
    image: Any = bpy.data.images.new(
        "Worldcue", width, height, alpha=channels == 4, float_buffer=is_float, is_data=is_data
    )
    full = np.ones((height, width, 4), np.float32)
    full[..., :channels] = pixels
    image.pixels.foreach_set(full.ravel())
    return image


def image_of_file(content: bytes) -> Any:
    """The caller removes it."""
    image: Any = bpy.data.images.new("Worldcue", 1, 1)
    image.pack(data=content, data_len=len(content))
    image.source = "FILE"
    return image


@contextmanager
def temporary(image: Any) -> Iterator[Any]:
    try:
        yield image
    finally:
        bpy.data.images.remove(image)


def as_webp(scratch: ScratchScene, pixels: Pixels, quality: int = _FINE) -> bytes:
    """Of values from 0 to 1, which are stored as they are."""
    path = scratch.folder / "image.webp"
    with temporary(new_image(pixels.clip(0, 1))) as image:
        image.file_format = "WEBP"
        image.save(filepath=str(path), quality=quality)
    return path.read_bytes()


def as_radiance(scratch: ScratchScene, light: Pixels, most_bytes: int) -> RadianceImage:
    """Lossless, unless that takes more than `most_bytes`."""
    lit = light[light > 0]
    unit = max(float(np.median(lit)) / 4, 1e-6) if lit.size else 1.0
    stops = min(max(math.log2(1 + float(light.max()) / unit), 1.0), 12.0)
    stored = (np.log2(1 + light.clip(0) / unit) / stops).astype(np.float32)
    file = as_webp(scratch, stored, 96)
    if len(file) * 4 < most_bytes and len(exact := as_webp(scratch, stored, LOSSLESS)) < most_bytes:
        file = exact
    return RadianceImage(file, unit, stops)


def to_srgb(linear: Pixels) -> Pixels:
    linear = linear.clip(0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


class ShrunkTexture(NamedTuple):
    file: bytes
    side: int  # the longer, in pixels
    is_cutout: bool  # nearly every pixel is either clear or opaque


def shrunk(scratch: ScratchScene, file: bytes, limit: int) -> ShrunkTexture:
    """An image file as WebP with no side over `limit`, or as it is if that gains nothing."""
    key = digest("texture", file, limit)
    if (found := recall(key)) is None:
        with temporary(image_of_file(file)) as image:
            image.colorspace_settings.is_data = True  # so that 16 bits are not converted
            image.alpha_mode = "CHANNEL_PACKED"
            side = max(image.size)
            if side > limit:
                image.scale(*(max(1, round(part * limit / side)) for part in image.size))
            pixels = pixels_of(image)
        alpha = pixels[..., 3]
        is_cutout = np.mean((alpha > 0.1) & (alpha < 0.9)) < 0.25 * np.mean(alpha <= 0.1)
        if side > limit or (len(file) > _SMALL_FILE and not is_webp(file)):
            packed = as_webp(scratch, pixels if alpha.min() < 1 else pixels[..., :3])
            file = packed if side > limit else min(file, packed, key=len)
        found = remember(key, (file, np.array([min(side, limit), is_cutout])))
    return ShrunkTexture(found[0], int(found[1][0]), bool(found[1][1]))


def is_webp(file: bytes) -> bool:
    return file[8:12] == b"WEBP"
