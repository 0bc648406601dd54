def test_the_hunt_is_rewound_changed_and_continued(run_story):
    assert (run_story("rewind", size=(1280, 800)) / "continued.png").is_file()
