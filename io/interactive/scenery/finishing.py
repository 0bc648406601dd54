"""The last touches, for viewers that know fewer extensions than the file uses."""

from collections.abc import Iterator

from ..graph.flows import Block, point
from .animations import drop_channels
from .tree import LIGHTS, Tree
from .visibility import VISIBILITY

_INSTANCING = "EXT_mesh_gpu_instancing"


def strip(tree: Tree, unseen: list[tuple[int, int]]) -> None:
    """Take away what can never be seen: pairs of a node and something that it draws."""
    lights = {tree.light(index) for _, index in unseen}
    for node, index in dict.fromkeys(unseen):
        tree.strip(index)
        tree.drawn[node].remove(index)
    bare = (index for index, entry in enumerate(tree.entries) if "mesh" not in entry)
    drop_channels(tree.glb, tuple(f"/nodes/{index}/weights" for index in bare))
    # Babylon.js refuses a file that animates a light which no node has.
    lights -= {None, *map(tree.light, range(len(tree.entries)))}
    drop_channels(tree.glb, tuple(f"/extensions/{LIGHTS}/lights/{light}/" for light in lights))


def _is_visible(tree: Tree, index: int) -> bool | None:
    """By its own flag, if it has one."""
    flag: bool | None = tree.entries[index].get("extensions", {}).get(VISIBILITY, {}).get("visible")
    return flag


def _flags_above(tree: Tree, index: int | None) -> Iterator[bool]:
    while index is not None:
        if (flag := _is_visible(tree, index)) is not None:
            yield flag
        index = tree.above.get(index)


def collapse_hidden(tree: Tree) -> Block:
    """Give what is hidden at first no size, for viewers that cannot hide. The block undoes that."""
    blocks: list[Block] = []
    for node, index in [(n, index) for n, found in tree.drawn.items() for index in found]:
        flags, entry = list(_flags_above(tree, index)), tree.entries[index]
        if not flags or "mesh" not in entry:
            continue
        if len(tree.primitives(index)) > 1 and _is_visible(tree, index) is None:
            # Babylon.js hides the parts of a mesh with its parents only once this has been set.
            blocks.append(point(tree.flag(index, VISIBILITY, "visible", True), True))
        if not all(flags) and "skin" not in entry:  # a skin takes no notice of its node's size
            entry = tree.entries[index := tree.lower(node, index)]
            blocks.append(point(f"/nodes/{index}/scale", entry.get("scale", (1, 1, 1))))
            entry["scale"] = (0, 0, 0)
    return blocks


def name_meshes(tree: Tree) -> None:
    """A viewer calls what is picked after the node that has the mesh, not after its parent."""
    for node, indices in tree.drawn.items():
        if name := tree.program.nodes[node].name:
            for entry in (tree.entries[index] for index in indices):
                entry |= {"name": name} if "mesh" in entry else {}


def tidy(tree: Tree) -> None:
    """Drop the meshes that no node has, the marks that only a page reads, and empty lists."""
    root, numbers = tree.glb.root, dict[int, int]()
    for entry in (found for found in tree.entries if "mesh" in found):
        entry["mesh"] = numbers.setdefault(entry["mesh"], len(numbers))
    root["meshes"] = [root["meshes"][number] for number in numbers]
    lights = root.get("extensions", {}).get(LIGHTS, {}).get("lights", ())
    samplers = (sampler for entry in root["animations"] for sampler in entry["samplers"])
    for entry in (*tree.entries, *root["meshes"], *tree.glb.all("materials"), *lights, *samplers):
        entry.pop("extras", None)
    if not any(_INSTANCING in entry.get("extensions", ()) for entry in tree.entries):
        tree.glb.forget(_INSTANCING)
    for name in [name for name, entries in root.items() if entries == []]:
        del root[name]
