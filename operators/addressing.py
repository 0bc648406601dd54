"""How an operator is told which item, and which term of it, it works on."""

from bpy import props
from bpy.types import Context

from ..scene.items import ItemRef
from ..scene.selection import active_item
from ..world.diagnostics import InputError

_PASSING = {"HIDDEN", "SKIP_SAVE"}


class AddressesItem:
    """`section` means that list's active item, and `index` counts its terms, parents first."""

    section: props.StringProperty(default="RULES", options=_PASSING)
    index: props.IntProperty(min=0, options=_PASSING)

    def item(self, context: Context) -> ItemRef:
        ref = active_item(context, self.section)
        if ref is None:
            raise InputError("the list is empty")
        if ref.owner.library is not None:
            raise InputError(f"'{ref.owner.name}' is linked from another file; make it real first")
        return ref
