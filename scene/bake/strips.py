"""A bake's NLA strips, told apart from the user's own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from bpy.types import Action

from ..blender.compat import assign_action
from ..blender.journal import Journal, all_strips, animated_blocks
from .records import NO_KEYS, animatable_parts, made_record, original_of, records

TRACK_NAME = "Worldcue Bake"
_KEPT_NAME = "Kept from a Bake"
_AS_MADE = {
    "blend_type": "REPLACE",
    "extrapolation": "HOLD",
    "scale": 1,
    "repeat": 1,
    "blend_in": 0,
    "blend_out": 0,
    "use_reverse": False,
    "use_animated_influence": False,
    "use_animated_time": False,
}


@dataclass(frozen=True, eq=False)
class BakeStrip:
    block: Any  # what it animates
    prefix: str  # the path to that from the block that holds the records
    track: Any
    strip: Any

    def is_edited(self) -> bool:
        """Whether the user has changed it, or has built a meta strip or a transition on it."""
        strip, row = self.strip, self.track.strips[:]
        if strip not in row:
            return True
        place = row.index(strip)
        return bool(
            any(other.type == "TRANSITION" for other in row[max(place - 1, 0) : place + 2])
            or any(getattr(strip, name) != value for name, value in _AS_MADE.items())
            or abs(strip.frame_start - strip.action_frame_start) > 1e-3
            or strip.modifiers
            # Blender 4.3 names a new strip after its Action, whatever name it is given.
            or not strip.name.startswith((TRACK_NAME, strip.action.name))
        )

    def plays(self) -> bool:
        return not self.track.mute and plays_tracks(self.block.animation_data)

    def _is_alone(self) -> bool:
        return all(s == self.strip or s.type == "META" for s in all_strips(self.track))

    def suspend(self, journal: Journal) -> None:
        if self._is_alone():
            journal.defer(partial(setattr, self.track, "mute", self.track.mute))
            self.track.mute = True
        else:  # a strip that is only muted still resets what it keys to Blender's defaults
            journal.defer(partial(assign_action, self.strip, self.strip.action, self.block))
            self.strip.action = None

    def remove(self) -> None:
        self.track.strips.remove(self.strip)
        if not self.track.strips:
            self.block.animation_data.nla_tracks.remove(self.track)

    def mute(self) -> None:
        self.track.mute |= self._is_alone()
        self.strip.mute = True

    def hand_over(self) -> None:
        """Leave it to the user, under names by which no bake is known."""
        for named in (self.strip, self.track):
            if named.name.startswith(TRACK_NAME):
                named.name = _KEPT_NAME


def plays_tracks(animation: Any) -> bool:
    return bool(animation.use_nla and not any(track.is_solo for track in animation.nla_tracks))


def add_strip(block: Any, action: Action) -> None:
    animation = block.animation_data or block.animation_data_create()
    active = animation.nla_tracks.active
    track = animation.nla_tracks.new()
    track.name = TRACK_NAME
    first, last = action.frame_range[:]
    strip = track.strips.new(TRACK_NAME, math.floor(first), action)
    strip.name = TRACK_NAME
    assign_action(strip, action, block)
    # A strip begins on a whole frame; make its time the scene's own.
    strip.action_frame_start, strip.action_frame_end = math.floor(first), math.ceil(last) + 1
    track.select = strip.select = False
    if active is not None:
        animation.nla_tracks.active = active


def strips_of(holder: Any) -> Iterator[BakeStrip]:
    """Those of a block and its parts that play an Action, whoever made them."""
    for block, prefix in animatable_parts(holder):
        animation = getattr(block, "animation_data", None)
        for track in animation.nla_tracks if animation else ():
            for strip in all_strips(track):
                if strip.action is not None:
                    yield BakeStrip(block, prefix, track, strip)


def bake_strips(holder: Any) -> list[BakeStrip]:
    """A bake makes one strip for a block. Any more that play its Action are the user's."""
    candidates = [
        found
        for found in strips_of(holder)
        if made_record(found.strip.action)
        and (found.strip.name.startswith(TRACK_NAME) or found.track.name.startswith(TRACK_NAME))
    ]
    candidates.sort(key=lambda found: (found.is_edited(), found.strip.name), reverse=True)
    # A linked block may have its library's bake as well as one of this file.
    return list({(found.block, found.strip.action.library): found for found in candidates}.values())


def empty_animations(holder: Any) -> Iterator[tuple[Any, str]]:
    """The block and its parts, with their paths, where they have animation data that is empty."""
    for block, prefix in animatable_parts(holder):
        animation = getattr(block, "animation_data", None)
        if animation and not (animation.action or animation.nla_tracks or animation.drivers):
            yield block, prefix


def drop_added_animation(holder: Any) -> None:
    """Empty animation data stays if it was there before the bake: it has the user's settings."""
    own = {original_of(entry) for entry in records(holder) if entry.path == NO_KEYS}
    for block, prefix in empty_animations(holder):
        if prefix not in own:
            block.animation_data_clear()


def leave_tweak_mode(journal: Journal) -> None:
    """Until the journal is restored. In that mode a block's Action and tracks cannot be changed."""
    for block, animation in animated_blocks():
        if animation.use_tweak_mode:
            journal.defer(partial(_tweak_again, block, animation.action))
            animation.use_tweak_mode = False


def _tweak_again(block: Any, action: Action) -> None:
    if any(found.strip.action == action and not found.strip.mute for found in strips_of(block)):
        block.animation_data.use_tweak_mode = True
