"""Every error and warning says which file or object it is about."""

import tomllib
from pathlib import Path

import pytest
from sets import CUBE, reference, write_set

import worldcue
from worldcue.cli import main
from worldcue.io.formats import load_world, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report

ROOT = Path(worldcue.__file__).parent


@pytest.mark.parametrize(
    "ending", [".stedel", ".model.xml", ".mesh", ".xml", ".path", ".wrl", ".glb"]
)
def test_each_warning_of_an_export_names_a_file_with_its_folder(tmp_path, ending):
    (tmp_path / "a.path").write_text("0 0 0 0 0 0 0 1\n1 1 0 0 0 0 0 1\n")
    (source := tmp_path / "in.stedel").write_text(
        'SpatialGraph < Sound Bell { file "gone.wav" } > A Box { mass 1 }\nSpatialGraph B Box\n'
        'Follow B path "a.path" is Fly\nWhen Startup play Fly\n'
    )
    world = load_world(source, Report(), Options())
    write_world(world, tmp_path / "out" / f"out{ending}", report := Report(), Options())
    assert report.warnings
    assert [w for w in report.warnings if not w.where.file.startswith(str(tmp_path))] == []


@pytest.mark.parametrize(("operator", "ending"), [("web", ".x3d"), ("scenegraph", ".xml")])
def test_an_export_says_whose_alembic_file_is_missing(blender, tmp_path, capfd, operator, ending):
    write_set(tmp_path / "inner.xml", reference("lamp", "lamp.abc", CUBE))
    file = write_set(tmp_path / "set.xml", reference("room", "inner.xml"))
    blender.ops.worldcue.import_scenegraph(filepath=str(file))
    capfd.readouterr()
    getattr(blender.ops.worldcue, f"export_{operator}")(filepath=str(tmp_path / f"out{ending}"))
    said = "".join(capfd.readouterr())
    assert f"lamp: its Alembic file {tmp_path / 'lamp.abc'} is missing" in said


def test_the_command_line_says_its_version(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"worldcue {project['version']}\n"
