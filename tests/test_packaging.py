"""The wheel, the extension's zips, and the tools that a fresh machine starts with."""

import email
import io
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).resolve().parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
PINS = dict(pin.split("==") for pin in PYPROJECT["project"]["dependencies"] if "==" in pin)
FETCHED = {
    f"io/web/libraries/{name}"
    for name in (
        "loader.js",
        "loader.txt",
        "page.js.xz",
        "page.txt",
        "rapier.js.xz",
        "rapier.txt",
        "rapier.wasm.xz",
        "sources.sha256",
        "x3d.js",
        "x3d.txt",
    )
}
FOR_DEVELOPERS = ("benchmarks/", "docs/", "tests/", "tools/", ".")

# Runs in a process of its own, since a profile is chosen when bpy is imported.
INSTALL = """
import importlib, json, sys, sysconfig
import bpy, numpy

names = sys.argv[2:]
result = bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
report = {
    "result": list(result),
    "enabled": "bl_ext.user_default.worldcue" in bpy.context.preferences.addons,
    "registered": hasattr(bpy.data.objects["Cube"], "worldcue"),
    "loaded": [name for name in names if name in sys.modules],
}
# A user's Blender has no copy of the libraries but the zip's.
sys.path.remove(sysconfig.get_path("purelib"))
report["files"] = [importlib.import_module(name).__file__ for name in [*names, "lxml.etree"]]
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.worldcue")
report["left behind"] = hasattr(bpy.data.objects["Cube"], "worldcue")
print("REPORT", json.dumps(report))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def product(names):
    """The files that users get: everything outside the developers' folders and root files."""
    return {
        name
        for name in names
        if not name.startswith(FOR_DEVELOPERS) and ("/" in name or name.endswith((".py", ".typed")))
    }


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, ROOT / "tools" / "build.py", "--output", folder)
    return {path.stem.rpartition("-")[2]: path for path in folder.iterdir()}


def test_the_manifest_and_the_package_have_one_version_and_licence():
    assert MANIFEST["version"] == PYPROJECT["project"]["version"]
    assert MANIFEST["license"] == [f"SPDX:{PYPROJECT['project']['license']}"]


def test_every_dependency_is_pinned_but_those_that_blender_ships():
    loose = [pin for pin in PYPROJECT["project"]["dependencies"] if "==" not in pin]
    assert {re.match(r"[\w-]+", pin)[0] for pin in loose} <= {"charset-normalizer", "numpy"}


def test_the_wheel_holds_the_product_and_nothing_else(checkout, tracked_files, tmp_path):
    new = {"io/new/__init__.py", "io/new/deep/__init__.py", "io/new/page.html"}
    litter = {"io/__pycache__/a.pyc", "io/new/node_modules/a/a.js", "samples/a.blend1", "dist/a.py"}
    for name in new | litter:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).touch()
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    [pip] = (tmp_path / "venv").glob("*/pip.exe" if os.name == "nt" else "bin/pip")
    run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
    [wheel] = tmp_path.glob("*.whl")
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
        archive.extractall(tmp_path / "installed")
    wanted = product(tracked_files) | new | FETCHED | {"blender_manifest.toml"}
    assert held == {f"worldcue/{name}" for name in wanted}
    said = run(sys.executable, "-m", "worldcue", "--version", cwd=tmp_path / "installed").stdout
    assert said == f"worldcue {wheel.name.split('-')[1]}\n"


def test_there_is_a_zip_for_each_platform(zips):
    assert zips.keys() == {name.replace("-", "_") for name in MANIFEST["platforms"]}


def test_a_zip_holds_the_product_and_nothing_for_developers(zips, tracked_files):
    for path in zips.values():
        with ZipFile(path) as archive:
            held = set(archive.namelist())
        assert product(tracked_files) | FETCHED <= held
        assert held - product(held) == {"LICENSE", "blender_manifest.toml"}
        assert not [name for name in held if "__pycache__" in name]


@pytest.mark.parametrize(
    ("platform", "tag"),
    [
        ("linux_x64", "manylinux.*x86_64"),
        ("macos_arm64", "macosx.*(arm64|universal2)"),
        ("windows_x64", "win_amd64"),
    ],
)
def test_a_zip_holds_each_library_once_for_each_python(zips, platform, tag):
    with ZipFile(zips[platform]) as archive:
        wheels = [Path(name).stem.split("-") for name in archive.namelist() if ".whl" in name]
    assert all(re.fullmatch(f"any|{tag}", wheel[4]) for wheel in wheels)
    for python in ("cp311", "cp313"):
        usable = [wheel[:2] for wheel in wheels if wheel[3] in (python, "abi3", "none")]
        assert sorted(map(tuple, usable)) == sorted(PINS.items())


def test_the_libraries_need_nothing_that_the_zip_lacks(extension_zip):
    needs = {}
    with ZipFile(extension_zip) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".whl")):
            with ZipFile(io.BytesIO(archive.read(name))) as wheel:
                [entry] = (each for each in wheel.namelist() if each.endswith("-info/METADATA"))
                metadata = email.message_from_bytes(wheel.read(entry))
            required = [
                line for line in metadata.get_all("Requires-Dist", ()) if "extra" not in line
            ]
            needs[metadata["Name"]] = {re.match(r"[\w.-]+", line)[0] for line in required}
    assert needs.keys() == PINS.keys()
    assert set().union(*needs.values()) <= {*PINS, "numpy"}


@pytest.mark.bpy
def test_the_zip_installs_in_a_clean_profile_and_loads_no_library(extension_zip, tmp_path):
    env = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}
    done = run(sys.executable, "-c", INSTALL, extension_zip, *PINS, env=env, cwd=tmp_path)
    assert "Traceback" not in done.stdout + done.stderr
    report = json.loads(re.search(r"REPORT (.*)", done.stdout)[1])
    assert all(Path(file).is_relative_to(tmp_path) for file in report.pop("files"))
    assert report == {
        "result": ["FINISHED"],
        "enabled": True,
        "registered": True,
        "loaded": [],
        "left behind": False,
    }


def test_a_manifest_that_blender_refuses_leaves_no_zip(checkout):
    manifest = checkout / "blender_manifest.toml"
    text = re.sub(r"(?ms)^wheels = \[.*?\]", "wheels = []", manifest.read_text())
    manifest.write_text(text.replace('type = "add-on"', 'type = "toy"'))
    command = [sys.executable, checkout / "tools" / "build.py", "--here"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "toy" in done.stderr
    assert "Traceback" not in done.stderr
    assert list((checkout / "dist").iterdir()) == []


def test_a_library_with_another_hash_than_the_locked_one_is_refused(checkout):
    lock = checkout / "package-lock.json"
    pinned = json.loads(lock.read_text())["packages"]["node_modules/three"]["integrity"]
    lock.write_text(lock.read_text().replace(pinned, f"sha512-{'A' * 86}=="))
    command = [sys.executable, checkout / "tools" / "libraries.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "EINTEGRITY" in done.stderr
    assert not (checkout / "io/web/libraries").exists()


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    assert [name for name, pin in packages.items() if "resolved" in pin] == []


def test_a_bpy_for_another_python_is_refused_with_the_python_that_it_needs():
    this = "{}.{}".format(*sys.version_info)
    bpy, python = next(
        pair for pair in PYPROJECT["tool"]["worldcue"]["bpy"].items() if pair[1] != this
    )
    command = [sys.executable, ROOT / "tools" / "test.py", "--bpy", bpy]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == f"bpy {bpy} needs Python {python}. This is {this}.\n"
