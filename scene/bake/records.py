"""What a bake stores, so that it can be taken out again.

Each data-block holds its own records, which therefore follow it into duplicates, copied scenes and
other files. The scene lists what the bake made, and holds the records of linked blocks, which
Blender would not save.

| `path`       | The record says                                                                |
| ------------ | ------------------------------------------------------------------------------ |
| a property's | that the bake changed it from `original` to `baked`, or that it is `KEYED`     |
| `MADE`       | that the bake made the holder, named `original`, with the fingerprint `baked`  |
| `ADDED_SLOT` | that the bake gave the object its only material slot                           |
| `REST_POSE`  | in `original`, how the object stood, and some of its vertices                  |
| `NO_KEYS`    | that the part at the path `original` already had animation data, with no keys  |
| empty        | that the holder is baked; on a scene, `block` may be something the bake made   |
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ..stored.access import stored

# In the place of a path.
MADE, ADDED_SLOT, REST_POSE, NO_KEYS = "+made", "+material slot", "+rest pose", "+no keys"
VIEW_NAME = "Worldcue View"  # the camera that a bake makes
KEYED, A_MADE_BLOCK = "keyed", "made"  # in the place of a baked value


def records(block: Any) -> Any:
    return stored(block).bake if isinstance(block, Object | Scene) else block.worldcue_bake


def forget(block: Any) -> None:
    records(block).clear()
    block.property_unset("worldcue_bake")
    # Blender 5 opens an older file with a second copy of them, as custom properties.
    block.pop("worldcue_bake", None)
    block.get("worldcue", {}).pop("bake", None)


def is_linked(block: ID) -> bool:
    return block.library is not None or block.override_library is not None


def add_record(holder: ID, bake_id: str, **fields: Any) -> None:
    entry = records(holder).add()
    for name, value in {"bake_id": bake_id, **fields}.items():
        setattr(entry, name, value)


def record_change(
    scene: Scene, bake_id: str, block: ID, path: str, original: Any, baked: str
) -> None:
    fields: dict[str, Any] = {"path": path, "baked": baked}
    if isinstance(original, ID):
        fields["original_block"] = original
    else:
        fields["original"] = json.dumps(original)
    if is_linked(block):
        add_record(scene, bake_id, block=block, **fields)
    else:
        add_record(block, bake_id, **fields)


def original_of(entry: Any) -> Any:
    return json.loads(entry.original) if entry.original else entry.original_block


def made_record(block: ID | None) -> Any:
    """None, unless a bake made this block or the one that it is a copy of."""
    return next((e for e in records(block) if e.path == MADE), None) if block else None


def made_for(scene: Scene) -> list[ID]:
    return [entry.block for entry in records(scene) if entry.block and not entry.path]


def animatable_parts(block: Any) -> Iterator[tuple[Any, str]]:
    """The block and those that belong to it alone, each with its path from the block."""
    yield block, ""
    if not isinstance(block, Object):
        for name in ("node_tree", "shape_keys"):
            if (part := getattr(block, name, None)) is not None:
                yield part, f"{name}."


def users_of(blocks: Iterable[ID]) -> dict[Any, list[ID]]:
    """Editors that show a block are left out. `ID.users` would not do: 4.2 can count too many."""
    subset, editors = list(blocks), (bpy.types.Screen, bpy.types.WindowManager)
    found = bpy.data.user_map(subset=subset) if subset else {}
    return {b: [u for u in users if not isinstance(u, editors)] for b, users in found.items()}


def used_by(objects: Iterable[Any]) -> dict[Any, Any]:
    """The objects with their data, materials and node groups, each with an object that uses it."""
    found: dict[Any, Any] = {}
    for obj in objects:
        pending = [obj, obj.data, *getattr(obj.data, "materials", ())]
        pending += [slot.material for slot in obj.material_slots]
        pending += [m.node_group for m in obj.modifiers if m.type == "NODES"]
        for block in pending:
            if block is not None and block not in found:
                found[block] = obj
                tree = getattr(block, "node_tree", None) or block
                nodes = getattr(tree, "nodes", ())
                pending += [node.node_tree for node in nodes if node.type == "GROUP"]
                replacing = (node for node in nodes if node.type == "REPLACE_MATERIAL")
                pending += [node.inputs["New"].default_value for node in replacing]
    return found
