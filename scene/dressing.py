"""Shows a run's sizes, colours and materials.

An object that is resized gets a copy of its mesh, and one that shares its material or light gets a
copy of that, for as long as the run or its bake lasts.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object, ViewLayer

from ..engine.stage import Look, Stage
from ..world.actions import Quality
from ..world.meshes import Material as PlainMaterial
from .journal import Journal
from .materials import build_material, principled
from .stored import stored

_KEY_REACH = 100.0  # a shape key's value is limited to ±10, so each stands for this much stretch
_SOCKETS = {
    Quality.OPACITY: "Alpha",
    Quality.ROUGHNESS: "Roughness",
    Quality.METALLIC: "Metallic",
    Quality.GLOW: "Emission Strength",
}


def read_look(obj: Any) -> Look:
    qualities = dict.fromkeys(Quality, 0.0) | {Quality.OPACITY: 1.0, Quality.ROUGHNESS: 0.5}
    if obj.type == "LIGHT":
        return Look(obj.data.color[:], qualities | {Quality.POWER: obj.data.energy})
    material = next((slot.material for slot in obj.material_slots if slot.material), None)
    shader: Any = material and principled(material)
    if shader is None:
        return Look(material.diffuse_color[:3] if material else (0.8, 0.8, 0.8), qualities)
    qualities |= {quality: shader.inputs[name].default_value for quality, name in _SOCKETS.items()}
    qualities[Quality.GLOW] *= any(shader.inputs["Emission Color"].default_value[:3])
    return Look(shader.inputs["Base Color"].default_value[:3], qualities)


class Dresser:
    def __init__(
        self, stage: Stage, objects: list[Any], journal: Journal, view_layer: ViewLayer
    ) -> None:
        self.stage, self.graph, self.objects = stage, stage.graph, objects
        self.journal, self.view_layer = journal, view_layer
        self._stretch = np.ones((len(objects), 3))
        self._written_at = -1
        self._copied: set[Object] = set()
        self._resized: set[Object] = set()
        self._materials: dict[Object, list[Material]] = {}
        self._first: dict[int, Look] = {}
        self._written: dict[int, Look] = {}
        stage.first_look = self._first_look

    def _first_look(self, node: int) -> Look:
        if node not in self._first:
            obj = self.objects[node]
            self._first[node] = read_look(obj) if obj else Look.of(self.graph.nodes[node])
        return Look(self._first[node].color, dict(self._first[node].qualities))

    def write(self) -> None:
        graph = self.graph
        for node in np.flatnonzero(graph.reshaped_at > self._written_at).tolist():
            if (obj := self.objects[node]) is not None:
                self._resize(node, obj)
        self._written_at = graph.version
        for node in self.stage.restyled:
            if self.objects[node] is not None:
                self._restyle(node, self.objects[node], self.stage.look(node))
        self.stage.restyled.clear()

    def _own_data(self, obj: Any) -> Any:
        if obj not in self._copied:
            self._copied.add(obj)
            self.journal.created.append(copy := obj.data.copy())
            self.journal.set_up(obj, "data", copy)
        return obj.data

    def _resize(self, node: int, obj: Any) -> None:
        """By shape keys, which leave the children alone and can be keyed."""
        stretch = self.graph.stretch[node]
        if obj.type != "MESH" or (stretch == self._stretch[node]).all():
            return
        self._stretch[node] = stretch
        mesh = self._own_data(obj)
        if obj not in self._resized:
            self._resized.add(obj)
            _add_stretch_keys(obj)
        for key, factor in zip(mesh.shape_keys.key_blocks[-3:], stretch.tolist(), strict=True):
            self.journal.set(mesh.shape_keys, key.path_from_id("value"), (factor - 1) / _KEY_REACH)

    def _restyle(self, node: int, obj: Any, look: Look) -> None:
        before = self._written.get(node) or self._first_look(node)
        self._written[node] = Look(look.color, dict(look.qualities))
        changed = {q: value for q, value in look.qualities.items() if value != before.qualities[q]}
        if obj.type == "LIGHT":
            light = obj.data if _is_private(obj.data) else self._own_data(obj)
            self.journal.set(light, "color", look.color)
            self.journal.set(obj.data, "energy", look.qualities[Quality.POWER])
        elif hasattr(obj.data, "materials"):
            for material in self._own_materials(obj):
                self._write_material(material, look, changed, look.color != before.color)

    def _write_material(
        self, material: Any, look: Look, changed: dict[Quality, float], recolored: bool
    ) -> None:
        if recolored or Quality.OPACITY in changed:
            color = look.color if recolored else material.diffuse_color[:3]
            self.journal.set(material, "diffuse_color", (*color, look.qualities[Quality.OPACITY]))
        sockets: dict[str, Any] = {_SOCKETS[q]: v for q, v in changed.items() if q in _SOCKETS}
        if recolored:
            sockets["Base Color"] = (*look.color, 1.0)
        if Quality.GLOW in changed or (recolored and look.qualities[Quality.GLOW]):
            sockets["Emission Color"] = (*look.color, 1.0)
        shader = principled(material)
        for name, value in sockets.items() if shader else ():
            assert shader is not None
            path = shader.inputs[name].path_from_id("default_value")
            self.journal.set(material.node_tree, path, value)

    def _own_materials(self, obj: Any) -> list[Material]:
        if obj not in self._materials:
            if not obj.material_slots:
                obj.data.materials.append(None)
                self.journal.defer(obj.data.materials.clear)
            self._materials[obj] = [
                self._own_material(obj, s) for s in range(len(obj.material_slots))
            ]
        return self._materials[obj]

    def _own_material(self, obj: Any, index: int) -> Material:
        slot = obj.material_slots[index]
        material: Material | None = slot.material
        if material and _is_private(material) and (slot.link == "OBJECT" or _is_private(obj.data)):
            return material
        copy = material.copy() if material else build_material(PlainMaterial("Material"))
        copy.name = f"{obj.name} (changed by Worldcue)"
        self.journal.created.append(copy)
        self.journal.set_up(obj, f"material_slots[{index}].link", "OBJECT")
        self.journal.set_up(obj, f"material_slots[{index}].material", copy)
        return copy


def _is_private(block: Any) -> bool:
    """A bake's record of a block counts as one of its users."""
    recorded = sum(
        entry.block == block for scene in bpy.data.scenes for entry in stored(scene).bake
    )
    return bool(block.library is None and block.users - block.use_fake_user - recorded <= 1)


def _add_stretch_keys(obj: Any) -> None:
    if obj.data.shape_keys is None:
        obj.shape_key_add(name="Basis")
    points = np.empty((len(obj.data.vertices), 3), np.float32)
    obj.data.shape_keys.reference_key.data.foreach_get("co", points.ravel())
    for axis, name in enumerate("XYZ"):
        key = obj.shape_key_add(name=f"Resize {name}", from_mix=False)
        stretched = points.copy()
        stretched[:, axis] *= 1 + _KEY_REACH
        key.data.foreach_set("co", stretched.ravel())
        key.slider_min, key.slider_max, key.value = -10, 10, 0
