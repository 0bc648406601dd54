"""Shapes, materials and lights as X3D nodes. runtime/hosts/x3d/mirror.js repeats the sums."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....world.nodes import Node
from ....world.passes.rigid_shapes import primitive_mesh
from ....world.space import transforms as tf
from ....world.space.materials import Material, Texture, Wrap
from ....world.space.meshes import Submesh, Vertices
from ....world.space.shapes import (
    Box,
    Cone,
    Cylinder,
    Light,
    LightKind,
    MeshShape,
    Primitive,
    Sphere,
)
from ....world.space.transforms import Vec3
from ..assets import Assets
from .nodes import Element, Target

_PLAIN = Material("")
_LEAST = 1e-6  # the standard allows no size of zero
_LIGHT_REACH = 1e4


def srgb(color: Vec3) -> Vec3:
    return tf.vec3(_encoded(np.array(color)))


def _encoded(colors: tf.Array) -> tf.Array:
    linear = colors.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _clamp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def materials_of(node: Node) -> list[Material]:
    """One for each part of the node's shape."""
    if not isinstance(node.shape, MeshShape):
        found = [_PLAIN]
    else:
        parts = node.shape.mesh.submeshes if node.shape.mesh else ()
        found = [part.material or _PLAIN for part in parts]
    return [replace(material, color=node.color) for material in found] if node.color else found


def light_element(light: Light, color: Vec3 | None, name: str) -> Element:
    """Shading is done on sRGB values, about the square roots of light, so light falls as 1/d."""
    power, tint = max(light.power, 1e-9), srgb(color or tf.ONE)
    if light.kind is LightKind.SUN:
        intensity = _clamp(math.sqrt(power / math.pi))
        return Element("DirectionalLight", name, color=tint, intensity=intensity)
    attenuation = (0.0, 2 * math.pi / math.sqrt(power), 0.0)
    lamp = Element("PointLight", name, color=tint, attenuation=attenuation, radius=_LIGHT_REACH)
    if light.kind is LightKind.SPOT:
        half = min(math.radians(light.angle), math.pi) / 2
        lamp.kind = "SpotLight"
        lamp.fields |= {"cutOffAngle": half, "beamWidth": 0.85 * half}
    return lamp


class Shapes:
    """Makes Shape nodes, which share their geometry, materials and textures where they can."""

    def __init__(self, target: Target, assets: Assets, new_name: Callable[[str], str]) -> None:
        self._target, self._assets, self._new_name = target, assets, new_name
        self._made: dict[object, Element] = {}

    def of(self, node: Node, shared: bool) -> list[tuple[Element, Element, Material]]:
        """Each Shape of a node with y up, its Material node, and what that was made from."""
        made = []
        for number, material in enumerate(materials_of(node)):
            geometry = self._geometry(node, number, material)
            surface = self._once(material if shared else object(), "Material", _material, material)
            look = Element("Appearance", material=surface)
            if (texture := material.texture()) and (image := self._image(texture)):
                look.fields["texture"] = image
            made.append((Element("Shape", appearance=look, geometry=geometry), surface, material))
        return made

    def _once(
        self, key: object, stem: str, make: Callable[..., Element], *given: object
    ) -> Element:
        if key not in self._made:
            self._made[key] = make(*given)
            self._made[key].name = self._new_name(stem)
        return self._made[key]

    def _geometry(self, node: Node, number: int, material: Material) -> Element:
        match shape := node.shape:
            case Box(size):
                return Element("Box", size=tuple(max(side, _LEAST) for side in size))
            case Sphere(radius):
                return Element("Sphere", radius=max(radius, _LEAST))
            case Cylinder(radius, height):
                return Element("Cylinder", radius=max(radius, _LEAST), height=max(height, _LEAST))
            case Cone(radius, height):
                return Element("Cone", bottomRadius=max(radius, _LEAST), height=max(height, _LEAST))
            case MeshShape(mesh) if mesh is not None:
                part = mesh.submeshes[number]
                return self._once(part, mesh.name or "Mesh", self._faces, part, material)
        assert isinstance(shape, Primitive)
        return self._once(
            shape, "Mesh", lambda: self._faces(primitive_mesh(shape, "y").submeshes[0], _PLAIN)
        )

    def _faces(self, part: Submesh, material: Material) -> Element:
        vertices, triangles = part.vertices, part.triangles.astype(np.int64)
        faces = Element(
            "IndexedFaceSet",
            solid=material.culled,
            coordIndex=np.c_[triangles, np.full(len(triangles), -1)],
            coord=self._once((vertices, "points"), "Points", _points, vertices),
        )
        if vertices.normals is not None:
            faces.fields["normal"] = self._once(
                (vertices, "normals"), "Normals", _normals, vertices
            )
        if vertices.colors is not None and material.vertex_colors:
            # These take the place of the material's colour.
            colors = _encoded(vertices.colors[:, :3] * np.array(material.color))
            faces.fields["color"] = Element("Color", color=colors.round(4))
        if (texture := material.texture()) and texture.uv_set < len(vertices.uvs):
            places = vertices.uvs[texture.uv_set][:, :2] * texture.scale + texture.offset
            faces.fields["texCoord"] = Element("TextureCoordinate", point=places)
        return faces

    def _image(self, texture: Texture) -> Element | None:
        key = (texture.file, texture.data, texture.wrap)
        if key not in self._made and (url := self._assets.url(texture)):
            repeats = texture.wrap in (Wrap.REPEAT, Wrap.MIRROR)
            name = self._new_name(texture.name)
            image = Element("ImageTexture", name, url=[url], repeatS=repeats, repeatT=repeats)
            if texture.wrap is Wrap.MIRROR and self._target is not Target.VRML:
                mirrored = dict.fromkeys(("boundaryModeS", "boundaryModeT"), "MIRRORED_REPEAT")
                image.fields["textureProperties"] = Element("TextureProperties", **mirrored)
            self._made[key] = image
        return self._made.get(key)


def _points(vertices: Vertices) -> Element:
    return Element("Coordinate", point=vertices.positions)


def _normals(vertices: Vertices) -> Element:
    assert vertices.normals is not None
    return Element("Normal", vector=vertices.normals.astype(float).round(4))


def _material(material: Material) -> Element:
    metallic, smoothness = _clamp(material.metallic), 1 - _clamp(material.roughness)
    shine = (0.04 * (1 - metallic) + metallic * np.array(material.color)) * smoothness
    return Element(
        "Material",
        ambientIntensity=1.0,
        diffuseColor=srgb(material.color),
        emissiveColor=srgb(tf.scaled(material.glow, 1 / max(*material.glow, 1))),  # keeps its hue
        specularColor=srgb(tf.vec3(shine)),
        shininess=smoothness**2,
        transparency=1 - _clamp(material.opacity),
    )


def first_look(material: Material) -> dict[str, object]:
    """What the runtime starts from when an action changes a material."""
    return {
        "color": material.color,
        "emission": material.glow,
        "glow": max(material.glow),
        "opacity": material.opacity,
        "roughness": material.roughness,
        "metallic": material.metallic,
    }
