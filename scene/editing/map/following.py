"""Keeps the map, the logic, the lists and the selection in step, while an editor shows the map."""

from collections import deque
from typing import Any

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Object

from ....world.diagnostics import Report
from ...logic.items import ItemRef, is_holder
from ...stored.interface import interface
from ..inventory import SECTIONS, Inventory, edited, is_frozen
from ..selection import activate, active_item, is_left_out_by_selection
from .areas import bring_into_view, map_areas
from .plan import Plan, plan_map, with_room
from .tree import build, item_nodes, made_map, note_moves, place_of, take_edits

_INTERVAL = 0.1  # seconds


class _Shown:
    found: Inventory | None = None
    options: object = None
    plan: Plan | None = None
    page = 0
    only: frozenset[str] = frozenset()  # the selection, unless that was made on the map
    objects: frozenset[str] = frozenset()
    nodes: tuple[str, frozenset[str]] = ("", frozenset())  # the active one and the selected
    actives: dict[str, str] = {}  # by section
    view: object = None
    framings = 0  # still to do, since Blender knows a node's size only once it has drawn it
    opened = ("", 0.0)

    def __init__(self) -> None:
        self.openings = deque[tuple[str, float]](maxlen=4)
        self.refusals = Report()


SHOWN = _Shown()


def turn_to(page: int) -> None:
    SHOWN.page, SHOWN.found = page, None


def arrange_again(tree: Any) -> None:
    """Forget what the user has moved of all that is shown."""
    note_moves(tree)
    for name in [getattr(node, "planned_as", node.label) for node in tree.nodes]:
        if name in tree.places:
            tree.places.remove(tree.places.find(name))
    SHOWN.found = SHOWN.view = None


def tree_changed(tree: Any) -> None:
    """Blender calls this within the operator that changed it, so both are one undo step.

    It does so too as files and add-ons come and go, when the tree can look emptied.
    """
    if SHOWN.plan is not None and take_edits(bpy.context, tree, SHOWN.refusals):
        SHOWN.nodes = _selected_nodes(tree)


def _selected_nodes(tree: Any) -> tuple[str, frozenset[str]]:
    selected = frozenset(node.key for node in item_nodes(tree) if node.select)
    return getattr(tree.nodes.active, "key", ""), selected


def _opened(context: Any, tree: Any) -> tuple[str, float]:
    """The node that shows its fields, and its height as it was drawn.

    It follows late, or the press that begins a drag would move the nodes from under the pointer.
    """
    node, scale = tree.nodes.active, context.preferences.system.ui_scale or 1.0
    is_open = hasattr(node, "planned_as") and node.select
    SHOWN.openings.append(
        (node.planned_as, round(node.dimensions.y / scale)) if is_open else ("", 0)
    )
    if len(set(SHOWN.openings)) == 1:
        SHOWN.opened = SHOWN.openings[0]
    return SHOWN.opened


def _active_items(context: Any) -> dict[str, str]:
    return {s: ref.key for s in SECTIONS if (ref := active_item(context, s))}


def _selected_objects(context: Any) -> frozenset[str]:
    return frozenset(obj.name for obj in context.view_layer.objects.selected)


def refresh(context: Any) -> None:
    tree, found, chosen = made_map(), edited(context.scene), interface(context)
    focus: set[ItemRef] = set()
    active = None
    objects, actives = _selected_objects(context), _active_items(context)
    picks_objects = objects != SHOWN.objects
    if SHOWN.view and not picks_objects and _selected_nodes(tree) != SHOWN.nodes:
        _select_objects(context, found, *_selected_nodes(tree))
    elif picks_objects:
        SHOWN.only = objects
        focus = {ref for ref in found.by_key.values() if ref.owner.name in objects}
    elif SHOWN.view and (new := set(actives.values()) - set(SHOWN.actives.values())):
        focus = {active := found.by_key[min(new)]}
    only = SHOWN.only if chosen.only_selected and not found.behaviour else None
    options, opened = (chosen.map_groups, only), _opened(context, tree)
    is_stale = found is not SHOWN.found or (options, opened) != SHOWN.options
    if note_moves(tree) or focus or is_stale:
        SHOWN.plan = plan_map(found, chosen.map_groups == "FOLDER", only, SHOWN.page, focus)
        SHOWN.found, SHOWN.options, SHOWN.page = found, (options, opened), SHOWN.plan.page
        build(tree, with_room(SHOWN.plan, *opened))
        for _, area in map_areas(context):
            area.tag_redraw()
    if focus or picks_objects:
        keys = {ref.key for ref in focus}
        for node in item_nodes(tree):
            node.select = node.planned_as in keys
        if active:
            tree.nodes.active = next(
                (n for n in item_nodes(tree) if n.planned_as == active.key), None
            )
    view = (
        options,
        SHOWN.page,
        context.scene.name,
        found.behaviour and found.behaviour.name,
        bool(found.kinds),
    )
    SHOWN.framings, SHOWN.view = max(SHOWN.framings - 1, 2 * (view != SHOWN.view)), view
    SHOWN.nodes, SHOWN.objects = _selected_nodes(tree), _selected_objects(context)
    SHOWN.actives = _active_items(context)


def _select_objects(context: Any, found: Inventory, active: str, selected: frozenset[str]) -> None:
    layer = context.view_layer
    refs = [found.by_key[key] for key in selected if key in found.by_key]
    owners = {r.owner for r in refs if isinstance(r.owner, Object) and not is_holder(r.owner)}
    owners = {obj for obj in owners if obj.name in layer.objects and context.mode == "OBJECT"}
    for obj in {*layer.objects.selected} ^ owners if owners else ():
        obj.select_set(obj in owners)
    if active in selected and (ref := found.by_key.get(active)):
        if found.behaviour or not is_left_out_by_selection(context, ref):
            activate(context, ref)
        if ref.owner in owners:
            layer.objects.active = ref.owner
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def _follow() -> float | None:
    context: Any = bpy.context
    areas = list(map_areas(context))
    if not areas:
        return None
    window = areas[0][0]
    is_dragging = any(
        op.bl_idname.startswith(("NODE_", "TRANSFORM_")) for op in window.modal_operators
    )
    if is_frozen():
        SHOWN.found = None  # so that the lights go out afterwards
        for _, area in areas:
            area.tag_redraw()
    elif not is_dragging:
        with context.temp_override(window=window):
            if SHOWN.framings:
                _show_all(context)
            refresh(context)
            _tell_refusals(context)
    return _INTERVAL


def _show_all(context: Any) -> None:
    scale = context.preferences.system.ui_scale
    tops = [(place_of(node), node.dimensions / scale) for node in item_nodes(made_map())]
    corners = [c for top, size in tops for c in (top, (top.x + size.x, top.y - size.y))]
    bring_into_view(context, np.array(corners or [(0, 0)]))


def _tell_refusals(context: Any) -> None:
    if said := [found.message for found in SHOWN.refusals.diagnostics]:
        SHOWN.refusals = Report()
        context.window_manager.popup_menu(
            lambda menu, _: menu.layout.label(text=said[0]), title="Not Changed", icon="INFO"
        )


def keep_following() -> None:
    if not bpy.app.timers.is_registered(_follow):
        bpy.app.timers.register(_follow)


@persistent  # type: ignore[untyped-decorator]
def stop_following(*_arguments: Any) -> None:
    if bpy.app.timers.is_registered(_follow):
        bpy.app.timers.unregister(_follow)
    vars(SHOWN).clear()
    vars(SHOWN).update(vars(_Shown()))
