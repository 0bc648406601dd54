"""The JavaScript engine in one long-lived Node.js process, which runs javascript.js."""

import base64
import json
import subprocess
from dataclasses import asdict
from pathlib import Path

from pages import npm_file, program

from worldcue.io.web.program import serialise
from worldcue.world.inputs import Stand
from worldcue.world.passes.axes import change_of_axes, turn_vector


class JavaScript(subprocess.Popen):
    def __init__(self):
        npm_file("@dimforge/rapier3d-compat")
        command = [program("node"), Path(__file__).with_suffix(".js")]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def ask(self, task, **given):
        print(json.dumps({"task": task, **given}), file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline())
        assert "thrown" not in answer, answer["thrown"]
        return answer["result"]

    def run(self, task, lowered, inputs=(), **given):
        """A task that needs a program. `inputs` are timed, and in the world's own axes."""
        due = {}
        for timed in inputs:
            fields = asdict(deed := timed.input) | {"kind": type(deed).__name__}
            if isinstance(deed, Stand):
                fields["eye"] = turn_vector(deed.eye, change_of_axes(lowered.up, "z"))
            due.setdefault(timed.tick, []).append(fields)
        data, surfaces = serialise(lowered, lambda _: True)
        surfaces = base64.b64encode(surfaces).decode()
        return self.ask(task, data=data, surfaces=surfaces, inputs=due, **given)
