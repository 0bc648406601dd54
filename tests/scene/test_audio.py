"""What Play asks of Blender's audio library. Without a sound card, its handles keep no state."""

import wave
from types import SimpleNamespace

import pytest
from pytest import approx

import worldcue
from worldcue.engine.engine import Engine
from worldcue.world.diagnostics import Report


class Handle(SimpleNamespace):
    def resume(self):
        self.state = "playing"

    def pause(self):
        self.state = "paused"

    def stop(self):
        self.state = "stopped"


@pytest.fixture
def radio(blender, tmp_path):
    from worldcue.scene.play.audio import Speakers

    pytest.importorskip("aud", reason="this build of Blender has no audio module")
    with wave.open(str(tmp_path / "hum.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000 * 2 * 30))
    (tmp_path / "w.stedel").write_text(
        """Up z translation 0 6 8 SpatialGraph < Sound Hum { file "hum.wav" volume 0.5 range 2 } > Radio
        When Startup play Hum When Time 1 sec pause Hum When Time 2 sec stop Hum"""
    )
    engine = Engine(worldcue.load(tmp_path / "w.stedel"))
    return SimpleNamespace(engine=engine, speakers=Speakers(engine.view, Report()))


def listen(radio, seconds):
    from mathutils import Matrix

    radio.engine.run(seconds)
    radio.speakers.update(Matrix.Identity(4), 1.0)


def test_blenders_device_takes_the_sound_until_it_is_stopped(radio):
    listen(radio, 0.5)
    assert len(radio.speakers.handles) == 1
    listen(radio, 2.5)
    assert not radio.speakers.handles


def test_a_sound_is_at_its_node_and_follows_its_controls(radio):
    handle = Handle()
    radio.speakers._device = SimpleNamespace(
        play=lambda _sound: handle
    )  # in the place of a sound card
    states = []
    for seconds in (0.5, 1.5, 2.5):
        listen(radio, seconds)
        states.append(handle.state)
    assert states == ["playing", "paused", "stopped"]
    assert (*handle.location, handle.volume, handle.position) == approx(
        (0, 6, 8, 0.5 * 2 / 10, 0.5)
    )


def test_a_typed_name_means_a_file_beside_the_blend(radio, tmp_path):
    import bpy
    from staging import box, write_logic

    from worldcue.scene.play.session import Session

    box("Bell")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    write_logic('Sensors Bell < Sound Ding { file "hum.wav" } >')
    with Session(bpy.context, Report()) as session:
        assert [found.seconds for found in session.world.resources.values()] == [30]
