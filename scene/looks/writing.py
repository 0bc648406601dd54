"""Writes a run's look into one material."""

from collections.abc import Iterable
from typing import Any

from ...world.logic.actions import Quality
from ...world.program import Look
from ..bake.removal import unbaked_copy
from ..bake.shader_edits import Socket, add_glow, add_multiplier, add_opacity, own_source
from ..blender.journal import Channel, Journal
from ..meshes.materials import has_nodes
from .sockets import COLOR, GLOW_COLOR, Aspect, Place, places, surface_socket

_PLAIN_SETTINGS: dict[Aspect, str] = {Quality.ROUGHNESS: "roughness", Quality.METALLIC: "metallic"}
_ADDABLE = (Quality.OPACITY, Quality.GLOW)  # to any shader


def needs_new_nodes(material: Any, aspects: Iterable[Aspect]) -> bool:
    """If so, only a copy of the material may be written to."""
    found = {aspect: places(material, aspect) for aspect in aspects}
    return any(
        not all(place.is_free for place in of_aspect) or (aspect in _ADDABLE and not of_aspect)
        for aspect, of_aspect in found.items()
    )


def can_show(material: Any, aspect: Aspect) -> bool:
    if not has_nodes(material):
        return not material.is_grease_pencil
    return bool(places(material, aspect) or (aspect in _ADDABLE and surface_socket(material)))


class ShaderWriter:
    """`first` is the object's look before the run."""

    def __init__(self, material: Any, first: Look, journal: Journal) -> None:
        self.material, self.first, self.journal = material, first, journal
        self._channels: dict[Aspect, list[Channel]] = {}
        self._groups: set[Any] = set()  # the copies that this material has to itself
        self._glows_by_nodes = any(own_source(p.socket) for p in places(material, GLOW_COLOR))

    def write(self, look: Look) -> None:
        painted = look.color != self.first.color
        changed = {q for q in Quality if look.amount(q) != self.first.amount(q)}
        color = (*look.color, 1.0)
        self._write(COLOR, color, painted)
        for quality in (Quality.GLOW, Quality.OPACITY, Quality.ROUGHNESS, Quality.METALLIC):
            self._write(quality, look.amount(quality), quality in changed)
        # It glows in its own colour. A glow that nodes feed keeps theirs, until it is painted.
        lit = Quality.GLOW in changed and not self._glows_by_nodes
        self._write(GLOW_COLOR, color, lit or (painted and bool(look.glow)))
        solid = self.journal.channel(self.material, "diffuse_color")  # what Solid view shows
        alpha = look.opacity if Quality.OPACITY in changed else solid.original[3]
        _set(solid, (*(look.color if painted else solid.original[:3]), alpha))

    def _write(self, aspect: Aspect, value: Any, is_changed: bool) -> None:
        if is_changed and aspect not in self._channels:
            self._channels[aspect] = self._open(aspect)
        for channel in self._channels.get(aspect, ()):
            _set(channel, value if is_changed else channel.original)

    def _open(self, aspect: Aspect) -> list[Channel]:
        material = self.material
        if not has_nodes(material):
            name = _PLAIN_SETTINGS.get(aspect)
            return [self.journal.channel(material, name)] if name else []
        sockets = [
            add_multiplier(place.socket) if own_source(place.socket) else place.socket
            for place in self._own_places(aspect)
        ]
        if not sockets and (surface := surface_socket(material)):
            if aspect == Quality.OPACITY:
                sockets = [add_opacity(surface)]
            elif aspect == Quality.GLOW:
                glow = add_glow(surface)
                sockets = [glow.inputs["Strength"]]
                self._channels[GLOW_COLOR] = [self._channel(glow.inputs["Color"])]
        return [self._channel(socket) for socket in sockets]

    def _channel(self, socket: Socket) -> Channel:
        return self.journal.channel(socket.id_data, socket.path_from_id("default_value"))

    def _own_places(self, aspect: Aspect) -> list[Place]:
        """Other materials may use a node group, so each one on the way is replaced by a copy."""
        while True:
            found = places(self.material, aspect)
            nodes = (node for place in found for node in place.groups)
            shared = next((node for node in nodes if node.node_tree not in self._groups), None)
            if shared is None:
                return found
            shared.node_tree = copy = unbaked_copy(shared.node_tree)
            self._groups.add(copy)
            self.journal.created.append(copy)


def _set(channel: Channel, value: Any) -> None:
    if value != channel.value:
        channel.write(value)
