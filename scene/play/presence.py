"""Shows and hides objects as a run does."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from bpy.types import Object, ViewLayer

from ...engine.view import RunView
from ...world.logic.effects import Effect
from ...world.nodes import Presence, Role
from ..blender.journal import Journal
from ..blender.placings import IN_SCENE_COLLECTION, eye_path
from ..objects.visibility import HIDING, in_shown_collections, is_hidden_by_file
from ..stored.access import stored


class PresenceWriter:
    """What rules do goes through the journal's channels, and so into a bake.

    What is hidden only by the user's own settings is just kept out of the viewport while it runs.
    """

    def __init__(
        self, view: RunView, objects: list[Any], journal: Journal, layer: ViewLayer
    ) -> None:
        self.view, self.objects, self.journal, self.layer = view, objects, journal, layer
        self._present = np.ones(len(objects), bool)
        self._veiled: set[Object] = set()
        self._written_at = -1
        self._switched = view.program.changed(Effect.PRESENCE)

    def write(self) -> None:
        view, is_first = self.view, self._written_at < 0
        for node in np.flatnonzero(view.reshaped_at > self._written_at).tolist():
            if (obj := self.objects[node]) is None:
                continue
            is_present = bool(view.present[node])
            if self._present[node] != is_present:
                self._present[node] = is_present
                if is_first and not self._is_ruled(node):
                    self._veil(obj, True)
                else:
                    self._show(node, obj, is_present)
            elif is_first and is_present and self._began_hidden(node, obj):
                self._show(node, obj, True)  # by a rule of the first tick
            elif is_first and is_present and self._is_unseen(node, obj):
                self.journal.defer(partial(setattr, obj, "display_type", obj.display_type))
                obj.display_type = "WIRE"  # which a click still finds
            elif is_present and (node in view.blanked) != (obj in self._veiled):
                self._veil(obj, node in view.blanked)
        self._written_at = view.version

    def _is_unseen(self, node: int, obj: Object) -> bool:
        """Whether it is there, though without the faces that the viewport shows of it."""
        declared = self.view.program.nodes[node]
        is_bare = declared.role is Role.COLLIDER or declared.shape is None
        return is_bare and obj.hide_render and obj.type == "MESH" and obj.display_type != "WIRE"

    def _is_ruled(self, node: int) -> bool:
        """Whether it is Worldcue that hides it at the start, or may show it later."""
        return any(
            above in self._switched or stored(obj).node.presence != Presence.SHOWN.name
            for above in self.view.lineage(node)
            if (obj := self.objects[above]) is not None
        )

    def _veil(self, obj: Object, veiled: bool) -> None:
        """By the eye in the Outliner, which no render and no bake minds."""
        if obj in self._veiled:
            if not veiled:
                self._veiled.remove(obj)
                obj.hide_set(False, view_layer=self.layer)
        elif veiled and obj.visible_get(view_layer=self.layer):
            self._veiled.add(obj)
            self.journal.defer(partial(obj.hide_set, False, view_layer=self.layer))
            obj.hide_set(True, view_layer=self.layer)

    def _began_hidden(self, node: int, obj: Object) -> bool:
        """Only such an object is revealed against the user's own settings."""
        declared = self.view.program.nodes[node]
        is_away = declared.presence is not Presence.SHOWN or is_hidden_by_file(obj)
        return is_away and declared.role is not Role.COLLIDER

    @cached_property
    def _in_shown_collections(self) -> set[Object]:
        return in_shown_collections(self.layer)

    def _show(self, node: int, obj: Object, shown: bool) -> None:
        reveals = self._began_hidden(node, obj)
        for path in HIDING:
            channel = self.journal.channel(obj, path)
            channel.write(not shown or (channel.original and not reveals))
        if shown and obj in self._veiled:
            self._veil(obj, False)
        elif shown and reveals:
            # Neither of these can be keyed, so they hold for a whole bake.
            if obj not in self._in_shown_collections:
                self.journal.set_up(obj, IN_SCENE_COLLECTION, True)
            if obj.hide_get(view_layer=self.layer):
                self.journal.set_up(obj, eye_path(self.layer), False)
