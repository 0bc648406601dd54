"""Shows a run's sizes, colours and materials.

An object that is resized gets a copy of its mesh. One whose material or light is shared, or whose
material needs more nodes, gets a copy of that, and so do geometry nodes that set a material. The
copies last as long as the run or its bake.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...engine.view import RunView
from ...world.logic.actions import Change, Paint, Quality
from ...world.program import Look, Program
from ...world.space.meshes import Material as PlainMaterial
from ..bake.records import is_linked, made_for, made_record
from ..bake.removal import unbaked_copy
from ..bake.shader_edits import add_replacement
from ..bake.stretch_keys import REACH, add_stretch_keys
from ..blender.journal import Journal
from ..looks.geometry_nodes import node_materials
from ..looks.sockets import COLOR, GLOW_COLOR, Aspect
from ..looks.writing import ShaderWriter, needs_new_nodes
from ..meshes.materials import build_material, has_nodes, read_material
from .poses import scaled_for_size


class LookWriter:
    def __init__(self, view: RunView, objects: list[Any], journal: Journal) -> None:
        self.view, self.objects, self.journal = view, objects, journal
        self._stretch = np.ones((len(objects), 3))
        self._written_at = -1
        self._written: dict[int, Look] = {}
        self._copied: set[Object] = set()
        self._resized: set[Object] = set()
        self._materials: dict[Object, list[ShaderWriter]] = {}
        self._scaled = scaled_for_size(view, objects)
        self._aspects = _changed_aspects(view.program)

    def write(self) -> None:
        view, version = self.view, self.view.version
        for node in np.flatnonzero(view.reshaped_at > self._written_at).tolist():
            if (obj := self.objects[node]) is not None:
                self._resize(node, obj)
        self._written_at = version
        if view.looks != self._written:
            for node in view.looks.keys() | self._written.keys():
                look = view.looks.get(node)
                if look != self._written.get(node) and self.objects[node] is not None:
                    self._restyle(node, self.objects[node], look or view.program.looks[node])
            self._written = dict(view.looks)

    def _own_data(self, obj: Any) -> Any:
        if obj not in self._copied:
            self._copied.add(obj)
            self.journal.created.append(copy := unbaked_copy(obj.data))
            self.journal.set_up(obj, "data", copy)
        return obj.data

    def _resize(self, node: int, obj: Any) -> None:
        """By shape keys, which leave the children alone and can be keyed."""
        stretch = self.view.stretch[node]
        if obj.type != "MESH" or (stretch == self._stretch[node]).all():
            return
        self._stretch[node] = stretch
        if node in self._scaled:
            return
        mesh = self._own_data(obj)
        if obj not in self._resized:
            self._resized.add(obj)
            add_stretch_keys(obj)
        for key, factor in zip(mesh.shape_keys.key_blocks[-3:], stretch.tolist(), strict=True):
            self.journal.set(mesh.shape_keys, key.path_from_id("value"), (factor - 1) / REACH)

    def _restyle(self, node: int, obj: Any, look: Look) -> None:
        if obj.type == "LIGHT":
            light = obj.data if _is_private(obj.data) else self._own_data(obj)
            self.journal.set(light, "color", look.color)
            self.journal.set(obj.data, "energy", look.power)
        elif hasattr(obj.data, "materials") and obj.library is None:  # or its slots are locked
            if obj not in self._materials:
                first, owned = self.view.program.looks[node], self._own_materials(obj)
                self._materials[obj] = [ShaderWriter(m, first, self.journal) for m in owned]
            for writer in self._materials[obj]:
                writer.write(look)

    def _own_materials(self, obj: Any) -> list[Material]:
        if not obj.material_slots:
            data = self._own_data(obj) if is_linked(obj.data) else obj.data
            data.materials.append(None)
            self.journal.defer(data.materials.clear)
        slots = range(len(obj.material_slots))
        owned = [self._own_material(obj, index) for index in slots]
        for modifier, materials in node_materials(obj).items():
            self.journal.created.append(tree := unbaked_copy(modifier.node_group))
            tree.name = f"{obj.name} (changed by Worldcue)"
            for material in materials:
                owned.append(self._copy(obj, material))
                add_replacement(tree, material, owned[-1])
            self.journal.set_up(obj, modifier.path_from_id("node_group"), tree)
        return list(dict.fromkeys(owned))

    def _own_material(self, obj: Any, index: int) -> Material:
        slot = obj.material_slots[index]
        material: Material | None = slot.material
        if (
            material is not None
            and not needs_new_nodes(material, self._aspects)
            and _is_private(material)
            and (slot.link == "OBJECT" or _is_private(obj.data))
        ):
            return material
        copy = self._copy(obj, material)
        self.journal.set_up(obj, f"material_slots[{index}].link", "OBJECT")
        self.journal.set_up(obj, f"material_slots[{index}].material", copy)
        return copy

    def _copy(self, obj: Object, material: Material | None) -> Material:
        if material is None:
            copy = build_material(PlainMaterial("Material"))
        elif needs_new_nodes(material, self._aspects) and not has_nodes(material):
            copy = build_material(read_material(material))
        else:
            copy = unbaked_copy(material)
        copy.name = f"{obj.name} (changed by Worldcue)"
        self.journal.created.append(copy)
        return copy


def _changed_aspects(program: Program) -> set[Aspect]:
    """Known beforehand, since a material cannot give way to a copy once it has been keyed."""
    aspects: set[Aspect] = set()
    for term in program.terms():
        if isinstance(term, Paint):
            aspects |= {COLOR, GLOW_COLOR}
        elif isinstance(term, Change) and term.quality is not Quality.POWER:
            aspects.add(term.quality)
    return aspects | {GLOW_COLOR} if Quality.GLOW in aspects else aspects


def _is_private(block: Any) -> bool:
    """A scene's record of what its bake made counts as one of that block's users."""
    scenes = bpy.data.scenes if made_record(block) else ()
    recorded = sum(block in made_for(scene) for scene in scenes)
    return not is_linked(block) and bool(block.users - block.use_fake_user - recorded <= 1)
