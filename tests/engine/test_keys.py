"""A key is the same key however a rule or an input file spells it."""

import pytest
from playing import Played, diagnose

from worldcue.io.inputs import parse_inputs
from worldcue.world.diagnostics import Report
from worldcue.world.logic.keys import is_key
from worldcue.world.model import World

SAME = [
    ("1", "ONE"),
    ("UP", "up_arrow"),
    ("SHIFT", "LEFT_SHIFT"),
    ("DEL", "DELETE"),
    ("RET", "ENTER"),
    ("RETURN", "RET"),
    ("ESC", "ESCAPE"),
    ('"/"', "SLASH"),
]


def play(triggers, *keys):
    text = "".join(f"When {trigger} play (Timer)\n" for trigger in triggers)
    return Played(text, len(keys), ";".join(f"{t} key {key}" for t, key in enumerate(keys, 1)))


@pytest.mark.parametrize(("rule", "pressed"), SAME + [pair[::-1] for pair in SAME])
def test_spellings_meet_and_the_trace_keeps_that_of_the_input(rule, pressed):
    played = play([f"Key {rule}"], pressed, "Q")
    assert played.fired() == [60]
    assert played.ticks("Key", pressed.upper().strip('"')) == [60]
    assert not diagnose(f"When Key {rule} play (Timer)").warnings


def test_a_press_is_one_event_for_rules_that_spell_it_in_two_ways():
    played = play(["Key 1 Or Key ONE", "Key ONE", "Key 1 Seq Key ONE"], "1", "ONE")
    assert [played.fired(rule) for rule in (1, 2, 3)] == [[60, 120], [60, 120], [120]]
    assert played.ticks("Key") == [60, 120]


def test_a_twin_key_stands_in_unless_a_rule_tells_them_apart():
    keys = ("NUMPAD_1", "1", "RIGHT_SHIFT", "LEFT_SHIFT")
    played = play(["Key 1", "Key SHIFT"], *keys)
    assert [played.fired(1), played.fired(2)] == [[60, 120], [180, 240]]
    played = play(["Key 1", "Key NUMPAD_1", "Key LEFT_SHIFT"], *keys)
    assert [played.fired(rule) for rule in (1, 2, 3)] == [[120], [60], [240]]


def test_the_checker_offers_the_nearest_key():
    [warning] = diagnose("Variable n 0\nWhen Key SPCAE play (Set n to 1)").warnings
    assert warning.message == "unknown key 'SPCAE'; did you mean 'SPACE'?"
    assert warning.where.line == 2


def test_an_unknown_key_in_an_input_file_is_reported_and_still_pressed():
    report = Report()
    parse_inputs("2 key E\n\n1 key entr\n3 key é", "walk.input", World(), report)
    [warning] = report.warnings
    assert (warning.where.file, warning.where.line) == ("walk.input", 3)
    assert warning.message == "unknown key 'entr'; did you mean 'ENTER'?"
    assert play(["Key Pedal"], "PEDAL").fired() == [60]


def test_every_key_that_blender_reports_has_a_name(blender):
    types = [item.identifier for item in blender.types.Event.bl_rna.properties["type"].enum_items]
    keyboard = types[types.index("A") : types.index("MEDIA_LAST") + 1]
    assert len(keyboard) > 100
    assert [name for name in keyboard if not is_key(name)] == []
