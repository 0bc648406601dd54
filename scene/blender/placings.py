"""Two things that show or hide an object and are no properties of it, under paths as if they were.

They are those of the current scene. A path here raises ValueError where it does not apply.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.types import ViewLayer

IN_SCENE_COLLECTION = "+in the scene's collection"
_EYE = "+hidden in "  # and a view layer's name


def eye_path(layer: ViewLayer) -> str:
    return _EYE + layer.name


def resolve_placing(obj: Any, path: str) -> tuple[bool, Callable[[bool], None]]:
    """The value, and a function that sets it."""
    scene: Any = bpy.context.scene
    if path == IN_SCENE_COLLECTION:
        return scene.collection in obj.users_collection, partial(_link, obj, scene.collection)
    layer = scene.view_layers.get(path.removeprefix(_EYE)) if path.startswith(_EYE) else None
    if layer is None or obj not in layer.objects.values():
        raise ValueError(path)
    return obj.hide_get(view_layer=layer), partial(obj.hide_set, view_layer=layer)


def _link(obj: Any, home: Any, is_wanted: bool) -> None:
    is_linked = home in obj.users_collection
    if is_wanted and not is_linked:
        home.objects.link(obj)
    # An object whose only place in the scene this has become must stay.
    elif is_linked and not is_wanted and set(obj.users_collection) & set(home.children_recursive):
        home.objects.unlink(obj)
