"""Check style, format and types: of Python with ruff and mypy, of JavaScript with Biome and tsc."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from environment import ROOT, prepare, say
from libraries import install, npm


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    python = prepare(group="lint")

    def fails(folder: Path, *arguments: str) -> bool:
        return subprocess.run([python, "-m", *arguments], cwd=folder).returncode != 0

    mypy = ["mypy", "--config-file=worldcue/pyproject.toml", f"--cache-dir={ROOT / '.mypy_cache'}"]
    tools = [f"worldcue/tools/{path.name}" for path in sorted(ROOT.glob("tools/*.py"))]
    # From the root, mypy would take our io/ for Python's, so it sees the checkout through a link.
    with TemporaryDirectory() as name:
        outside = Path(name)
        (outside / "worldcue").symlink_to(ROOT, target_is_directory=True)
        results = {
            "ruff check": fails(ROOT, "ruff", "check"),
            "ruff format": fails(ROOT, "ruff", "format", "--check"),
            "mypy on the source": fails(outside, *mypy),
            "mypy on the tools": fails(outside, *mypy, "--no-namespace-packages", *tools),
        }
    install(for_development=True)
    for script in ("biome", "tsc"):
        done = subprocess.run([*npm(), "run", "--silent", script], cwd=ROOT)
        results[script] = done.returncode != 0
    if failed := [check for check, failure in results.items() if failure]:
        say(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
