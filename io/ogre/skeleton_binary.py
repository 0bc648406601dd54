"""Reads and writes a binary skeleton."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import InputError, Report
from ...world.space.skeletons import Bone, BoneAnimation, BoneTrack, Skeleton
from ...world.space.transforms import ONE, Array
from .chunks import HEADER, OVERHEAD, Fields, Stream, chunk, line, pack, records
from .document import is_since

_BLEND_MODE, _BONE, _PARENT, _LINK = 0x1010, 0x2000, 0x3000, 0x5000
_ANIMATION, _BASE, _TRACK, _KEY = 0x4000, 0x4010, 0x4100, 0x4110
_OLD, _NEW = "[Serializer_v1.10]", "[Serializer_v1.80]"
# Only a chunk's length says whether a scale follows. That of a bone leaves its name out.
_UNSCALED_BONE, _UNSCALED_KEY = OVERHEAD + 30, OVERHEAD + 32
_KEY_FIELDS: Fields = [("time", "f4"), ("rotation", "4f4"), ("translation", "3f4")]
_SCALED_KEY_FIELDS: Fields = [*_KEY_FIELDS, ("scale", "3f4")]


def read_binary(data: bytes, path: Path, report: Report) -> Skeleton:
    stream = Stream(data, path, "skeleton")
    if stream.signature not in (_OLD, _NEW):
        raise InputError("this is not an OGRE skeleton of version 1.10 or 1.80", stream.where)
    cumulative, links = False, []
    bones: dict[int, Bone] = {}
    animations: list[BoneAnimation] = []
    while stream.left >= OVERHEAD:
        kind, length = stream.chunk()
        if kind == _BLEND_MODE:
            cumulative = bool(stream.values("H")[0])
        elif kind == _BONE:
            name = stream.string()
            handle, px, py, pz, x, y, z, w = stream.values("H7f")
            scale = stream.values("3f") if length > _UNSCALED_BONE else ONE
            if handle in bones:
                raise stream.damaged(f"two bones have the number {handle}")
            bones[handle] = Bone(name, -1, (px, py, pz), (w, x, y, z), scale)
        elif kind == _PARENT:
            child, parent = stream.values("HH")
            if child not in bones:
                raise stream.damaged(f"there is no bone {child}")
            bones[child] = replace(bones[child], parent=parent)
        elif kind == _ANIMATION:
            animations.append(_animation(stream, length))
        elif kind == _LINK:
            links.append((stream.string(), stream.values("f")[0]))
        elif OVERHEAD <= length <= stream.left + OVERHEAD:
            stream.skip(length - OVERHEAD)
            report.warn(f"an unknown part (0x{kind:04X}) is left out", stream.where)
        else:
            stream.at -= OVERHEAD
            break
    if stream.left:
        report.warn(stream.rest_ignored("skeleton"), stream.where)
    return Skeleton(path.name, numbered(bones), tuple(animations), cumulative, tuple(links))


def numbered(bones: dict[int, Bone]) -> tuple[Bone, ...]:
    """The bones by their numbers, with a blank one for each number that the file skips."""
    numbers = range(max(bones, default=-1) + 1)
    return tuple(bones.get(number) or Bone(f"Unused {number}") for number in numbers)


def _enter(stream: Stream, kind: int) -> int | None:
    """If the next chunk is of this kind, step into it and return its length."""
    if stream.left < OVERHEAD:
        return None
    found, length = stream.chunk()
    if found == kind:
        return length
    stream.at -= OVERHEAD
    return None


def _animation(stream: Stream, length: int) -> BoneAnimation:
    if stream.signature == _NEW and length - OVERHEAD > stream.left:
        raise stream.cut_short()
    name, (seconds,) = stream.string(), stream.values("f")
    base = None if _enter(stream, _BASE) is None else (stream.string(), stream.values("f")[0])
    tracks = []
    while _enter(stream, _TRACK) is not None:
        (bone,) = stream.values("H")
        runs: list[Array] = [np.zeros((0, 11))]
        while (size := _enter(stream, _KEY)) is not None:
            scaled = size > _UNSCALED_KEY
            rows = stream.rerun(_KEY, _SCALED_KEY_FIELDS if scaled else _KEY_FIELDS, size)
            scales = rows["scale"] if scaled else np.ones((len(rows), 3))
            with np.errstate(invalid="ignore"):  # what is not finite is reported later
                columns = [rows["time"], rows["translation"], rows["rotation"], scales]
                runs.append(np.column_stack(columns).astype(np.float64))
        keys = np.concatenate(runs)
        tracks.append(BoneTrack(bone, keys[:, 0], keys[:, 1:4], keys[:, [7, 4, 5, 6]], keys[:, 8:]))
    return BoneAnimation(name, seconds, tuple(tracks), base)


def write_binary(skeleton: Skeleton, mesh_version: str) -> bytes:
    new = is_since(mesh_version, "1.8")
    parts = [pack("H", HEADER), line(_NEW if new else _OLD)]
    if new:
        parts.append(chunk(_BLEND_MODE, pack("H", skeleton.cumulative)))
    for handle, bone in enumerate(skeleton.bones):
        values = pack("H7f", handle, *bone.position, *bone.rotation[1:], bone.rotation[0])
        values += b"" if bone.scale == ONE else pack("3f", *bone.scale)
        parts += [pack("HI", _BONE, OVERHEAD + len(values)), line(bone.name), values]
    for handle, bone in enumerate(skeleton.bones):
        if bone.parent >= 0:
            parts.append(chunk(_PARENT, pack("HH", handle, bone.parent)))
    for animation in skeleton.animations:
        contents = [line(animation.name), pack("f", animation.seconds)]
        if new and animation.base is not None:
            contents.append(chunk(_BASE, line(animation.base[0]), pack("f", animation.base[1])))
        parts.append(chunk(_ANIMATION, *contents, *map(_track, animation.tracks)))
    parts += [chunk(_LINK, line(name), pack("f", scale)) for name, scale in skeleton.links]
    return b"".join(parts)


def _track(track: BoneTrack) -> bytes:
    fields, columns = (
        _KEY_FIELDS,
        [track.times, track.rotations[:, [1, 2, 3, 0]], track.translations],
    )
    if (track.scales != 1).any():
        fields, columns = _SCALED_KEY_FIELDS, [*columns, track.scales]
    return chunk(_TRACK, pack("H", track.bone), records(_KEY, fields, columns))
