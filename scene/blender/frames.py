"""Steps through a scene's frames for an export, and leaves the scene as it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context, Object, Scene


def go_to(scene: Scene, frame: float) -> None:
    scene.frame_set(int(frame // 1), subframe=frame % 1)


@contextmanager
def evaluating(context: Context, objects: Iterable[Object]) -> Iterator[None]:
    """Have Blender evaluate these objects, though they be disabled or outside the view layer."""
    scene, layer = context.scene, context.view_layer
    assert scene is not None and layer is not None
    frame, subframe = scene.frame_current, scene.frame_subframe
    layer.update()
    unseen = [obj for obj in objects if not obj.visible_get(view_layer=layer)]
    disabled = [obj for obj in unseen if obj.hide_viewport]
    # Going to another frame would lose what the user has moved but not yet keyed.
    posed = [(obj, _pose(obj)) for obj in scene.objects if obj.animation_data]
    home = bpy.data.collections.new("Worldcue")
    try:
        for obj in unseen:
            home.objects.link(obj)
        for obj in disabled:
            obj.hide_viewport = False
        scene.collection.children.link(home)
        layer.update()
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        for obj in disabled:
            obj.hide_viewport = True
        bpy.data.collections.remove(home)
        for obj, pose in posed:
            for name, value in pose.items():
                if getattr(obj, name)[:] != value:
                    setattr(obj, name, value)


def _pose(obj: Object) -> dict[str, tuple[float, ...]]:
    names = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
    return {name: getattr(obj, name)[:] for name in names}
