"""Keyed visibility. A page's glTF has it on the node that holds all that an object draws."""

from collections.abc import Iterator

from .animations import drop_channels
from .tree import LIGHTS, Tree, pointer_of, target_of

VISIBILITY = "KHR_node_visibility"


def _flag(index: int) -> str:
    return f"/nodes/{index}/extensions/{VISIBILITY}/visible"


def keyed_holders(tree: Tree) -> Iterator[tuple[int, int]]:
    """Each after its node. Ask before rules have given other nodes the same flag."""
    for node, index in tree.indices.items():
        inner = (found for drawn in tree.drawn.get(node, ()) for found in tree.holders(drawn))
        for holder in dict.fromkeys((*tree.entries[index].get("children", ()), *inner)):
            if VISIBILITY in tree.entries[holder].get("extensions", ()):
                yield node, holder


def hand_down(tree: Tree, node: int, holder: int, meshes: list[int]) -> list[str]:
    """Move the keys to where Babylon.js plays them: meshes of one part, and the power of lights.

    Returns the pointers to the flags that then have them.
    """
    start = tree.entries[holder]["extensions"][VISIBILITY]["visible"]
    lights = [index for index in tree.drawn[node] if tree.light(index) is not None]
    for light in {tree.light(index) or 0 for index in lights}:
        _key_power(tree, holder, light, start)
    if not meshes:
        return [_flag(holder)]
    parts = [part for mesh in meshes for part in _split(tree, node, mesh)]
    for index in (*parts, *lights):
        tree.flag(index, VISIBILITY, "visible", start)
        tree.copy_channels(_flag(holder), _flag(index))
    # Babylon.js would leave it hidden for ever, and with it all that it holds.
    tree.entries[holder].pop("extensions")
    drop_channels(tree.glb, (_flag(holder),))
    return list(map(_flag, meshes))


def _split(tree: Tree, node: int, mesh: int) -> list[int]:
    first, *others = tree.primitives(mesh)
    if others:
        tree.entries[mesh]["mesh"] = tree.mesh_like(mesh, [first])
    return [mesh, *(tree.twin(node, mesh, [faces]) for faces in others)]


def _key_power(tree: Tree, holder: int, light: int, start: bool) -> None:
    """Unless it has keys of its own."""
    glb, pointer = tree.glb, f"/extensions/{LIGHTS}/lights/{light}/intensity"
    channels = [(entry, found) for entry in glb.all("animations") for found in entry["channels"]]
    if any(pointer_of(channel) == pointer for _, channel in channels):
        return
    own = glb.root["extensions"][LIGHTS]["lights"][light]
    for entry, channel in channels:
        if pointer_of(channel) == _flag(holder):
            sampler = entry["samplers"][channel["sampler"]]
            powers = glb.accessor(glb.values(sampler["output"]) * float(own["intensity"]))
            entry["channels"].append(
                {"sampler": len(entry["samplers"]), "target": target_of(pointer)}
            )
            entry["samplers"].append(sampler | {"output": powers})
    own["intensity"] *= start
