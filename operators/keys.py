"""From Blender's key events to the names that rules use."""

from typing import Any

from bpy import props
from bpy.types import Event

from ..scene.editing.terms import Editor
from ..world.diagnostics import Report
from ..world.logic.keys import is_key, key_name
from .addressing import AddressesItem
from .reporting import PASSING
from .terms import TermOperator


def names_of(event: Event) -> list[str]:
    """What a key press may be called, the best first: Shift+1 is "!", and then "1".

    runtime/page.js takes a browser's key events in the same order.
    """
    typed = event.unicode if event.unicode.isprintable() else ""
    spellings = (event.type,) if event.type.startswith("NUMPAD") else (typed, event.type)
    return [key_name(spelling) for spelling in spellings if is_key(spelling)]


class TakeKey(AddressesItem, TermOperator):
    """Choose the key by pressing it"""

    bl_idname, bl_label = "worldcue.take_key", "Take Key"

    key: props.StringProperty(default="SPACE", options=PASSING)

    def invoke(self, context: Any, event: Event) -> set[Any]:
        context.window_manager.modal_handler_add(self)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        if event.value != "PRESS":
            return {"PASS_THROUGH"} if event.type.startswith("TIMER") else {"RUNNING_MODAL"}
        names = names_of(event)
        if event.type in ("ESC", "LEFTMOUSE", "RIGHTMOUSE") or not names:
            context.area.tag_redraw()
            return {"CANCELLED"}
        # A French keyboard types "&" with the key that every keyboard knows as 1.
        self.key = next(filter(str.isdigit, names), names[0])
        return self.execute(context)

    def edit(self, context: Any, editor: Editor, report: Report) -> None:
        editor.set_field(self.index, "key", self.key)


CLASSES = (TakeKey,)
