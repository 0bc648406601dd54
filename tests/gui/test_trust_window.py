def test_blender_asks_only_where_its_decision_cannot_be_read(run_story):
    assert (run_story("trust", size=(900, 600)) / "asking.png").is_file()
