"""Materials to and from Blender's shader nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import bpy
from bpy.types import Node

from ...world.diagnostics import Location, Report
from ...world.space import transforms as tf
from ...world.space.materials import Material, Texture, TextureUse, Wrap
from ...world.space.transforms import ONE, Vec3
from ..stored.access import stored
from ..stored.assets import name_in_file, remember_name
from .images import build_image, read_image

_REFERENCE = "worldcue_reference"  # on an image node: how the material's script spells the file
_COLUMN, _ROW = 300, 300
_GLASS = 0.25  # the opacity that stands in for full transmission
_LAYERS = ("Coat Weight", "Sheen Weight", "Subsurface Weight")

# Blender's nodes and sockets have attributes that depend on their type, which its stubs cannot say.
Socket = Any


def uv_name(index: int) -> str:
    return f"UVMap.{index:03}" if index else "UVMap"


def principled(material: bpy.types.Material) -> Node | None:
    """The Principled BSDF nearest to the material's output."""
    tree: Any = material.node_tree
    if not has_nodes(material):
        return None
    output = tree.get_output_node("ALL") or tree.get_output_node("EEVEE")
    output = output or tree.get_output_node("CYCLES")
    pending = [output] if output else []
    for node in pending:
        if node.type == "BSDF_PRINCIPLED":
            return cast(Node, node)
        feeding = (link.from_node for socket in node.inputs for link in socket.links)
        pending.extend(found for found in feeding if found not in pending)
    return None


def build_material(material: Material) -> bpy.types.Material:
    block = bpy.data.materials.new(material.name)
    remember_name(block, material.name)
    stored(block).script, stored(block).missing = material.script, material.missing
    block.diffuse_color = (*material.color, material.opacity)
    block.roughness, block.metallic = material.roughness, material.metallic
    block.use_backface_culling = material.culled
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    _Graph(block).fill(material)
    return block


class _Graph:
    def __init__(self, block: bpy.types.Material) -> None:
        self.tree: Any = block.node_tree
        self.shader: Any = principled(block)

    def fill(self, material: Material) -> None:
        inputs = self.shader.inputs
        inputs["Base Color"].default_value = (*material.color, 1.0)
        inputs["Alpha"].default_value = material.opacity
        inputs["Roughness"].default_value = material.roughness
        inputs["Metallic"].default_value = material.metallic
        if any(material.glow):
            inputs["Emission Color"].default_value = (*material.glow, 1.0)
            inputs["Emission Strength"].default_value = 1.0
        images = [self.image(texture, row) for row, texture in enumerate(material.textures)]
        used = {t.use: node for t, node in zip(material.textures[::-1], images[::-1], strict=True)}
        factors = []
        if color := used.get(TextureUse.COLOR):
            self.tree.nodes.active = color  # the one that Solid view shows
            factors.append(color.outputs["Color"])
            if material.texture_alpha:
                self.alpha(color.outputs["Alpha"], material)
        if material.vertex_colors:
            factors.append(self.node("ShaderNodeVertexColor", 3, -1).outputs["Color"])
        self.product(factors, material.color, inputs["Base Color"], -1)
        if glow := used.get(TextureUse.GLOW):
            self.product([glow.outputs["Color"]], material.glow, inputs["Emission Color"], 2)
        if normal := used.get(TextureUse.NORMAL):
            node = self.node("ShaderNodeNormalMap", 1, 1)
            self.tree.links.new(normal.outputs["Color"], node.inputs["Color"])
            self.tree.links.new(node.outputs["Normal"], inputs["Normal"])

    def node(self, kind: str, column: int, row: int) -> Any:
        node = self.tree.nodes.new(kind)
        x, y = self.shader.location
        node.location = (x - column * _COLUMN, y - row * _ROW)
        return node

    def image(self, texture: Texture, row: int) -> Any:
        node = self.node("ShaderNodeTexImage", 3, row)
        node.image, node.extension = build_image(texture), texture.wrap.name
        node[_REFERENCE] = texture.reference
        target = node.inputs["Vector"]
        mapped = (texture.scale, texture.offset) != ((1, 1), (0, 0))
        if mapped:
            mapping = self.node("ShaderNodeMapping", 4, row)
            mapping.inputs["Scale"].default_value = (*texture.scale, 1.0)
            mapping.inputs["Location"].default_value = (*texture.offset, 0.0)
            self.tree.links.new(mapping.outputs[0], target)
            target = mapping.inputs["Vector"]
        if mapped or texture.uv_set:
            source = self.node("ShaderNodeUVMap", 5, row)
            source.uv_map = uv_name(texture.uv_set) if texture.uv_set else ""
            self.tree.links.new(source.outputs[0], target)
        return node

    def product(self, factors: list[Socket], color: Vec3, target: Socket, row: int) -> None:
        if not factors:
            return
        result, *others = factors
        for step, other in enumerate(others if color == ONE else [*others, None]):
            mix = self.node("ShaderNodeMix", 2 - step, row)
            mix.data_type, mix.blend_type = "RGBA", "MULTIPLY"
            amount, first, second = _enabled(mix.inputs)
            amount.default_value, second.default_value = 1.0, (*color, 1.0)
            self.tree.links.new(result, first)
            if other is not None:
                self.tree.links.new(other, second)
            (result,) = _enabled(mix.outputs)
        self.tree.links.new(result, target)

    def alpha(self, result: Socket, material: Material) -> None:
        steps = (("GREATER_THAN", material.cutoff, 0.0), ("MULTIPLY", material.opacity, 1.0))
        for step, (operation, value, neutral) in enumerate(steps):
            if value != neutral:
                node = self.node("ShaderNodeMath", 2 - step, 0)
                node.operation, node.inputs[1].default_value = operation, value
                self.tree.links.new(result, node.inputs[0])
                result = node.outputs[0]
        self.tree.links.new(result, self.shader.inputs["Alpha"])


def _enabled(sockets: Any) -> list[Socket]:
    return [socket for socket in sockets if socket.enabled]


def read_material(
    material: bpy.types.Material, report: Report | None = None, uv_names: Sequence[str] = ()
) -> Material:
    """What the nodes say, or else the viewport's settings. `uv_names` are the mesh's UV maps."""
    result = Material(
        name_in_file(material),
        color=_rgb(material.diffuse_color),
        opacity=material.diffuse_color[3],
        roughness=material.roughness,
        metallic=material.metallic,
        culled=material.use_backface_culling,
        script=stored(material).script,
        missing=stored(material).missing,
    )
    shader: Any = principled(material)
    if shader is None:
        if report is not None and has_nodes(material):
            message = "it has no Principled BSDF, so its viewport colour stands in"
            report.warn(message, Location(f"material '{material.name}'"))
        return result
    names = ("Base Color", "Alpha", "Emission Color", "Normal", "Roughness", "Metallic")
    color, alpha, glow, normal, *_ = feeds = [
        _SocketInput().follow(shader.inputs[name]) for name in names
    ]
    strength = shader.inputs["Emission Strength"].default_value
    used = {
        TextureUse.COLOR: color.image,
        TextureUse.NORMAL: normal.image,
        TextureUse.GLOW: strength and glow.image,
    }
    images = [
        (node, use)
        for node in shader.id_data.nodes
        for use in [use for use in used if used[use] == node] or [TextureUse.OTHER]
        if use is not TextureUse.OTHER or (node.get(_REFERENCE) and node.image)
    ]
    if report is not None:
        alpha.unread |= alpha.image not in (None, color.image) or alpha.vertex_colors
        lost = [name for name, feed in zip(names, feeds, strict=True) if feed.unread]
        lost += [name for name in names[4:] if shader.inputs[name].is_linked and name not in lost]
        lost += [f"the Vector of {node.name}" for node, _ in images if not _is_mapped_by_uv(node)]
        if lost:
            message = f"the nodes that feed {', '.join(lost)} are not carried; bake them to images"
            report.warn(message, Location(f"material '{material.name}'"))
        for message in _approximations(shader):
            report.warn(message, Location(f"material '{material.name}'"))
    transmission = shader.inputs["Transmission Weight"].default_value
    return replace(
        result,
        color=color.factor,
        opacity=alpha.factor[0] * (1 - (1 - _GLASS) * min(transmission, 1)),
        glow=tf.scaled(glow.factor, strength),
        roughness=shader.inputs["Roughness"].default_value,
        metallic=shader.inputs["Metallic"].default_value,
        textures=tuple(_texture(node, use, uv_names) for node, use in images),
        vertex_colors=color.vertex_colors,
        texture_alpha=alpha.image is not None and alpha.image == color.image,
        cutoff=alpha.cutoff,
    )


def _approximations(shader: Any) -> Iterator[str]:
    def is_used(name: str) -> bool:
        return bool(shader.inputs[name].default_value or shader.inputs[name].is_linked)

    if is_used("Transmission Weight"):
        yield "its Transmission becomes plain transparency, which does not bend light"
    if layers := [name.removesuffix(" Weight") for name in _LAYERS if is_used(name)]:
        yield f"its {' and '.join(layers)} cannot be carried"
    if any(link.to_node.type in ("MIX_SHADER", "ADD_SHADER") for link in shader.outputs[0].links):
        yield "it mixes shaders, of which only one Principled BSDF is carried"


def is_plain(material: bpy.types.Material) -> bool:
    """Whether its colour is all that sets the material apart from a new one."""
    shader: Any = principled(material)
    if shader is None:
        return not has_nodes(material) and material.diffuse_color[3] == 1 and not material.metallic
    inputs, usual = shader.inputs, Material("")
    glows = inputs["Emission Strength"].default_value and any(
        inputs["Emission Color"].default_value[:3]
    )
    found = [inputs[name].default_value for name in ("Alpha", "Roughness", "Metallic")]
    return found == [usual.opacity, usual.roughness, usual.metallic] and not (
        glows or any(socket.is_linked for socket in inputs) or any(_approximations(shader))
    )


def color_attribute(material: bpy.types.Material) -> str:
    """The name of the colour attribute that tints it. Empty means the mesh's default one."""
    shader: Any = principled(material)
    return _SocketInput().follow(shader.inputs["Base Color"]).attribute if shader else ""


@dataclass
class _SocketInput:
    """What reaches a socket, as a product of a constant, an image and the vertex colours."""

    factor: Vec3 = ONE
    image: Any = None
    vertex_colors: bool = False
    attribute: str = ""  # that holds them
    cutoff: float = 0.0
    unread: bool = False  # whether other nodes take part

    def follow(self, socket: Socket) -> "_SocketInput":
        node = _source(socket)
        inputs = _enabled(node.inputs) if node else []
        match node and node.type:
            case None:
                self.factor = tf.times(self.factor, _rgb(socket.default_value))
            case "RGB" | "VALUE":
                self.factor = tf.times(self.factor, _rgb(node.outputs[0].default_value))
            case "TEX_IMAGE" if node.image and not self.image:
                self.image = node
            case "VERTEX_COLOR":
                self.vertex_colors, self.attribute = True, node.layer_name
            case "ATTRIBUTE" if node.attribute_type == "GEOMETRY":
                self.vertex_colors, self.attribute = True, node.attribute_name
            case "NORMAL_MAP":
                self.follow(node.inputs["Color"])
            case "MIX" | "MIX_RGB" if node.blend_type == "MULTIPLY" and _is_full(inputs[0]):
                self.follow(inputs[1]).follow(inputs[2])
            case "MATH" if node.operation == "MULTIPLY":
                self.follow(inputs[0]).follow(inputs[1])
            case "MATH" if node.operation == "GREATER_THAN":
                self.follow(inputs[0]).cutoff = inputs[1].default_value
            case _:
                self.unread = True
                self.factor = tf.times(self.factor, _rgb(socket.default_value))
        return self


def _source(socket: Socket) -> Any:
    """The node that feeds a socket, seen through reroutes and muted nodes."""
    for link in socket.links:
        if link.is_valid and not link.is_muted:
            node = link.from_node
            if node.mute:
                passing = (way for way in node.internal_links if way.to_socket == link.from_socket)
                return next((_source(way.from_socket) for way in passing), None)
            return _source(node.inputs[0]) if node.type == "REROUTE" else node
    return None


def _is_full(amount: Socket) -> bool:
    return not amount.is_linked and amount.default_value == 1


def _rgb(value: Any) -> Vec3:
    return (value, value, value) if isinstance(value, float) else (value[0], value[1], value[2])


def _texture(node: Any, use: TextureUse, uv_names: Sequence[str]) -> Texture:
    texture = replace(
        read_image(node.image),
        use=use,
        reference=node.get(_REFERENCE, ""),
        wrap=Wrap[node.extension],
    )
    source = _source(node.inputs["Vector"])
    if source and source.type == "MAPPING":
        scale, offset = _mapping(source)
        texture = replace(texture, scale=scale[:2], offset=offset[:2])
        source = _source(source.inputs["Vector"])
    names = uv_names or [uv_name(index) for index in range(8)]
    if source and source.type == "UVMAP" and source.uv_map in names:
        texture = replace(texture, uv_set=names.index(source.uv_map))
    return texture


def _mapping(node: Any) -> tuple[Vec3, Vec3]:
    """The scale and offset of a Mapping node. Only two of its four types have a Location."""
    scale = _rgb(node.inputs["Scale"].default_value)
    if node.vector_type not in ("POINT", "TEXTURE"):
        return scale, tf.ZERO
    offset = _rgb(node.inputs["Location"].default_value)
    if node.vector_type == "POINT":
        return scale, offset
    x, y, z = (1 / factor if factor else 0.0 for factor in scale)  # Texture is the inverse
    return (x, y, z), tf.times(offset, (-x, -y, -z))


def _is_mapped_by_uv(node: Any) -> bool:
    """Whether the image follows a UV map, at most moved and scaled."""
    socket = node.inputs["Vector"]
    if (source := _source(socket)) and source.type == "MAPPING":
        is_fed = any(found.is_linked for found in source.inputs[1:])
        if is_fed or source.vector_type == "NORMAL" or any(source.inputs["Rotation"].default_value):
            return False
        socket = source.inputs["Vector"]
    return all(
        link.from_socket.name == "UV" or link.from_node.type == "REROUTE" for link in socket.links
    )


def has_nodes(material: bpy.types.Material) -> bool:
    return material.node_tree is not None and (bpy.app.version >= (5, 0) or material.use_nodes)
