"""Copies of materials that Blender's exporter understands in full. The rest is baked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ....world.space.transforms import Array
from ...blender.arrays import floats
from ..reading.drawables import MeshCopy
from ..scratch.cache import digest, recall, remember
from ..scratch.images import new_image, to_srgb
from ..scratch.scene import Pixels, ScratchScene
from ..shading.exportable import is_exportable, tile_images
from ..shading.shaders import (
    PrincipledValues,
    ShaderLayer,
    constant_layer,
    constant_look,
    factors,
    shaders_of,
    show_layer,
)
from ..shading.sockets import NestedSocket, output_of
from .unwrapping import FocusRegion, charts_of, cut_around, pack

_INPUTS = {
    "color": "Base Color",
    "alpha": "Alpha",
    "roughness": "Roughness",
    "metallic": "Metallic",
    "transmission": "Transmission Weight",
    "glow": "Emission Color",
}
# What shares one of glTF's textures, and the layers that it is made from.
_TEXTURES = {
    ("color", "alpha"): (ShaderLayer.COLOR, ShaderLayer.BODY),
    ("roughness", "metallic"): (ShaderLayer.FINISH, ShaderLayer.BODY),
    ("transmission",): (ShaderLayer.BODY,),
    ("glow",): (ShaderLayer.GLOW, ShaderLayer.BODY),
}
_CHANNELS = {"transmission": 0, "roughness": 1, "metallic": 2, "alpha": 3}
_UV_MAP = "Worldcue"
_PIXELS_ACROSS = 1200  # the whole focus
_FEWEST_PIXELS = 160  # across one object
_SAMPLES = 8  # within each pixel, so that a line thinner than one is faint and not broken
_UNIT_SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


@dataclass
class BakePlan:
    """What must be baked of one material."""

    material: Any
    principled: (
        NestedSocket | None
    )  # its only shader, if that is a Principled BSDF outside any group
    varying: list[str] = field(default_factory=list)  # keys of `_INPUTS`
    bumps: bool = False
    tile: list[Any] | None = None  # the image nodes, if one bake of their square serves all meshes

    @classmethod
    def of(cls, material: Any, mesh: Any) -> "BakePlan":
        surface, look = output_of(material), constant_look(material)
        shaders = list(shaders_of(surface))
        top = surface and surface.source()
        is_alone = top and top.node.type == "BSDF_PRINCIPLED" and not top.groups
        plan = cls(material, top if is_alone else None)
        for names in _TEXTURES:
            varying = [name for name in names if np.isnan(getattr(look, name)).any()]
            if not all(plan.is_kept(_INPUTS[name], mesh) for name in varying):
                plan.varying += varying
        normals = [s.input("Normal") for s in shaders if "Normal" in s.node.inputs]
        plan.bumps = any(plug.source() for plug in normals) and not plan.is_kept("Normal", mesh)
        if (displacement := output_of(material, "Displacement")) and displacement.source():
            plan.bumps = True
        if plan.principled:
            names = (*(_INPUTS[name] for name in plan.varying), "Emission Strength")
            plan.tile = tile_images(map(plan.principled.input, names))
        elif surface:
            plan.tile = tile_images(_value_inputs(surface))
        return plan

    def is_kept(self, name: str, mesh: Any) -> bool:
        if self.principled is None or not is_exportable(self.principled.input(name), mesh):
            return False
        return name != "Emission Color" or not self.principled.input("Emission Strength").source()

    @property
    def needs_mesh(self) -> bool:
        return self.bumps or bool(self.varying and self.tile is None)


def _value_inputs(plug: NestedSocket) -> Iterator[NestedSocket]:
    """The inputs of a mixture of shaders that are no shaders themselves, nor normals."""
    source = plug.source()
    if source is not None and source.socket.type != "SHADER":
        yield plug
    for socket in source.node.inputs if source and source.socket.type == "SHADER" else ():
        if source and "Normal" not in socket.name:
            yield from _value_inputs(NestedSocket(socket, source.groups))


@dataclass(eq=False)
class MaterialCopy:
    copy: Any
    original: Any  # or None, for Blender's default
    fed: list[str]  # what nodes feed, which `Paint` and `Change` then multiply
    glow_gain: float = 1.0  # by which a baked glow was divided to fit in an image


class MaterialBaker:
    def __init__(
        self, scratch: ScratchScene, focus: FocusRegion, limit: int, is_draft: bool
    ) -> None:
        """A draft bakes nothing, and only counts the pixels that it would."""
        self.scratch, self.focus, self.limit, self.is_draft = scratch, focus, limit, is_draft
        self.prepared: dict[str, MaterialCopy] = {}  # by the copy's name
        self.skipped_pixels: dict[str, int] = {}  # by the original's name
        self._plans: dict[object, BakePlan] = {}
        self._shared: dict[int, Any] = {}
        self._default = scratch.with_nodes(bpy.data.materials)

    def plans(self, drawn: MeshCopy) -> list[BakePlan]:
        colors = tuple(drawn.mesh.color_attributes.keys())
        for material in drawn.materials:
            if (material, colors) not in self._plans:
                self._plans[material, colors] = BakePlan.of(material or self._default, drawn.mesh)
        return [self._plans[material, colors] for material in drawn.materials]

    def assign_copies(self, drawn: MeshCopy, matrix: Array) -> None:
        """Give the mesh the copies. `matrix` is one of its places in the world."""
        mesh, plans = drawn.mesh, self.plans(drawn)
        while len(mesh.materials) < len(plans):
            mesh.materials.append(None)
        if any(plan.needs_mesh for plan in plans):
            cut_around(mesh, matrix, self.focus)
        for slot, plan in enumerate(plans):
            if plan.needs_mesh and (target := self._mesh_target(drawn, matrix, slot)):
                mesh.materials[slot] = self._copy(plan, target, mesh)
                continue
            if id(plan) not in self._shared:
                self._shared[id(plan)] = self._copy(plan, None, mesh)
            mesh.materials[slot] = self._shared[id(plan)]

    def _mesh_target(self, drawn: MeshCopy, matrix: Array, slot: int) -> "_BakeTarget | None":
        mesh = drawn.mesh
        charts = charts_of(mesh, matrix, self.focus, slot)
        if not len(charts.corners):
            return None
        side = float(np.sqrt(charts.sizes.prod(axis=1).sum()))
        density = max(_PIXELS_ACROSS / 2 / self.focus.radius, _FEWEST_PIXELS / max(side, 1e-9))
        size, (uvs,) = pack([charts], density, self.limit)
        # The other faces get no area while this slot is baked.
        alone, own = np.zeros((len(mesh.loops), 2), np.float32), self.scratch.copy(mesh)
        earlier = mesh.uv_layers.get(_UV_MAP)
        merged = floats(earlier.uv, "vector", 2) if earlier else alone.copy()
        alone[charts.corners] = merged[charts.corners] = uvs
        _set_uv_map(mesh, merged)
        own.uv_layers.active = _set_uv_map(own, alone)
        own.materials.clear()
        return _BakeTarget(self.scratch, own, size, matrix, drawn.source)

    def _copy(self, plan: BakePlan, target: "_BakeTarget | None", mesh: Any) -> Any:
        material, look = plan.material, constant_look(plan.material)
        has_nodes = output_of(material) is not None
        copy = (
            self.scratch.copy(material)
            if has_nodes
            else self.scratch.with_nodes(bpy.data.materials)
        )
        shader = _plain_shader(copy, plan, look, mesh)
        fed = [name for name in _INPUTS if _is_fed(material, name, look)]
        original = None if material == self._default else material
        prepared = self.prepared[copy.name] = MaterialCopy(copy, original, fed)
        if plan.varying and plan.tile is not None:
            self._add_textures(prepared, shader, plan, self._tile_target(plan.tile))
        elif plan.varying and target:
            self._add_textures(prepared, shader, plan, target)
        if plan.bumps and target and not self._skips(plan, target):
            normals = copy.node_tree.nodes.new("ShaderNodeNormalMap")
            normals.uv_map = _UV_MAP
            image = self._image_node(copy, target.bake(material, None), None, is_color=False)
            copy.node_tree.links.new(image.outputs["Color"], normals.inputs["Color"])
            copy.node_tree.links.new(normals.outputs[0], shader.inputs["Normal"])
        return copy

    def _tile_target(self, nodes: list[Any]) -> "_BakeTarget":
        sizes = np.array([(4, 4), *(node.image.size[:] for node in nodes)]).max(axis=0)
        width, height = np.ceil(sizes * min(1, self.limit / sizes.max())).astype(int).tolist()
        square = self.scratch.quads(_UNIT_SQUARE, _UNIT_SQUARE[:, :2], None).data
        square.materials.clear()
        return _BakeTarget(
            self.scratch, square, (width, height), tile=[node.name for node in nodes]
        )

    def _skips(self, plan: BakePlan, target: "_BakeTarget") -> bool:
        if self.is_draft:
            name, (width, height) = plan.material.name, target.size
            self.skipped_pixels[name] = self.skipped_pixels.get(name, 0) + width * height
        return self.is_draft

    def _add_textures(
        self, prepared: MaterialCopy, shader: Any, plan: BakePlan, target: "_BakeTarget"
    ) -> None:
        if self._skips(plan, target):
            return
        surface, tree = output_of(plan.material), prepared.copy.node_tree
        groups = [names for names in _TEXTURES if set(names) & set(plan.varying)]
        layers = {layer: constant_layer(surface, layer) for layer in ShaderLayer}
        for layer in {layer for names in groups for layer in _TEXTURES[names]}:
            if np.isnan(layers[layer]).any():
                layers[layer] = target.bake(plan.material, layer).astype(np.float64)
        baked = PrincipledValues.of(layers)
        if plan.principled is None:
            shader.inputs["Specular IOR Level"].default_value = (
                np.nan_to_num(baked.specular.mean()) / 2
            )
        if "glow" in plan.varying:
            prepared.glow_gain = max(float(baked.glow.max()), 1e-6)
            shader.inputs["Emission Strength"].default_value *= prepared.glow_gain
            baked = baked._replace(glow=baked.glow / prepared.glow_gain)
        like = tree.nodes[target.tile[0]] if target.tile else None
        for names in groups:
            varying = [name for name in names if name in plan.varying]
            pixels = np.ones((*target.size[::-1], 4 if "alpha" in varying else 3), np.float32)
            for name in varying:
                values = getattr(baked, name)
                if name in _CHANNELS:
                    pixels[..., _CHANNELS[name]] = values[..., 0]
                else:
                    pixels[..., :3] = to_srgb(values)
            is_color = names[0] not in _CHANNELS
            image = self._image_node(prepared.copy, pixels, like, is_color, target.tile is not None)
            parts = tree.nodes.new("ShaderNodeSeparateColor")
            tree.links.new(image.outputs["Color"], parts.inputs[0])
            outputs = [*parts.outputs, image.outputs["Alpha"]]
            for name in varying:
                output = outputs[_CHANNELS[name]] if name in _CHANNELS else image.outputs["Color"]
                tree.links.new(output, shader.inputs[_INPUTS[name]])

    def _image_node(
        self, material: Any, pixels: Pixels, like: Any, is_color: bool, is_tile: bool = False
    ) -> Any:
        """It lies as the node `like` does, or else by the UV map of the bake."""
        tree = material.node_tree
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = self.scratch.keep(new_image(pixels, is_data=not is_color))
        if like is not None:
            node.extension, node.interpolation = like.extension, like.interpolation
            for link in like.inputs["Vector"].links:
                tree.links.new(link.from_socket, node.inputs["Vector"])
        elif not is_tile:
            uvs = tree.nodes.new("ShaderNodeUVMap")
            uvs.uv_map, node.extension = _UV_MAP, "EXTEND"
            tree.links.new(uvs.outputs[0], node.inputs["Vector"])
        return node


def _set_uv_map(mesh: Any, uvs: Any) -> Any:
    """Always a new one, since `foreach_set` also writes to the copies that share a layer."""
    if _UV_MAP in mesh.uv_layers:
        mesh.uv_layers.remove(mesh.uv_layers[_UV_MAP])
    if not mesh.uv_layers:  # so that nodes that read the UV map still find zeros
        mesh.uv_layers.new(do_init=False).uv.foreach_set(
            "vector", np.zeros(2 * len(mesh.loops), "f")
        )
    if len(mesh.uv_layers) == 8:  # Blender's limit
        mesh.uv_layers.remove(mesh.uv_layers[-1])
    layer = mesh.uv_layers.new(name=_UV_MAP, do_init=False)
    layer.uv.foreach_set("vector", uvs.ravel())
    return layer


def _is_fed(material: Any, name: str, look: PrincipledValues) -> bool:
    if name != "color":
        return bool(np.isnan(getattr(look, name)).any())
    shaders = [shader for shader in shaders_of(output_of(material)) if shader.node.inputs]
    colors = (s.input(n) for s in shaders for n in ("Base Color", "Color") if n in s.node.inputs)
    return any(plug.source() for plug in colors)


def _plain_shader(copy: Any, plan: BakePlan, look: PrincipledValues, mesh: Any) -> Any:
    """Leave the copy with one Principled BSDF, fed only by what the exporter understands."""
    tree, surface = copy.node_tree, output_of(copy)
    assert surface is not None
    if plan.principled:
        shader = tree.nodes[plan.principled.node.name]
    else:
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        # Such things as coat and index of refraction come from the last shader that has them.
        for found in shaders_of(output_of(plan.material)):
            for socket in found.node.inputs:
                own, value = (
                    shader.inputs.get(socket.name),
                    NestedSocket(socket, found.groups).value(),
                )
                if own and own.type == socket.type != "VECTOR" and not np.isnan(value).any():
                    _set(own, value)
        if not np.isnan(look.specular[0]) and look.specular[0] < 1 and look.metallic[0] < 1:
            shader.inputs["Specular IOR Level"].default_value = look.specular[0] / 2
    tree.links.new(shader.outputs[0], surface.socket)
    for node in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        if node != surface.node:
            tree.nodes.remove(node)
    surface.node.target = "ALL"
    for link in [k for k in tree.links if k.to_node == surface.node and k.from_node != shader]:
        tree.links.remove(link)
    plain = factors(plan.material)
    constant = {_INPUTS[name] for name in _INPUTS if not np.isnan(getattr(look, name)).any()}
    replaced = constant | {_INPUTS[name] for name in plan.varying}
    for socket in [socket for socket in shader.inputs if socket.is_linked]:
        if not np.isnan(value := NestedSocket(socket).value()).any() and socket.type != "VECTOR":
            _set(socket, value)
        if socket.name in replaced or not is_exportable(NestedSocket(socket), mesh):
            tree.links.remove(socket.links[0])
    for name, label in _INPUTS.items():
        _set(shader.inputs[label], getattr(plain, name))
    # The exporter leaves out the texture of a glow that has no strength yet.
    strength = max(float(plain.glow.max()), 1e-4 if _INPUTS["glow"] not in constant else 0)
    _set(shader.inputs["Emission Color"], plain.glow / max(strength, 1e-30))
    shader.inputs["Emission Strength"].default_value = strength
    _weigh_sheen(tree, shader)
    _drop_udim_images(tree)
    return shader


def _drop_udim_images(tree: Any) -> None:
    """The exporter makes a material for each tile, even of an image that feeds no shader."""
    for node in [node for node in tree.nodes if node.type == "TEX_IMAGE"]:
        if node.image and node.image.source == "TILED":
            tree.nodes.remove(node)


def _weigh_sheen(tree: Any, shader: Any) -> None:
    """The exporter writes any sheen at full weight, so the tint takes the weight."""
    tint, weight = shader.inputs["Sheen Tint"], min(shader.inputs["Sheen Weight"].default_value, 1)
    _set(tint, np.array(tint.default_value) * weight)
    if tint.is_linked:
        product = tree.nodes.new("ShaderNodeMix")
        product.data_type, product.blend_type = "RGBA", "MULTIPLY"
        product.inputs[0].default_value = 1
        image, factor = (socket for socket in product.inputs if socket.type == "RGBA")
        _set(factor, np.array([weight]))
        tree.links.new(tint.links[0].from_socket, image)
        tree.links.new(next(out for out in product.outputs if out.type == "RGBA"), tint)


def _set(socket: Any, value: Array) -> None:
    if socket.type == "RGBA":
        socket.default_value = (*np.resize(value, 3), 1)
    elif socket.type == "VALUE":
        socket.default_value = value[0]


@dataclass
class _BakeTarget:
    """Bakes materials on one mesh, by its active UV map."""

    scratch: ScratchScene
    mesh: Any
    size: tuple[int, int]
    matrix: Array = field(default_factory=lambda: np.eye(4))
    source: Any = None  # the object whose colour and index the material may read
    tile: list[str] | None = None  # the names of the image nodes that are to lie flat on the mesh

    def bake(self, material: Any, layer: ShaderLayer | None) -> Pixels:
        """Without a layer, the normal map."""
        key = digest("material", material, layer, self.mesh, self.size, self.matrix, self.source)
        if (found := recall(key)) is not None:
            return np.asarray(found, np.float32)
        shown = show_layer(self.scratch, material, layer) if layer else self.scratch.copy(material)
        for name in self.tile or ():
            for link in shown.node_tree.nodes[name].inputs["Vector"].links:
                shown.node_tree.links.remove(link)
        if layer and (displacement := output_of(shown, "Displacement")):
            for link in displacement.socket.links:
                shown.node_tree.links.remove(link)
        self.mesh.materials.clear()
        self.mesh.materials.append(shown)
        self.scratch.clear()
        obj = self.scratch.place(self.mesh, self.matrix)
        if self.source is not None:
            obj.color, obj.pass_index = self.source.color, self.source.pass_index
        self.scratch.enable("cycles")
        shown.cycles.emission_sampling = "NONE"  # or each face would be prepared as a lamp
        kind = "EMIT" if layer else "NORMAL"
        pixels = self.scratch.bake(obj, kind, self.size, samples=_SAMPLES, margin=4)
        is_baked = pixels[..., 3] > 0
        pixels = np.nan_to_num(pixels[..., :3])
        if is_baked.any():
            pixels[~is_baked] = pixels[is_baked].mean(axis=0)  # which smaller mipmaps take in
        return np.asarray(remember(key, pixels.clip(0, 6e4).astype(np.float16)), np.float32)
