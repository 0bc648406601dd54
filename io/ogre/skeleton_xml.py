"""Reads and writes a `.skeleton.xml`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import Report
from ...world.space import transforms as tf
from ...world.space.skeletons import Bone, BoneAnimation, BoneTrack, Skeleton
from ...world.space.transforms import Quat, Vec3
from ..disk.xml import Element
from .skeleton_binary import numbered
from .xml_values import XmlFile, animation_element, as_file, nested, numbers, quoted

_TAGS = ("bones", "bonehierarchy", "animations", "animationlinks")
_LAST_NUMBER = 0xFFFF


def read_xml(path: Path, report: Report) -> Skeleton:
    file = XmlFile(path, "skeleton", report)
    file.warn_of_others(file.root, _TAGS)
    bones: dict[int, Bone] = {}
    for found in file.root.iterfind("bones/bone"):
        number = file.whole(found, "id", len(bones))
        if number in bones or number > _LAST_NUMBER:
            raise file.error(f"the bone number {number} is taken or too large", found)
        bones[number] = Bone(found.get("name", ""), -1, *_pose(file, found, "position", "rotation"))
    by_name = {bone.name: number for number, bone in bones.items()}

    def number_of(element: Element, attribute: str) -> int:
        name = element.get(attribute, "")
        if name not in by_name:
            raise file.error(f"there is no bone '{name}'", element)
        return by_name[name]

    for found in file.root.iterfind("bonehierarchy/boneparent"):
        child = number_of(found, "bone")
        bones[child] = replace(bones[child], parent=number_of(found, "parent"))
    animations = [
        BoneAnimation(
            found.get("name", ""),
            file.number_or_zero(found, "length"),
            tuple(_track(file, t, number_of(t, "bone")) for t in found.iterfind("tracks/track")),
            file.base(found),
        )
        for found in file.root.iterfind("animations/animation")
    ]
    links = [
        (found.get("skeletonName", ""), file.number(found, "scale", 1))
        for found in file.root.iterfind("animationlinks/animationlink")
    ]
    cumulative = file.root.get("blendmode") == "cumulative"
    return Skeleton(path.name, numbered(bones), tuple(animations), cumulative, tuple(links))


def _vector(file: XmlFile, element: Element | None, blank: float) -> Vec3:
    if element is None:
        return (blank, blank, blank)
    blank = file.number(element, "factor", blank)
    x, y, z = (file.number(element, name, blank) for name in "xyz")
    return (x, y, z)


def _pose(file: XmlFile, element: Element, move: str, turn: str) -> tuple[Vec3, Quat, Vec3]:
    rotation = tf.NO_TURN
    if (found := element.find(turn)) is not None:
        if found.find("axis") is None:
            file.forgive(f"<{turn}> has no <axis>, so it does not turn", found)
        else:
            axis = _vector(file, found.find("axis"), 0)
            rotation = tf.turn(axis, math.degrees(file.number_or_zero(found, "angle")))
    return _vector(file, element.find(move), 0), rotation, _vector(file, element.find("scale"), 1)


def _track(file: XmlFile, element: Element, bone: int) -> BoneTrack:
    rows = [
        [file.number_or_zero(key, "time"), *np.concatenate(_pose(file, key, "translate", "rotate"))]
        for key in element.iterfind("keyframes/keyframe")
    ]
    keys = np.array(rows).reshape(-1, 11)
    return BoneTrack(bone, keys[:, 0], keys[:, 1:4], keys[:, 4:8], keys[:, 8:])


def write_xml(skeleton: Skeleton) -> bytes:
    mode = "cumulative" if skeleton.cumulative else "average"
    return as_file(nested(f'skeleton blendmode="{mode}"', _contents(skeleton)))


def _contents(skeleton: Skeleton) -> Iterator[str]:
    names = [quoted(bone.name) for bone in skeleton.bones]
    bones, parents = [], []
    for number, bone in enumerate(skeleton.bones):
        pose = _pose_lines("position", "rotation", bone.position, bone.rotation, bone.scale)
        bones += nested(f'bone id="{number}" name={names[number]}', pose)
        if bone.parent >= 0:
            parents.append(f"<boneparent bone={names[number]} parent={names[bone.parent]}/>")
    yield from nested("bones", bones) + nested("bonehierarchy", parents)
    animations = []
    for found in skeleton.animations:
        tracks = []
        for track in found.tracks:
            tracks += nested(f"track bone={names[track.bone]}", nested("keyframes", _keys(track)))
        animations += animation_element(found.name, found.seconds, found.base, tracks)
    yield from nested("animations", animations)
    if skeleton.links:
        links = (
            f'<animationlink skeletonName={quoted(n)} scale="{s:.9g}"/>' for n, s in skeleton.links
        )
        yield from nested("animationlinks", links)


def _keys(track: BoneTrack) -> Iterator[str]:
    columns = (track.translations, track.rotations, track.scales)
    for time, *pose in zip(
        track.times, *(map(tuple, found.tolist()) for found in columns), strict=True
    ):
        yield from nested(f'keyframe time="{time:.9g}"', _pose_lines("translate", "rotate", *pose))


def _pose_lines(move: str, turn: str, position: Vec3, rotation: Quat, scale: Vec3) -> list[str]:
    axis, degrees = tf.axis_angle(rotation)
    lines = [numbers(move, "xyz") % position]
    lines += nested(f'{turn} angle="{math.radians(degrees):.9g}"', [numbers("axis", "xyz") % axis])
    return lines if scale == tf.ONE else [*lines, numbers("scale", "xyz") % scale]
