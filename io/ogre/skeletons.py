"""Finds, checks and writes the skeleton that a mesh refers to."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ...world.diagnostics import InputError, Location, OutputError, Report
from ...world.space import transforms as tf
from ...world.space.skeletons import BoneTrack, Skeleton
from ..disk.places import locate
from ..disk.reading import read_bytes
from . import skeleton_binary, skeleton_xml
from .document import is_since

MAX_BONES = 4096  # OGRE itself stops at 256
MAX_TRACKS = 200_000
MAX_FILE_BYTES = 128 << 20
OGRE_BONES = 256
_FARTHEST = 1e18  # the product of two such numbers still fits into 32 bits


def is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def find_skeleton(name: str, mesh: Path, report: Report) -> Skeleton:
    """The skeleton beside the mesh. A missing or bad one is only a name; the mesh still loads."""
    where, file = Location(str(mesh)), PureWindowsPath(name).name
    spellings = [f"{file}.xml", file] if is_xml(mesh) else [file, f"{file}.xml"]
    try:
        for spelling in spellings:
            path = locate(mesh.parent, spelling, mesh.parent, where)
            if path.is_file():
                return replace(read_skeleton(path, report), name=name)
        report.warn(f"the skeleton '{name}' is not beside the mesh; its weights are kept", where)
    except InputError as error:
        for found in error.diagnostics:
            report.warn(f"{found.message}; the mesh is read without its skeleton", found.where)
    return Skeleton(name)


def read_skeleton(path: Path, report: Report) -> Skeleton:
    if is_xml(path):
        skeleton = skeleton_xml.read_xml(path, report)
    else:
        skeleton = skeleton_binary.read_binary(read_bytes(path, MAX_FILE_BYTES), path, report)
    if problem := _problem(skeleton):
        raise InputError(problem, Location(str(path)))
    for name, _ in skeleton.links:
        report.warn(
            f"the link to '{name}' is kept, but its animations are not read", Location(str(path))
        )
    return replace(
        skeleton,
        bones=tuple(replace(b, rotation=tf.normalized(b.rotation)) for b in skeleton.bones),
        animations=tuple(
            replace(found, tracks=tuple(_tidy(track) for track in found.tracks if len(track.times)))
            for found in skeleton.animations
        ),
    )


def _problem(skeleton: Skeleton) -> str:
    bones = skeleton.bones
    if not 0 < len(bones) <= MAX_BONES:
        return f"the skeleton has {len(bones):,} bones; it needs from 1 to {MAX_BONES:,}"
    if len(skeleton.parents_first()) != len(bones):
        return "a bone's parent is missing, or is among its own children"
    if not all(abs(v) < _FARTHEST for pose in skeleton.rest_poses() for part in pose for v in part):
        return "a bone's pose has a number that is too large, or not finite"
    if sum(len(animation.tracks) + 1 for animation in skeleton.animations) > MAX_TRACKS:
        return f"the skeleton has more than the limit of {MAX_TRACKS:,} tracks"
    for animation in skeleton.animations:
        moved = [track.bone for track in animation.tracks]
        if len(set(moved)) < len(moved) or max(moved, default=0) >= len(bones):
            return f"animation '{animation.name}' moves a bone twice, or one that is not there"
        tables = [np.c_[t.times, t.translations, t.rotations, t.scales] for t in animation.tracks]
        if not all(
            (abs(table) < _FARTHEST).all() for table in [*tables, np.array(animation.seconds)]
        ):
            return f"animation '{animation.name}' has a number that is too large, or not finite"
    return ""


def _tidy(track: BoneTrack) -> BoneTrack:
    """Keys in order of time, with rotations of length one."""
    order = np.argsort(track.times, kind="stable")
    rotations = track.rotations[order]
    rotations[~rotations.any(axis=1)] = tf.NO_TURN
    rotations /= np.linalg.norm(rotations, axis=1)[:, None]
    times, translations = track.times[order], track.translations[order]
    return BoneTrack(track.bone, times, translations, rotations, track.scales[order])


def skeleton_file(skeleton: Skeleton, path: Path, version: str, report: Report) -> bytes:
    where = Location(str(path))
    if problem := _problem(skeleton):
        raise OutputError(f"in '{skeleton.name}', {problem}", where)
    if len(skeleton.bones) > OGRE_BONES:
        report.warn(
            f"OGRE loads at most {OGRE_BONES} bones, and these are {len(skeleton.bones)}", where
        )
    if is_xml(path):
        return skeleton_xml.write_xml(skeleton)
    additive = skeleton.cumulative or any(animation.base for animation in skeleton.animations)
    if additive and not is_since(version, "1.8"):
        report.warn(f"version {version} cannot say that animations add up", where)
    return skeleton_binary.write_binary(skeleton, version)
