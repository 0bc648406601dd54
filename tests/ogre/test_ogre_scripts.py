"""Material scripts: what they mean, where their files are, and what is written back."""

from dataclasses import replace

import numpy as np
import pytest
from ogre_reference import (
    FACES,
    PIXEL,
    linear,
    load,
    mesh_in,
    said,
    save,
    write_arm,
)

from worldcue.io import ogre
from worldcue.io.disk.writing import write_files
from worldcue.world.diagnostics import InputError, Report
from worldcue.world.space.materials import Material, Texture, TextureUse, Wrap


def script(name, *lines):
    """The lines are those of its only pass."""
    body = "\n".join(lines)
    return f"material {name}\n{{\ntechnique\n{{\npass\n{{\n{body}\n}}\n}}\n}}\n"


def unit(texture, *lines, name=""):
    return "\n".join([f"texture_unit {name}", "{", f"texture {texture}", *lines, "}"])


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.fixture
def read(tmp_path):
    def materials(text, report=None):
        return ogre.read_materials(put(tmp_path / "a.material", text), None, report or Report())

    return materials


@pytest.fixture
def write(tmp_path):
    def text(*materials, root=None):
        path = tmp_path / "out" / "b.material"
        write_files(ogre.material_files(materials, path, tmp_path / "out", root, Report()))
        return path.read_text(encoding="utf-8")

    return text


def test_an_inherited_material_does_not_arrive_empty(read, tmp_path):
    base = script(
        "Base",
        "diffuse $tint 0.5",
        "scene_blend alpha_blend",
        "cull_hardware none",
        unit("old.png"),
    )
    put(tmp_path / "Bases.material", f'set $tint "0 0 1"\nabstract {base}')
    found = read(
        'import Base from "bases.material"\n'
        'material Red:Base { set $tint "1 0 0" }\n'
        + script("Wood\n: Red", unit("wood.png"), unit("dirt.png"))
    )
    assert list(found) == ["Red", "Wood"]
    for material in found.values():
        assert (material.color, material.opacity, material.culled) == ((1, 0, 0), 0.5, False)
    assert [texture.name for texture in found["Wood"].textures] == ["wood.png", "dirt.png"]


def test_the_heirs_variable_beats_one_set_deeper_in_its_base(read):
    base = script("Base", "set $red 0.25", "diffuse $red 0 0")
    heir = script("Heir : Base").replace("{", "{\nset $red 0.75", 1)
    assert [material.color[0] for material in read(base + heir).values()] == pytest.approx(
        linear(0.25, 0.75)
    )


def test_a_base_in_a_neighbouring_script_needs_no_import(read, tmp_path):
    put(tmp_path / "other.material", script("Base", "diffuse 0 1 0"))
    assert read("material Leaf : Base {}")["Leaf"].color == (0, 1, 0)


def test_a_named_unit_overrides_only_its_namesake_and_a_star_all(read):
    base = script("Base", unit("a.png", name="first"), unit("b.png", name="second"))
    found = read(
        base
        + script("One : Base", unit("c.png", name="second"))
        + script("All : Base", unit("d.png", name="*"))
        + "material Alias : Base { set_texture_alias first e.png }"
    )
    names = {name: "".join(t.name[0] for t in found[name].textures) for name in found}
    assert names == {"Base": "ab", "One": "ac", "All": "dd", "Alias": "eb"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace('"Fum', "“Fum").replace('r"', "r”"),
        lambda text: text.replace("diffuse ", "diffuse\N{NO-BREAK SPACE}\t"),
        lambda text: text.replace("\n{", "{ /* a } in\na comment */ // and { here"),
    ],
)
def test_a_script_as_people_save_it_gives_the_clean_result(read, saved):
    text = script('"Fumé noir"', "diffuse 0.1 0.2 0.3", unit("é.png"))
    assert read(saved(text)) == read(text)
    assert read(text)["Fumé noir"].color == pytest.approx(linear(0.1, 0.2, 0.3))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (script("Bad", "diffuse 0,5 0,5 0,5"), ":7: warning: 'diffuse' is '0,5'"),
        (script("Bad", "diffuse nan 0 0"), "not a finite number"),
        (script("Bad", "diffuse 1"), "needs 3 numbers"),
        (script("Bad", "diffuse $nothing"), "$nothing is not set"),
        (script("Bad", "set $a $a", "diffuse $a"), "made of itself"),
        (script("Bad", "texture_unit {anim_texture a.png 999999 1}"), "limit of 512 textures"),
        (script("Bad")[:-3], "lacks a closing '}'"),
        (script("Bad") + "}\n", "closes nothing"),
        (script("Bad : Nowhere"), "'Nowhere', which this inherits from, is not found"),
        ("material Bad : Worse {}\nmaterial Worse : Bad {}\n", "inherits from itself"),
    ],
)
def test_one_bad_material_spoils_no_other(read, bad, message):
    report = Report()
    assert read(bad + script("Good", "diffuse 0 1 0"), report)["Good"].color == (0, 1, 0)
    assert message in said(report) and not report.errors


@pytest.mark.parametrize("bad", [b"\0\1\2", b"material Skin {" * 50, b"a {" * 99, b"}{"])
def test_a_bad_script_does_not_abort_the_geometry(bad, tmp_path):
    path, report = write_arm(tmp_path), Report()
    put(tmp_path / "arm.material", bad)
    assert len(mesh_in(path, report).surface[1]) == len(FACES)
    assert "arm.material" in said(report)


def test_a_script_that_is_cut_short_is_refused_when_it_is_the_file_asked_for(tmp_path):
    with pytest.raises(InputError, match=r"a\.material:1: .*lacks a closing"):
        load(put(tmp_path / "a.material", script("Cut")[:-4]))


def test_a_script_that_doubles_forty_times_is_stopped(read, monkeypatch):
    monkeypatch.setattr("worldcue.io.ogre.inheritance.MAX_STEPS", 10_000)
    variables = "".join(f'set $v{n} "$v{n + 1} $v{n + 1}"\n' for n in range(30)) + "set $v30 1\n"
    blocks = "".join(f"pass p{n} : p{n + 1} p{n + 1} {{}}\n" for n in range(40)) + "pass p40 {}\n"
    for text in (variables + script("Big", "diffuse $v0"), blocks + "material Big : p0 {}"):
        report = Report()
        assert read(text, report)["Big"].missing
        assert "expand to more than the limit" in said(report)


def test_textures_are_found_from_the_root_in_any_letter_case(tmp_path):
    image = put(tmp_path / "media" / "Textures" / "Wood.PNG", PIXEL)
    for reference in ("/media/textures/wood.png", r"..\textures\wood.png", "wood.png"):
        path = put(tmp_path / "media" / "scripts" / "a.material", script("A", unit(reference)))
        assert ogre.read_materials(path, tmp_path, Report())["A"].texture().file == image


@pytest.mark.parametrize("reference", ["../secret.png", "/../secret.png", "link.png"])
def test_a_texture_outside_the_root_is_never_read(reference, tmp_path):
    path = put(tmp_path / "root" / "a.material", script("A", unit(reference)))
    (path.parent / "link.png").symlink_to(put(tmp_path / "secret.png", PIXEL))
    with pytest.raises(InputError, match="outside"):
        ogre.read_materials(path, path.parent, Report())
    report = Report()
    assert ogre.read_materials(path, None, report)["A"].texture().file is None
    assert "outside" in said(report)


def test_a_root_lets_a_mesh_find_scripts_in_other_folders(tmp_path):
    (tmp_path / "models").mkdir()
    path = write_arm(tmp_path / "models")
    (tmp_path / "models" / "arm.material").rename(put(tmp_path / "scripts" / "all.material", ""))
    assert mesh_in(path).materials[0].missing
    assert mesh_in(path, root=tmp_path).materials[0].color == pytest.approx(linear(1, 0.5, 0.25))


def test_a_root_elsewhere_does_not_hide_the_script_beside_the_mesh(tmp_path):
    image = put(tmp_path / "textures" / "skin.png", PIXEL)
    (tmp_path / "models").mkdir()
    path = write_arm(tmp_path / "models")
    put(path.with_name("arm.material"), script("Skin", unit("skin.png")))
    assert mesh_in(path, root=image.parent).materials[0].texture().file == image


def test_scale_and_scroll_move_the_image_as_in_ogre(read):
    texture = read(script("A", unit("a.png", "scale 0.5 4", "scroll 0.1 0.2")))["A"].texture()
    u, v = 0.3, 0.9  # in OGRE, where the image is scaled about its middle and v runs down
    expected = ((u - 0.5) / 0.5 + 0.5 + 0.1, 1 - ((v - 0.5) / 4 + 0.5 + 0.2))
    assert np.multiply((u, 1 - v), texture.scale) + texture.offset == pytest.approx(expected)


def test_an_edit_changes_only_its_own_line(read, write):
    text = "fragment_program Glint glsl\n{\nsource glint.frag\n}\n" + script(
        "A", "diffuse 1 0 0", "depth_bias 2", "made_up 7", "fragment_program_ref Glint\n{\n}"
    )
    written = write(replace(read(text)["A"], color=(0, 0, 1)))
    assert written.split() == text.replace("diffuse 1 0 0", "diffuse 0 0 1 1").split()


def test_a_new_material_is_read_back_as_it_was_made(write, tmp_path):
    textures = (
        Texture("a b.png", data=PIXEL, uv_set=1, wrap=Wrap.MIRROR, scale=(2, 4), offset=(0.5, 0)),
        Texture("glow.png", TextureUse.GLOW, data=PIXEL),
        Texture("bumps.png", TextureUse.NORMAL, data=PIXEL),
    )
    made = Material("Öl: 100 % {pur}", (0.1, 0.2, 0.3), 0.5, (1, 1, 1), 0.25, textures=textures)
    write(replace(made, texture_alpha=True, cutoff=0.2))
    [found] = ogre.read_materials(tmp_path / "out" / "b.material", None, Report()).values()
    assert [texture.file.read_bytes() for texture in found.textures] == [PIXEL] * 3
    bare = tuple(replace(t, file=None, data=PIXEL, reference="") for t in found.textures)
    assert replace(found, textures=bare, script="") == replace(made, texture_alpha=True, cutoff=0.2)


def test_a_name_cannot_break_out_of_its_script(write, tmp_path):
    write(Material('a"\n{\n}\nmaterial Injected //'))
    assert len(ogre.read_materials(tmp_path / "out" / "b.material", None, Report())) == 1


def test_writing_over_a_script_keeps_its_other_materials_and_textures(write, tmp_path):
    other = "// mine\n" + script("Other", unit("a.png"))
    put(tmp_path / "out" / "b.material", script("A", "diffuse 1 0 0") + other)
    put(tmp_path / "out" / "a.png", b"another image")
    text = write(Material("A", textures=(Texture("a.png", data=PIXEL),)), root=tmp_path)
    assert other in text and "diffuse 1 0 0" not in text and "texture /out/a-" in text
    found = ogre.read_materials(tmp_path / "out" / "b.material", tmp_path, Report())
    assert [m.texture().file.read_bytes() for m in found.values()] == [PIXEL, b"another image"]


def test_a_material_that_was_never_found_gets_no_script_to_shadow_the_real_one(tmp_path):
    path = write_arm(tmp_path)
    (tmp_path / "arm.material").unlink()
    save(load(path), tmp_path / "out" / "arm.mesh")
    assert {p.name for p in (tmp_path / "out").iterdir()} == {"arm.mesh", "arm.skeleton"}
