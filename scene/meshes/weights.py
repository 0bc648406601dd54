"""Bone weights to and from vertex groups. Blender has no bulk access to either."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...world.space.meshes import Weights

_NUMBERED = re.compile(r"Bone (\d{1,4})", re.ASCII)


def build_groups(obj: Any, weights: Weights, bone_names: Sequence[str]) -> None:
    """Make a vertex group for each bone, named by its number if the skeleton is missing."""
    names = dict(enumerate(bone_names)) or {b: f"Bone {b}" for b in np.unique(weights.bones)}
    groups = {bone: obj.vertex_groups.new(name=name) for bone, name in names.items()}
    # Blender stops a weight at one. Only their ratios count, there as in OGRE.
    largest = np.ones(len(obj.data.vertices), np.float32)
    np.maximum.at(largest, weights.vertices, weights.amounts)
    weights = replace(weights, amounts=weights.amounts / largest[weights.vertices])
    order = np.lexsort((weights.amounts, weights.bones))
    changes = (np.diff(weights.bones[order]) != 0) | (np.diff(weights.amounts[order]) != 0)
    for rows in np.split(order, np.flatnonzero(changes) + 1) if len(order) else ():
        bone, amount = weights.bones[rows[0]], weights.amounts[rows[0]]
        groups[bone].add(weights.vertices[rows].tolist(), amount, "ADD")


def numbered_groups(obj: bpy.types.Object) -> dict[str, int]:
    found = (_NUMBERED.fullmatch(group.name) for group in obj.vertex_groups)
    return {match[0]: int(match[1]) for match in found if match}


def read_weights(obj: bpy.types.Object, data: bpy.types.Mesh, bones: Mapping[str, int]) -> Weights:
    """The weights in the groups that are named after `bones`."""
    numbers = {group.index: bones[group.name] for group in obj.vertex_groups if group.name in bones}
    rows = [
        (index, numbers[entry.group], entry.weight)
        for index, vertex in enumerate(data.vertices)
        for entry in vertex.groups
        if entry.group in numbers and entry.weight > 0
    ]
    vertices, owners, amounts = np.array(rows).reshape(-1, 3).T
    return Weights(vertices.astype(np.uint32), owners.astype(np.uint32), amounts.astype(np.float32))
