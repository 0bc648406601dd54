"""Calls Deeptown's own converter, for those who have it."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ...world.diagnostics import Location, OutputError

TIMEOUT_SECONDS = 120


def convert(program: Path, xml: bytes) -> bytes:
    """What `bxd a.model.xml -f a.model` makes of the XML. It runs in a folder of its own."""
    where = Location(str(program))
    with TemporaryDirectory(prefix="worldcue-") as folder:
        source, target = Path(folder, "a.model.xml"), Path(folder, "a.model")
        try:
            source.write_bytes(xml)
            done = subprocess.run(
                [*_command(program.absolute(), where), source.name, "-f", target.name],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except OSError as error:
            raise OutputError(f"cannot run bxd: {error.strerror}", where) from error
        except subprocess.TimeoutExpired as error:
            raise OutputError(f"bxd did not finish in {TIMEOUT_SECONDS} s", where) from error
        if done.returncode or not target.is_file():
            said = (done.stderr or done.stdout).decode(errors="replace").strip()[-400:]
            outcome = f"ended with status {done.returncode}" if done.returncode else "wrote no file"
            raise OutputError(f"bxd {outcome}{': ' * bool(said)}{said}", where)
        return target.read_bytes()


def _command(program: Path, where: Location) -> list[Path | str]:
    """bxd is a Perl script, and Windows cannot start a script by its first line."""
    with program.open("rb") as stream:
        first_line = stream.readline(200)
    is_perl = program.suffix.lower() == ".pl" or (first_line[:2] == b"#!" and b"perl" in first_line)
    starts_itself = os.name == "posix" and first_line[:2] == b"#!" and os.access(program, os.X_OK)
    if not is_perl or starts_itself:
        return [program]
    if (perl := shutil.which("perl")) is None:
        raise OutputError("bxd is a Perl program; install Perl, and put it on the path", where)
    return [perl, program]
