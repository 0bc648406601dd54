"""Any mixture of Blender's shaders, said in the terms of one Principled BSDF.

Each shader gives three numbers to each `ShaderLayer`, and these are mixed as the shaders are.
Where all are constant, that is done here. Elsewhere `show_layer` has Cycles do it.
"""

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ....world.space.transforms import Array
from ..scratch.scene import ScratchScene
from .sockets import NestedSocket, output_of

Term: TypeAlias = str | float  # the name of one of the shader's inputs, or a number


class ShaderLayer(Enum):
    COLOR = "colour"
    FINISH = "roughness"  # and how metallic it is, and the share that has a roughness
    BODY = "transparency"  # alpha, transmission, and the share that is no Transparent BSDF
    GLOW = "glow"


class _ShaderInputs(NamedTuple):
    color: Term = "Color"
    finish: tuple[Term, Term, Term] = (0, 0, 0)
    body: tuple[Term, Term, Term] = (1, 0, 1)
    glow: tuple[Term, Term] = (0, 0)  # colour and strength


_METAL = _ShaderInputs(finish=("Roughness", 1, 1))
_GLASS = _ShaderInputs(finish=("Roughness", 0, 1), body=(1, 1, 1))
_GLOWING = _ShaderInputs(0, glow=("Color", "Strength"))
_CLEAR = _ShaderInputs(0, body=(0, 0, 0))
SHADERS = {
    "BSDF_PRINCIPLED": _ShaderInputs(
        "Base Color",
        ("Roughness", "Metallic", 1),
        ("Alpha", "Transmission Weight", 1),
        ("Emission Color", "Emission Strength"),
    ),
    "BSDF_DIFFUSE": _ShaderInputs(),
    "BSDF_TRANSLUCENT": _ShaderInputs(),
    "BSDF_GLOSSY": _METAL,
    "BSDF_ANISOTROPIC": _METAL,
    "BSDF_METALLIC": _METAL._replace(color="Base Color"),
    "BSDF_GLASS": _GLASS,
    "BSDF_REFRACTION": _GLASS,
    "EMISSION": _GLOWING,
    "BACKGROUND": _GLOWING,
    "BSDF_TRANSPARENT": _CLEAR,
    "HOLDOUT": _CLEAR,
}
_COMBINING = ("MIX_SHADER", "ADD_SHADER")
_PASSING = (*_COMBINING, "GROUP", "GROUP_INPUT", "REROUTE")


def shaders_of(plug: NestedSocket | None) -> Iterator[NestedSocket]:
    """The output of each shader that has a share in a mixture."""
    source = plug and plug.source()
    if source is None:
        return
    if source.node.type not in _COMBINING:
        yield source
        return
    factor = _mix_factor(source.input(0)) if source.node.type == "MIX_SHADER" else 0.5
    for index, share in ((-2, 1 - factor), (-1, factor)):
        yield from shaders_of(source.input(index)) if share else ()


def translucency(material: Any) -> float:
    """The share of its matte colour that is lit from behind."""

    def share(plug: NestedSocket | None) -> float:
        source = plug and plug.source()
        if source is None or source.node.type not in _COMBINING:
            return float(source is not None and source.node.type == "BSDF_TRANSLUCENT")
        factor = _mix_factor(source.input(0)) if source.node.type == "MIX_SHADER" else np.nan
        factor = 0.5 if np.isnan(factor) else factor
        return (1 - factor) * share(source.input(-2)) + factor * share(source.input(-1))

    return share(output_of(material)) if material else 0.0


def _mix_factor(plug: NestedSocket) -> float:
    if (source := plug.source()) and source.node.type == "LIGHT_PATH":
        return float(source.socket.name == "Is Camera Ray")
    return float(plug.value()[0].clip(0, 1))


def _terms(node: Any, layer: ShaderLayer) -> tuple[Term, ...]:
    """A colour and its factor, or three numbers."""
    unknown = _ShaderInputs("Color" if "Color" in node.inputs else 0.8)
    shader = SHADERS.get(node.type, unknown)
    if layer is ShaderLayer.COLOR:
        return shader.color, 1
    return {
        ShaderLayer.FINISH: shader.finish,
        ShaderLayer.BODY: shader.body,
        ShaderLayer.GLOW: shader.glow,
    }[layer]


def constant_layer(plug: NestedSocket | None, layer: ShaderLayer) -> Array:
    """Each number that varies over the surface is NaN."""
    source = plug and plug.source()
    if source is None or source.socket.type != "SHADER":  # black, or a colour that glows
        glow = plug.value() if plug and source else np.zeros(3)
        return {ShaderLayer.GLOW: glow, ShaderLayer.BODY: np.array([1.0, 0, 1])}.get(
            layer, np.zeros(3)
        )
    if source.node.type in _COMBINING:
        first, second = (constant_layer(source.input(index), layer) for index in (-2, -1))
        if source.node.type == "ADD_SHADER":
            return first + second
        factor = _mix_factor(source.input(0))
        mixed = np.where(first == second, first, first + (second - first) * factor)
        return first if factor == 0 else second if factor == 1 else mixed
    values = [
        source.input(term).value() if isinstance(term, str) else np.full(3, float(term))
        for term in _terms(source.node, layer)
    ]
    if len(values) == 3:
        return np.array([value[0] for value in values])
    return values[0] * values[1] if all(value.any() for value in values) else np.zeros(3)


def glow_strength(material: Any) -> NestedSocket | None:
    """The input that scales all of its glow, if it has one whose value is plain."""
    surface = output_of(material)
    source = surface and surface.source()
    name = source and SHADERS.get(source.node.type, _CLEAR).glow[1]
    plug = source.input(name) if source and isinstance(name, str) and not source.groups else None
    return plug if plug and not plug.source() else None


def show_layer(scratch: ScratchScene, material: Any, layer: ShaderLayer) -> Any:
    """A copy of the material that glows with the layer's numbers."""
    copy = scratch.copy(material)
    if strength := glow_strength(copy):
        strength.socket.default_value = 1  # see `factors`
    for tree in own_trees(scratch, copy.node_tree):
        for link in [k for k in tree.links if k.to_socket.type == "SHADER" and k.is_valid]:
            source, target = link.from_socket, link.to_socket
            if target.name == "Volume":
                tree.links.remove(link)
            elif source.type != "SHADER" or source.node.type not in _PASSING:
                tree.links.new(_emission(tree, source, layer), target)
    return copy


def own_trees(scratch: ScratchScene, tree: Any) -> Iterator[Any]:
    """The tree and its groups at any depth, each of which is replaced by a copy."""
    for node in tree.nodes:
        if node.type == "GROUP" and node.node_tree is not None:
            node.node_tree = scratch.copy(node.node_tree)
            yield from own_trees(scratch, node.node_tree)
    yield tree


def _emission(tree: Any, source: Any, layer: ShaderLayer) -> Any:
    if source.type != "SHADER" and layer is ShaderLayer.GLOW:
        return source
    shader, emission = source.node, tree.nodes.new("ShaderNodeEmission")
    terms = _terms(shader, layer) if source.type == "SHADER" else (0, 0)
    terms = (1, 0, 1) if source.type != "SHADER" and layer is ShaderLayer.BODY else terms
    targets = emission.inputs[:2]
    if len(terms) == 3:
        combined = tree.nodes.new("ShaderNodeCombineXYZ")
        tree.links.new(combined.outputs[0], emission.inputs[0])
        targets = combined.inputs[:]
    for term, target in zip(terms, targets, strict=True):
        if not isinstance(term, str):
            target.default_value = (term, term, term, 1) if target.type == "RGBA" else term
        elif shader.inputs[term].is_linked:
            tree.links.new(shader.inputs[term].links[0].from_socket, target)
        else:
            target.default_value = shader.inputs[term].default_value
    return emission.outputs[0]


class PrincipledValues(NamedTuple):
    """Each is a constant or an image, whose last axis has three channels or one."""

    color: Array
    alpha: Array
    roughness: Array
    metallic: Array
    transmission: Array
    specular: Array  # the share of the dielectric part that reflects at all
    glow: Array

    @classmethod
    def of(cls, layers: dict[ShaderLayer, Array]) -> "PrincipledValues":
        alpha, transmission, covered = np.split(layers[ShaderLayer.BODY], 3, axis=-1)
        roughness, metallic, glossy = np.split(layers[ShaderLayer.FINISH], 3, axis=-1)
        covered = covered.clip(1e-4, 1)
        return cls(
            layers[ShaderLayer.COLOR] / covered,
            alpha.clip(0, 1),
            np.where(glossy <= 1e-4, 1, roughness / glossy.clip(1e-4)).clip(0, 1),
            (metallic / covered).clip(0, 1),
            (transmission / covered).clip(0, 1),
            ((glossy - metallic) / (covered - metallic).clip(1e-4)).clip(0, 1),
            layers[ShaderLayer.GLOW] / covered,
        )


def constant_look(material: Any) -> PrincipledValues:
    """What varies over the surface is NaN."""
    surface = output_of(material)
    if surface is not None:
        look = PrincipledValues.of({layer: constant_layer(surface, layer) for layer in ShaderLayer})
        shader = glow_strength(material)
        color = shader.input(str(SHADERS[shader.node.type].glow[0])).value() if shader else None
        # A pattern that does not glow yet may do so later.
        return look._replace(glow=color) if color is not None and np.isnan(color).any() else look
    plain = (material.diffuse_color[:3], [1], [material.roughness], [material.metallic], [0], [1])
    return PrincipledValues(*(np.array(value, np.float64) for value in (*plain, (0, 0, 0))))


def factors(material: Any) -> PrincipledValues:
    """As glTF has them: where a value varies, what its texture is multiplied by."""
    look, strength = constant_look(material), glow_strength(material)
    if strength is not None and np.isnan(look.glow).any():
        look = look._replace(glow=strength.value())
    return PrincipledValues(*(np.ones_like(v) if np.isnan(v).any() else v for v in look))
