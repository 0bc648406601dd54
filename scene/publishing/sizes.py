"""About how many bytes each mesh, texture and sound adds to a page."""

from typing import NamedTuple

from ...io.gltf.editable import EditableGlb
from ...io.web.survey import declarations
from ...world.logic.sensors import Sound
from ...world.model import World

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


def sound_sizes(world: World) -> list[PartSize]:
    terms = (found.term for found, _ in declarations(world))
    sounds = (world.resources.get(term.file) for term in terms if isinstance(term, Sound))
    files = {sound.file for sound in sounds if sound and sound.file and sound.file.is_file()}
    return [PartSize(file.name, file.stat().st_size * _AS_TEXT) for file in sorted(files)]


def part_sizes(
    glb: EditableGlb, sides: list[int], pending_pixels: dict[str, int]
) -> list[PartSize]:
    parts = [
        PartSize(image.get("name", "Image"), len(image["file"]) * _AS_TEXT, side)
        for image, side in zip(glb.all("images"), sides, strict=True)
    ]
    for name, pixels in pending_pixels.items():
        size = pixels * _FOR_A_BAKED_PIXEL * _AS_TEXT
        parts.append(PartSize(f"{name} (baked)", size, round(pixels**0.5), is_pending=True))
    counted: set[int] = set()  # accessors, which meshes may share
    for mesh in glb.all("meshes"):
        costs: dict[int, float] = {}
        for primitive in mesh["primitives"]:
            holders = (primitive["attributes"], *primitive.get("targets", ()))
            costs |= {number: _FOR_A_NUMBER for holder in holders for number in holder.values()}
            costs[primitive["indices"]] = _FOR_A_CORNER
        size = sum(cost * glb.values(n).size for n, cost in costs.items() if n not in counted)
        counted.update(costs)
        parts.append(PartSize(mesh["name"], size * _AS_TEXT))
    return parts


def estimate_size(
    draft_size: int, parts: list[PartSize], limit: int, bakes_light: bool
) -> tuple[float, list[PartSize]]:
    """The size of the finished page, from a draft's, and its parts, the heaviest first."""
    limited = [part.within(limit) for part in parts]
    limited += [PartSize("Baked light", _FOR_A_LIGHTMAP, 512).within(limit)] * bakes_light
    rest = draft_size - sum(part.size for part in parts if not part.is_pending)
    return rest + sum(part.size for part in limited), sorted(limited, key=lambda part: -part.size)
