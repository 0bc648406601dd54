"""Run the tests, in an environment that this makes. Other arguments go to pytest.

Without arguments it leaves out the slow ones, which drive a Blender window or render with Cycles.
"""

import argparse
import os
import subprocess
import sys

import libraries
from environment import ROOT, add_bpy_option, prepare

IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_bpy_option(parser)
    parser.add_argument("--slow", action="store_true", help="run the slow tests, and only those")
    options, arguments = parser.parse_known_args()
    if options.slow or not arguments:
        arguments = [*IN_PARALLEL, "-m", "slow" if options.slow else "not slow", *arguments]
    command = [str(prepare(options.bpy)), "-m", "pytest", *arguments]
    libraries.install(for_development=True)
    # Many tests start a Python of their own, which would compile the whole package each time.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return subprocess.run(command, cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
