"""Linked duplicates for the copies that `Spawn` draws on."""

from functools import partial
from typing import Any

from bpy.types import Scene
from mathutils import Matrix

from ....world.diagnostics import InputError, Location
from ....world.logic.actions import Animate
from ....world.nodes import Presence, Role
from ....world.program import Program
from ...bake.removal import unbaked_copy
from ...blender.journal import Journal
from ...exchange.instances import forget_logic
from ...objects.twins import point_at_twins
from ...stored.access import stored

MAX_SPAWNED = 5000  # objects. Blender takes longer over each than over the one before

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")


def duplicate(obj: Any, name: str, journal: Journal) -> Any:
    """Without logic, and not yet in the scene. It shares its data."""
    journal.created.append(copy := unbaked_copy(obj))
    copy.name = name
    forget_logic(copy)
    if copy.rigid_body is not None:
        copy.rigid_body.kinematic = True
    if copy.rigid_body_constraint is not None:
        copy.rigid_body_constraint.enabled = False
    return copy


def put_on(copy: Any, parent: Any) -> None:
    """Exactly where the parent is, or the origin, with no motion of its own."""
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.parent_type = parent, "OBJECT"
    for name in _DELTAS:
        setattr(copy, name, copy.bl_rna.properties[name].default_array)
    copy.matrix_basis = copy.matrix_parent_inverse = Matrix.Identity(4)


def add_copies(program: Program, objects: list[Any], scene: Scene, journal: Journal) -> None:
    """Fill in the objects of the copies' nodes."""
    if len(program.originals) > MAX_SPAWNED:
        largest = max(program.pools.items(), key=lambda pool: sum(len(c.nodes) for c in pool[1]))
        message = f"the pools of Spawn hold more than {MAX_SPAWNED:,} objects; make them smaller"
        raise InputError(message, Location(program.nodes[largest[0]].name))
    animated = {entry.node for entry in program.actions if isinstance(entry.term, Animate)}
    for entry in (entry for pool in program.pools.values() for entry in pool):
        twins: dict[Any, Any] = {}
        for node in entry.nodes:
            if (original := objects[program.originals[node]]) is None:
                continue
            copy = objects[node] = twins[original] = duplicate(
                original, program.nodes[node].name, journal
            )
            if program.nodes[node].role is not Role.COLLIDER:  # the run decides whether it is seen
                copy.hide_viewport = copy.hide_render = False
            if node in animated and getattr(copy.data, "shape_keys", None):
                journal.created.append(data := unbaked_copy(copy.data))
                copy.data = data
            scene.collection.objects.link(copy)
            journal.defer(partial(scene.collection.objects.unlink, copy))
        for copy in twins.values():
            point_at_twins(copy, twins)
        if (root := objects[entry.nodes[0]]) is not None:
            put_on(root, None)
            stored(root).node.presence = Presence.SPARE.name
