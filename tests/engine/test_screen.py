"""Buttons, sliders, cards, questions, messages and reports, in both engines."""

import pytest
from playing import diagnose


def test_a_button_raises_touch_only_while_it_is_shown(agreed):
    text = """hidden ScreenButton Blue "Ocean {1 + 1}" at top left  Variable seen 0
        When Key S play (Show Blue), play (Set seen to shown Blue) When Key H play (Hide Blue)"""
    inputs = "1 touch Blue; 2 key S; 3 touch Blue; 4 key H; 5 touch Blue"
    played = agreed(text, 5, inputs)
    assert (played.ticks("Touch", "Blue"), played.variables["seen"]) == ([180], 1)
    assert played.ticks("play", "(Show)") == [120]
    assert agreed(text, 3, inputs).screen["parts"] == [["Blue", "", "Ocean 2", 0]]


def test_hidden_before_a_node_is_not_taken_by_the_button_above(agreed):
    played = agreed('ScreenButton Go "Go"\nhidden SpatialGraph A Box', 0)
    assert not played.is_shown("A") and len(played.screen["parts"]) == 1


@pytest.mark.parametrize(("wanted", "got"), [(2.6, 3), (99, 9), (-4, 1)])
def test_a_slider_keeps_to_its_steps_and_ends(agreed, wanted, got):
    text = 'Variable n 5 ScreenSlider Level "Level {n}" sets n from 1 to 9 step 2'
    assert agreed(text, 1, f"1 slide Level {wanted}").screen["parts"] == [
        ["Level", "", f"Level {got}", got]
    ]


def test_a_card_closes_and_goes_with_the_object_that_it_is_pinned_on(agreed):
    text = r"""SpatialGraph Vase Box ScreenCard Label { title "Vase" text "a\nb" on Vase }
        ScreenCard Intro { text "Hello" closable } When Touch Intro play (Hide Vase)"""
    assert agreed(text, 0).screen["parts"] == [
        ["Label", "Vase", "a\nb", 0],
        ["Intro", "", "Hello", 0],
    ]
    assert len(agreed(text, 1, "1 touch Label").screen["parts"]) == 2
    assert agreed(text, 1, "1 touch Intro").screen["parts"] == []


def test_a_model_shows_its_own_card(agreed):
    text = """Define Spot { SpatialGraph < Touch T > hidden ScreenCard Info { text "x" }
        When Touch T play (Show Info) } SpatialGraph A Model Spot SpatialGraph B Model Spot""".replace(
        "T > ", "T > Dot Box "
    )
    assert [part[0] for part in agreed(text, 1, "1 touch B.T").screen["parts"]] == ["B.Info"]


TOUR = """Variable who "" Ask "Tour?" { "Yes" Go "No {1}" Bye } is Offer
    Serial { Offer (Ask "Name?" into who) (Say "Hi {who}") } is Talk
    When Startup play Talk When Key X stop Talk When Signal Go Or Signal Bye play (Timer)"""


def test_a_question_holds_its_group_until_it_is_answered(agreed):
    assert agreed(TOUR, 9, "1 answer 3").screen["question"] == ["Tour?", ["Yes", "No 1"]]
    assert agreed(TOUR, 1, "1 answer 2").screen["question"] == ["Name?", []]
    played = agreed(TOUR, 3, '1 answer 2; 1 answer 1; 2 answer "Ada <b>"; 3 answer 1')
    assert (played.ticks("Signal", "Bye"), played.ticks("Signal", "Go")) == ([60], [])
    assert (played.ticks("Finished", "Offer"), played.ticks("Finished", "Talk")) == ([60], [120])
    assert (played.message, played.screen["question"]) == ("Hi Ada <b>", None)


def test_a_stopped_question_is_gone(agreed):
    played = agreed(TOUR, 2, "1 key X; 2 answer 1")
    assert (played.screen["question"], played.ticks("Signal")) == (None, [])


@pytest.mark.parametrize(
    ("until", "message"), [(1.5, "Locked"), (2, "Find the key"), (3.5, "New"), (5, "New")]
)
def test_a_timed_message_covers_the_standing_one(agreed, until, message):
    text = """When Startup play (Say "Find the key") When Key L play (Say "Locked" For 1 sec)
        When Key N play (Say "New")"""
    assert agreed(text, until, "1 key L; 3 key L; 3.2 key N").message == message


def test_shown_variables_have_captions_and_bars(agreed):
    text = """Variable left 300 shown "Time {left as clock}" as bar  Variable t "x" shown
        Variable odd 0 shown "{1 / odd}" as bar of 4  When Startup play (Set left to 75)"""
    assert agreed(text, 0).screen["readouts"] == [["Time 1:15", 0.25], ["t: x", None], ["?", 0]]


def test_writing_can_be_taken_back(agreed):
    text = """SpatialGraph Note Variable code 42 Write Note "Κωδικός {code}" is Put
        When Startup play (Write Note "none"), play Put When Key W rewind Put"""
    assert agreed(text, 0).screen["texts"] == [["Note", "Κωδικός 42"]]
    assert agreed(text, 1, "1 key W").screen["texts"] == [["Note", "none"]]


def test_a_report_outlasts_a_restart(agreed):
    text = """Variable points 80 Condition points >= 70 is Done
        When Key R play (Report score points of 100 passed Done), play (Restart)"""
    played = agreed(text, 2, "1 key R")
    assert (played.screen["result"], played.ticks("play", "(Report)")) == (
        [80, 100, True, 60],
        [60],
    )


def test_a_host_page_can_signal():
    rule = "When Signal Go play (Timer)"
    assert "nothing sends" in diagnose(rule).warnings[0].message
    assert not diagnose(
        f'Page {{ origins "https://a.example http://localhost:8000" }} {rule}'
    ).diagnostics


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('ScreenCard C { link "javascript:alert(1)" }', "a link must begin with http"),
        ('ScreenCard C { link " https://a.example" }', "a link must begin with http"),
        ('Page { origins "*" }', "'*' is no origin"),
        ('Page { origins "https://a.example/page" }', "is no origin"),
        ("ScreenTheme { } ScreenTheme { }", "a world has only one ScreenTheme"),
        ('Variable n 0 ScreenSlider S "" sets n from 1 to 1', "from a lower number"),
        ("ScreenCard C { } When Touch C play (Timer)", "'C' is not closable"),
        ("When Startup play (Show Crad) ScreenCard Card { }", "unknown name 'Crad'"),
    ],
)
def test_a_fault_on_the_screen_is_named(text, message):
    assert message in diagnose(text).errors[0].message


def test_a_caption_without_a_value_labels_the_value_or_the_bar(agreed):
    text = (
        'Variable a 3 shown "Score" Variable b "x" shown "Code: " Variable c 2 shown "Air" as bar'
    )
    assert agreed(text, 0).screen["readouts"] == [["Score: 3", None], ["Code: x", None], ["Air", 1]]
