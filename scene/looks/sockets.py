"""Finds the sockets of a material that hold its colour, glow, opacity, roughness and metalness."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...world.logic.actions import Quality
from ...world.program import Look
from ..bake.shader_edits import Socket, own_source
from ..meshes.materials import has_nodes
from .geometry_nodes import shown_materials

COLOR, GLOW_COLOR = "color", "glow color"
Aspect = str  # one of those two, or a Quality

# By the name that the Principled BSDF has for it, and then the name that other shaders have.
_NAMES: dict[Aspect, tuple[str, ...]] = {
    COLOR: ("Base Color", "Color"),
    GLOW_COLOR: ("Emission Color",),
    Quality.GLOW: ("Emission Strength", "Strength"),
    Quality.OPACITY: ("Alpha",),
    Quality.ROUGHNESS: ("Roughness",),
    Quality.METALLIC: ("Metallic",),
}


@dataclass(frozen=True)
class Place:
    socket: Socket
    groups: tuple[Any, ...] = ()  # the group nodes that lead to it, the outermost first

    @property
    def is_free(self) -> bool:
        """Whether setting it changes this material, and no other."""
        return not self.groups and own_source(self.socket) is None


def surface_socket(material: Any) -> Socket:
    """The output's, if a shader is linked to it."""
    if not has_nodes(material):
        return None
    outputs = map(material.node_tree.get_output_node, ("ALL", "EEVEE", "CYCLES"))
    socket = next((output.inputs["Surface"] for output in outputs if output), None)
    return socket if socket and own_source(socket) else None


def _twin(socket: Socket, sockets: Any) -> Socket:
    """The same socket on the other side of a group's border."""
    return next(other for other in sockets if other.identifier == socket.identifier)


def _shader_inputs(place: Place) -> Iterator[Place]:
    """The sockets into which the shaders, or colours that stand for shaders, are plugged."""
    source, groups = own_source(place.socket), place.groups
    if source is None:
        return
    node = source.node
    if source.type != "SHADER":
        yield place
    elif node.type == "GROUP" and node.node_tree is not None:
        for end in node.node_tree.nodes:
            if end.type == "GROUP_OUTPUT" and end.is_active_output:
                yield from _shader_inputs(Place(_twin(source, end.inputs), (*groups, node)))
    elif node.type == "GROUP_INPUT" and groups:
        yield from _shader_inputs(Place(_twin(source, groups[-1].inputs), groups[:-1]))
    elif passing := [socket for socket in node.inputs if socket.type == "SHADER"]:
        for socket in passing:
            yield from _shader_inputs(Place(socket, groups))
    elif node.type not in ("BSDF_TRANSPARENT", "HOLDOUT"):
        yield place


def _outermost(place: Place) -> Place:
    """Where a group offers a socket as one of its own, that is the one to set."""
    source = own_source(place.socket)
    if place.groups and source and source.node.type == "GROUP_INPUT":
        outer = _twin(source, place.groups[-1].inputs)
        if outer.type == place.socket.type:
            return _outermost(Place(outer, place.groups[:-1]))
    return place


def places(material: Any, aspect: Aspect) -> list[Place]:
    """On its Principled BSDFs, or without any, on its other shaders."""
    surface = surface_socket(material)
    plugs = [(p, own_source(p.socket)) for p in _shader_inputs(Place(surface))] if surface else []
    plugs = [plug for plug in plugs if plug[1].node.type == "BSDF_PRINCIPLED"] or plugs
    found: list[Place] = []
    for plug, source in plugs:
        if source.type != "SHADER":
            found += [plug] if aspect == COLOR else []
            continue
        named = (s for name in _NAMES[aspect] for s in source.node.inputs if s.name == name)
        if socket := next(named, None):
            found.append(_outermost(Place(socket, plug.groups)))
    return list(dict.fromkeys(found))


def _value(material: Any, aspect: Aspect, usual: Any) -> Any:
    """What nodes feed is multiplied, so it starts at 1."""
    for place in places(material, aspect):
        is_color = aspect in (COLOR, GLOW_COLOR)
        if own_source(place.socket):
            return (1.0, 1.0, 1.0) if is_color else 1.0
        return place.socket.default_value[:3] if is_color else place.socket.default_value
    return usual


def read_look(obj: Any) -> Look:
    if obj.type == "LIGHT":
        return Look(obj.data.color[:], power=obj.data.energy)
    look = Look((0.8, 0.8, 0.8))
    material = next(filter(None, shown_materials(obj)), None)
    if material is None:
        return look
    for quality in (found for found in Quality if found in _NAMES):
        look = look.with_amount(quality, _value(material, quality, look.amount(quality)))
    glow = look.glow * any(_value(material, GLOW_COLOR, (1, 1, 1)))
    return look._replace(color=_value(material, COLOR, material.diffuse_color[:3]), glow=glow)
