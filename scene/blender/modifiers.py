"""What modifiers use: their Boolean cutters and their geometry nodes."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object

# These give the same mesh on every frame.
RIGID = {"SUBSURF", "BEVEL", "SOLIDIFY", "MIRROR", "ARRAY", "TRIANGULATE", "WEIGHTED_NORMAL"}


def cutters_of(objects: Iterable[Any]) -> Iterator[Object]:
    for modifier in (m for obj in objects for m in obj.modifiers if m.type == "BOOLEAN"):
        if modifier.operand_type == "COLLECTION":
            yield from modifier.collection.all_objects if modifier.collection else ()
        elif modifier.object is not None:
            yield modifier.object


def nodes_of(modifier: Any) -> Iterator[Any]:
    """At any depth of groups, but for the muted ones."""
    trees = [modifier.node_group] if modifier.type == "NODES" and modifier.node_group else []
    for tree in trees:
        for node in (node for node in tree.nodes if not node.mute):
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)
            yield node
