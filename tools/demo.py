"""Open a sample in your Blender, with Worldcue installed in a throw-away profile.

Where there is no Blender or no screen, play the sample's recorded input in the bpy module instead,
and leave a .blend and a picture.
"""

import argparse
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from build import build, this_platform
from environment import ROOT, find_blender, prepare, run, say

INSIDE = ROOT / "tools" / "demo_scene.py"


def show(blender: Path, sample: str) -> int:
    with TemporaryDirectory(prefix="worldcue-", ignore_cleanup_errors=True) as folder:
        [extension] = build([this_platform()], Path(folder))
        profile = Path(folder, "profile")
        profile.mkdir()
        # These would each lead past the throw-away profile to the user's own.
        env = {key: text for key, text in os.environ.items() if not key.startswith("BLENDER_USER_")}
        env["BLENDER_USER_RESOURCES"] = str(profile)
        install = ["extension", "install-file", "--repo", "user_default", "--enable"]
        run("install the extension", blender, "--command", *install, extension, env=env)
        say(f"Opening {sample} in {blender}. Press Play in the sidebar; Esc stops.")
        script = ["--python-exit-code", "1", "--python", str(INSIDE), "--", sample]
        return subprocess.run([blender, *script], env=env).returncode


def play(sample: str, output: Path) -> int:
    python = sys.executable if find_spec("bpy") and find_spec("worldcue") else prepare()
    say(f"Playing {sample} in the bpy module")
    output.mkdir(parents=True, exist_ok=True)
    run(f"play {sample}", python, INSIDE, "--", sample, output)
    print(output / f"{sample}.blend", output / f"{sample}.png", sep="\n")
    return 0


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def main() -> int:
    samples = sorted(path.stem for path in ROOT.glob("samples/*/*.input"))
    parser = argparse.ArgumentParser(description=__doc__, epilog="$BLENDER names a Blender to use.")
    parser.add_argument(
        "sample", nargs="?", choices=samples, default="escape", help="default: escape"
    )
    parser.add_argument("--no-window", action="store_true", help="use the bpy module in any case")
    parser.add_argument("--output", type=Path, default=ROOT / "build", help="default: build/")
    options = parser.parse_args()
    if not options.no_window and has_screen() and (blender := find_blender()):
        return show(blender, options.sample)
    return play(options.sample, options.output.resolve())


if __name__ == "__main__":
    sys.exit(main())
