"""The add-on in a real window, with simulated input. The stories hold most of the assertions."""

from pathlib import Path

from lxml import etree


def canonical(path):
    return etree.canonicalize(from_file=str(path), strip_text=True)


def test_import_write_a_rule_play_and_export(run_story, shared):
    results = run_story("first_rule", [shared / "corpus/deeptown"])
    original = canonical(shared / "corpus/deeptown/media/models/cube_dynamic.model.xml")
    assert canonical(results / "after/media/models/cube.model.xml") == original
    assert canonical(results / "again/media/models/cube.model.xml") == original


def test_a_rule_is_edited_by_searching_and_typing(run_story):
    assert (run_story("picking", size=(1000, 700)) / "expression.png").is_file()


def test_every_panel_draws(run_story):
    assert (run_story("panels", size=(1300, 2300)) / "text.png").is_file()


def test_walking_opening_the_lock_and_replaying(run_story):
    results = run_story("walk", size=(1200, 760), real_input=True)
    assert (results / "walk.input").read_text().count("touch") == 5


def test_the_scene_comes_back_whatever_ends_the_run(run_story):
    assert (run_story("interruptions", size=(1000, 600)) / "saved.blend").is_file()


def test_the_screen_and_the_hands(run_story):
    icon = Path(__file__).parents[2] / "samples/escape/key.png"
    assert (run_story("hands", [icon], size=(1200, 760)) / "won.png").is_file()


def test_the_four_jobs_are_played_to_their_ends(run_story):
    assert (run_story("jobs", size=(900, 560)) / "training.png").is_file()


def test_the_logic_map_is_edited_with_the_mouse_and_lights_up(run_story):
    assert (run_story("logic_map", size=(1500, 1000)) / "escape.png").is_file()


def test_a_door_is_dragged_from_the_asset_browser(run_story):
    assert (run_story("assets", size=(1200, 760), timeout=200) / "assets.png").is_file()


def test_a_crowd_looks_as_its_objects_do(run_story):
    assert (run_story("crowd", size=(640, 480)) / "crowd-RENDERED.png").is_file()
