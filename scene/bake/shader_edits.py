"""Nodes that a run puts into its copy of a material or group, where no free socket will do."""

from typing import Any

# Blender's nodes and sockets have attributes that depend on their type, which its stubs cannot say.
Socket = Any

_MARK = "Worldcue "  # begins the name of each added node
_PASSING = "worldcue_passes"  # on an added node: the number of the input with the user's link


def is_added(node: Any) -> bool:
    return bool(node.name.startswith(_MARK) and _PASSING in node)


def source_of(socket: Socket) -> Socket:
    """The output that feeds a socket, or None."""
    links = socket.links if socket.is_linked else ()
    return next((link.from_socket for link in links if link.is_valid and not link.is_muted), None)


def own_source(socket: Socket) -> Socket:
    """What feeds a socket, seen through added nodes."""
    source = source_of(socket)
    while source is not None and is_added(source.node):
        source = source_of(source.node.inputs[source.node[_PASSING]])
    return source


def _add(socket: Socket, kind: str, name: str, passing: int = 0) -> Any:
    node = socket.id_data.nodes.new(kind)
    node.name = node.label = _MARK + name
    node[_PASSING] = passing
    x, y = socket.node.location
    node.location = (x - 200, y + 200)
    return node


def _splice(socket: Socket, node: Any, output: int = 0) -> None:
    links = socket.id_data.links
    links.new(source_of(socket), node.inputs[node[_PASSING]])
    links.new(node.outputs[output], socket)


def add_multiplier(socket: Socket) -> Socket:
    """Multiply what feeds a socket by a factor, at first 1. Returns the factor's socket."""
    if socket.type == "VALUE":
        node = _add(socket, "ShaderNodeMath", "Factor")
        node.operation, node.inputs[1].default_value = "MULTIPLY", 1
        _splice(socket, node)
        return node.inputs[1]
    node = _add(socket, "ShaderNodeMix", "Tint", passing=6)  # inputs 6 and 7 are its colours
    node.data_type, node.blend_type = "RGBA", "MULTIPLY"
    node.inputs[0].default_value, node.inputs[7].default_value = 1, (1, 1, 1, 1)
    _splice(socket, node, output=2)
    return node.inputs[7]


def add_opacity(surface: Socket) -> Socket:
    """Mix a shader with transparency. Returns the socket of its opacity."""
    mix = _add(surface, "ShaderNodeMixShader", "Opacity", passing=2)
    clear = _add(mix.inputs[1], "ShaderNodeBsdfTransparent", "Clear")
    surface.id_data.links.new(clear.outputs[0], mix.inputs[1])
    mix.inputs[0].default_value = 1
    _splice(surface, mix)
    return mix.inputs[0]


def add_glow(surface: Socket) -> Any:
    """Add light to a shader. Returns the Emission node, at first dark."""
    total = _add(surface, "ShaderNodeAddShader", "Glowing")
    glow = _add(total.inputs[1], "ShaderNodeEmission", "Glow")
    surface.id_data.links.new(glow.outputs[0], total.inputs[1])
    glow.inputs["Strength"].default_value = 0
    _splice(surface, total)
    return glow


def add_replacement(tree: Any, old: Any, new: Any) -> None:
    """Have a group of geometry nodes give out one material in the place of another."""
    ends = (node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output)
    for socket in [s for end in ends for s in end.inputs if s.type == "GEOMETRY" and source_of(s)]:
        node = _add(socket, "GeometryNodeReplaceMaterial", "Material")
        node.inputs["Old"].default_value, node.inputs["New"].default_value = old, new
        _splice(socket, node)


def remove_added_nodes(block: Any) -> None:
    """Of a material or a node group. What went through them is linked directly again."""
    tree = getattr(block, "node_tree", None) or block
    added = [node for node in getattr(tree, "nodes", ()) if is_added(node)]
    fed = [link.to_socket for node in added for out in node.outputs for link in out.links]
    for socket, source in [(socket, own_source(socket)) for socket in fed]:
        if source is not None:
            tree.links.new(source, socket)
    for node in added:
        tree.nodes.remove(node)
