"""The materials that geometry nodes set, which need not be in any of an object's slots."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Material

from ..blender.modifiers import nodes_of


def node_materials(obj: Any) -> dict[Any, list[Material]]:
    """By modifier, for those that name any."""
    modifiers = (m for m in obj.modifiers if m.type == "NODES" and m.node_group)
    found = {m: list(dict.fromkeys(filter(None, _named_by(m)))) for m in modifiers}
    return {m: named for m, named in found.items() if named and (m.show_viewport or m.show_render)}


def shown_materials(obj: Any) -> list[Material | None]:
    """Those of its slots, and then those of its geometry nodes."""
    named = (material for materials in node_materials(obj).values() for material in materials)
    return [*(slot.material for slot in obj.material_slots), *named]


def _named_by(modifier: Any) -> Iterator[Material | None]:
    for item in modifier.node_group.interface.items_tree:
        if getattr(item, "socket_type", "") == "NodeSocketMaterial" and item.in_out == "INPUT":
            if hasattr(modifier, "properties"):  # Blender 5.2 and later
                yield getattr(modifier.properties.inputs, item.identifier).value
            else:
                yield modifier.get(item.identifier)
    for node in nodes_of(modifier):
        free = (s for s in node.inputs if s.type == "MATERIAL" and not s.is_linked)
        yield from (socket.default_value for socket in free)
        if node.type == "INPUT_MATERIAL":
            yield node.material
