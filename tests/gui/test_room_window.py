def test_walking_through_a_cube_room_with_a_boolean_doorway(run_story):
    assert (run_story("room", size=(900, 600), real_input=True) / "inside.png").is_file()
