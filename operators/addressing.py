"""How an operator is told which item, and which term of it, it works on."""

from bpy import props
from bpy.types import Context

from ..scene.editing.selection import active_item
from ..scene.logic.items import ItemRef, require_local
from ..world.diagnostics import InputError
from .reporting import PASSING


class AddressesItem:
    """`section` means that list's active item, and `index` counts its terms, parents first."""

    section: props.StringProperty(default="RULES", options=PASSING)
    index: props.IntProperty(min=0, options=PASSING)

    def item(self, context: Context) -> ItemRef:
        ref = active_item(context, self.section)
        if ref is None:
            raise InputError("the list is empty")
        require_local(ref.owner)
        return ref
