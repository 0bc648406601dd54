"""Materials and their textures as glTF's."""

import numpy as np

from ...world.space.materials import Material, Texture, TextureUse, Wrap
from ..disk.media import bytes_of, type_of
from .document import Document, Json

_WRAPS = {Wrap.REPEAT: 10497, Wrap.MIRROR: 33648, Wrap.EXTEND: 33071, Wrap.CLIP: 33071}


class MaterialWriter:
    """Writes each material and each image once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[tuple[Material, int], int] = {}
        self._images: dict[bytes, int] = {}

    def index(self, material: Material, uv_sets: int) -> int:
        """For a mesh with this many UV sets. A texture that needs another set is left out."""
        if (key := (material, uv_sets)) not in self._materials:
            self._materials[key] = self._document.add("materials", self._material(*key))
        return self._materials[key]

    def _material(self, material: Material, uv_sets: int) -> Json:
        surface: Json = {
            "baseColorFactor": _fractions(*material.color, material.opacity),
            "metallicFactor": _fractions(material.metallic)[0],
            "roughnessFactor": _fractions(material.roughness)[0],
        }
        strength = max(*material.glow, 1.0)
        entry: Json = {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "emissiveFactor": _fractions(*(part / strength for part in material.glow)),
            "doubleSided": not material.culled,
        }
        if strength > 1:
            extension = self._document.use("KHR_materials_emissive_strength")
            entry["extensions"] = {extension: {"emissiveStrength": strength}}
        if material.cutoff > 0:
            entry |= {"alphaMode": "MASK", "alphaCutoff": material.cutoff}
        elif material.opacity < 1 or material.texture_alpha:
            entry["alphaMode"] = "BLEND"
        for use, holder, key in (
            (TextureUse.COLOR, surface, "baseColorTexture"),
            (TextureUse.NORMAL, entry, "normalTexture"),
            (TextureUse.GLOW, entry, "emissiveTexture"),
        ):
            texture = material.texture(use)
            if texture and texture.uv_set < uv_sets and (found := self._texture(texture)):
                holder[key] = found
        return entry

    def _texture(self, texture: Texture) -> Json | None:
        document, data = self._document, bytes_of(texture)
        if not (kind := type_of(data)).startswith(document.image_types):
            return None
        if data not in self._images:
            image = {"name": texture.name, "mimeType": kind, "bufferView": document.view(data)}
            self._images[data] = document.add("images", image)
        source: Json = {"source": self._images[data]}
        if kind == "image/webp":
            source = {"extensions": {document.use("EXT_texture_webp", is_required=True): source}}
        sampler = document.add("samplers", dict.fromkeys(("wrapS", "wrapT"), _WRAPS[texture.wrap]))
        index = document.add("textures", source | {"sampler": sampler})
        reference: Json = {"index": index, "texCoord": texture.uv_set}
        if (texture.scale, texture.offset) != ((1, 1), (0, 0)):
            # In glTF, v runs downward.
            offset = (texture.offset[0], 1 - texture.scale[1] - texture.offset[1])
            transform = {"scale": texture.scale, "offset": offset}
            reference["extensions"] = {document.use("KHR_texture_transform"): transform}
        return reference


def _fractions(*values: float) -> list[float]:
    return list(np.clip(np.array(values, float), 0, 1).tolist())
