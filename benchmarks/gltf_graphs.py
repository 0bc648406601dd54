"""Prints the size of exported behaviour graphs, and what Babylon.js does for them in a frame."""

import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests" / "support"))

from babylon import Babylon  # noqa: E402
from viewing import Exported, world_of  # noqa: E402

import worldcue  # noqa: E402

DOOR = """SpatialGraph < Touch T{n} > Door{n} Box When Touch T{n}
    toggle (Rotate Door{n} axis 0 1 0 angle 90 about 1 0 0 For 1 sec WithLaw smooth)\n"""


def main():
    worlds = {n: worldcue.load(ROOT / "samples" / n / f"{n}.stedel") for n in ("door", "lock")}
    worlds["100 doors that toggle"] = world_of("".join(DOOR.format(n=n) for n in range(100)))
    print("| World | Nodes in the graph | Blocks run in an idle frame | Export |")
    print("| --- | --- | --- | --- |")
    with Babylon() as babylon:
        for name, world in worlds.items():
            start = time.process_time()
            exported = Exported(world)
            seconds = time.process_time() - start
            idle = babylon.play(exported.glb, [30]).costs[-1]
            print(f"| {name} | {len(exported.operations):,} | {idle} | {seconds:.2f} s |")


if __name__ == "__main__":
    main()
