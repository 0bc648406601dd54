"""Completes the records of bakes that the first release stored.

It kept the records of materials and lights on the scene, and neither marked what it made nor noted
what it left.
"""

import json
import math
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

from ..blender.compat import action_curves
from ..blender.journal import Channel
from .edits import copies
from .fingerprints import fingerprint
from .records import (
    A_MADE_BLOCK,
    KEYED,
    MADE,
    add_record,
    is_linked,
    made_for,
    made_record,
    original_of,
    record_change,
    records,
    used_by,
)
from .stretch_keys import stretch_keys
from .strips import TRACK_NAME, strips_of

_BAKE_ID = "first release"
_VIEW, _COPY, _ACTION = "Worldcue View", " (changed by Worldcue)", " Bake"  # in its names
_LEFT = {  # by the end of the path
    "kinematic": "true",
    "mute": "true",
    "action": "null",
    "link": '"OBJECT"',
    "rotation_mode": '"QUATERNION"',
    **dict.fromkeys(("data", "material", "camera"), A_MADE_BLOCK),
}


def upgrade_bakes() -> None:
    for scene in bpy.data.scenes:
        holders = (scene, *scene.objects)
        if any(not entry.bake_id for holder in holders for entry in records(holder)):
            _upgrade(scene)


def _upgrade(scene: Any) -> None:
    listed = set(made_for(scene))
    sources: dict[Any, Any] = {}
    for holder in (scene, *scene.objects):
        old = [entry for entry in records(holder) if not entry.bake_id]
        for entry in old:
            entry.bake_id = _BAKE_ID
            entry.baked = _value_left(holder, entry.path, listed) if entry.path else ""
        sources |= dict(copies(holder, old))
    _hand_to_blocks(scene)
    for block in dict.fromkeys((*used_by(scene.objects), *listed)):
        if isinstance(block, bpy.types.Action):
            _mark_action(block)
        elif not made_record(block):
            _record_keys(block, sources.get(block))
            if block in listed or (block in sources and _looks_made(block)):
                _mark(block, sources.get(block))


def _value_left(holder: Any, path: str, listed: set[Any]) -> str:
    if path == "frame_end":
        ends = (b.frame_range[1] for b in listed if isinstance(b, bpy.types.Action))
        return json.dumps(math.ceil(max(ends, default=0) - 1e-4))
    converted = any(entry.path == "rotation_mode" for entry in records(holder))
    if converted and path in ("rotation_axis_angle", "rotation_quaternion"):
        return json.dumps(holder.path_resolve(path)[:])
    return _LEFT.get(path.rpartition(".")[2], KEYED)


def _hand_to_blocks(scene: Any) -> None:
    for index, entry in reversed(list(enumerate(records(scene)))):
        block, path = entry.block, entry.path
        if block and path and not is_linked(block):
            if not any(other.path == path for other in records(block)):
                record_change(scene, _BAKE_ID, block, path, original_of(entry), entry.baked)
            records(scene).remove(index)


def _record_keys(block: Any, source: Any) -> None:
    """Of a copy, or a block that was appended, for which no first values are stored."""
    known = {entry.path for entry in records(block)}
    for found in strips_of(block):
        action = found.strip.action
        if not (found.strip.name.startswith(TRACK_NAME) and _ACTION in action.name):
            continue
        _mark_action(action)
        firsts: dict[str, list[float]] = {}
        for curve in action_curves(action):
            first = curve.evaluate(action.frame_range[0])
            firsts.setdefault(found.prefix + curve.data_path, []).append(first)
        for path in [path for path in firsts if path not in known]:
            value: Any = firsts[path] if len(firsts[path]) > 1 else firsts[path][0]
            if source is not None:
                value = 0.0  # for a key that resizes, which the source does not have
                with suppress(ValueError):
                    value = Channel(source, path).value
            add_record(block, _BAKE_ID, path=path, original=json.dumps(value), baked=KEYED)


def _looks_made(block: Any) -> bool:
    return bool(_COPY in block.name or stretch_keys(block) or records(block))


def _mark(block: Any, source: Any) -> None:
    """A copy gets no fingerprint, and so counts as edited if it differs from its source."""
    is_camera = isinstance(block, Object | bpy.types.Camera)
    is_plain = isinstance(block, bpy.types.Material) and source is None
    is_plain = is_plain and len(block.node_tree.nodes) == 2
    baked = fingerprint(block) if is_camera or is_plain else ""
    add_record(block, _BAKE_ID, path=MADE, original=_VIEW if is_camera else block.name, baked=baked)


def _mark_action(action: Any) -> None:
    """Keys of the bake's kind, under a name of its kind, count as unedited."""
    if made_record(action):
        return
    is_plain = _ACTION in action.name and not any(
        curve.modifiers
        or any(point.interpolation not in ("LINEAR", "CONSTANT") for point in curve.keyframe_points)
        for curve in action_curves(action)
    )
    baked = fingerprint(action) if is_plain else ""
    add_record(action, _BAKE_ID, path=MADE, original=action.name, baked=baked)
