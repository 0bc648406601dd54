"""Both engines play each world here, with its input, and must give its trace.

A trace ends with `Shutdown`, which says how long to play. Those of worlds that a release could
read were written by that release, and must never change.
"""

import json
from pathlib import Path

import pytest

import worldcue

WORLDS = sorted(Path(__file__).parent.glob("*.stedel"))


@pytest.mark.parametrize("file", WORLDS, ids=lambda file: file.stem)
def test_both_engines_give_the_trace(both, file):
    expected = [json.loads(line) for line in file.with_suffix(".trace").read_text().splitlines()]
    inputs = file.with_suffix(".input")
    text = inputs.read_text(encoding="utf-8") if inputs.exists() else ""
    for outcome in both(worldcue.load(file), expected[-1]["time"], text):
        assert (outcome.error, outcome.trace) == ("", outcome.entries(expected))
