"""Shows a run's sizes, colours, materials and texts.

An object that is resized gets a copy of its mesh. One whose material or light is shared, or whose
material needs more nodes, gets a copy of that, and so do geometry nodes that set a material. The
copies last as long as the run or its bake.
"""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...engine.view import RunView
from ...world.logic.actions import Change, Paint, Quality
from ...world.logic.effects import Effect
from ...world.logic.sensors import Video
from ...world.program import Look, Program
from ...world.space.meshes import Material as PlainMaterial
from ..bake.records import is_linked, made_for, made_record
from ..bake.removal import unbaked_copy
from ..bake.shader_edits import add_replacement
from ..bake.stretch_keys import REACH, add_stretch_keys
from ..blender.journal import Journal, remove_blocks
from ..looks.geometry_nodes import node_materials
from ..looks.sockets import COLOR, GLOW_COLOR, Aspect
from ..looks.writing import ShaderWriter, needs_new_nodes
from ..meshes.materials import build_material, has_nodes, read_material
from .moving.poses import scaled_for_size


class LookWriter:
    def __init__(
        self, view: RunView, objects: list[Any], materials: Mapping[str, Material], journal: Journal
    ) -> None:
        """`materials` has those that `Dress` names."""
        self.view, self.objects, self.journal = view, objects, journal
        self._stretch = np.ones((len(objects), 3))
        self._written_at = -1
        self._written: dict[int, Look] = {}
        self._copied: set[Object] = set()
        self._resized: set[Object] = set()
        self._materials: dict[Object, list[ShaderWriter]] = {}
        self._scaled = scaled_for_size(view, objects)
        self._aspects = _changed_aspects(view.program)
        self._wardrobe, self._restyled = materials, view.program.changed(Effect.LOOK)
        has_films = any(isinstance(entry.term, Video) for entry in view.program.actions)
        self._swaps = bool(materials or has_films or view.program.changed(Effect.TEXT))
        self._own_names: dict[Object, list[str]] = {}  # of its materials before the run
        self._bare: dict[Object, list[Material | None]] = {}  # what it wears when not dressed
        self._worn: dict[Object, list[Material | None]] = {}
        self._outfits: dict[int, Hashable] = {}  # as last written
        self._garments: dict[tuple[Object, Material], Material] = {}  # copies, to be painted
        self._texts: dict[int, str] = {}
        self._sheets: dict[Object, Any] = {}  # the copy of each text that is written on

    def write(self, films: Mapping[int, Material]) -> None:
        """`films` has the nodes that show one, which covers whatever else they wear."""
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
        outfits = {n: (view.outfits.get(n), films.get(n)) for n in (*view.outfits, *films)}
        for node in _changed(self._outfits, outfits):
            if _has_slots(obj := self.objects[node]):
                self._dress(node, obj, films.get(node))
        for node in _changed(self._texts, view.texts):
            if _has_slots(obj := self.objects[node]) and obj.type == "FONT":
                self._inscribe(node, obj, view.texts.get(node))
        self._outfits, self._texts = dict(outfits), dict(view.texts)

    def unkeyable_states(self) -> dict[Any, Hashable]:
        return {
            obj: (obj.data, getattr(obj.data, "body", ""), *self._worn[obj])
            for node in sorted(self._outfits.keys() | self._texts.keys())
            if self.view.present[node] and (obj := self.objects[node]) in self._worn
            if self._worn[obj] != self._bare[obj] or obj.data == self._sheets.get(obj)
        }

    def _prepare_swaps(self, node: int, obj: Any) -> None:
        """All that a bake keeps is set up first. Swaps then go through `put`, which it ignores."""
        if obj in self._bare:
            return
        if node in self._restyled:
            self._writers(node, obj)
        elif self._wardrobe or obj.type != "FONT":
            self._add_slot(obj)
        self._note_names(obj)
        self._bare[obj] = self._worn[obj] = [slot.material for slot in obj.material_slots]

    def _note_names(self, obj: Any) -> None:
        names = [getattr(slot.material, "name", "") for slot in obj.material_slots]
        self._own_names.setdefault(obj, names or [""])

    def _dress(self, node: int, obj: Any, film: Material | None) -> None:
        """On the object's own slots, so that others with its mesh stay as they are."""
        self._prepare_swaps(node, obj)
        worn = list(self._bare[obj])
        for index, own in enumerate(self._own_names[obj][: len(worn)]):
            name = self.view.material(node, own)
            if film or (name != own and name in self._wardrobe):
                worn[index] = film or self._garment(node, obj, self._wardrobe[name])
            if worn[index] != self._worn[obj][index]:
                self.journal.channel(obj, f"material_slots[{index}].link").put("OBJECT")
                self.journal.channel(obj, f"material_slots[{index}].material").put(worn[index])
        self._worn[obj] = worn

    def _garment(self, node: int, obj: Any, material: Material) -> Material:
        if node not in self._restyled:
            return material
        if (obj, material) not in self._garments:
            copy = self._garments[obj, material] = self._copy(obj, material)
            first = self.view.program.looks[node]
            self._materials[obj].append(ShaderWriter(copy, first, self.journal))
            self._materials[obj][-1].write(self.view.looks.get(node) or first)
        return self._garments[obj, material]

    def _inscribe(self, node: int, obj: Any, text: str | None) -> None:
        """On a copy, since new words wipe out the styles of single letters."""
        self._prepare_swaps(node, obj)
        data = self.journal.channel(obj, "data")
        if obj not in self._sheets:
            self._sheets[obj] = unbaked_copy(obj.data)
            self.journal.defer(partial(remove_blocks, [self._sheets[obj]]))
        self._sheets[obj].body = text or ""
        data.put(data.value if text is None else self._sheets[obj])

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
        elif _has_slots(obj):
            for writer in self._writers(node, obj):
                writer.write(look)

    def _writers(self, node: int, obj: Any) -> list[ShaderWriter]:
        if obj not in self._materials:
            self._note_names(obj)
            first, owned = self.view.program.looks[node], self._own_materials(obj)
            self._materials[obj] = [ShaderWriter(m, first, self.journal) for m in owned]
        return self._materials[obj]

    def _add_slot(self, obj: Any) -> None:
        if obj.material_slots:
            return
        if self._swaps:  # a bake's doubles need the slot to stay
            self._own_data(obj).materials.append(None)
        else:
            data = self._own_data(obj) if is_linked(obj.data) else obj.data
            data.materials.append(None)
            self.journal.defer(data.materials.clear)

    def _own_materials(self, obj: Any) -> list[Material]:
        self._add_slot(obj)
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


def _changed(old: Mapping[int, object], new: Mapping[int, object]) -> list[int]:
    return sorted(node for node in old.keys() | new.keys() if old.get(node) != new.get(node))


def _has_slots(obj: Any) -> bool:
    """Those of a linked object are locked."""
    return obj is not None and hasattr(obj.data, "materials") and obj.library is None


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
