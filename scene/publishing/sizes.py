"""About how many bytes each mesh and texture adds to a page."""

from typing import NamedTuple

from ...io.gltf.editable import EditableGlb

_AS_TEXT = 4 / 3  # a page holds its files as Base64
# Typical figures, after compression.
_FOR_A_NUMBER, _FOR_A_CORNER, _FOR_A_BAKED_PIXEL = 1.3, 0.4, 0.15
_FOR_A_LIGHTMAP = 200_000


class PartSize(NamedTuple):
    name: str
    size: float
    side: int = 0  # of a texture, in pixels
    is_pending: bool = False  # it is yet to be baked, so a draft lacks it

    def within(self, limit: int) -> "PartSize":
        """As it would be under a lower texture limit."""
        return (
            self._replace(size=self.size * (limit / self.side) ** 2) if self.side > limit else self
        )


def part_sizes(
    glb: EditableGlb, sides: list[int], pending_pixels: dict[str, int]
) -> list[PartSize]:
    weights = [
        PartSize(image.get("name", "Image"), len(image["file"]) * _AS_TEXT, side)
        for image, side in zip(glb.all("images"), sides, strict=True)
    ]
    for name, pixels in pending_pixels.items():
        size = pixels * _FOR_A_BAKED_PIXEL * _AS_TEXT
        weights.append(PartSize(f"{name} (baked)", size, round(pixels**0.5), is_pending=True))
    for mesh in glb.all("meshes"):
        size = 0.0
        for primitive in mesh["primitives"]:
            holders = (primitive["attributes"], *primitive.get("targets", ()))
            size += _FOR_A_NUMBER * sum(glb.values(n).size for h in holders for n in h.values())
            size += _FOR_A_CORNER * glb.values(primitive["indices"]).size
        weights.append(PartSize(mesh["name"], size * _AS_TEXT))
    return weights


def estimate_size(
    draft_size: int, weights: list[PartSize], limit: int, bakes_light: bool
) -> tuple[float, list[PartSize]]:
    """The size of the finished page, from a draft's, and its parts, the heaviest first."""
    parts = [weight.within(limit) for weight in weights]
    parts += [PartSize("Baked light", _FOR_A_LIGHTMAP, 512).within(limit)] * bakes_light
    rest = draft_size - sum(weight.size for weight in weights if not weight.is_pending)
    return rest + sum(part.size for part in parts), sorted(parts, key=lambda part: -part.size)
