"""Doubles of meshes in the materials that `Dress` can give them. The page shows what is worn."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ....world.model import World
from ....world.passes.outfits import dresses_by_node, replacements
from ..scratch.scene import ScratchScene
from .drawables import Drawable, MeshCopy, material_name


def read_outfits(
    scratch: ScratchScene, world: World, drawables: list[Drawable], wardrobe: Mapping[str, Any]
) -> Iterator[Drawable]:
    """Each is a whole mesh, to keep its normals, but only one material's faces are published."""
    dresses = dresses_by_node(world)
    doubles: dict[tuple[MeshCopy, str, str], MeshCopy] = {}
    for drawable in drawables:
        copy = drawable.content
        if not (isinstance(copy, MeshCopy) and drawable.is_own):
            continue
        names = [material_name(material) for material in copy.materials]
        for own in dict.fromkeys(names):
            for worn in replacements(own, dresses[drawable.owner.number]):
                if worn not in wardrobe:
                    continue
                if (copy, own, worn) not in doubles:
                    doubles[copy, own, worn] = replace(
                        copy,
                        name=f"{copy.name} in {worn}",
                        mesh=scratch.keep(copy.mesh.copy()),
                        materials=[wardrobe[worn] if name == own else None for name in names],
                        only=wardrobe[worn],
                    )
                marks = drawable.marks | {"replaces": own}
                yield replace(drawable, content=doubles[copy, own, worn], marks=marks)
