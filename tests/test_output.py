"""A full disk, a folder that cannot be written or a kill leaves the earlier files whole."""

import os
import subprocess
import sys

import pytest

from worldcue.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")

CONVERT = "import sys; from worldcue.cli import main; {}; sys.exit(main(sys.argv[1:]))"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))"
KILL = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
# Root may read and write anywhere, unless it gives up the right to.
IS_ROOT = os.name == "posix" and os.geteuid() == 0
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if IS_ROOT else []
TARGETS = ["out.stedel", "out.model.xml", "out.model", "out.mesh", "out.xml", "out.x3d"]


def arguments(folder, boxes, target):
    (source := folder.parent / "in.stedel").write_text(
        "".join(f"SpatialGraph B{i} Sphere {{ radius {i + 1} }}\n" for i in range(boxes))
    )
    return ["convert", str(source), str(folder / target)]


def write_earlier(folder, target):
    assert main(arguments(folder, 1, target)) == 0


def convert(folder, boxes, target, trouble="pass", launcher=()):
    python = [*launcher, sys.executable, "-B", "-c", CONVERT.format(trouble)]
    command = [*python, *arguments(folder, boxes, target)]
    return subprocess.run(command, cwd=folder.parent, capture_output=True, text=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("target", TARGETS)
def test_a_full_disk_changes_nothing(tmp_path, target):
    folder = tmp_path / "out"
    write_earlier(folder, target)
    before = contents(folder)
    result = convert(folder, 20, target, FULL_DISK)
    assert (result.returncode, contents(folder)) == (1, before)
    assert "cannot write the file: File too large" in result.stderr


def test_a_kill_while_writing_leaves_the_earlier_files_whole(tmp_path):
    folder = tmp_path / "out"
    write_earlier(folder, "out.model.xml")
    before = contents(folder)
    assert convert(folder, 20, "out.model.xml", KILL).returncode == -9
    assert {
        path: data for path, data in contents(folder).items() if path.suffix != ".part"
    } == before


@pytest.mark.parametrize("target", TARGETS)
def test_a_read_only_folder_changes_nothing(tmp_path, target):
    folder = tmp_path / "out"
    write_earlier(folder, target)
    before = contents(folder)
    folder.chmod(0o555)
    result = convert(folder, 20, target, launcher=AS_A_USER)
    folder.chmod(0o755)
    assert (result.returncode, contents(folder)) == (1, before)
    assert "cannot write the file: Permission denied" in result.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_a_folder_that_may_not_be_entered_gets_a_message(tmp_path, target):
    (folder := tmp_path / "out").mkdir(0o000)
    result = convert(folder, 1, target, launcher=AS_A_USER)
    folder.chmod(0o755)
    assert (result.returncode, contents(folder)) == (1, {})
    assert "Permission denied" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_read_only_file_is_not_replaced(tmp_path):
    write_earlier(folder := tmp_path / "out", "out.stedel")
    before = contents(folder)
    (folder / "out.stedel").chmod(0o444)
    assert "read-only" in convert(folder, 2, "out.stedel", launcher=AS_A_USER).stderr
    assert contents(folder) == before


def test_a_file_where_the_folder_should_be_gets_a_message(tmp_path):
    (tmp_path / "out").write_text("a file")
    result = convert(tmp_path / "out", 1, "out.stedel")
    assert (result.returncode, (tmp_path / "out").read_text()) == (1, "a file")
    assert "cannot write the file" in result.stderr
    assert "Traceback" not in result.stderr
