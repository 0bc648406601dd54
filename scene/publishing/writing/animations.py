"""Writes sampled motion as glTF animations, with KHR_animation_pointer."""

from collections.abc import Iterator

import numpy as np

from ....io.gltf.document import Json
from ....io.gltf.writer import poses_of
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ..baking.materials import MaterialCopy
from ..reading.motion import MATERIAL_ROWS, Animated, SampledClip, SampledCurve
from ..shading.lights import split_color
from .exporter import GLOW
from .nodes import LIGHTS, POSE_PARTS, VISIBILITY, GltfNodeWriter, with_y_up

_POINTER = "KHR_animation_pointer"


def add_animations(writer: GltfNodeWriter, materials: list[MaterialCopy]) -> None:
    """One that a rule plays has `extras.node` and `extras.clip`. The other is the timeline."""
    glb = writer.glb
    for clip in writer.motion.clips:
        played = clip.played
        entry: Json = {"name": "Timeline", "channels": [], "samplers": []}
        if played is not None:
            entry["name"] = f"{played.action.name} on {played.obj.name}"
            entry["extras"] = {"node": played.obj.name, "clip": played.action.name}
        written: set[str] = set()
        for curve in clip.curves:
            for pointer, values in _channels(writer, materials, clip, curve):
                if pointer in written:
                    continue
                written.add(pointer)
                target = {
                    "path": "pointer",
                    "extensions": {glb.use(_POINTER): {"pointer": pointer}},
                }
                entry["channels"].append({"sampler": len(entry["samplers"]), "target": target})
                entry["samplers"].append(_sampler(writer, clip, curve, values))
        if entry["channels"]:
            glb.add("animations", entry)


def _sampler(writer: GltfNodeWriter, clip: SampledClip, curve: SampledCurve, values: Array) -> Json:
    times = np.linspace(0, clip.seconds, len(values))
    changes = np.abs(np.diff(values.astype(np.float64), axis=0)).max(axis=1) > 0
    kept = np.append(changes, True) | np.insert(changes, 0, True)
    sampler: Json = {"input": writer.glb.accessor(times[kept])}
    writer.glb.root["accessors"][sampler["input"]]["min"] = []  # asks for its bounds
    sampler["output"] = writer.glb.accessor(values[kept])
    if curve.subject.kind is Animated.SHOWN:
        sampler["interpolation"] = "STEP"
    return sampler | ({"extras": {"period": curve.period * times[1]}} if curve.period else {})


def _channels(
    writer: GltfNodeWriter, materials: list[MaterialCopy], clip: SampledClip, curve: SampledCurve
) -> Iterator[tuple[str, Array]]:
    subject, values = curve.subject, curve.values
    if subject.kind is Animated.MATERIAL:
        for number, source in enumerate(materials):
            if source.original == subject.block:
                for path, found in _material_channels(writer, number, source, clip, curve):
                    yield f"/materials/{number}/{path}", found
    if subject.kind is Animated.CARRIED:
        moves = values.reshape(-1, 4, 4) @ tf.invert(writer.motion.first[subject].reshape(4, 4))
        values = poses_of(with_y_up(moves))
    for target in writer.targets.get((subject, curve.row), ()):
        match subject.kind:
            case Animated.BONES | Animated.CARRIED:
                yield from ((f"/nodes/{target}/{n}", values[:, p]) for n, p in POSE_PARTS.items())
            case Animated.KEYS:
                yield "/nodes/{}/weights/{}".format(*target), values
            case Animated.SHOWN:
                yield f"/nodes/{target}/extensions/{VISIBILITY}/visible", values.astype(np.uint8)
            case Animated.LIGHT:
                for name, found in zip(("color", "intensity"), split_color(values), strict=True):
                    yield f"/extensions/{LIGHTS}/lights/{target}/{name}", found


def _material_channels(
    writer: GltfNodeWriter,
    number: int,
    source: MaterialCopy,
    clip: SampledClip,
    curve: SampledCurve,
) -> Iterator[tuple[str, Array]]:
    entry, name = writer.glb.root["materials"][number], MATERIAL_ROWS[curve.row]
    entry.setdefault("pbrMetallicRoughness", {})
    if name == "glow":
        color, strength = split_color(curve.values)
        yield "emissiveFactor", color
        yield f"extensions/{GLOW}/emissiveStrength", strength * source.glow_gain
    elif name in ("color", "alpha"):
        rows = np.tile(writer.motion.first[curve.subject][:2, None], (1, len(curve.values), 1))
        for found in clip.curves:
            if found.subject == curve.subject and found.row < 2:
                rows[found.row] = found.values
        if rows[1].min() < 1:
            entry["alphaMode"] = "BLEND"
        yield (
            "pbrMetallicRoughness/baseColorFactor",
            np.hstack([rows[0], rows[1, :, :1]]).clip(0, 1),
        )
    else:
        yield f"pbrMetallicRoughness/{name}Factor", curve.values[:, :1]
