"""Where Blender 4.2 to 5.x differ."""

from importlib import import_module
from typing import Any, cast

import bpy
from bpy.types import ID, Action, FCurve

SLOTTED_ACTIONS = bpy.app.version >= (4, 4, 0)
# Since 4.5 a path property must say that it understands "//".
PATH_OPTIONS: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()
# The handlers for quitting, which writes a file for Recover Last Session. Blender 4 has none.
QUITTING = ("exit_pre",) if hasattr(bpy.app.handlers, "exit_pre") else ()


def audio_library() -> Any:
    """Blender's `aud`, or None in a build without it, such as Debian's."""
    try:
        return import_module("aud")
    except ImportError:
        return None


def action_curves(action: Action, block: ID | None = None) -> list[FCurve]:
    """The Action's F-curves: all of them, or those of the slot that suits `block`."""
    found = cast(Any, action)
    if not SLOTTED_ACTIONS:
        fits = block is None or found.id_root == block.id_type
        return list(found.fcurves) if fits else []
    bags = [bag for layer in found.layers for strip in layer.strips for bag in strip.channelbags]
    if block is not None:
        slot = _slot_for(action, block)
        bags = [bag for bag in bags if slot is not None and bag.slot_handle == slot.handle]
    return [curve for bag in bags for curve in bag.fcurves]


def _slot_for(action: Action, block: ID) -> Any:
    fitting = [s for s in action.slots if s.target_id_type in (block.id_type, "UNSPECIFIED")]
    animation = cast(Any, block).animation_data
    last = animation.last_slot_identifier if animation else ""
    fitting.sort(key=lambda slot: (slot.identifier != last, slot.name_display != block.name))
    return fitting[0] if fitting else None


def new_curve(action: Action, block: ID, data_path: str, index: int = 0) -> FCurve:
    """Add an F-curve to an Action that animates `block` alone."""
    found = cast(Any, action)
    if not SLOTTED_ACTIONS:
        found.id_root = block.id_type
        return cast(FCurve, found.fcurves.new(data_path, index=index))
    slot = found.slots[0] if found.slots else found.slots.new(block.id_type, block.name)
    layer = found.layers[0] if found.layers else found.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return cast(FCurve, strip.channelbag(slot, ensure=True).fcurves.new(data_path, index=index))


def assign_action(holder: Any, action: Action, block: ID) -> None:
    """Give `block`'s animation data, or one of its NLA strips, an Action and the right slot."""
    holder.action = action
    if SLOTTED_ACTIONS and holder.action_slot is None:
        holder.action_slot = _slot_for(action, block)
