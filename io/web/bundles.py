"""The JavaScript that tools/libraries.py bundles when the zips or the wheel are built."""

from pathlib import Path

from ...world.diagnostics import OutputError

LIBRARIES = Path(__file__).with_name("libraries")


def bundle(name: str) -> bytes:
    try:
        return (LIBRARIES / name).read_bytes()
    except OSError as error:
        raise OutputError(
            f"publishing needs {name}, which this copy of Worldcue lacks; in Worldcue's checkout, "
            "run `python tools/libraries.py`, and then install from there again if you had"
        ) from error
