"""What the first pass of a flattened script means for a `Material`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PureWindowsPath

from ...world.diagnostics import InputError, Report
from ...world.space.colors import from_srgb
from ...world.space.materials import Material, Texture, TextureUse, Wrap
from ...world.space.transforms import ONE, ZERO, Vec3
from ..disk.text import parse_number
from .scripts import Statement

ADDRESS_MODES = {
    "wrap": Wrap.REPEAT,
    "clamp": Wrap.EXTEND,
    "mirror": Wrap.MIRROR,
    "border": Wrap.CLIP,
}
MAX_SHININESS = 10_000.0
MAX_TEXTURES = 512  # of one material, the frames of animated ones included
_LARGEST = 1e30
_NORMAL = re.compile(r"normal|bump", re.IGNORECASE)
_GLOW = re.compile(r"emissi|glow", re.IGNORECASE)
_NO_COLOR = re.compile(r"shadow|specular|rough|occlusion|^ao$|lightmap", re.IGNORECASE)
_NO_PASS = Statement(("pass",), ())


def roughness_of(shininess: float) -> float:
    """The usual match of a Blinn-Phong exponent to a microfacet surface."""
    return float((2 / (max(shininess, 0) + 2)) ** 0.25)


def shininess_of(roughness: float) -> float:
    return 2 / max(roughness, roughness_of(MAX_SHININESS)) ** 4 - 2


def first_pass(block: Statement) -> Statement:
    techniques = block.blocks("technique")
    return ((techniques and techniques[0].blocks("pass")) or [_NO_PASS])[0]


def to_material(block: Statement, report: Report) -> Material:
    """The material, as yet without texture files. A bad value is an error, and gets its default."""
    shown = first_pass(block)
    diffuse = _numbers(shown, ("diffuse",), (3, 4), report) or [*ONE]
    glow = _numbers(shown, ("emissive", "self_illumination"), (3, 4), report) or [*ZERO]
    specular = _numbers(shown, ("specular",), (3, 4, 5), report)
    blended = _blends_by_alpha(shown)
    opacity = min(max([*diffuse, 1.0][3], 0.0), 1.0)
    threshold = _numbers(shown, ("alpha_rejection",), (0, 1), report)
    rejects = threshold and shown.get("alpha_rejection")[0].startswith("greater")
    cutoff = min(max(threshold[0], 0.5), 255) / 255 if rejects else 0.0
    textures = tuple(islice(_textures(block, report), MAX_TEXTURES + 1))
    if len(textures) > MAX_TEXTURES:
        raise InputError(
            f"'{block.name}' has over the limit of {MAX_TEXTURES} textures", block.where
        )
    colored = any(texture.use is TextureUse.COLOR for texture in textures)
    return Material(
        block.name,
        color=_rgb(diffuse),
        opacity=opacity if blended else 1.0,
        glow=ONE
        if not any(glow[:3]) and any(t.use is TextureUse.GLOW for t in textures)
        else _rgb(glow),
        roughness=roughness_of(specular[-1] if len(specular) in (1, 4, 5) else 0),
        textures=textures,
        vertex_colors=shown.get("diffuse")[:1] == ["vertexcolour"],
        texture_alpha=colored and (blended or cutoff > 0),
        cutoff=cutoff if colored else 0.0,
        culled=shown.get("cull_hardware") != ["none"],
    )


def _blends_by_alpha(shown: Statement) -> bool:
    """Whether the pass blends by its alpha. If not, OGRE draws it as opaque."""
    found = shown.setting("scene_blend", "separate_scene_blend")
    words = found.values if found else []
    if found and found.keyword == "separate_scene_blend":
        words = words[: len(words) // 2]  # the rest is for the target's own alpha
    return any(word == "alpha_blend" or word.endswith("src_alpha") for word in words)


def linear(value: float) -> float:
    """A script's colours are sRGB, like its textures. Blender holds seven digits of the result."""
    return float(f"{min(from_srgb(max(value, 0.0)), _LARGEST):.7g}")


def _rgb(values: list[float]) -> Vec3:
    return (linear(values[0]), linear(values[1]), linear(values[2]))


def _numbers(
    block: Statement, keywords: tuple[str, ...], counts: tuple[int, ...], report: Report
) -> list[float]:
    """A property's numbers, after any leading keyword. Empty if it is not set, or is wrong."""
    found = block.setting(*keywords)
    if found is None:
        return []
    words = found.values
    if keywords == ("alpha_rejection",) or words[:1] == ["vertexcolour"]:
        words = words[1:]
        counts = (0, 1) if found.keyword in ("specular", "alpha_rejection") else (0,)
    try:
        # OGRE reads the number in "0.5f" or "1;", and scripts rely on that.
        values = [
            parse_number(w.rstrip("f;") or w, f"'{found.keyword}'", found.where) for w in words
        ]
    except InputError as error:
        report.extend(error.diagnostics)
        return []
    if len(values) < min(counts):
        report.error(f"'{found.keyword}' needs {min(counts)} numbers", found.where)
        return []
    return [min(max(value, -_LARGEST), _LARGEST) for value in values[: max(counts)]]


def used_units(block: Statement) -> dict[TextureUse, Statement]:
    """The texture units of the first pass that Blender can show."""
    used: dict[TextureUse, Statement] = {}
    for unit in first_pass(block).blocks("texture_unit"):
        texture = unit.get("texture")
        if not texture or "cubic" in texture or unit.get("env_map") not in ([], ["off"]):
            continue
        label = " ".join([unit.name, *unit.get("texture_alias")]).strip()
        if _NORMAL.search(label):
            used.setdefault(TextureUse.NORMAL, unit)
        elif _GLOW.search(label) or (unit.get("colour_op") == ["add"] and TextureUse.COLOR in used):
            used.setdefault(TextureUse.GLOW, unit)
        elif not _NO_COLOR.search(label):
            used.setdefault(TextureUse.COLOR, unit)
    return used


def normal_stage(block: Statement) -> Statement | None:
    """Where OGRE's shader generator is told of a normal map."""
    stages = (s for found in first_pass(block).blocks("rtshader_system") for s in found.body or ())
    return next((s for s in stages if s.name == "normal_map" and len(s.values) > 1), None)


def _textures(block: Statement, report: Report) -> Iterator[Texture]:
    uses = {id(unit): use for use, unit in used_units(block).items()}
    for unit in block.walk():
        if unit.keyword == "texture_unit":
            use = uses.get(id(unit), TextureUse.OTHER)
            for reference in _references(unit):
                texture = _texture(reference, use)
                yield texture if use is TextureUse.OTHER else _mapped(texture, unit, report)
    if stage := normal_stage(block):
        yield _texture(
            stage.values[1],
            TextureUse.OTHER if TextureUse.NORMAL in uses.values() else TextureUse.NORMAL,
        )


def _texture(reference: str, use: TextureUse) -> Texture:
    return Texture(PureWindowsPath(reference).name or "texture", use, reference=reference)


def _references(unit: Statement) -> list[str]:
    if texture := unit.get("texture"):
        return texture[:1]
    frames = unit.get("anim_texture")
    if len(frames) == 3 and re.fullmatch(r"[0-9]{1,9}", frames[1]):
        start, dot, ending = frames[0].rpartition(".")
        return [f"{start}_{n}{dot}{ending}" for n in range(min(int(frames[1]), MAX_TEXTURES + 1))]
    return frames[:-1] or unit.get("cubic_texture")[:-1]


def _mapped(texture: Texture, unit: Statement, report: Report) -> Texture:
    """OGRE's scale enlarges the image about its middle."""
    sizes = _numbers(unit, ("scale",), (2,), report) or [1.0, 1.0]
    right, down = _numbers(unit, ("scroll",), (2,), report) or [0.0, 0.0]
    u, v = (1 / size if abs(size) > 1 / _LARGEST else 1.0 for size in sizes)
    (uv_set,) = _numbers(unit, ("tex_coord_set",), (1,), report) or [0]
    return replace(
        texture,
        uv_set=int(min(max(uv_set, 0), 7)),
        wrap=ADDRESS_MODES.get("".join(unit.get("tex_address_mode")[:1]), Wrap.REPEAT),
        scale=(u, v),
        offset=((1 - u) / 2 + right, (1 - v) / 2 - down),
    )
