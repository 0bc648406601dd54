"""Adds, removes, copies and reorders sensors, actions, rules and the rest."""

from typing import Any

from bpy import props
from bpy.types import Context, Event

from ..scene.editing import end_poses, inventory
from ..scene.editing.behaviours.uses import complete_uses
from ..scene.editing.inventory import SECTIONS
from ..scene.editing.items import add_item, duplicate_item, remove_items, swap_items
from ..scene.editing.kind_groups import in_groups
from ..scene.editing.make_real import make_real
from ..scene.editing.selection import activate, section_items
from ..scene.logic.checking import unreal_logic
from ..scene.play.current import CURRENT
from ..world.diagnostics import InputError, Report
from ..world.logic.terms import KINDS, Term, kinds_of
from .addressing import AddressesItem
from .reporting import PASSING, ReportingOperator

_kept: dict[object, list[Any]] = {}  # Blender does not copy the strings of an enum's items


def kept_items(key: object, items: list[Any]) -> list[Any]:
    if _kept.get(key) != items:
        _kept[key] = items
    return _kept[key]


def kind_items(kinds: list[type[Term]]) -> list[Any]:
    items = [(kind.__name__, kind.label, kind.__doc__ or "") for kind in kinds]
    return kept_items(tuple(kinds), items)


class EditOperator(ReportingOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene is not None and CURRENT.playing is None

    def execute(self, context: Context) -> set[Any]:
        inventory.invalidate()  # a script gives Blender no chance to say what it has changed
        result = super().execute(context)
        if tree := inventory.open_behaviour():
            complete_uses(tree)
        inventory.invalidate()
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return result


class OffersSearch:
    """Offers its `bl_property` in a search box."""

    def invoke(self: Any, context: Any, event: Event) -> set[Any]:
        if self.properties.is_property_set(self.bl_property):
            return set(self.execute(context))
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}


class OffersKinds(OffersSearch):
    """Offers its `kind` in a menu with a column for each group, which leads on to the search."""

    search: props.BoolProperty(options=PASSING)

    def offered(self, context: Context) -> list[Any]:
        raise NotImplementedError

    def invoke(self: Any, context: Any, event: Event) -> set[Any]:
        if self.search or self.properties.is_property_set("kind"):
            return OffersSearch.invoke(self, context, event)
        groups = in_groups([KINDS[item[0]] for item in self.offered(context)])
        operator = self.bl_idname
        names = ("address", "section", "index", "field")
        address = {name: getattr(self, name) for name in names if hasattr(self, name)}

        def entry(layout: Any, text: str, icon: str = "NONE", **given: Any) -> None:
            properties = layout.operator(operator, text=text, icon=icon)
            for name, value in (address | given).items():
                setattr(properties, name, value)

        def draw(menu: Any, _context: Context) -> None:
            menu.layout.operator_context = "INVOKE_DEFAULT"
            columns = menu.layout.row()
            for title, kinds in groups.items():
                column = columns.column()
                if len(groups) > 1:
                    column.label(text=title or "Other")
                    column.separator()
                for kind in kinds:
                    entry(column, kind.label, kind=kind.__name__)
            if len(groups) > 1:
                column.separator()
                entry(column, "Search…", "VIEWZOOM", search=True)

        context.window_manager.popup_menu(draw)
        return {"INTERFACE"}


def _addable(operator: Any, _context: Context) -> list[Any]:
    families = SECTIONS.get(operator.section) or [f for found in SECTIONS.values() for f in found]
    return kind_items(kinds_of(*families))


class AddItem(OffersKinds, EditOperator):
    """Add one for the active object"""

    bl_idname, bl_label, bl_property = "worldcue.add_item", "Add", "kind"

    section: props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    kind: props.EnumProperty(name="Kind", items=_addable, options={"SKIP_SAVE"})

    def offered(self, context: Context) -> list[Any]:
        return _addable(self, context)

    def run(self, context: Context, report: Report) -> None:
        activate(context, add_item(context, KINDS[self.kind]))


class RemoveItem(AddressesItem, EditOperator):
    """Remove the active item"""

    bl_idname, bl_label = "worldcue.remove_item", "Remove"

    def run(self, context: Context, report: Report) -> None:
        remove_items([self.item(context)])


class DuplicateItem(AddressesItem, EditOperator):
    """Make a copy of the active item"""

    bl_idname, bl_label = "worldcue.duplicate_item", "Duplicate"

    def run(self, context: Any, report: Report) -> None:
        activate(context, duplicate_item(context.scene, self.item(context)))


class MoveItem(AddressesItem, EditOperator):
    """Move the active item in its list. Rules hear an event in this order"""

    bl_idname, bl_label = "worldcue.move_item", "Move"

    step: props.IntProperty(default=1, options={"HIDDEN"})

    def run(self, context: Any, report: Report) -> None:
        ref, items = self.item(context), section_items(context, self.section)
        if 0 <= (place := items.index(ref) + self.step) < len(items):
            swap_items(context.scene, ref, items[place])
            activate(context, ref)


class TakeStart(AddressesItem, EditOperator):
    """Remember where the object is now as this motion's start"""

    bl_idname, bl_label = "worldcue.take_start", "Start Here"

    def run(self, context: Context, report: Report) -> None:
        end_poses.take_start(self.item(context), self.index)


class TakeEnd(AddressesItem, EditOperator):
    """Take the end pose from where the object is now, and put the object back at its start"""

    bl_idname, bl_label = "worldcue.take_end", "End Here"

    def run(self, context: Context, report: Report) -> None:
        end_poses.take_end(self.item(context), self.index, report)


class MakeReal(EditOperator):
    """Give a linked or instanced collection with logic objects of its own, to edit it here"""

    bl_idname, bl_label = "worldcue.make_real", "Make Real"

    only_selected: props.BoolProperty(options=PASSING)

    def run(self, context: Any, report: Report) -> None:
        if not unreal_logic(context.scene):
            raise InputError("no linked or instanced collection has logic")
        make_real(context, self.only_selected)


CLASSES = (AddItem, RemoveItem, DuplicateItem, MoveItem, TakeStart, TakeEnd, MakeReal)
register, unregister = inventory.register, inventory.unregister
