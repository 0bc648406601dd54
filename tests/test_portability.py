"""What Windows and macOS need of paths and files, as far as any system can show it."""

import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest

from worldcue.cli import main
from worldcue.io.disk.names import portable_name, warn_of_unportable
from worldcue.io.disk.places import locate, names_below
from worldcue.io.disk.writing import write_files
from worldcue.io.formats import world_files, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import NOWHERE, InputError, OutputError, Report
from worldcue.world.model import World
from worldcue.world.nodes import Node
from worldcue.world.passes.rigid_shapes import primitive_mesh
from worldcue.world.space.materials import Material, Texture
from worldcue.world.space.shapes import Box, MeshShape

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs links and POSIX paths")
RESERVED = {"con", "prn", "aux", "nul", "com1", "lpt1"}


@pytest.mark.parametrize(
    ("reference", "names"),
    [
        ("media/a.png", ("media", "a.png")),
        ("c:/WORK/Game/x/../a.png", ("a.png",)),
        ("/work/game/a.png", ("a.png",)),
        ("//server/share/work/game/a.png", None),
        (r"\\?\UNC\server\share\a.png", None),
        (r"\\?\C:\work\game\a.png", None),
        (r"\\.\pipe\a", None),
        ("D:/work/game/a.png", None),
        ("D:a.png", None),
        ("media/D:/a.png", None),
        ("../games/a.png", None),
        ("media/NUL.png", None),
    ],
)
def test_a_windows_path_is_judged_by_its_text(reference, names):
    root = PureWindowsPath("C:/work/game")
    assert names_below(root, root / reference) == names


def test_a_root_may_itself_be_on_a_share():
    root = PureWindowsPath("//server/share/game")
    assert names_below(root, root / "a.png") == ("a.png",)
    assert names_below(root, root / "//other/share/game/a.png") is None


@pytest.fixture
def touched(monkeypatch):
    """Every path that is asked about."""
    paths = []

    def spy(real):
        return lambda path, *more, **options: (
            paths.append(str(path)) or real(path, *more, **options)
        )

    for name in ("stat", "lstat", "listdir", "scandir", "readlink"):
        monkeypatch.setattr(os, name, spy(getattr(os, name)))
    return paths


REFERRERS = {
    "a.stedel": 'SpatialGraph A Model "{}.stedel"',
    "b.stedel": 'SpatialGraph A Mesh {{ file "{}.mesh" }}',
    "a.xml": '<scenegraphXML><instanceList><instance name="a" type="reference" refFile="{}.abc"/>'
    "</instanceList></scenegraphXML>",
    "a.model.xml": '<model><material_script node="{}.material"/></model>',
    "a.material": "material M {{ technique {{ pass {{ texture_unit {{\ntexture {}.png\n}} }} }} }}",
}


@needs_posix
@pytest.mark.parametrize("name", REFERRERS)
@pytest.mark.parametrize("way", ["../private/a", "link/a", "{}/private/a", "/{}/private/a"])
def test_nothing_outside_the_root_is_touched(tmp_path, touched, name, way):
    for folder in (root := tmp_path / "root", private := tmp_path / "private"):
        folder.mkdir()
    (root / "link").symlink_to(private)
    (root / name).write_text(REFERRERS[name].format(way.format(tmp_path)))
    touched.clear()
    main(["check", str(root / name), "--root", str(root)])
    assert str(root / name) in touched
    assert [path for path in touched if path.lstrip("/").startswith(str(private)[1:])] == []


@needs_posix
def test_links_that_stay_in_the_root_are_followed(tmp_path):
    (tmp_path / "real" / "media").mkdir(parents=True)
    (root := tmp_path / "alias").symlink_to("real")
    (root / "short").symlink_to("media")
    (root / "circle").symlink_to("circle")
    for reference in ("SHORT\\a.png", f"{root}/media/a.png", "../real/media/a.png"):
        assert locate(root, reference, root, NOWHERE) == tmp_path / "real" / "media" / "a.png"
    with pytest.raises(InputError, match="circle"):
        locate(root, "circle", root, NOWHERE)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("Aux", "Aux_"),
        ("NUL.tar.gz", "NUL_.tar.gz"),
        ("com1 .png", "com1_ .png"),
        ("wood. .", "wood"),
        ("a:b?.png", "a_b_.png"),
        ("Console.png", "Console.png"),
    ],
)
def test_a_name_changes_only_where_windows_refuses_it(name, wanted):
    assert portable_name(name) == wanted


def assert_portable(files):
    assert not {file.name.partition(".")[0].lower() for file in files} & RESERVED
    assert not [file for file in files if file.name.endswith((".", " "))]
    assert len({str(file).lower() for file in files}) == len(files)


@pytest.mark.parametrize("ending", [".stedel", ".model.xml", ".mesh", ".x3d"])
def test_side_files_have_names_that_every_system_takes(tmp_path, ending):
    nodes = []
    for count, name in enumerate(("Aux", "aux", "NUL.x", "Wood", "wood", "end.")):
        image = Texture(name if "." in name else f"{name}.png", data=b"\x89PNG%d" % count)
        mesh = primitive_mesh(Box((1, 1, count + 1)), "y", Material(f"M{count}", textures=(image,)))
        nodes.append(Node(f"N{count}", shape=MeshShape(replace(mesh, name=name))))
    files = world_files(World(tuple(nodes)), tmp_path / f"a{ending}", Report(), Options())
    assert sum(data.startswith(b"\x89PNG") for data in files.values()) == len(nodes)
    assert_portable(files)


def test_a_sets_geometry_has_names_that_every_system_takes(blender, tmp_path):
    for name in ("Con", "con", "Aux"):
        blender.ops.mesh.primitive_cube_add()
        blender.context.object.name = name
    blender.ops.worldcue.export_scenegraph(filepath=str(tmp_path / "a.xml"))
    files = list(tmp_path.rglob("*.abc"))
    assert len(files) == 3
    assert_portable(files)


def test_names_that_are_not_ours_to_change_are_warned_of():
    warn_of_unportable(map(Path, ["a/con.py", "a/B.py", "a/b.py", "a/c.py"]), report := Report())
    assert [Path(found.where.file).name for found in report.warnings] == ["con.py", "b.py"]


@pytest.mark.parametrize("locked", ["b", "c"])
def test_a_file_that_is_open_elsewhere_leaves_the_whole_set_as_it_was(
    tmp_path, monkeypatch, locked
):
    before = {tmp_path / name: b"old" for name in "abc"}
    write_files(before)

    def replace(source, target, real=os.replace):
        if Path(target).name == locked:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    files = dict.fromkeys([tmp_path / "new" / "d", *before], b"new")
    with pytest.raises(OutputError, match=f"{locked}: .*denied; is it open in another program"):
        write_files(files)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    monkeypatch.undo()
    write_files(files)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == files


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
@pytest.mark.parametrize(("name", "start"), [("bxd", "#!/opt/bin/perl\n"), ("bxd.pl", "")])
def test_a_bxd_that_cannot_start_itself_is_run_by_perl(tmp_path, monkeypatch, name, start):
    (program := tmp_path / name).write_text(start + 'open(F, ">", $ARGV[2]); print F "@ARGV";')
    write_world(World(), out := tmp_path / "a.model", Report(), Options(bxd=program))
    assert out.read_text() == "a.model.xml -f a.model"
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OutputError, match="install Perl"):
        write_world(World(), out, Report(), Options(bxd=program))
