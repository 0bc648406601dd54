"""`stedel:` and `python:` receivers of a Deeptown model, on the command line and in Blender."""

import json

import pytest
from pytest import approx
from staging import at, differences, snapshot

from worldcue.cli import main

MODEL = """<model><body name="crate"><geometry><geom type="box" width="1" height="1" depth="1"/></geometry></body>
<externals>{}</externals></model>"""
RULES = "Sensors Self < Touch Lid > Move crate by 0 2 0 For 1 sec is Lift When Touch Lid play Lift"
SCRIPT = """from pathlib import Path
Path(MARK).touch()

class Crate(Receiver):
    up = "y"

    def on_event(self, event):
        if event.event == "Startup":
            self.control("play", "Lift")
        elif (event.event, event.name) == ("Finished", "Lift"):
            self.move(self.position[1], 0, 0)
            self.signal("Up")
        elif event.event == "Key":
            1 / 0
"""
BOTH = ("stedel:/media/scripts/crate.stedel", "python:/media/scripts/crate.py!Crate")


@pytest.fixture
def model(tmp_path):
    def write(*urls):
        scripts = tmp_path / "media/scripts"
        scripts.mkdir(parents=True)
        (scripts / "crate.stedel").write_text(RULES)
        (scripts / "crate.py").write_text(SCRIPT.replace("MARK", repr(str(tmp_path / "ran"))))
        path = tmp_path / "media/crate.model.xml"
        path.write_text(MODEL.format("".join(f'<event_receiver url="{url}"/>' for url in urls)))
        return path

    return write


def run(world, tmp_path, inputs="", *flags):
    (tmp_path / "in").write_text(inputs)
    files = [f"--{name}={tmp_path / name}" for name in ("poses", "trace")]
    status = main(["run", str(world), "--until=2", f"--input={tmp_path / 'in'}", *files, *flags])
    poses = json.loads((tmp_path / "poses").read_text()) if status == 0 else {}
    return status, {name: matrix[3:12:4] for name, matrix in poses.items()}


def test_a_stedel_receiver_gives_its_object_rules(model, tmp_path):
    assert run(model(BOTH[0]), tmp_path, "0.5 touch Lid") == (0, {"crate": approx([0, 2, 0])})


def test_each_placed_model_has_its_own_receivers(model, tmp_path):
    model(BOTH[0])
    world = tmp_path / "two.stedel"
    world.write_text(
        "".join(f'SpatialGraph {name} Model "media/crate.model.xml" ' for name in "AB")
    )
    _, places = run(world, tmp_path, "0 touch B.Lid")
    assert (places["A.crate"], places["B.crate"]) == ([0, 0, 0], approx([0, 2, 0]))


def test_a_python_receiver_runs_only_with_trust(model, tmp_path, capsys):
    path = model(*BOTH)
    assert (
        main(["check", str(path)])
        == main(["convert", str(path), str(tmp_path / "out/a.stedel")])
        == 0
    )
    assert run(path, tmp_path) == (0, {"crate": [0, 0, 0]})
    assert "not trusted; pass --trust" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()
    assert run(path, tmp_path, "", "--trust") == (0, {"crate": approx([2, 2, 0])})
    assert (
        '"tick": 60, "time": 1.0, "event": "Signal", "name": "Up"'
        in (tmp_path / "trace").read_text()
    )
    assert run(tmp_path / "out/a.stedel", tmp_path, "", "--trust")[1] == {
        "crate": approx([2, 2, 0])
    }


def test_a_python_receivers_error_shows_its_own_line(model, tmp_path, capsys):
    assert run(model(*BOTH), tmp_path, "1 key K", "--trust")[0] == 1
    message = capsys.readouterr().err
    assert "crate.py:14: error: ZeroDivisionError: division by zero" in message
    assert "Traceback" not in message


def test_a_python_receiver_pushes(tmp_path):
    (tmp_path / "kick.py").write_text(
        "class Kick(Receiver):\n def on_event(self, event):\n  if event.event == 'Startup': self.push(4, 0, 0)"
    )
    (tmp_path / "w.stedel").write_text(
        'SpatialGraph B Box { mass 2 } Receiver "python:/kick.py!Kick" on B'
    )
    assert run(tmp_path / "w.stedel", tmp_path, "", "--trust")[1]["B"][0] == approx(4, abs=1e-3)


def test_a_script_outside_the_media_root_is_refused(model, capsys):
    assert main(["check", str(model("stedel:/../../secret.stedel"))]) == 1
    assert "outside" in capsys.readouterr().err


@pytest.fixture
def trusting(blender):
    settings = blender.context.preferences.filepaths
    before = settings.use_scripts_auto_execute
    yield lambda trust: setattr(settings, "use_scripts_auto_execute", trust)
    settings.use_scripts_auto_execute = before


def test_in_blender_each_import_has_its_own_and_trust_is_blenders(
    blender, trusting, model, tmp_path
):
    path = str(model(*BOTH))
    for _ in range(2):
        blender.ops.worldcue.import_model(filepath=path)
    crates = [blender.data.objects[name] for name in ("crate", "crate.001")]
    trusting(False)
    blender.ops.worldcue.bake(seconds=2)
    assert not (tmp_path / "ran").exists()
    trusting(True)
    blender.ops.worldcue.bake(seconds=2)
    assert [at(crate, 48) for crate in crates] == [approx((2, 0, 2))] * 2


def test_a_text_can_be_the_script_and_its_error_changes_nothing(blender, trusting):
    blender.ops.mesh.primitive_cube_add()
    blender.ops.worldcue.add_item(kind="Receiver")
    blender.context.object.worldcue.logic[0].terms[0].url = "python:hop.py!Hop"
    text = blender.data.texts.new("hop.py")
    text.from_string(
        "class Hop(Receiver):\n  def on_event(self, event):\n    self.move(0, 0, 1)\n    self.fly()"
    )
    trusting(True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"hop.py:4: AttributeError"):
        blender.ops.worldcue.bake(seconds=1)
    assert differences(before) == {}


def test_a_file_in_a_folder_that_blender_excludes_is_not_trusted(
    blender, trusting, model, tmp_path
):
    blender.ops.worldcue.import_model(filepath=str(model(*BOTH)))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    trusting(True)
    excluded = blender.context.preferences.autoexec_paths.new()
    excluded.path = str(tmp_path)
    try:
        blender.ops.worldcue.bake(seconds=0.1)
    finally:
        blender.context.preferences.autoexec_paths.remove(excluded)
    assert not (tmp_path / "ran").exists()
