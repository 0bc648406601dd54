"""Takes back what a failed or cancelled import has made."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID, Context


@contextmanager
def all_or_nothing(context: Context) -> Iterator[None]:
    """If the block fails, every data-block that it made goes, and the scene's settings return."""
    scene = context.scene
    assert scene is not None
    before = {block.session_uid for block in _blocks()}
    had_physics = scene.rigidbody_world is not None
    gravity = scene.use_gravity, scene.gravity[:]
    frames = scene.frame_start, scene.frame_end, scene.frame_current
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for block in _blocks() if block.session_uid not in before])
        if scene.rigidbody_world is not None and not had_physics:
            bpy.ops.rigidbody.world_remove()
        scene.use_gravity, scene.gravity = gravity
        scene.frame_start, scene.frame_end = frames[:2]
        if scene.frame_current != frames[2]:
            scene.frame_set(frames[2])
        raise


def _blocks() -> Iterator[ID]:
    for kind in bpy.data.bl_rna.properties:
        # A shape key goes with its mesh, and cannot be removed by itself.
        if kind.type == "COLLECTION" and kind.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, kind.identifier)
