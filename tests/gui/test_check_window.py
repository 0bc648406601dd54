def test_checking_showing_keeping_and_hinting(run_story):
    assert (run_story("check", size=(900, 1400)) / "hint.png").is_file()
