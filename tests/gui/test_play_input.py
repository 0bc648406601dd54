"""Where input goes during Play. The stories hold most of the assertions."""


def test_a_real_mouse_turns_and_the_walk_keymap_walks(run_story):
    assert (run_story("real_input", size=(1000, 700), real_input=True) / "azerty.png").is_file()


def test_the_played_state_stays_out_of_undo_whatever_the_window(run_story):
    run_story("windows", size=(800, 500))


def test_a_rule_takes_a_pressed_key_and_play_hears_it(run_story):
    assert (run_story("keys", size=(900, 900), real_input=True) / "waiting.png").is_file()
