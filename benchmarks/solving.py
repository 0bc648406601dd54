"""The solver against its goals, in seconds and in megabytes.

Each is a whole `worldcue solve` in a process of its own, from starting Python to its exit.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "support"))

from puzzles import lights_out  # noqa: E402


def spent(status, *arguments):
    command = [sys.executable, "-m", "worldcue", "solve", "--seconds", "600", *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    assert process.returncode == status, arguments
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure():
    with tempfile.TemporaryDirectory() as folder:
        lit, corner = Path(folder, "lit.stedel"), Path(folder, "corner.stedel")
        text, dark = lights_out(4, [(i, j) for i in range(4) for j in range(4)])
        lit.write_text(text)
        corner.write_text(lights_out(4, [(0, 0)])[0])  # it has no solution
        lock, escape = ROOT / "samples/lock/lock.stedel", ROOT / "samples/escape/escape.blend"
        most = 0
        for work, goal, arguments in (
            ("the lock", 2, (0, lock, "--goal", "finished Open")),
            ("the escape room, with dead ends", 10, (3, escape, "--goal", "won", "--dead-ends")),
            ("Lights Out, 4 by 4, all lit", 20, (0, lit, "--goal", dark)),
            ("Lights Out, 4 by 4, all 4,096 states", 20, (3, corner, "--goal", dark)),
        ):
            seconds, cpu_seconds, megabytes = spent(*arguments)
            most = max(most, megabytes)
            yield f"solving {work}", "the goal", seconds, goal
            yield "the same, in CPU time", "the goal", cpu_seconds, goal
    yield "the most memory of those", "the goal", most, 2048
