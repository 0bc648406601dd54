"""Has Blender's glTF exporter write each mesh once, with its materials and its skin."""

from typing import Any, NamedTuple

import bpy

from ....io.gltf.document import Json
from ....io.gltf.editable import EditableGlb, textures_of
from ..baking.materials import MaterialCopy
from ..reading.drawables import MeshCopy, in_rig, material_name
from ..scratch.images import image_of_file, is_webp, new_image, shrunk, temporary
from ..scratch.scene import ScratchScene, pixels_of
from ..shading.lights import split_color
from ..shading.shaders import factors, translucency

GLOW = "KHR_materials_emissive_strength"
_WEBP, _JPEG_QUALITY = "EXT_texture_webp", 92
_OPTIONS = {
    "export_format": "GLB",
    "use_active_scene": True,
    "export_current_frame": True,
    "export_animations": False,
    "export_attributes": True,
    "export_all_vertex_colors": False,
    "export_active_vertex_color_when_no_material": False,
    "export_try_sparse_sk": False,
}


class ExportedMesh(NamedTuple):
    mesh: int
    skin: Json | None  # its joints are the names of bones


def export_meshes(
    scratch: ScratchScene, copies: list[MeshCopy], graph: Any
) -> tuple[EditableGlb, dict[MeshCopy, ExportedMesh]]:
    """The GLB has no nodes yet."""
    scratch.clear()
    names = {}
    for copy in copies:
        obj = scratch.place(copy.mesh, in_rig(copy, graph) if copy.rig else None)
        if copy.rig is not None:
            obj.parent = scratch.place(copy.rig.data)
            obj.modifiers.new("Armature", "ARMATURE").object = obj.parent
        names[obj.name] = copy
    scratch.enable("io_scene_gltf2")
    path = scratch.folder / "surfaces.glb"
    scratch.run(bpy.ops.export_scene.gltf, filepath=str(path), **_OPTIONS)
    glb = EditableGlb(path.read_bytes())
    nodes, skins = glb.root.pop("nodes", []), glb.root.pop("skins", [])
    for skin in skins:
        skin["joints"] = [nodes[joint]["name"] for joint in skin["joints"]]
        skin.pop("skeleton", None)
    found = {}
    for node in (node for node in nodes if "mesh" in node):
        copy = names[node["name"]]
        glb.root["meshes"][node["mesh"]]["name"] = copy.name
        if copy.film_uv is not None:
            glb.root["meshes"][node["mesh"]]["extras"] = {"filmUv": copy.film_uv}
        found[copy] = ExportedMesh(node["mesh"], skins[node["skin"]] if "skin" in node else None)
    return glb, found


def finish_materials(
    glb: EditableGlb, prepared: dict[str, MaterialCopy], culls: bool
) -> list[MaterialCopy]:
    """Returns what each of the GLB's materials was made from. Cycles culls no faces."""
    sources = [prepared[entry["name"]] for entry in glb.all("materials")]
    for entry, source in zip(glb.all("materials"), sources, strict=True):
        entry["name"] = material_name(source.original)
        entry["extras"] = {"fed": source.fed, "glowGain": source.glow_gain}
        entry["extras"]["translucency"] = translucency(source.original)
        entry["doubleSided"] = not (culls and source.copy.use_backface_culling)
        color, strength = split_color(factors(source.original or source.copy).glow)
        entry["emissiveFactor"] = color.tolist()
        glow = {"emissiveStrength": strength.item() * source.glow_gain}
        entry.setdefault("extensions", {})[glb.use(GLOW)] = glow
    return sources


def keep_worn_faces(
    glb: EditableGlb, exported: dict[MeshCopy, ExportedMesh], materials: list[MaterialCopy]
) -> None:
    """Of each of a mesh's outfits. One that is left with none is no longer in `exported`."""
    for copy in [copy for copy in exported if copy.only]:
        entry = glb.root["meshes"][exported[copy].mesh]
        kept = [p for p in entry["primitives"] if materials[p["material"]].original == copy.only]
        if kept:
            entry["primitives"] = kept
        else:
            del exported[copy]


def shrink_images(scratch: ScratchScene, glb: EditableGlb, limit: int) -> list[int]:
    """Returns the longer side of each."""
    textures = [shrunk(scratch, image["file"], limit) for image in glb.all("images")]
    for image, texture in zip(glb.all("images"), textures, strict=True):
        image["file"] = texture.file
        image["mimeType"] = "image/webp" if is_webp(texture.file) else image["mimeType"]
    for material in glb.all("materials"):
        for place in textures_of(material):
            image = glb.root["images"][_image_of(glb, place)]
            if image.get("name", "").startswith("Worldcue"):
                image["name"] = f"{material['name']} (baked)"
        color = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
        # Leaves and fences need no sorting, and cast the right shadows.
        if (
            color
            and material.get("alphaMode") == "BLEND"
            and textures[_image_of(glb, color)].is_cutout
        ):
            material["alphaMode"] = "MASK"
    for entry in glb.all("textures"):
        if "source" in entry and is_webp(textures[entry["source"]].file):
            entry["extensions"] = {glb.use(_WEBP, True): {"source": entry.pop("source")}}
    return [texture.side for texture in textures]


def replace_webp(scratch: ScratchScene, glb: EditableGlb) -> None:
    """By PNG and JPEG, which every viewer reads."""
    for image in (found for found in glb.all("images") if is_webp(found["file"])):
        with temporary(image_of_file(image["file"])) as source:
            source.colorspace_settings.is_data, source.alpha_mode = True, "CHANNEL_PACKED"
            pixels = pixels_of(source)
        kind = "PNG" if pixels[..., 3].min() < 1 else "JPEG"
        path = scratch.folder / f"image.{kind.lower()}"
        with temporary(new_image(pixels if kind == "PNG" else pixels[..., :3])) as plain:
            plain.file_format = kind
            plain.save(filepath=str(path), quality=_JPEG_QUALITY)
        image |= {"file": path.read_bytes(), "mimeType": f"image/{kind.lower()}"}
    for entry in glb.all("textures"):
        entry |= entry.pop("extensions", {}).get(_WEBP, {})
    glb.forget(_WEBP)


def _image_of(glb: EditableGlb, place: Json) -> int:
    texture = glb.root["textures"][place["index"]]
    return int(texture.get("extensions", {}).get(_WEBP, texture)["source"])
