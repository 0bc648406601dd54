"""Copies of a set of objects, which point at each other where the originals did."""

from collections.abc import Iterator, Mapping
from typing import Any

from bpy.types import Collection, Object
from mathutils import Matrix

from ..logic.term_rows import writing
from ..stored.access import stored
from ..stored.links import object_links


def point_at_twins(copy: Any, twins: Mapping[Any, Any]) -> None:
    """`twins` has the copy of each original object or collection."""
    if copy.parent in twins:
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent = twins[copy.parent]
        copy.matrix_parent_inverse = inverse
    links = [(row, field) for row, field, _ in object_links(copy)]
    links += [(item.terms[0], "each") for item in stored(copy).logic]
    links += [
        (user, field.identifier)
        for user in _users(copy)
        for field in user.bl_rna.properties
        if field.type == "POINTER" and not field.is_readonly
    ]
    with writing():
        for user, name in links:
            if isinstance(old := getattr(user, name), Object | Collection) and old in twins:
                setattr(user, name, twins[old])


def _users(obj: Any) -> Iterator[Any]:
    bones = obj.pose.bones if obj.pose else ()
    constraints = [*obj.constraints, *(found for bone in bones for found in bone.constraints)]
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    yield from (*obj.modifiers, *constraints, *filter(None, [obj.rigid_body_constraint]))
    yield from (target for found in constraints for target in getattr(found, "targets", ()))
    yield from (t for curve in drivers for given in curve.driver.variables for t in given.targets)


def stand_on(instancer: Any, twins: Mapping[Any, Any]) -> None:
    """Make the copies of a collection's objects children of its instance, where that shows them."""
    offset = Matrix.Translation(-instancer.instance_collection.instance_offset)
    for original, copy in twins.items():
        if isinstance(copy, Object) and original.parent not in twins:
            above = original.matrix_world @ original.matrix_basis.inverted_safe()
            copy.parent, copy.parent_type = instancer, "OBJECT"
            copy.matrix_parent_inverse = offset @ above if original.parent else offset
