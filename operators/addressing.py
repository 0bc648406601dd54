"""How an operator is told which item, and which term of it, it works on."""

from typing import Any

from bpy import props
from bpy.types import Context

from ..scene.editing.inventory import edited
from ..scene.editing.selection import active_item
from ..scene.logic.items import ItemRef, require_local
from ..world.diagnostics import InputError
from .reporting import PASSING


def addressed(properties: Any, context: Any) -> ItemRef | None:
    if properties.address:
        return edited(context.scene).by_key.get(properties.address)
    return active_item(context, properties.section)


class AddressesItem:
    """The item whose key is `address`, or else the active one of the list `section`.

    `index` counts its terms, parents first.
    """

    address: props.StringProperty(options=PASSING)
    section: props.StringProperty(default="RULES", options=PASSING)
    index: props.IntProperty(min=0, options=PASSING)

    def item(self, context: Context) -> ItemRef:
        ref = addressed(self, context)
        if ref is None:
            raise InputError("the list is empty")
        require_local(ref.owner)
        return ref
