"""Adds, makes, opens and unpacks behaviours."""

from typing import Any

import bpy
from bpy import props
from bpy.types import Context

from ..scene.editing.behaviours import packing, uses
from ..scene.editing.inventory import open_behaviour
from ..scene.editing.selection import activate
from ..scene.logic.items import ItemRef
from ..scene.logic.library import shipped, tip_of
from ..scene.stored.access import stored
from ..scene.stored.interface import interface
from ..scene.stored.trees import all_behaviours
from ..world.diagnostics import Report
from .addressing import AddressesItem, addressed
from .items import EditOperator
from .reporting import PASSING

_RECIPES = {
    "DOOR_CLICK": "Swinging Door",
    "DOOR_APPROACH": "Automatic Door",
    "BUTTON": "Button",
    "PICKUP": "Pickup",
    "ACTION_CLICK": "Animation on Click",
}


class _InScene(EditOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and open_behaviour() is None


class AddBehaviour(_InScene):
    """Give the selected objects a behaviour"""

    bl_idname, bl_label = "worldcue.add_behaviour", "Add Behaviour"

    name: props.StringProperty(name="Behaviour", options=PASSING)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        tips = {name: tip_of(found) for name, found in shipped().items()}
        tips |= {tree.name_full: stored(tree).tip for tree in all_behaviours()}
        return tips.get(properties.name) or cls.__doc__ or ""

    def run(self, context: Context, report: Report) -> None:
        for ref in uses.add_to_selection(context, self.name, report):
            activate(context, ref)


class AddRecipe(_InScene):
    """Give each selected object a behaviour, unpacked. The first release had this for scripts"""

    bl_idname, bl_label = "worldcue.add_recipe", "Add Recipe"

    recipe: props.EnumProperty(items=[(key, name, "") for key, name in _RECIPES.items()])

    def run(self, context: Context, report: Report) -> None:
        had = set(all_behaviours())
        added = uses.add_to_selection(context, _RECIPES[self.recipe], Report())
        try:
            while added:
                for ref in packing.unpack(context, added[0], report):
                    activate(context, ref)
                del added[0]
        finally:
            for ref in added:
                ref.remove()
            bpy.data.batch_remove(list(set(all_behaviours()) - had))


class MakeBehaviour(_InScene):
    """Make the selected objects' logic a behaviour of the active one, which others can then get"""

    bl_idname, bl_label = "worldcue.make_behaviour", "Make Behaviour"

    def run(self, context: Any, report: Report) -> None:
        name = getattr(context.active_object, "name", "")
        activate(context, packing.make_behaviour(context, name, report))


class OpenBehaviour(EditOperator):
    """Edit the behaviour in the lists and on the map. That changes every use of it"""

    bl_idname, bl_label = "worldcue.open_behaviour", "Edit Behaviour"

    name: props.StringProperty(options=PASSING)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return (cls.__doc__ or "") if properties.name else "Go back to the scene's logic"

    def run(self, context: Any, report: Report) -> None:
        if tree := open_behaviour():
            uses.complete_uses(tree)
        uids = (tree.session_uid for tree in all_behaviours() if tree.name_full == self.name)
        interface(context).open_behaviour = next(uids, 0)


class UnpackBehaviour(AddressesItem, _InScene):
    """Replace this use by plain sensors, actions and rules that do the same"""

    bl_idname, bl_label = "worldcue.unpack_behaviour", "Unpack"

    def run(self, context: Context, report: Report) -> None:
        for ref in packing.unpack(context, self.item(context), report):
            activate(context, ref)


class CopyBehaviour(AddressesItem, _InScene):
    """Give the other selected objects this behaviour with these values, but for measured ones"""

    bl_idname, bl_label = "worldcue.copy_behaviour", "Copy to Selected"

    def run(self, context: Context, report: Report) -> None:
        uses.copy_to_selection(context, self.item(context))


class SeparateBehaviour(AddressesItem, _InScene):
    """Give this use a copy of the behaviour, to edit without changing the others"""

    bl_idname, bl_label = "worldcue.separate_behaviour", "Make Single User"

    def run(self, context: Context, report: Report) -> None:
        packing.own_copy(self.item(context))


class ResetSetting(AddressesItem, _InScene):
    """Give the setting its first value again"""

    bl_idname, bl_label = "worldcue.reset_setting", "Reset"

    setting: props.StringProperty(options=PASSING)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        """A setting's label is this button, since only a button can have a tooltip of its own."""
        use = addressed(properties, context)
        tree = use.get().terms[0].behaviour if use else None
        found = uses.settings_in(tree).get(ItemRef(tree, properties.setting)) if tree else None
        limits = {
            "At least": getattr(found, "least", None),
            "At most": getattr(found, "most", None),
        }
        said = (f"{words} {limit:g}" for words, limit in limits.items() if limit is not None)
        return ". ".join(filter(None, (found.tip if found else "", *said, "Click to reset it")))

    def run(self, context: Context, report: Report) -> None:
        uses.reset_value(self.item(context), self.setting)


CLASSES = (
    *(AddBehaviour, AddRecipe, MakeBehaviour, OpenBehaviour, UnpackBehaviour, CopyBehaviour),
    *(SeparateBehaviour, ResetSetting),
)
