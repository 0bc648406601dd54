"""Which shader nodes glTF can say as they are, and which images can be baked as one tile."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from .sockets import NestedSocket

_COLORS = ("Base Color", "Emission Color", "Specular Tint", "Sheen Tint")
_NORMALS = ("Normal", "Coat Normal")
# Nodes whose outputs depend on nothing but their inputs.
_PURE = {
    *("RGB", "VALUE", "MIX", "MIX_RGB", "MATH", "VECT_MATH", "VALTORGB", "MAP_RANGE", "CLAMP"),
    *("HUE_SAT", "BRIGHTCONTRAST", "GAMMA", "INVERT", "CURVE_RGB", "CURVE_FLOAT", "RGBTOBW"),
    *("SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ", "BLACKBODY", "WAVELENGTH"),
}


def is_missing(image: Any) -> bool:
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    return image.source == "FILE" and not (image.packed_file or image.has_data or path.is_file())


def is_exportable(plug: NestedSocket, mesh: Any) -> bool:
    """Of an input of a Principled BSDF that nodes feed."""
    source, name = plug.source(), plug.socket.name
    if source is None or source.groups or name == "Sheen Weight":  # which glTF does not have
        return False
    node = source.node
    if name in _NORMALS:
        is_map = node.type == "NORMAL_MAP" and node.space == "TANGENT"
        is_map = is_map and not source.input("Strength").source()
        return is_map and _is_image(source.input("Color").source(), is_color=False)
    if name == "Base Color" and node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
        layer = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
        colors = mesh.color_attributes
        return source.socket.name == "Color" and bool(layer in colors if layer else colors)
    if name not in _COLORS and node.type == "SEPARATE_COLOR" and node.mode == "RGB":
        source = source.input(0).source()
    elif name == "Alpha" and source.socket.name != "Alpha":
        return False
    return _is_image(source, name in _COLORS)


def _is_image(source: NestedSocket | None, is_color: bool) -> bool:
    if source is None or source.groups or _laid_by(source) is None:
        return False
    image = source.node.image
    if source.socket.name == "Alpha":
        return not is_color
    # glTF has colours in sRGB and all else as plain numbers, whatever the image is set to.
    if is_color:
        return image.colorspace_settings.name == "sRGB" and not image.is_float
    return bool(image.colorspace_settings.is_data)


def _laid_by(source: NestedSocket) -> tuple[object, ...] | None:
    """What tells one way of laying an image on a UV map from another. None for other nodes."""
    node = source.node
    if node.type != "TEX_IMAGE" or node.projection != "FLAT" or node.extension == "CLIP":
        return None
    if node.image is None or node.image.source not in ("FILE", "GENERATED"):
        return None
    way: tuple[object, ...] = (node.extension,)
    vector = source.input("Vector").source()
    if vector and vector.node.type == "MAPPING" and vector.node.vector_type == "POINT":
        fields = [vector.input(name) for name in ("Location", "Rotation", "Scale")]
        if any(field.source() for field in fields) or fields[1].value()[:2].any():
            return None
        way += tuple(tuple(field.value()) for field in fields)
        if (vector := vector.input("Vector").source()) is None:
            return None
    if vector is None or (vector.node.type, vector.socket.name) == ("TEX_COORD", "UV"):
        return way
    return (*way, vector.node.uv_map) if vector.node.type == "UVMAP" else None


def tile_images(plugs: Iterable[NestedSocket]) -> list[Any] | None:
    """The image nodes that feed these inputs, if all lie alike and nothing else varies."""
    pending, images, seen = list(plugs), {}, set()
    while pending:
        source = pending.pop().source()
        if source is None or source in seen:
            continue
        seen.add(source)
        if source.node.type in _PURE:
            pending += [NestedSocket(socket, source.groups) for socket in source.node.inputs]
        elif source.groups or (way := _laid_by(source)) is None:
            return None
        else:
            images[source.node] = way
    return list(images) if len(set(images.values())) <= 1 else None
