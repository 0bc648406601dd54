"""The version of what Worldcue stores in a .blend, and the steps that bring older data up to it.

Each data-block has a version of its own, since blocks are appended from file to file. A linked
block is never changed, so the code that reads a block must still understand its older forms.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .access import Block, stored
from .links import remember_names
from .trees import all_behaviours

# 1: the first release.
# 2: adds bake records on each data-block, anchors, `has_blender_physics`, `time_step`, behaviours,
#    folders, `keeper`, and a word beside each pointer.
FORMAT_VERSION = 2


def _guard_against_deleting(block: Block) -> None:
    if isinstance(block, bpy.types.Object) and stored(block).logic:
        stored(block).keeper = block
        remember_names(block)


# By the version that each leads to; one that only adds properties needs none. A block that was
# never stamped counts as version 1, so a step must leave alone what is already in the new form.
# Bakes of version 1 are completed by `bake.upgrade` instead, since that needs a whole scene.
STEPS: dict[int, Callable[[Block], None]] = {2: _guard_against_deleting}


def migrate(block: Block) -> None:
    """Bring a block up to `FORMAT_VERSION`, unless it is linked or from a newer Worldcue."""
    if block.library is not None or block.override_library is not None:
        return
    group = stored(block)
    for version in range(max(group.version, 1) + 1, FORMAT_VERSION + 1):
        if version in STEPS:
            STEPS[version](block)
        group.version = version


def _blocks_with_stored_data() -> Iterator[Block]:
    data = bpy.data
    blocks: Iterator[Block] = chain(
        data.scenes, data.collections, data.objects, data.meshes, data.materials, all_behaviours()
    )
    return (block for block in blocks if block.is_property_set("worldcue"))


def migrate_file() -> None:
    for block in list(_blocks_with_stored_data()):
        migrate(block)


class _Migrated:
    object_count = 0


@persistent  # type: ignore[untyped-decorator]
def _after_reading(*_arguments: Any) -> None:
    migrate_file()
    _Migrated.object_count = len(bpy.data.objects)


@persistent  # type: ignore[untyped-decorator]
def _after_update(*_arguments: Any) -> None:
    if len(bpy.data.objects) != _Migrated.object_count:
        _after_reading()


def _handlers() -> list[tuple[list[Any], Any]]:
    """Blender 4.2 does not announce an append, so there a change in the object count stands in."""
    handlers: Any = bpy.app.handlers
    if hasattr(handlers, "blend_import_post"):
        return [(handlers.load_post, _after_reading), (handlers.blend_import_post, _after_reading)]
    return [(handlers.load_post, _after_reading), (handlers.depsgraph_update_post, _after_update)]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.insert(0, handler)  # before those that read stored data
    # For the file that is open when the add-on is enabled, which `register` may not look at.
    # Without a window no timer runs, and one that is left over crashes Blender 4.2 at exit.
    if not bpy.app.background:
        bpy.app.timers.register(migrate_file)


def unregister() -> None:
    for handlers, handler in _handlers():
        handlers.remove(handler)
    if bpy.app.timers.is_registered(migrate_file):
        bpy.app.timers.unregister(migrate_file)
