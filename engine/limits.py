"""Stops a run before an action's numbers overflow."""

from ..world.diagnostics import NOWHERE, Location, RunError

# Blender and Rapier square lengths in 32 bits, which overflow at 1e19 squared.
LARGEST = 1e15


def too_large(what: str, name: str, where: Location = NOWHERE) -> RunError:
    return RunError(f"the {what} of {quoted(name)} has grown too large", where)


def quoted(name: str) -> str:
    return f"'{name}'" if name else "an unnamed node"
