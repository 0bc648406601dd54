"""The map's Add menu and header."""

from typing import Any

import bpy
from bpy.types import Menu

from ...scene.editing.inventory import SECTIONS, open_behaviour
from ...scene.editing.kind_groups import in_groups
from ...scene.editing.map.areas import shows_map
from ...scene.editing.map.following import SHOWN
from ...scene.stored.interface import interface
from ...world.logic.terms import Term, kinds_of
from ..drawing import button


def _kinds_menu(label: str, kinds: list[type[Term]]) -> type[Menu]:
    def draw(menu: Any, _context: Any) -> None:
        for kind in kinds:
            button(menu.layout, "add_node", kind.label, kind=kind.__name__)

    name = f"WORLDCUE_MT_add_{label.lower()}"
    return type(name, (Menu,), {"bl_label": label, "draw": draw})


_LISTS = {"Sensor": "SENSORS", "Variable": "VARIABLES", "Overlay": "SCREEN", "Setting": "SETTINGS"}
_CAUSES = {label: _kinds_menu(label, kinds_of(*SECTIONS[name])) for label, name in _LISTS.items()}
_ACTIONS = [_kinds_menu(t, kinds) for t, kinds in in_groups(kinds_of(*SECTIONS["ACTIONS"])).items()]


def _add_menu(menu: Any, context: Any) -> None:
    if not shows_map(context.space_data):
        return
    layout, is_scene = menu.layout, open_behaviour() is None
    layout.operator_context = "INVOKE_REGION_WIN"
    button(layout, "add_node", "Rule", kind="Rule")
    layout.menu(
        "WORLDCUE_MT_behaviours" if is_scene else _CAUSES["Setting"].__name__,
        text="Behaviour" if is_scene else "Setting",
    )
    for label, text in (
        ("Sensor", "Sensor"),
        ("Variable", "Variable"),
        ("Overlay", "On the Screen"),
    ):
        layout.menu(_CAUSES[label].__name__, text=text)
    layout.separator()
    layout.label(text="Actions")
    for kinds in _ACTIONS:
        layout.menu(kinds.__name__)


class WORLDCUE_MT_map_pages(Menu):
    bl_label = "Pages"

    def draw(self, context: Any) -> None:
        for page, title in enumerate(SHOWN.plan.pages if SHOWN.plan else ()):
            button(self.layout, "turn_map", f"{page + 1}  {title}", page=page)


def _header(header: Any, context: Any) -> None:
    if not shows_map(context.space_data):
        return
    layout = header.layout
    if SHOWN.plan and len(SHOWN.plan.pages) > 1:
        layout.menu(
            "WORLDCUE_MT_map_pages", text=f"Page {SHOWN.page + 1} of {len(SHOWN.plan.pages)}"
        )
    if tree := open_behaviour():
        button(layout, "open_behaviour", f"Leave {tree.name}", "BACK")
    else:
        line = layout.row(align=True)
        line.prop(interface(context), "map_groups", text="")
        line.prop(interface(context), "only_selected", text="", icon="RESTRICT_SELECT_OFF")
    button(layout, "arrange_map")


CLASSES = (*_CAUSES.values(), *_ACTIONS, WORLDCUE_MT_map_pages)


def register() -> None:
    bpy.types.NODE_MT_add.append(_add_menu)
    bpy.types.NODE_MT_editor_menus.append(_header)


def unregister() -> None:
    bpy.types.NODE_MT_add.remove(_add_menu)
    bpy.types.NODE_MT_editor_menus.remove(_header)
