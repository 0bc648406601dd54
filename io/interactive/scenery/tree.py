"""Which glTF nodes stand for each of a program's, and what they draw."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from ....world.passes.axes import own_change
from ....world.program import NO_NODE, Program
from ....world.space.shapes import Camera
from ....world.space.transforms import Array
from ...gltf.document import Json
from ...gltf.editable import EditableGlb
from ...gltf.writer import camera_entry, poses
from .axes import TO_Y, quaternion, rest_of

LIGHTS, POINTER = "KHR_lights_punctual", "KHR_animation_pointer"
POSE = ("translation", "rotation", "scale")
_ONLY_ON_A_PAGE = ("letters", "onlyReflected")


def pointer_of(channel: Json) -> str:
    return str(channel["target"]["extensions"][POINTER]["pointer"])


def target_of(pointer: str) -> Json:
    return {"path": "pointer", "extensions": {POINTER: {"pointer": pointer}}}


def lineage(program: Program, node: int) -> Iterator[int]:
    """The node and all above it."""
    while node != NO_NODE:
        yield node
        node = program.parents[node]


class Tree:
    """A "node" is the program's and an "index" is glTF's. No index ever changes."""

    def __init__(self, glb: EditableGlb, program: Program, is_from_blender: bool) -> None:
        self.glb, self.program, self.is_from_blender = glb, program, is_from_blender
        self.entries: list[Json] = glb.root.setdefault("nodes", [])
        self.above = {c: n for n, e in enumerate(self.entries) for c in e.get("children", ())}
        self.indices: dict[int, int] = {}
        for index in range(len(self.entries)):
            if (mark := self.marks(index).get("worldcue")) is not None:
                self.indices[program.node_numbers.get(mark, mark)] = index
            if any(map(self.marks(index).get, _ONLY_ON_A_PAGE)):
                self.strip(index)
        self._owners = {index: node for node, index in self.indices.items()}
        self.drawn: defaultdict[int, list[int]] = defaultdict(list)  # meshes and lights
        for index, entry in enumerate(self.entries):
            if "mesh" in entry or self.light(index) is not None:
                self.drawn[self._owner(index)].append(index)
        for node, index in list(self.indices.items()) if is_from_blender else ():
            if isinstance(lens := program.nodes[node].shape, Camera):
                camera = glb.add("cameras", camera_entry(lens) | {"name": program.nodes[node].name})
                self.add(index, {"camera": camera, "rotation": quaternion(TO_Y).tolist()})

    def _owner(self, index: int) -> int:
        while index not in self._owners:
            # glTF wants a skinned mesh at the root, so it only names its place.
            named = self.marks(index).get("parent")
            index = int(named.rpartition("/")[2]) if named else self.above[index]
        return self._owners[index]

    def holders(self, index: int) -> Iterator[int]:
        """The glTF nodes between something that is drawn and the node that it belongs to."""
        while index not in self._owners and index in self.above:
            if (index := self.above[index]) not in self._owners:
                yield index

    def marks(self, index: int) -> Json:
        marks: Json = self.entries[index].get("extras", {})
        return marks

    def light(self, index: int) -> int | None:
        light: int | None = self.entries[index].get("extensions", {}).get(LIGHTS, {}).get("light")
        return light

    def primitives(self, index: int) -> list[Json]:
        mesh = self.entries[index].get("mesh")
        return [] if mesh is None else list(self.glb.root["meshes"][mesh]["primitives"])

    def own(self, node: int) -> list[int]:
        """What a node draws, without what it scatters."""
        return [index for index in self.drawn[node] if not self.marks(index).get("scattered")]

    def skinned(self) -> Iterator[tuple[int, int]]:
        """The meshes that are not below their nodes, each after its node."""
        pairs = ((node, index) for node, indices in self.drawn.items() for index in indices)
        return ((node, index) for node, index in pairs if "skin" in self.entries[index])

    def own_axes(self, node: int) -> Array:
        """What takes a node's own axes to those of its glTF node."""
        if node == NO_NODE or self.is_from_blender:
            return TO_Y
        return own_change(self.program.nodes[node].shape, TO_Y)

    def add(self, parent: int | None, entry: Json) -> int:
        index = self.glb.add("nodes", entry)
        self._children(parent).append(index)
        self.above |= {} if parent is None else {index: parent}
        return index

    def _children(self, parent: int | None) -> list[int]:
        holder = self.glb.root["scenes"][0] if parent is None else self.entries[parent]
        children: list[int] = holder.setdefault("nodes" if parent is None else "children", [])
        return children

    def wrap(self, index: int, entry: Json) -> int:
        """Put a new node between this one and its parent."""
        self._children(self.above.get(index)).remove(index)
        wrapper = self.add(self.above.get(index), entry | {"children": [index]})
        self.above[index] = wrapper
        return wrapper

    def reframe(self, node: int, frame: Array) -> int:
        """Take a node's pose away, and leave it in this frame of its parent."""
        index = self.indices[node]
        outer = self.above.get(index)  # which is no node's own if it holds a shear
        for found in (index, *([] if outer is None or outer in self._owners else [outer])):
            for name in POSE:
                self.entries[found].pop(name, None)
        for entry in () if np.allclose(frame, np.eye(4), rtol=0, atol=1e-9) else poses(frame):
            self.wrap(index, entry)
        return index

    def twin(self, node: int, index: int, primitives: list[Json]) -> int:
        """A sibling of what a node draws, which draws other faces."""
        entry = deepcopy(self.entries[index])
        twin = self.add(self.above.get(index), entry)
        entry["mesh"] = self.mesh_like(index, primitives)
        self.drawn[node].append(twin)
        self.copy_channels(f"/nodes/{index}/", f"/nodes/{twin}/")
        return twin

    def mesh_like(self, index: int, primitives: list[Json]) -> int:
        mesh = self.glb.root["meshes"][self.entries[index]["mesh"]]
        return self.glb.add("meshes", mesh | {"primitives": primitives})

    def lower(self, node: int, index: int) -> int:
        """Move a mesh to a node of its own, if it is on one that stands for more."""
        if index not in self._owners:
            return index
        child = self.add(index, {"mesh": self.entries[index].pop("mesh")})
        self.drawn[node] = [child if found == index else found for found in self.drawn[node]]
        return child

    def body(self, node: int) -> int | None:
        """A new glTF node around the meshes that a node draws, without the nodes below it."""
        index, tops = self.indices[node], dict[int, None]()
        for found in [found for found in self.drawn[node] if "mesh" in self.entries[found]]:
            found = self.lower(node, found)
            while self.above[found] != index:
                found = self.above[found]
            tops[found] = None
        if not tops:
            return None
        self.entries[index]["children"] = [n for n in self._children(index) if n not in tops]
        body = self.add(index, {"children": list(tops)})
        self.above |= dict.fromkeys(tops, body)
        return body

    def strip(self, index: int) -> None:
        """Leave a node without anything to draw."""
        entry = self.entries[index]
        for name in ("mesh", "skin", "weights"):
            entry.pop(name, None)
        for name in (LIGHTS, "EXT_mesh_gpu_instancing"):
            entry.get("extensions", {}).pop(name, None)
        if not entry.get("extensions"):
            entry.pop("extensions", None)

    def flag(self, index: int, extension: str, name: str, start: Any) -> str:
        """Give a node a property of an extension, and return the pointer to that."""
        self.entries[index].setdefault("extensions", {})[self.glb.use(extension)] = {name: start}
        return f"/nodes/{index}/extensions/{extension}/{name}"

    def copy_channels(self, original: str, copy: str) -> None:
        """Have animations change the copy as they do the original."""
        for animation in self.glb.all("animations"):
            animation["channels"] += [
                channel | {"target": target_of(pointer_of(channel).replace(original, copy, 1))}
                for channel in animation["channels"]
                if pointer_of(channel).startswith(original)
            ]

    def local(self, node: int) -> Array:
        """The matrix of a node that never moves, in its parent."""
        rest, outer = rest_of(self.program, node), self.own_axes(self.program.parents[node])
        return np.asarray(outer @ rest.base @ rest.basis @ self.own_axes(node).T)
