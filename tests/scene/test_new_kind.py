"""A kind needs nothing but its declaration to be written, checked, stored and edited."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest

from worldcue.world.logic.families import Action
from worldcue.world.logic.terms import KINDS, Form, Slot, kind

HERE = Path(__file__).parent


@pytest.mark.bpy
def test_a_kind_with_several_references_and_lists(tmp_path):
    command = [sys.executable, HERE / "new_kind.py", tmp_path / "party.blend"]
    environment = os.environ | {"PYTHONPATH": str(HERE.parent / "support")}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr


def test_a_field_name_cannot_take_a_second_form():
    class Aim(Action):
        target: Annotated[str, Slot(Form.NODE, "Target")] = ""

    with pytest.raises(TypeError, match="'target' has another form in"):
        kind("Aim", "Aim $target")(Aim)
    assert "Aim" not in KINDS
