"""Babylon.js in one long-lived Node.js process, which runs babylon.js."""

import base64
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
from pages import npm_file, program

from worldcue.world import inputs
from worldcue.world.passes.axes import change_of_axes, turn_vector

# A long loop, which the graph takes up again; what a test asks for; having no graphics card.
HARMLESS = "Max loop count|explicitly disabled|usable uniform"


class Visit:
    """What Babylon.js showed after each frame that was asked for, with y up."""

    def __init__(self, looks, costs, complaints):
        assert [line for line in complaints if not re.search(HARMLESS, line)] == [], complaints
        self.looks = {int(frame): found for frame, found in looks.items()}
        self.costs = costs  # the blocks that ran in each frame

    def of(self, name, frame=None):
        return self.looks[max(self.looks) if frame is None else frame][name]

    def matrix(self, name, frame=None):
        return np.reshape(self.of(name, frame)["matrix"], (4, 4))

    def at(self, name, frame=None):
        return tuple(self.matrix(name, frame)[:3, 3])

    def materials(self, name, frame=None):
        return sorted(mesh["material"] for mesh in self.of(name, frame)["meshes"])


class Babylon(subprocess.Popen):
    def __init__(self):
        npm_file("@babylonjs/loaders")
        command = [program("node"), Path(__file__).with_suffix(".js")]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def play(self, glb, frames, deeds=(), fps=60, plain=False):
        """A deed is a frame, and `click`, `hover`, `send` or `eye` with an object, event or place."""
        due = defaultdict(list)
        for frame, *deed in deeds:
            due[frame].append(deed)
        task = {"glb": base64.b64encode(glb).decode(), "frames": list(frames), "deeds": due}
        print(json.dumps(task | {"fps": fps, "plain": plain}), file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline())
        assert "thrown" not in answer, answer["thrown"]
        return Visit(**answer)


def deeds_of(lowered, timed_inputs):
    """An input file's entries, as a visitor to a viewer makes them."""
    objects = {name: lowered.nodes[node].name for name, node in lowered.touch_sensors.items()}
    for timed in timed_inputs:
        match timed.input:
            case inputs.Click(name):
                deed = ("click", objects[name]) if name in objects else ("send", f"Touch {name}")
            case inputs.Point(name):
                deed = ("hover", objects.get(name))
            case inputs.Notify(signal):
                deed = ("send", signal)
            case inputs.Stand(eye):
                deed = ("eye", turn_vector(eye, change_of_axes(lowered.up, "y")))
        yield (timed.tick, *deed)
