"""Sets the delta transforms of many objects at once, and spares Blender a copy of each.

Blender copies the whole of an object that it is told has changed, stored logic included. It copies
nothing when it merely passes on a change from upstream. So the values go unannounced to both the
objects and their evaluated copies, and Blender is told only of one helper, on which a disabled
constraint makes them all depend. It then works out their matrices, and whatever follows from those.
"""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Constraint, Object

from ....engine.view import Numbers
from ....world.space.transforms import Array
from ...blender.journal import Journal

_NAME = "Worldcue Play"
_SMALLEST_SHARE = 0.25  # all of them are evaluated again, so fewer are quicker one by one


def is_local(obj: Object) -> bool:
    """`foreach_set` passes over an object that cannot be edited, and gives the next its values."""
    return obj.library is None and obj.override_library is None


class DeltaBatch:
    """`objects` has each node's object, or None where it is to be left out."""

    def __init__(self, objects: list[Object | None], journal: Journal) -> None:
        # Blender evaluates only the second. A write through that one would have it copied.
        self._members: Any = bpy.data.collections.new(_NAME)
        self._evaluated: Any = bpy.data.collections.new(_NAME)
        self._helper: Any = bpy.data.objects.new(_NAME, None)
        journal.created += [self._helper, self._members, self._evaluated]
        # None is in a scene. This gives the collection an evaluated copy, and shows nothing.
        self._helper["members"], self._evaluated.hide_viewport = self._evaluated, True
        self._rows, self._count = np.full(len(objects), -1), 0
        for node, obj in enumerate(objects):
            if obj is not None and is_local(obj):
                self._rows[node], self._count = self._count, self._count + 1
                self._members.objects.link(obj)
                self._evaluated.objects.link(obj)
                self._tie(obj, journal)

    def _tie(self, obj: Any, journal: Journal) -> None:
        active = obj.constraints.active
        tie = obj.constraints.new("COPY_LOCATION")
        journal.defer(partial(_untie, obj, tie, active))
        tie.name, tie.target, tie.enabled = _NAME, self._helper, False
        tie.show_expanded = False  # or the viewport draws a line to its target

    def write(self, path: str, nodes: Numbers, values: Array) -> Numbers:
        """Returns the places in `nodes` of those that it has left to the caller."""
        rows = self._rows[nodes]
        taken = rows >= 0
        members = self._members
        if taken.sum() <= _SMALLEST_SHARE * self._count or len(members.objects) != self._count:
            return np.arange(len(nodes))
        table = np.empty((self._count, values.shape[1]), np.float32)
        members.objects.foreach_get(path, table.ravel())
        table[rows[taken]] = values[taken]
        layers = (layer for scene in bpy.data.scenes for layer in scene.view_layers)
        copies = (self._evaluated.evaluated_get(one.depsgraph) for one in layers if one.depsgraph)
        for collection in (members, *(copy for copy in copies if copy.is_evaluated)):
            collection.objects.foreach_set(path, table.ravel())
        self._helper.update_tag(refresh={"OBJECT"})
        return np.flatnonzero(~taken)


def _untie(obj: Any, tie: Constraint, active: Constraint | None) -> None:
    obj.constraints.remove(tie)
    obj.constraints.active = active
