"""Adds the world's nodes to a GLB of meshes, and hangs meshes, lights and bones on them."""

from collections import defaultdict
from typing import Any

import numpy as np

from ....io.gltf.document import Json
from ....io.gltf.editable import EditableGlb
from ....io.gltf.writer import poses, poses_of
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ..reading.drawables import Drawable, MeshCopy
from ..reading.motion import Animated, AnimatedBlock, SampledMotion
from ..reading.page_nodes import PageNode, lineage
from ..shading.lights import light_entry
from .exporter import ExportedMesh

Z_TO_Y = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
LIGHTS, VISIBILITY = "KHR_lights_punctual", "KHR_node_visibility"
_INSTANCING = "EXT_mesh_gpu_instancing"
_FEW = 4  # copies that are written as nodes of their own
_NO_BONE = ""  # the node that holds a rig's bones
_MIRROR = np.diag([-1.0, 1, 1, 1])
POSE_PARTS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


def with_y_up(matrices: Array) -> Array:
    return np.asarray(Z_TO_Y @ matrices @ Z_TO_Y.T)


class GltfNodeWriter:
    """Each of the world's nodes holds one more, scaled to metres, which holds all that it draws."""

    def __init__(self, glb: EditableGlb, motion: SampledMotion, unit: float) -> None:
        self.glb, self.motion, self.unit = glb, motion, unit
        # For each thing that may be animated, the numbers of its nodes or lights, by row.
        self.targets: defaultdict[tuple[AnimatedBlock, int], list[Any]] = defaultdict(list)
        self._scene: Json = {}
        self._nodes: dict[PageNode, int] = {}
        self._holders: dict[PageNode, int] = {}
        self._bones: dict[PageNode, dict[str, int]] = {}
        glb.root["scenes"], glb.root["scene"] = [self._scene], 0

    def _add(self, parent: int | None, matrix: Array | None, entry: Json) -> int:
        *outer, own = [{}] if matrix is None or np.array_equal(matrix, np.eye(4)) else poses(matrix)
        for found in (*outer, own | entry):
            number = self.glb.add("nodes", found)
            holder = self._scene if parent is None else self.glb.root["nodes"][parent]
            holder.setdefault("nodes" if parent is None else "children", []).append(number)
            parent = number
        return number

    def node(self, page_node: PageNode) -> int:
        for found in reversed([m for m in lineage(page_node) if m not in self._nodes]):
            name = found.node.name
            extras: Json = {"worldcue": name or found.number}
            extras |= {"isAlwaysThere": True} if found.is_only_reflected else {}
            entry = {"name": name, "extras": extras}
            above = self._nodes[found.parent] if found.parent else None
            self._nodes[found] = self._add(above, with_y_up(found.local), entry)
        return self._nodes[page_node]

    def _holder(self, page_node: PageNode) -> int:
        if page_node not in self._holders:
            scale = np.diag([self.unit] * 3 + [1.0])
            holder = self._add(self.node(page_node), scale, {})
            if (carried := AnimatedBlock(Animated.CARRIED, page_node.obj)) in self.motion.rows:
                # The bone's motion has a node in the rig's axes, where it needs no shear.
                start = with_y_up(self.motion.first[carried].reshape(4, 4))
                moving = self._add(self._add(holder, tf.invert(start), {}), None, {})
                self.targets[carried, 0].append(moving)
                holder = self._add(moving, start, {})
            self._holders[page_node] = holder
            # Keys hide an object with what it instances, but without its children.
            for above in lineage(page_node):
                shown = AnimatedBlock(Animated.SHOWN, above.obj)
                if shown in self.motion.first and _shows_with(page_node, above):
                    state = {"visible": bool(self.motion.first[shown][0, 0])}
                    self.glb.root["nodes"][holder]["extensions"] = {self.glb.use(VISIBILITY): state}
                    self.targets[shown, 0].append(holder)
                    break
        return self._holders[page_node]

    def add_light(self, drawable: Drawable, layer: int | None) -> None:
        """`layer` is that of the baked light which has its bounces."""
        obj = drawable.content
        light = self.glb.add("lights", light_entry(obj.data, self.unit, layer), LIGHTS)
        self.targets[AnimatedBlock(Animated.LIGHT, obj), 0].append(light)
        for matrix in drawable.matrices:
            entry = {"extensions": {LIGHTS: {"light": light}}}
            own = Z_TO_Y @ matrix @ np.diag([1 / self.unit] * 3 + [1.0])
            self._add(self._holder(drawable.owner), own, entry)

    def add_mesh(self, drawable: Drawable, exported: ExportedMesh, rig: PageNode | None) -> None:
        copy: MeshCopy = drawable.content
        holder, entry = self._holder(drawable.owner), dict[str, Any](mesh=exported.mesh)
        marks: Json = {
            "scattered": not drawable.is_own,
            "shadowless": not copy.source.visible_shadow,
            "onlyReflected": drawable.owner.is_only_reflected,
        }
        marks |= drawable.marks
        if any(marks.values()):
            entry["extras"] = marks
        if exported.skin is not None and rig is not None:
            bones = self._bones_of(rig)
            # The exporter adds a joint of its own for vertices that are in no group.
            joints = [bones.get(name, bones[_NO_BONE]) for name in exported.skin["joints"]]
            # glTF wants a skinned mesh at the root. The page puts it back, to hide and click it.
            entry["extras"] = marks | {"parent": f"/nodes/{holder}"}
            entry["skin"] = self.glb.add("skins", exported.skin | {"joints": joints})
        keys = AnimatedBlock(Animated.KEYS, copy.source)
        if copy.keys:
            entry["weights"] = self.motion.first[keys][copy.keys, 0].tolist()
        for matrix in self._add_copies(holder, with_y_up(drawable.matrices), entry):
            node = self._add(None if "skin" in entry else holder, matrix, entry)
            for place, row in enumerate(copy.keys):
                self.targets[keys, row].append((node, place))

    def _add_copies(self, holder: int, matrices: Array, entry: Json) -> Array:
        """Adds those that one node can hold together, and returns the others."""
        if len(matrices) <= _FEW:
            return matrices
        linear = matrices[:, :3, :3]
        axes = linear / np.linalg.norm(linear, axis=1, keepdims=True).clip(1e-30)
        is_square = np.abs(axes.transpose(0, 2, 1) @ axes - np.eye(3)).max(axis=(1, 2)) < 1e-3
        is_mirrored = np.linalg.det(linear) < 0
        for frame, chosen in ((np.eye(4), ~is_mirrored), (_MIRROR, is_mirrored)):
            if (chosen := chosen & is_square).any():
                rows = poses_of(frame @ matrices[chosen])
                found = {
                    n.upper(): self.glb.accessor(rows[:, part]) for n, part in POSE_PARTS.items()
                }
                copies = {"extensions": {self.glb.use(_INSTANCING, True): {"attributes": found}}}
                self._add(holder, frame, entry | copies)
        return np.asarray(matrices[~is_square])

    def _bones_of(self, rig: PageNode) -> dict[str, int]:
        """The node of each, by name. They keep Blender's axes, as the exporter's skins expect."""
        if rig not in self._bones:
            subject, bones = AnimatedBlock(Animated.BONES, rig.obj), rig.obj.pose.bones
            nodes = self._bones[rig] = {_NO_BONE: self._add(self._holder(rig), Z_TO_Y, {})}
            for bone in sorted(bones, key=lambda found: len(found.parent_recursive)):
                row = bones.find(bone.name)
                pose = self.motion.first[subject][row]
                entry = {name: pose[part].tolist() for name, part in POSE_PARTS.items()}
                above = nodes[bone.parent.name if bone.parent else _NO_BONE]
                nodes[bone.name] = self._add(above, None, entry | {"name": bone.name})
                self.targets[subject, row].append(nodes[bone.name])
        return self._bones[rig]


def _shows_with(page_node: PageNode, above: PageNode) -> bool:
    between = [found for found in lineage(page_node) if found.number > above.number]
    return not between or not any(
        m.node.name or getattr(m.obj, "parent", 0) == above.obj for m in between
    )
