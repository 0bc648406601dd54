def test_checking_showing_keeping_and_hinting_in_the_escape_room(run_story):
    assert (run_story("check", size=(1400, 1100)) / "hint.png").is_file()
