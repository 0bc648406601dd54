"""A copy of the scene in which Blender works out every object as a render would have it."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object, Scene

from ...blender.compat import action_curves
from ...blender.journal import Journal
from ...exchange.tracks import playing
from ..scratch.scene import ScratchScene

# The viewport's settings that have a twin for renders.
_RENDER_SETTINGS = {
    "show_viewport": "show_render",
    "levels": "render_levels",
    "steps": "render_steps",
    "resolution": "render_resolution",
    "viewport_resolution": "resolution",
    "resolution_u": "render_resolution_u",
    "child_percent": "rendered_child_count",
    "display_step": "render_step",
}


class SceneCopy:
    """Changing its frame leaves the user's objects as they are."""

    def __init__(self, scratch: ScratchScene, scene: Scene, objects: Iterable[Object]) -> None:
        self._journal = scratch.journal
        self.scene: Any = scratch.keep(scene.copy())
        if self.scene.rigidbody_world is not None:
            self.scene.rigidbody_world.enabled = False
        render = self.scene.render
        render.simplify_subdivision = render.simplify_subdivision_render
        self.layer = self.scene.view_layers.new("Worldcue")  # which hides nothing
        for other in [layer for layer in self.scene.view_layers if layer != self.layer]:
            self.scene.view_layers.remove(other)
        self.layer.update()
        self._objects, shown = list(objects), self.layer.objects
        visible = {obj for obj in shown if obj.visible_get(view_layer=self.layer)}
        there = visible | set(self.scene.collection.objects)
        for obj in self._objects:
            if obj not in there:
                self.scene.collection.objects.link(obj)
            if obj.hide_viewport:
                self._journal.set(obj, "hide_viewport", False)

    def update(self) -> Any:
        """The dependency graph, up to date."""
        self.layer.update()
        return self.layer.depsgraph

    def as_rendered(self) -> None:
        """From now on, keys hide nothing, and modifiers have their render settings."""
        for obj in self._objects:
            animation: Any = obj.animation_data
            curves = [curve for action, _ in playing(obj) for curve in action_curves(action, obj)]
            for curve in (*curves, *(animation.drivers if animation else ())):
                if curve.data_path == "hide_viewport":
                    _set(self._journal, curve, "mute", True)
                    self._journal.set(obj, "hide_viewport", False)
            particles = [system.settings for system in obj.particle_systems]
            for settings in particles:
                _set(self._journal, settings, "display_percentage", 100)
                _set(self._journal, settings, "display_method", "RENDER")
            for struct in (*obj.modifiers, obj.data, *particles):
                for shown, rendered in _RENDER_SETTINGS.items():
                    value = getattr(struct, rendered, None)
                    # A curve's render resolution of 0 means the viewport's.
                    if hasattr(struct, shown) and (value or (value == 0 and struct != obj.data)):
                        _set(self._journal, struct, shown, value)


def _set(journal: Journal, struct: Any, name: str, value: Any) -> None:
    if (before := getattr(struct, name)) != value:
        journal.defer(lambda: setattr(struct, name, before))
        setattr(struct, name, value)
