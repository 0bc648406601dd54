"""Writes material scripts. A material that came from one changes only where it was edited."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ...world.diagnostics import InputError, Location, OutputError, Report
from ...world.space.colors import to_srgb
from ...world.space.materials import Material, Texture, TextureUse
from ...world.space.transforms import Vec3
from ..disk.names import folded, portable_name
from ..disk.places import entry
from ..disk.reading import read_bytes
from ..disk.text import read_text
from . import shading
from .scripts import Statement, parse, printed, word

_UNIT_NAMES = {
    TextureUse.COLOR: (),
    TextureUse.NORMAL: ("normal_map",),
    TextureUse.GLOW: ("emissive",),
}
_NAMING_TEXTURES = ("texture", "anim_texture", "cubic_texture", "lighting_stage")
_MODES = {wrap: mode for mode, wrap in shading.ADDRESS_MODES.items()}
_DIELECTRIC = 0.25  # the specular colour of what is no metal


def script_name(name: str) -> str:
    """The name as a script can hold it, which is how a mesh must refer to it."""
    return word(name).strip('"')


def material_files(
    materials: Sequence[Material],
    path: Path,
    texture_folder: Path,
    root: Path | None,
    report: Report,
) -> dict[Path, bytes]:
    """The script and its textures. With a `root`, texture paths start there, with a slash."""
    where = Location(str(path))
    textures = _TextureFiles(texture_folder, root, where, report)
    blocks: dict[tuple[str, str], Statement] = {}
    for material in dict.fromkeys(materials):
        if material.missing and _looks_alike(material, Material(material.name)):
            continue  # the game has its own script for it
        *needed, block = _blocks(material, textures, where, report)
        for found in needed:
            blocks.setdefault((found.keyword, found.name), found)
        if blocks.setdefault(("material", block.name), block) != block:
            report.warn(f"two materials are named '{block.name}'; the first is written", where)
    if not blocks:
        return {}
    return {**textures.files, path: _into_existing(path, blocks, report).encode()}


def _into_existing(path: Path, blocks: dict[tuple[str, str], Statement], report: Report) -> str:
    """Merge into the script on disk, since other meshes may need its other materials."""
    text, problems = "", Report()
    try:
        text = read_text(path, Report()) if path.is_file() else ""
        old = parse(text, str(path), problems)
        if problems.diagnostics:
            raise InputError(problems.diagnostics)
    except InputError:
        report.warn(
            "the script that was here could not be read, and is replaced", Location(str(path))
        )
        text, old = "", ()
    pieces, at, left = [], 0, dict(blocks)
    for found in old:
        new = left.pop((found.keyword, found.name), None) if found.body is not None else None
        if new is not None and found.keyword == "material":
            # What it needs goes before it, since OGRE reads from the top.
            needed = [left.pop(key) for key in list(left) if key[0] != "material"]
            pieces += [text[at : found.span[0]], "\n".join(map(printed, [*needed, new])).rstrip()]
            at = found.span[1]
    start = "".join([*pieces, text[at:]]).rstrip()
    return "\n".join([*([f"{start}\n"] if start else []), *map(printed, left.values())])


def _close(a: object, b: object) -> bool:
    return bool(np.allclose(np.array(a, float), np.array(b, float), rtol=1e-5, atol=1e-6))


def _looks_alike(a: Material, b: Material) -> bool:
    values = [(*m.color, m.opacity, *m.glow, m.roughness, m.metallic) for m in (a, b)]
    return _close(*values) and a.textures == b.textures and a.vertex_colors == b.vertex_colors


def _numbers(*values: float) -> list[str]:
    if not np.isfinite(values).all():
        raise OutputError("a material has a number that is not finite")
    return [f"{value + 0.0:.7g}" for value in values]


def _srgb(color: Vec3) -> list[str]:
    """Each part with the fewest digits that are read back as the same."""
    words = []
    for part in map(float, _numbers(*color)):
        spellings = [f"{round(to_srgb(part), places):.10g}" for places in range(13)]
        words.append(
            next((s for s in spellings if shading.linear(float(s)) == part), spellings[-1])
        )
    return words


def _blocks(
    material: Material, textures: "_TextureFiles", where: Location, report: Report
) -> list[Statement]:
    """The declarations that the material needs, and last the material."""
    *needed, block = parse(material.script, "", Report()) or [Statement(("material",), ())]
    block = replace(block, words=("material", word(material.name)))
    old = shading.to_material(block, Report())
    shown = shading.first_pass(block)
    changed = _with_textures(_with_colors(shown, material, old), block, material, old)
    if changed != shown or not material.script:
        technique = next(iter(block.blocks("technique")), None)
        holder = technique or Statement(("technique",), ())
        block = block.swap(technique, holder.swap(next(iter(holder.blocks("pass")), None), changed))
    if material.metallic > 0:
        report.warn(
            f"OGRE's passes have no metal, so '{material.name}' gets a tinted highlight", where
        )
    if material.vertex_colors and not _close((*material.color, material.opacity), (1, 1, 1, 1)):
        report.warn(f"in OGRE, vertex colours replace the colour of '{material.name}'", where)
    if any(found.keyword.endswith("program_ref") for found in block.walk()):
        report.warn(f"'{material.name}' uses shader programs, whose files are not copied", where)
    references = {_key(texture): textures.add(texture) for texture in material.textures}
    return [*needed, _with_references(block, references)]


def _with_colors(shown: Statement, new: Material, old: Material) -> Statement:
    same_alpha = _close((new.opacity, new.vertex_colors), (old.opacity, old.vertex_colors))
    # An alpha that had no effect in the script must not gain one through this edit.
    starts_to_count = _blends(new) > _blends(old) or new.cutoff > old.cutoff == 0
    has_alpha = len(shown.get("diffuse")) > 3
    if not (_is_same(new.color, old.color) and same_alpha) or (starts_to_count and has_alpha):
        words = (
            ["vertexcolour"] if new.vertex_colors else [*_srgb(new.color), *_numbers(new.opacity)]
        )
        shown = shown.put("diffuse", *words)
        shown = shown if new.script else shown.put("ambient", *words)
    if not _close((new.roughness, new.metallic), (old.roughness, 0)):
        srgb = map(to_srgb, new.color)
        color = _numbers(*(_DIELECTRIC + (part - _DIELECTRIC) * new.metallic for part in srgb))
        if len(shown.get("specular")) > 3 and not new.metallic:
            color = shown.get("specular")[:3]
        shown = shown.put("specular", *color, "1", *_numbers(shading.shininess_of(new.roughness)))
    if not _is_same(new.glow, old.glow):
        # A glowing unit is added as it is.
        glow = (0, 0, 0) if new.texture(TextureUse.GLOW) else new.glow
        shown = shown.put("self_illumination").put("emissive", *_srgb(glow))
    if new.culled != old.culled:
        for keyword in ("cull_hardware", "cull_software"):
            shown = shown.put(keyword) if new.culled else shown.put(keyword, "none")
    if _blends(new) != _blends(old):
        shown = shown.put("separate_scene_blend")
        shown = shown.put("scene_blend", *["alpha_blend"] * _blends(new))
        shown = shown.put("depth_write", *["off"] * _blends(new))
    if not _close(new.cutoff, old.cutoff):
        test = ["greater", str(round(new.cutoff * 255))] if new.cutoff > 0 else []
        shown = shown.put("alpha_rejection", *test)
    return shown


def _is_same(color: Vec3, read: Vec3) -> bool:
    """A .blend from version 0.1.0 has the script's sRGB numbers themselves as its colours."""
    return _close(color, read) or _close(color, [to_srgb(part) for part in read])


def _blends(material: Material) -> bool:
    return material.opacity < 1 or (material.texture_alpha and not material.cutoff)


def _key(texture: Texture) -> str:
    """What stands for a texture in the script until its file has a place."""
    return texture.reference or f"new {texture.use} texture"


def _with_textures(shown: Statement, block: Statement, new: Material, old: Material) -> Statement:
    units = shading.used_units(block)
    for use in _UNIT_NAMES:
        texture, before, unit = new.texture(use), old.texture(use), units.get(use)
        if use is TextureUse.NORMAL and unit is None:
            shown = _with_normal_stage(shown, shading.normal_stage(block), texture)
        elif texture is None:
            shown = shown.swap(unit, None)
        else:
            made = unit or Statement(("texture_unit", *_UNIT_NAMES[use]), ())
            if made.get("texture")[:1] != [_key(texture)]:
                made = made.put("texture", word(_key(texture)), *map(word, made.get("texture")[1:]))
            if unit is None and use is TextureUse.GLOW:
                made = made.put("colour_op", "add")
            shown = shown.swap(unit, _with_mapping(made, texture, before or Texture("")))
    return shown


def _with_normal_stage(shown: Statement, stage: Statement | None, new: Texture | None) -> Statement:
    """A plain texture unit would paint the normal map on, so OGRE's shader generator gets it."""
    if stage is None and new is None:
        return shown
    options = stage.words[3:] if stage else ()
    made = Statement(("lighting_stage", "normal_map", word(_key(new)), *options)) if new else None
    system = next(iter(shown.blocks("rtshader_system")), None)
    return shown.swap(system, (system or Statement(("rtshader_system",), ())).swap(stage, made))


def _with_mapping(unit: Statement, new: Texture, old: Texture) -> Statement:
    if new.uv_set != old.uv_set:
        unit = unit.put("tex_coord_set", str(new.uv_set))
    if new.wrap != old.wrap:
        unit = unit.put("tex_address_mode", _MODES[new.wrap])
    if not _close((new.scale, new.offset), (old.scale, old.offset)):
        (u, v), (right, up) = new.scale, new.offset
        unit = unit.put("scale", *_numbers(1 / (u or 1e-6), 1 / (v or 1e-6)))
        unit = unit.put("scroll", *_numbers(right - (1 - u) / 2, (1 - v) / 2 - up))
    return unit


def _with_references(statement: Statement, references: dict[str, str]) -> Statement:
    if statement.body is not None:
        body = (_with_references(found, references) for found in statement.body)
        return replace(statement, body=tuple(body))
    if statement.keyword not in _NAMING_TEXTURES:
        return statement
    words = (word(references.get(value, value)) for value in statement.values)
    return replace(statement, words=(statement.words[0], *words))


class _TextureFiles:
    """Gives each image a file. It never writes over a different one, which others may use."""

    def __init__(self, folder: Path, root: Path | None, where: Location, report: Report) -> None:
        self.folder, self.root = folder, root and root.resolve()
        self.where, self.report = where, report
        self.files: dict[Path, bytes] = {}
        self._taken: dict[str, Path] = {}  # by name in one letter case, as on Windows

    def add(self, texture: Texture) -> str:
        """How the script is to spell the texture."""
        if texture.data is not None:
            data = texture.data
        elif texture.file is not None:
            if self.root and texture.file.resolve().is_relative_to(self.root):
                return self._spelled(texture.file)
            data = read_bytes(texture.file)
        else:
            self.report.warn(
                f"the texture '{texture.name}' is missing; its name is kept", self.where
            )
            same = PureWindowsPath(texture.reference).name == texture.name
            return texture.reference if same else texture.name
        path = self._path(portable_name(texture.name))
        if self._holds(path) not in (None, data):
            path = self._path(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}{path.suffix}")
        if not path.is_file():
            self.files[path] = data
        return self._spelled(path)

    def _path(self, name: str) -> Path:
        return self._taken.setdefault(folded(name), entry(self.folder, name))

    def _holds(self, path: Path) -> bytes | None:
        return read_bytes(path) if path.is_file() else self.files.get(path)

    def _spelled(self, path: Path) -> str:
        if self.root is None:
            return path.name
        if not path.resolve().is_relative_to(self.root):
            raise OutputError(f"'{path}' is outside the media root {self.root}", self.where)
        return "/" + path.resolve().relative_to(self.root).as_posix()
