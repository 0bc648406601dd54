"""One item, as the sidebar and the logic map both draw it."""

from typing import Any

from ..scene.editing.inventory import Inventory
from ..scene.editing.sentences import Narrator
from ..scene.logic.items import ItemRef, is_local
from ..scene.play.current import CURRENT
from ..world.logic.behaviours import Behaviour
from ..world.logic.rules import Receiver, Rule
from ..world.logic.screen import Setting
from ..world.logic.terms import KINDS
from .drawing import draw_problems, paragraph, sentence
from .item_editor import ItemEditor
from .use_editor import UseEditor


def item_state(found: Inventory, ref: ItemRef) -> str:
    """In the current run, or for a rule as it was when the last run stopped."""
    if CURRENT.playing is not None:
        return CURRENT.playing.state_of(ref, found)
    return CURRENT.last.states.get((ref.owner.name, ref.uid), "") if CURRENT.last else ""


def draw_summary(
    context: Any, layout: Any, found: Inventory, ref: ItemRef, width: float = 0
) -> None:
    """`width` is a node's, in pixels."""
    paragraph(context, layout, Narrator(found).about(ref), width=width)
    if state := item_state(found, ref):
        paragraph(context, layout, sentence(state), "TIME", width)
    draw_problems(context, layout, found.problems.get(ref, ()), width=width)


def draw_editor(
    context: Any, layout: Any, found: Inventory, ref: ItemRef, width: float = 0
) -> None:
    item, kind = ref.get(), found.kinds[ref]
    if CURRENT.playing is not None or not all(row.kind in KINDS for row in item.terms):
        return
    if not is_local(ref.owner):
        text = "It is linked from another file, and is edited there."
        paragraph(context, layout, text, "LINKED", width)
        return
    if kind is Behaviour:
        UseEditor(context, found, ref).draw(layout)
        return
    line = layout.row(align=True)
    if kind is Rule:
        line.prop(item, "title", text="", placeholder="Title")
    elif not issubclass(kind, Receiver | Setting):
        line.prop(item, "name", text="")
    if not found.behaviour:
        line.prop(item, "folder", text="", placeholder="Folder", icon="FILE_FOLDER")
    ItemEditor(context, found, ref).draw(layout)
