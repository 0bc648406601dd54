"""The map's kinds of node and socket."""

from typing import Any

from bpy import props
from bpy.types import Node, NodeSocket

from ...scene.editing.inventory import edited
from ...scene.editing.map.tree import NODE_TYPE, SOCKET_TYPE, is_echo
from ...scene.stored.trees import MAP_TYPE
from ..item_body import draw_editor, draw_summary

_MARGINS = 26


class WorldcueSocket(NodeSocket):
    bl_idname, bl_label = SOCKET_TYPE, "Logic"

    def draw(self, context: Any, layout: Any, node: Any, text: str | None) -> None:
        layout.label(text=text)

    @classmethod
    def draw_color_simple(cls) -> Any:
        return (1.0, 0.8, 0.2, 1.0)


class WorldcueItemNode(Node):
    bl_idname, bl_label = NODE_TYPE, "Logic"

    key: props.StringProperty()  # of its item
    planned_as: props.StringProperty()
    kind: props.StringProperty()
    laid_at: props.FloatVectorProperty(size=2, subtype="XYZ")

    @classmethod
    def poll(cls, node_tree: Any) -> bool:
        return bool(node_tree.bl_idname == MAP_TYPE)

    def draw_buttons(self, context: Any, layout: Any) -> None:
        """Blender draws every node, in view or not, so only the active one has its fields."""
        found, tree = edited(context.scene), context.space_data.edit_tree
        if (ref := found.by_key.get(self.key)) is not None and not is_echo(self):
            width = (self.width - _MARGINS) * (context.preferences.system.ui_scale or 1.0)
            draw_summary(context, layout, found, ref, width)
            if self.select and tree.nodes.active == self:
                draw_editor(context, layout.column(), found, ref, width)


CLASSES = (WorldcueSocket, WorldcueItemNode)
