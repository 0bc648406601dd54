"""The active object's behaviours, stacked as modifiers are, and the menu that adds one."""

from typing import Any

from bpy.types import Menu

from ..scene.editing.inventory import edited, open_behaviour
from ..scene.logic.library import shelves, shipped
from ..scene.stored.access import stored
from ..scene.stored.trees import all_behaviours
from .drawing import Sidebar, button, draw_problems, mute_switch, paragraph
from .item_body import draw_editor, item_state


class WORLDCUE_MT_behaviours(Menu):
    bl_label = "Add Behaviour"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        listed = {title: [one.name for one in shelf] for title, shelf in shelves().items()}
        own = [tree.name_full for tree in all_behaviours() if tree.name_full not in shipped()]
        columns = layout.row()
        for title, names in (listed | {"In This File": own} if own else listed).items():
            column = columns.column()
            column.label(text=title)
            column.separator()
            for name in names:
                button(column, "add_behaviour", name, name=name)


class WORLDCUE_PT_behaviours(Sidebar):
    bl_label, bl_order = "Behaviours", 8

    @classmethod
    def poll(cls, context: Any) -> bool:
        return open_behaviour() is None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        found, obj = edited(context.scene), context.active_object
        line = layout.row(align=True)
        line.menu("WORLDCUE_MT_behaviours", icon="ADD")
        button(line, "make_behaviour", "", "PACKAGE")
        uses = found.sections.get("BEHAVIOURS", [])
        for ref in (ref for ref in uses if ref.owner == obj):
            box, item = layout.box(), ref.get()
            head, tree = box.row(align=True), item.terms[0].behaviour
            head.label(text=tree.name if tree else "Deleted", icon="MODIFIER", translate=False)
            mute_switch(head, item)
            head.emboss = "NONE"
            button(head, "remove_item", "", "X", address=ref.key)
            draw_problems(context, box, found.problems.get(ref, ()))
            if state := item_state(found, ref):
                paragraph(context, box, state, "TIME")
            draw_editor(context, box, found, ref)
        if uses and all(ref.owner != obj for ref in uses):
            paragraph(context, layout, "This object has none." if obj else "Select an object.")


class WORLDCUE_PT_open_behaviour(Sidebar):
    bl_label, bl_order = "Editing a Behaviour", 8

    @classmethod
    def poll(cls, context: Any) -> bool:
        return open_behaviour() is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        tree, found = open_behaviour(), edited(context.scene)
        assert tree is not None
        line = layout.row(align=True)
        line.prop(tree, "name", text="", icon="MODIFIER")
        button(line, "open_behaviour", "Done", "BACK")
        layout.prop(stored(tree), "tip", text="", placeholder="Tooltip")
        paragraph(context, layout, "The lists below are its own. Self is the object that has it.")
        draw_problems(context, layout, found.problems.get(None, ()))


CLASSES = (WORLDCUE_MT_behaviours, WORLDCUE_PT_behaviours, WORLDCUE_PT_open_behaviour)
