"""Every kind of input is read as it was written, and a film is as long as Blender made it."""

import random
from pathlib import Path
from typing import get_args

import pytest
from playing import Played

from worldcue.io.disk.films import film_length
from worldcue.io.inputs import parse_inputs, print_inputs
from worldcue.world import inputs
from worldcue.world.diagnostics import Report, WorldcueError

ORBITS = Path(__file__).parents[2] / "samples/museum/orbits.webm"
WORLD = """SpatialGraph < Touch "a b" Drag Pull scrubs Slid > "Old key" Box Move "Old key" by 1 0 0 is Slid
    Variable n 0 saved Variable t "" saved ScreenSlider Level "" sets n from 0 to 1"""


def read(text):
    return parse_inputs(text, "a.input", Played(WORLD).engine.program.world, Report())


def test_every_kind_of_input_is_read_as_it_was_printed():
    deeds = [
        *(inputs.Click("a b"), inputs.Point("Pull"), inputs.Press("#"), inputs.Release("#")),
        *(inputs.Stand((1, 2, 3), 4, 5), inputs.Drag("Pull", 0.25), inputs.Drag()),
        *(inputs.Choose("Old key"), inputs.Choose(), inputs.Adjust("Level", 0.5)),
        *map(inputs.Reply, ("2", "007", "", ' "a"  # \\')),
        *(
            inputs.Recall("n", -1.5),
            inputs.Recall("t", "12"),
            inputs.Notify("Go on"),
            inputs.Seed(9),
        ),
    ]
    assert set(map(type, deeds)) == set(get_args(inputs.Input))
    text = print_inputs(inputs.TimedInput(1, deed) for deed in deeds)
    assert [entry.input for entry in read(text)] == deeds


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 drag Pull", "expected a time and then drag [SENSOR FRACTION]"),
        ("1 drag Pul 1", "there is no drag sensor 'Pul'; did you mean 'Pull'?"),
        ("1 saved n many", "a value"),
        ("1 seed 1.5", "a seed is a whole number"),
        ("1 anser 2", "did you mean 'answer'?"),
    ],
)
def test_a_wrong_entry_is_named_with_its_line(line, message):
    with pytest.raises(WorldcueError) as raised:
        read(f"0 seed 1\n{line}")
    [found] = raised.value.diagnostics
    assert found.where.line == 2 and message in found.message


@pytest.mark.parametrize(("container", "codec"), [("MPEG4", "H264"), ("WEBM", "WEBM")])
def test_a_film_is_as_long_as_its_frames(blender, tmp_path, container, codec):
    scene = blender.context.scene
    scene.sequence_editor_create()
    strips = getattr(scene.sequence_editor, "strips", None)
    strips = scene.sequence_editor.sequences if strips is None else strips
    strips.new_movie("Film", str(ORBITS), 1, 1)
    scene.frame_end, render = 12, scene.render
    render.resolution_x = render.resolution_y = 32
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec, render.filepath = container, codec, f"{tmp_path}/"
    blender.ops.render.render(animation=True)
    [file] = tmp_path.iterdir()
    assert film_length(file) == pytest.approx(12 / 24, abs=0.002)


def test_a_damaged_film_has_some_length_or_none(tmp_path):
    chance, file = random.Random(1), tmp_path / "a.webm"
    mp4 = b"\0\0\0\x08ftyp\0\0\0\x24moov\0\0\0\x1cmvhd" + bytes(12) + b"\0\0\0\x02\0\0\0\x05"
    file.write_bytes(mp4)
    assert (film_length(file), film_length(ORBITS)) == (2.5, 4)
    for whole in (mp4, ORBITS.read_bytes()[:400]) * 200:
        data = bytearray(whole[: chance.randrange(1, len(whole) + 1)])
        data[chance.randrange(len(data))] = chance.choice((0, 1, 255))
        file.write_bytes(data)
        assert (film_length(file) or 0) >= 0
