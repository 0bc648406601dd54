"""Follows links between shader nodes, through reroutes, muted nodes and groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ....world.space.transforms import Array
from ...bake.shader_edits import Socket, source_of

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_XYZ_TO_RGB = np.array(
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.204, 1.057]]
)


@dataclass(frozen=True)
class NestedSocket:
    """A socket, with the group nodes that lead to it, the outermost first."""

    socket: Socket
    groups: tuple[Any, ...] = ()

    @property
    def node(self) -> Any:
        return self.socket.node

    def input(self, key: str | int) -> "NestedSocket":
        """One of the inputs of its node."""
        return NestedSocket(self.node.inputs[key], self.groups)

    def origin(self) -> "NestedSocket":
        """The output that feeds this input, or else the input whose own value counts."""
        source, groups = source_of(self.socket), self.groups
        if source is None:
            return self
        node = source.node
        if node.mute or node.type == "REROUTE":
            passed = (link.from_socket for link in node.internal_links if link.to_socket == source)
            before = node.inputs[0] if node.type == "REROUTE" else next(passed, None)
            return NestedSocket(before, groups).origin() if before else self
        if node.type == "GROUP":
            ends = node.node_tree.nodes if node.node_tree else ()
            end = next((n for n in ends if n.type == "GROUP_OUTPUT" and n.is_active_output), None)
            return (
                NestedSocket(_twin(source, end.inputs), (*groups, node)).origin() if end else self
            )
        if node.type == "GROUP_INPUT" and groups:
            return NestedSocket(_twin(source, groups[-1].inputs), groups[:-1]).origin()
        return NestedSocket(source, groups)

    def source(self) -> "NestedSocket | None":
        origin = self.origin()
        return origin if origin.socket.is_output else None

    def value(self) -> Array:
        """As a colour, which for a number is a grey. NaN if it takes nodes to work it out."""
        origin = self.origin()
        if origin.socket.is_output and origin.node.type == "BLACKBODY":
            return blackbody(origin.input(0).value()[0])
        if origin.socket.is_output and origin.node.type not in ("RGB", "VALUE"):
            return np.full(3, np.nan)
        own = np.array(getattr(origin.socket, "default_value", 0.0), np.float64)
        color = np.resize(own, 3)
        return np.full(3, color @ LUMINANCE) if own.ndim and self.socket.type == "VALUE" else color

    def upstream(self) -> Iterator["NestedSocket"]:
        """Every output that this input depends on."""
        pending, seen = [self], set()
        while pending:
            source = pending.pop().source()
            if source is not None and source not in seen:
                seen.add(source)
                yield source
                pending += [
                    NestedSocket(s, source.groups) for s in source.node.inputs if s.is_linked
                ]


def _twin(socket: Socket, sockets: Any) -> Socket:
    return next(other for other in sockets if other.identifier == socket.identifier)


def output_of(block: Any, name: str = "Surface") -> NestedSocket | None:
    """An input of the output node that Cycles uses, of a material, a light or a world."""
    tree = block.node_tree if uses_nodes(block) else None
    node = tree and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    return NestedSocket(node.inputs[name]) if node and name in node.inputs else None


def uses_nodes(block: Any) -> bool:

    always = bpy.app.version >= (5, 0)
    return block.node_tree is not None and (always or block.use_nodes)


def blackbody(kelvin: float) -> Array:
    """Of luminance 1, by Krystek's approximation of the Planckian locus."""
    t = min(max(kelvin, 800), 15000)
    u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) / (
        1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t
    )
    v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) / (
        1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t
    )
    return np.asarray(_XYZ_TO_RGB @ [1.5 * u / v, 1, (4 - u - 10 * v) / (2 * v)]).clip(0)
