"""Finishes. A page's glTF has a double of a mesh for each material that `Dress` can give it."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ....world.logic.actions import Dress
from ...gltf.document import Json
from ...gltf.editable import EditableGlb, textures_of
from .tree import Tree, lineage

_VARIANTS = "KHR_materials_variants"


class Garment(NamedTuple):
    """The faces of a node that have one material at first."""

    node: int
    own: str
    worn: list[tuple[str, int]]  # each material that they can have, with what draws them in it


def material_of(glb: EditableGlb, primitive: Json) -> str:
    number = primitive.get("material")
    return "" if number is None else str(glb.root["materials"][number].get("name", ""))


def garments(tree: Tree) -> Iterator[Garment]:
    """Gives each its own glTF nodes, so that it can be hidden by itself."""
    for node in list(tree.drawn):
        doubles = [index for index in tree.own(node) if "replaces" in tree.marks(index)]
        for own in dict.fromkeys(tree.marks(index)["replaces"] for index in doubles):
            worn = [(own, index) for index in _set_apart(tree, node, own, doubles)]
            worn += [
                (material_of(tree.glb, tree.primitives(index)[0]), index)
                for index in doubles
                if tree.marks(index)["replaces"] == own
            ]
            yield Garment(node, own, worn)


def _set_apart(tree: Tree, node: int, own: str, doubles: list[int]) -> Iterator[int]:
    for index in (found for found in tree.own(node) if found not in doubles):
        primitives = tree.primitives(index)
        rest = [found for found in primitives if material_of(tree.glb, found) != own]
        if len(rest) < len(primitives):
            if rest:
                tree.twin(node, index, rest)
            faces = [dict(found) for found in primitives if found not in rest]
            tree.entries[index]["mesh"] = tree.mesh_like(index, faces)
            yield index


def add_variants(tree: Tree, wardrobe: list[Garment]) -> None:
    """One for each material that a `Dress` names, whether or not its rule is carried."""
    program, glb, numbers = tree.program, tree.glb, dict[str, int]()
    dresses = [(e.node, e.term) for e in program.actions if isinstance(e.term, Dress)]
    for node, own, worn in wardrobe:
        above = set(lineage(program, node))
        doubles = {name: tree.primitives(index) for name, index in worn}
        names = (term.material for dressed, term in dresses if dressed in above)
        for name in dict.fromkeys(name for name in names if name in doubles):
            for index in (index for found, index in worn if found == own):
                faces = tree.primitives(index)
                doubled = faces if name == own else doubles[name]
                for primitive, double in zip(faces, doubled, strict=False):
                    if name not in numbers:
                        numbers[name] = glb.add("variants", {"name": name}, _VARIANTS)
                    mapping = {"material": _fitted(glb, primitive, double)}
                    holder = primitive.setdefault("extensions", {}).setdefault(_VARIANTS, {})
                    holder.setdefault("mappings", []).append(
                        mapping | {"variants": [numbers[name]]}
                    )


def _fitted(glb: EditableGlb, primitive: Json, double: Json) -> int:
    """The double's material, for the primitive. A baked one brings its own UV map along."""
    material = deepcopy(glb.root["materials"][double["material"]])
    places = list(textures_of(material))
    corners = [glb.values(found["indices"]).ravel() for found in (primitive, double)]
    if not places or double["attributes"] == primitive["attributes"]:
        return int(double["material"])
    # A vertex is split wherever the double's UV maps have a seam.
    pairs, order = np.unique(np.column_stack(corners), axis=0, return_inverse=True)

    def gathered(holder: Json, side: int) -> Json:
        return {name: glb.gathered(number, pairs[:, side]) for name, number in holder.items()}

    attributes = primitive["attributes"] = gathered(primitive["attributes"], 0)
    if "targets" in primitive:
        primitive["targets"] = [gathered(target, 0) for target in primitive["targets"]]
    primitive["indices"] = glb.corners(order.ravel())
    theirs = gathered(double["attributes"], 1)
    for place in places:
        wanted = theirs[f"TEXCOORD_{place.get('texCoord', 0)}"]
        own = [attributes[name] for name in sorted(attributes) if name.startswith("TEXCOORD")]
        alike = (n for n, uv in enumerate(own) if (glb.values(uv) == glb.values(wanted)).all())
        place["texCoord"] = next(alike, len(own))
        attributes.setdefault(f"TEXCOORD_{place['texCoord']}", wanted)
    return glb.add("materials", material)
