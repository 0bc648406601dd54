"""What a surface looks like."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from .transforms import Vec3


class TextureUse(StrEnum):
    COLOR = "color"  # multiplies the material's colour
    NORMAL = "normal"
    GLOW = "glow"
    OTHER = "other"  # only the material's script knows


class Wrap(StrEnum):
    REPEAT = "repeat"
    EXTEND = "extend"
    MIRROR = "mirror"
    CLIP = "clip"


@dataclass(frozen=True, slots=True)
class Texture:
    """An image file, on disk or in memory. With neither `file` nor `data`, it is missing."""

    name: str  # a file name without folders
    use: TextureUse = TextureUse.COLOR
    file: Path | None = None
    data: bytes | None = field(default=None, repr=False)
    reference: str = ""  # as the material's script spells it
    uv_set: int = 0
    wrap: Wrap = Wrap.REPEAT
    # The image is looked up at uv * scale + offset.
    scale: tuple[float, float] = (1.0, 1.0)
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Material:
    name: str
    color: Vec3 = (0.8, 0.8, 0.8)
    opacity: float = 1.0
    glow: Vec3 = (0.0, 0.0, 0.0)
    roughness: float = 0.5
    metallic: float = 0.0
    textures: tuple[Texture, ...] = ()
    vertex_colors: bool = False  # whether they multiply the colour
    texture_alpha: bool = False  # whether the colour texture's alpha multiplies the opacity
    cutoff: float = 0.0  # above zero: opaque where that alpha is greater, and clear elsewhere
    culled: bool = False  # whether back faces are left undrawn
    # The OGRE script that it came from, complete in itself. Export changes only what was edited.
    script: str = field(default="", repr=False)
    missing: bool = False  # a stand-in: only its name is known

    def texture(self, use: TextureUse = TextureUse.COLOR) -> Texture | None:
        return next((texture for texture in self.textures if texture.use is use), None)
