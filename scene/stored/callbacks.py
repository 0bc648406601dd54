"""The functions that stored properties call.

Blender 4.2 never lets go of such a function. If its module led to `bpy`, that would keep the `bpy`
module from shutting down, and Python would crash at exit. So this one imports only when called.
"""

from collections.abc import Callable
from typing import Any

BEHAVIOUR_TYPE = "WorldcueBehaviour"


def logic_edited(_group: Any, _context: Any) -> None:
    from ..editing.inventory import invalidate

    invalidate()


def number_edited(row: Any, _context: Any) -> None:
    from ..editing.behaviours.uses import keep_in_range

    keep_in_range(row)
    logic_edited(row, _context)


def map_changed(tree: Any) -> None:
    from ..editing.map.following import tree_changed

    tree_changed(tree)


def is_behaviour(_row: Any, tree: Any) -> bool:
    return bool(tree.bl_idname == BEHAVIOUR_TYPE)


def title_of(item: Any) -> str:
    return str(item.beside.lstrip("# "))


def set_title(item: Any, title: str) -> None:
    item.beside = title.strip() and f"# {title.strip()}"


def folders(_group: Any, context: Any, _text: str) -> list[str]:
    from ..editing.inventory import edited

    return edited(context.scene).folders


def on_pick(field: str) -> Callable[[Any, Any], None]:
    """Blender does not tell a callback which property changed, so each field has its own."""

    def picked(row: Any, _context: Any) -> None:
        from ..editing.references import object_picked

        object_picked(row, field)

    return picked


def role_changed(node: Any, _context: Any) -> None:
    obj = node.id_data
    if node.role == "COLLIDER":
        obj.display_type, obj.hide_render = "WIRE", True
    elif obj.display_type == "WIRE":
        obj.display_type, obj.hide_render = "TEXTURED", False


def presence_changed(node: Any, context: Any) -> None:
    """An import hides in Blender too what starts hidden. That ends with the setting."""
    pending = [node.id_data] if node.order else []
    for obj in pending:
        if obj.worldcue.node.presence == "SHOWN":
            pending += obj.children
            if obj.worldcue.node.order and obj.worldcue.node.role != "COLLIDER":
                obj.hide_render = False
                if obj.name in context.view_layer.objects:
                    obj.hide_set(False)


def group_types(_instance: Any, _context: Any, _text: str) -> tuple[str, ...]:
    return ("assembly", "lodGroup", "lodNode")
