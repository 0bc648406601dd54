"""Build the extension's zips, one for each platform, and validate them with Blender's own tool."""

import argparse
import platform
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import libraries
from environment import ROOT, find_blender, make_venv, prepare, read_toml, run, say

MANIFEST = ROOT / "blender_manifest.toml"
WHEELS = ROOT / "wheels"

# Blender's name for a platform, and a word that the names of its wheels hold.
WHEEL_WORDS = {"linux-x64": "manylinux", "macos-arm64": "macosx", "windows-x64": "win_amd64"}
MACHINES = {
    ("Linux", "x86_64"): "linux-x64",
    ("Darwin", "arm64"): "macos-arm64",
    ("Windows", "AMD64"): "windows-x64",
}

Command = list[str | Path]


def this_platform() -> str:
    system, machine = platform.system(), platform.machine()
    if (system, machine) not in MACHINES:
        sys.exit(f"Worldcue runs on {', '.join(WHEEL_WORDS)}. This is {system} on {machine}.")
    return MACHINES[system, machine]


def build(platforms: list[str], output: Path) -> list[Path]:
    """Build a zip for each platform. Only valid ones reach `output`."""
    words = ["-none-any", *(WHEEL_WORDS[name] for name in platforms)]
    wheels = [
        wheel for wheel in read_toml(MANIFEST)["wheels"] if any(word in wheel for word in words)
    ]
    _download([Path(wheel).name for wheel in wheels if not (ROOT / wheel).exists()])
    libraries.build()
    tool = _extension_tool()
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as source, TemporaryDirectory(dir=output, prefix=".") as built:
        _stage(Path(source), platforms, wheels)
        options = ["--split-platforms", "--source-dir", source, "--output-dir", built]
        run("build the zips", *tool, "build", *options)
        zips = sorted(Path(built).glob("*.zip"))
        for path in zips:
            run(f"validate {path.name}", *tool, "validate", path)
        return [path.replace(output / path.name) for path in zips]


def _download(names: list[str]) -> None:
    """Fetch wheels by file name. They stay as published, which Blender requires of extensions."""
    if not names:
        return
    WHEELS.mkdir(exist_ok=True)
    # A wheel is moved into place whole, so a broken download is never taken for a cached one.
    with TemporaryDirectory(dir=WHEELS, prefix=".") as scratch:
        python = sys.executable if find_spec("pip") else make_venv(Path(scratch, "venv"))
        for name in names:
            say(f"Downloading {name}")
            project, version, _, abi, tags = name.removesuffix(".whl").split("-")
            options = ["--no-deps", "--only-binary=:all:", f"--dest={scratch}"]
            options += [f"--platform={tag}" for tag in tags.split(".")]
            options += [f"--python-version={abi[2:] if abi.startswith('cp') else '311'}"]
            pin = f"{project}=={version}"
            said = run(f"download {name}", python, "-m", "pip", "download", *options, pin)
            if not Path(scratch, name).exists():
                sys.exit(f"{said}\n{MANIFEST.name} lists {name}, but pip fetched another file.")
            Path(scratch, name).replace(WHEELS / name)


def _stage(folder: Path, platforms: list[str], wheels: list[str]) -> None:
    """Copy the source, with a manifest cut down to these platforms and wheels."""

    def bulky(parent: str, names: list[str]) -> list[str]:
        # Only to save time: the manifest decides what stays out of the zip.
        skipped = {"__pycache__", "node_modules"}
        skipped |= {"build", "dist", "wheels"} if Path(parent) == ROOT else set()
        return [name for name in names if name in skipped or name.startswith(".")]

    shutil.copytree(ROOT, folder, ignore=bulky, dirs_exist_ok=True)
    (folder / WHEELS.name).mkdir()
    for wheel in wheels:
        shutil.copyfile(ROOT / wheel, folder / wheel)
    manifest = MANIFEST.read_text(encoding="utf-8")
    for key, values in (("platforms", platforms), ("wheels", wheels)):
        manifest = re.sub(rf"(?ms)^{key} = \[.*?\]", f"{key} = {values}", manifest)
    (folder / MANIFEST.name).write_text(manifest, encoding="utf-8")


def _extension_tool() -> Command:
    """Blender's `extension` command: from this Python's bpy, from Blender, or from a new bpy."""
    if not find_spec("bpy") and (blender := find_blender()):
        return [blender, "--factory-startup", "--command", "extension"]
    python = sys.executable if find_spec("bpy") else prepare()
    locate = "import importlib.util as u; print(u.find_spec('bpy').origin)"
    bpy = Path(run("find bpy", python, "-c", locate).strip()).parent
    return [python, next(bpy.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--here", action="store_true", help="build for this platform alone")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist/")
    options = parser.parse_args()
    platforms = [this_platform()] if options.here else list(WHEEL_WORDS)
    for path in build(platforms, options.output):
        print(path)


if __name__ == "__main__":
    main()
