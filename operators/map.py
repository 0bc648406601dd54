"""Opens the logic map, and what its header and Add menu do."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy import props
from bpy.types import Context, Event

from ..scene.editing.items import add_item, add_term, spare_owner
from ..scene.editing.map import following
from ..scene.editing.map.areas import open_workspace
from ..scene.editing.map.tree import made_map, pin
from ..scene.editing.selection import activate
from ..scene.editing.terms import Handles
from ..world.diagnostics import Report
from ..world.logic.rules import Rule
from ..world.logic.terms import KINDS
from .items import EditOperator
from .reporting import PASSING


class OpenMap(EditOperator):
    """Show all the logic as nodes, in a workspace below the 3D view"""

    bl_idname, bl_label = "worldcue.open_map", "Logic Map"
    bl_options = set[Any]()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and not bpy.app.background

    def run(self, context: Context, report: Report) -> None:
        following.refresh(context)
        following.SHOWN.view = None  # so that all of it is brought into view
        steps: Iterator[object] = open_workspace(context.window)
        bpy.app.timers.register(lambda: None if next(steps, True) else 0.02)


class AddNode(EditOperator):
    """Add it to the logic, for the active object"""

    bl_idname, bl_label = "worldcue.add_node", "Add Node"

    kind: props.StringProperty(default="Rule", options=PASSING)
    place: props.FloatVectorProperty(size=2, options=PASSING)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return KINDS[properties.kind].__doc__ or ""

    def invoke(self, context: Any, event: Event) -> set[Any]:
        if context.region.type == "WINDOW":
            context.space_data.cursor_location_from_region(
                event.mouse_region_x, event.mouse_region_y
            )
            self.place = context.space_data.cursor_location
        return self.execute(context)

    def run(self, context: Context, report: Report) -> None:
        if (kind := KINDS[self.kind]) is Rule:  # blank, for links to fill in
            ref = add_term(spare_owner(context), "", Rule(), Handles())
        else:
            ref = add_item(context, kind)
        if self.properties.is_property_set("place"):
            pin(made_map(), ref.key, self.place)
        activate(context, ref)


class ArrangeMap(EditOperator):
    """Lay out again the nodes that you have moved, and bring all into view"""

    bl_idname, bl_label = "worldcue.arrange_map", "Arrange"

    def run(self, context: Context, report: Report) -> None:
        following.arrange_again(made_map())
        following.refresh(context)


class TurnMap(EditOperator):
    """Show this part of the logic"""

    bl_idname, bl_label = "worldcue.turn_map", "Show Page"
    bl_options = {"INTERNAL"}

    page: props.IntProperty(min=0, options=PASSING)

    def run(self, context: Context, report: Report) -> None:
        following.turn_to(self.page)


CLASSES = (OpenMap, AddNode, ArrangeMap, TurnMap)
