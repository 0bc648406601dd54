"""Makes the virtual environments that the other tools run in, with the standard library alone.

Run by itself, it makes one and prints the path of its Python.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

# Before tomllib, which an older Python lacks.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Worldcue's tools need Python 3.11 or 3.13. This is {sys.version.split()[0]}.")

import tomllib


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


ROOT = Path(__file__).resolve().parent.parent
PYPROJECT = read_toml(ROOT / "pyproject.toml")
THIS_PYTHON = "{}.{}".format(*sys.version_info)

# Each release of bpy is built for one Python. The first one listed for a Python is its default.
PYTHON_OF_BPY: dict[str, str] = PYPROJECT["tool"]["worldcue"]["bpy"]
BPY_LIBRARIES = (
    "libegl1 libgl1 libgl1-mesa-dri libgomp1 libsm6 libx11-6 libxfixes3 libxi6 libxkbcommon0 "
    "libxrender1 libxxf86vm1"
)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(what: str, *command: str | Path, env: dict[str, str] | None = None) -> str:
    """Run a command quietly and return its output. If it fails, show that and stop."""
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", env=env
    )
    if done.returncode:
        sys.exit(f"{done.stdout.rstrip()}\n\nCould not {what}.")
    return done.stdout


def make_venv(folder: Path) -> Path:
    """Make an empty environment that has pip, and return its Python."""
    try:
        venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not make {folder}: {error}\nOn Debian or Ubuntu, install python3-venv.")
    return python_in(folder)


def prepare(bpy: str | None = None, group: str = "test") -> Path:
    """Return the Python of an environment with bpy, a dependency group and this checkout."""
    bpy = _choose(bpy)
    folder = ROOT / f".venv-{bpy}"
    python = python_in(folder)
    record = folder / "installed.txt"
    installed = set(record.read_text().splitlines()) if record.exists() else set()
    packages = [f"bpy=={bpy}", *_packages_in(group)]
    # An environment breaks when it is moved, or when its Python goes.
    place = json.dumps(str(folder))
    if place not in installed or not python.exists():
        say(f"Making {folder.name}, about 1 GB; this happens once")
        make_venv(folder)
        installed = set()
    wanted = {place, json.dumps(PYPROJECT["project"]), *packages}
    if not wanted <= installed:
        say(f"Installing bpy {bpy} and the {group} packages")
        run("install the packages", python, "-m", "pip", "install", *packages, "--editable", ROOT)
        record.write_text("\n".join(sorted(wanted)))
    _check_bpy(python)
    return python


def find_blender() -> Path | None:
    """The Blender named by $BLENDER, or else the one on the path or in its usual place."""
    if named := os.environ.get("BLENDER"):
        found = shutil.which(named) or sys.exit(f"BLENDER is {named}, which is not a program.")
        if not _is_supported(Path(found)):
            sys.exit(f"BLENDER is {named}, which is not Blender 4.2 or newer.")
        return Path(found)
    programs = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"))
    candidates = [
        Path(shutil.which("blender") or ""),
        Path("/Applications/Blender.app/Contents/MacOS/Blender"),
        *sorted(programs.glob("Blender Foundation/Blender */blender.exe"), reverse=True),
    ]
    for path in filter(Path.is_file, candidates):
        if _is_supported(path):
            return path
        say(f"Passing over {path}, which is not Blender 4.2 or newer")
    return None


def add_bpy_option(parser: argparse.ArgumentParser) -> None:
    pairs = ", ".join(f"{bpy} (Python {python})" for bpy, python in PYTHON_OF_BPY.items())
    parser.add_argument(
        "--bpy",
        choices=PYTHON_OF_BPY,
        metavar="VERSION",
        help=f"the bpy module to use: {pairs}; by default the first that fits this Python",
    )


def _is_supported(blender: Path) -> bool:
    said = subprocess.run([blender, "--version"], capture_output=True, errors="replace").stdout
    version = re.search(r"Blender (\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= (4, 2)


def _choose(bpy: str | None) -> str:
    fitting = [version for version, python in PYTHON_OF_BPY.items() if python == THIS_PYTHON]
    if bpy is None and not fitting:
        pythons = " or ".join(sorted(set(PYTHON_OF_BPY.values())))
        sys.exit(f"Blender's bpy module needs Python {pythons}. This is {THIS_PYTHON}.")
    if bpy is not None and bpy not in fitting:
        sys.exit(f"bpy {bpy} needs Python {PYTHON_OF_BPY[bpy]}. This is {THIS_PYTHON}.")
    return bpy or fitting[0]


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _packages_in(group: str) -> list[str]:
    packages: list[str] = []
    for entry in PYPROJECT["dependency-groups"][group]:
        packages += [entry] if isinstance(entry, str) else _packages_in(entry["include-group"])
    return packages


def _check_bpy(python: Path) -> None:
    done = subprocess.run([python, "-c", "import bpy"], capture_output=True, errors="replace")
    if done.returncode == 0:
        return
    message = f"{done.stderr.rstrip()}\n\nBlender's bpy module does not load."
    if missing := re.search(r"(\S+): cannot open shared object file", done.stderr):
        message = (
            f"Blender's bpy module needs the system library {missing[1]}. On Debian or Ubuntu:\n"
            f"    sudo apt-get install {BPY_LIBRARIES}"
        )
    sys.exit(message)


def main() -> None:
    parser = argparse.ArgumentParser(description="Make an environment and print its Python.")
    add_bpy_option(parser)
    parser.add_argument("--group", choices=PYPROJECT["dependency-groups"], default="test")
    options = parser.parse_args()
    print(prepare(options.bpy, options.group))


if __name__ == "__main__":
    main()
