"""Blender's timeline and Actions as glTF animations. The page's glTF has all but objects' poses."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ....world.logic.actions import Animate
from ....world.program import Program
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...gltf.document import Json
from ...gltf.editable import EditableGlb
from ...gltf.writer import poses_of
from .axes import rest_of
from .tree import POINTER, POSE, Tree, pointer_of, target_of

POSE_PARTS = dict(zip(POSE, (slice(0, 3), slice(3, 7), slice(7, 10)), strict=True))
_NEUTRAL = {"rotation": (0, 0, 0, 1), "translation": (0, 0, 0), "scale": (1, 1, 1)}
_STILL = 1e-6


class Stretch(NamedTuple):
    """A part of the timeline: one animation that plays once, and then one that repeats."""

    once: int
    repeated: int | None


def clip_bases(program: Program, term: Animate) -> Array | None:
    """The object's poses at even steps through an Action, if Blender has sampled them."""
    resource = program.world.resources.get(term.clip)
    players = resource.world.nodes if resource and resource.world else ()
    return next((n.track.matrices for n in players if n.name == term.node and n.track), None)


def timeline_bases(program: Program, node: int) -> Array | None:
    """A node's poses at each frame, without its base."""
    track = program.nodes[node].track
    return None if track is None else tf.invert(rest_of(program, node).base) @ track.matrices


class Animations:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.glb = tree, tree.glb
        self.numbers: dict[tuple[str, str], int] = {}  # by object and Action; the timeline has none
        for number, entry in enumerate(self.glb.all("animations")):
            marks = entry.pop("extras", {})
            self.numbers[marks.get("node", ""), marks.get("clip", "")] = number

    def seconds(self, number: int) -> float:
        samplers = self.glb.root["animations"][number]["samplers"]
        return max(float(self.glb.values(sampler["input"]).max()) for sampler in samplers)

    def _new(self, name: str) -> int:
        return self.glb.add("animations", {"name": name, "channels": [], "samplers": []})

    def _add(self, number: int, pointer: str, times: Array, values: Any, how: str) -> None:
        entry = self.glb.root["animations"][number]
        sampler = {"input": self.glb.accessor(times), "output": self.glb.accessor(values)}
        self.glb.root["accessors"][sampler["input"]]["min"] = []  # asks for its bounds
        entry["channels"].append({"sampler": len(entry["samplers"]), "target": target_of(pointer)})
        entry["samplers"].append(sampler | {"interpolation": how})

    def _curve(self, entry: Json, channel: Json) -> tuple[Array, Any, str]:
        sampler = entry["samplers"][channel["sampler"]]
        times, values = self.glb.values(sampler["input"]), self.glb.values(sampler["output"])
        return times.ravel(), values, sampler.get("interpolation", "LINEAR")

    def add_poses(self, key: tuple[str, str], index: int, times: Array, matrices: Array) -> None:
        """Only the parts of the pose that ever differ from the node's own."""
        rows = poses_of(matrices)
        for name, part in POSE_PARTS.items():
            own, values = self.tree.entries[index].get(name, _NEUTRAL[name]), rows[:, part]
            if np.abs(values - own).max() > _STILL:
                if key not in self.numbers:
                    self.numbers[key] = self._new(" on ".join(key[::-1]) if key[0] else "Timeline")
                changes = np.diff(values, axis=0).any(axis=1)
                kept = np.append(changes, True) | np.insert(changes, 0, True)
                pointer = f"/nodes/{index}/{name}"
                self._add(self.numbers[key], pointer, times[kept], values[kept], "LINEAR")

    def timeline(self) -> list[Stretch]:
        """Curves that go on for ever get animations of their own, since only a whole one loops."""
        if (number := self.numbers.get(("", ""))) is None:
            return []
        entry, kinds = self.glb.root["animations"][number], defaultdict[Any, list[Any]](list)
        for channel in entry["channels"]:
            curve = self._curve(entry, channel)
            period = entry["samplers"][channel["sampler"]].get("extras", {}).get("period")
            kinds[period and (period, curve[0][-1])].append((pointer_of(channel), *curve))
        entry |= {"channels": [], "samplers": []}
        stretches: list[Stretch] = []
        for cycle, curves in kinds.items():
            once = self._new("Timeline") if stretches else number
            stretches.append(Stretch(once, self._new("Timeline, repeated") if cycle else None))
            for pointer, times, values, how in curves:
                self._add(once, pointer, times, values, how)
                if (repeated := stretches[-1].repeated) is not None:
                    later = times > (start := cycle[1] - cycle[0]) + 1e-4
                    rows = np.vstack([values[-1:], values[later]])
                    self._add(repeated, pointer, np.r_[0, times[later] - start], rows, how)
        return stretches

    def add_start(self, clips: list[int]) -> int:
        """An animation that puts back what these have changed."""
        number, firsts = self._new("Start"), dict[str, Any]()
        for entry in (self.glb.root["animations"][clip] for clip in clips):
            firsts |= {pointer_of(c): self._curve(entry, c)[1][:1] for c in entry["channels"]}
        for pointer, first in firsts.items():
            own = _property(self.glb.root, pointer)
            own = _NEUTRAL.get(pointer.rpartition("/")[2], first) if own is None else own
            rows = np.array(own, first.dtype).reshape(1, -1).repeat(2, axis=0)
            self._add(number, pointer, np.array([0.0, 1.0]), rows, "STEP")
        return number

    def finish(self) -> None:
        """Use plain glTF wherever that can say it, since more viewers read it."""
        animations = self.glb.all("animations")
        for number, entry in enumerate(animations):
            for index, channels in _weighed(entry).items():
                self._join_weights(number, index, channels)
            for channel in entry["channels"]:
                _, kind, index_text, *path = pointer_of(channel).split("/")
                if kind == "nodes" and len(path) == 1:
                    channel["target"] = {"node": int(index_text), "path": path[0]}
            _drop_spare_samplers(entry)
        if any("extensions" in c["target"] for entry in animations for c in entry["channels"]):
            self.glb.use(POINTER)

    def _join_weights(self, number: int, index: int, channels: list[Json]) -> None:
        entry = self.glb.root["animations"][number]
        curves = {int(pointer_of(c).rpartition("/")[2]): self._curve(entry, c) for c in channels}
        times = np.unique(np.concatenate([curve[0] for curve in curves.values()]))
        rows = np.tile(self.tree.entries[index]["weights"], (len(times), 1))
        for key, (own_times, values, _) in curves.items():
            rows[:, key] = np.interp(times, own_times, values.ravel())
        entry["channels"] = [found for found in entry["channels"] if found not in channels]
        self._add(number, f"/nodes/{index}/weights", times, rows.ravel(), "LINEAR")


def rival_clips(glb: EditableGlb) -> set[tuple[str, str]]:
    """The Actions, with their objects, that key other shape keys of a mesh than something else.

    Plain glTF animates all of a mesh's keys at once, and Babylon.js reads no other form.
    """
    keyed = defaultdict[int, set[frozenset[str]]](set)
    for entry in glb.all("animations"):
        for index, channels in _weighed(entry).items():
            keyed[index].add(frozenset(map(pointer_of, channels)))
    return {
        (entry["extras"]["node"], entry["extras"]["clip"])
        for entry in glb.all("animations")
        if "extras" in entry and any(len(keyed[index]) > 1 for index in _weighed(entry))
    }


def drop_channels(glb: EditableGlb, pointers: tuple[str, ...]) -> None:
    """Of properties that are no longer there. Do it before any animation's number is taken."""
    for entry in glb.all("animations"):
        entry["channels"] = [c for c in entry["channels"] if not pointer_of(c).startswith(pointers)]
    glb.root["animations"] = [entry for entry in glb.all("animations") if entry["channels"]]


def _drop_spare_samplers(entry: Json) -> None:
    used = {n: place for place, n in enumerate(dict.fromkeys(_samplers_of(entry)))}
    entry["samplers"] = [entry["samplers"][number] for number in used]
    entry["channels"] = [c | {"sampler": used[c["sampler"]]} for c in entry["channels"]]


def _samplers_of(entry: Json) -> Iterator[int]:
    return (channel["sampler"] for channel in entry["channels"])


def _weighed(entry: Json) -> dict[int, list[Json]]:
    """The channels of single shape keys, by their node."""
    found = defaultdict(list)
    for channel in entry["channels"]:
        if "/weights/" in (pointer := pointer_of(channel)):
            found[int(pointer.split("/")[2])].append(channel)
    return found


def _property(holder: Any, pointer: str) -> Any:
    for step in pointer.split("/")[1:]:
        if holder is not None:
            holder = holder[int(step)] if isinstance(holder, list) else holder.get(step)
    return holder
