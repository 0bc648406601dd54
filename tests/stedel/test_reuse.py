"""Behaviours and rules for collections, in text."""

from pathlib import Path

import pytest
from playing import Played, diagnose, rotation
from pytest import approx

import worldcue

LIBRARY = (Path(__file__).parents[2] / "samples/behaviours.stedel").read_text(encoding="utf-8")
THINGS = """
    SpatialGraph A Box  translation 5 0 0 SpatialGraph B Box  translation 0 9 0 SpatialGraph C Box
    SpatialGraph Lamp Light { power 40 }  translation 0 -4 2 SpatialGraph Lens Camera
    Variable n 0  Variable m 0  Variable typed ""  Move C by 0 0 2 For 1 sec is Rise
"""
RISER = """
    Define Riser for Self {
      Setting height number 1 { min 0 max 5 }
      Setting partner object { optional }
      Variable times 0
      Sensors Self < Touch Poke >
      Move Self by 0 (height * 2) 0 is Up
      When Touch Poke play Up, play (Set times to times + 1), play (Hide partner)
    }
    SpatialGraph A Box  SpatialGraph B Box
"""


def played(uses, inputs="", until=3):
    return Played(LIBRARY + THINGS + uses, until, inputs)


def holds(uses, inputs, claim, until=3):
    run = played(f"{uses} Variable ok 0 When Shutdown play (Set ok to {claim})", inputs, until)
    run.engine.finish()
    return run.value("ok") == 1


def test_each_use_has_its_own_values_and_state():
    uses = "Behaviour Riser on A  Behaviour Riser on B { height 3 partner A }"
    run = Played(
        RISER + uses, 2, "0 touch A.Poke; 0.5 touch A.Poke; 1 touch B.Poke; 2 touch A.Poke"
    )
    assert (run.at("A"), run.at("B")) == (approx((0, 4, 0)), approx((0, 6, 0)))
    assert (run.value("A.times"), run.value("B.times")) == (2, 1)


def test_later_uses_on_a_node_and_named_ones_have_scopes_of_their_own():
    run = Played(RISER + "Behaviour Riser on A " * 3 + "Behaviour Riser on A is Last")
    scopes = ["A", "A.Riser", "A.Riser2", "Last"]
    assert list(run.engine.view.variables) == [f"{scope}.times" for scope in scopes]


def test_a_behaviour_works_inside_a_placed_model_and_for_a_spawned_copy():
    text = """Define Tower { SpatialGraph Top Box  Behaviour Riser on Top { height 2 } }
        SpatialGraph One Model Tower  SpatialGraph Two Model Tower
        Behaviour Riser on A  When Startup play (Spawn A at B pool 1)"""
    run = Played(RISER + text, 1, "0.5 touch Two.Top.Poke; 0.5 touch A.1.Poke")
    assert [run.at(name)[1] for name in ("One.Top", "Two.Top", "A", "A.1")] == approx([0, 4, 0, 2])


def test_one_rule_serves_a_collection_and_knows_the_member():
    text = """SpatialGraph Key7 Box  SpatialGraph Key12 Box  SpatialGraph Star Box
        Collection Keys { Key7 Key12 Star }  Variable typed ""
        Each Keys When Touch Self play (Set typed to typed + Self.number + Self.name)
        Each Keys When Touch Self 2 Times play (Move Self by 1 0 0)"""
    run = Played(text, 2, "0 touch Key12; 1 touch Star; 1.5 touch Key7; 2 touch Key12")
    assert run.value("typed") == "12Key123Star7Key712Key12"
    assert [run.at(name)[0] for name in ("Key7", "Key12", "Star")] == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Behaviour Risr on A", "there is no behaviour 'Risr'; did you mean 'Riser'?"),
        ("Behaviour Riser on Z", "there is no node 'Z'"),
        ("Behaviour Riser on A { heigth 2 }", "'Riser' has no setting 'heigth'; did you mean"),
        ("Behaviour Riser on A { height 6 }", "'Riser' needs 'height' to be at most 5"),
        ("Behaviour Riser on A { height B }", "'Riser' needs a number for 'height'"),
        ("Behaviour Riser on A { height 1 height 2 }", "'Riser' is given 'height' twice"),
        ("Behaviour Riser on A { partner Z }", "there is no node 'Z'"),
        ("Define D for Self { Setting o object } Behaviour D on A", "needs a choice for 'o'"),
        ("Define D for Self { Box }", "a behaviour holds only"),
        ("Define D for Self { Behaviour D on Self }", "a behaviour holds only"),
        ("Define D for Self { Setting x number 9 { max 1 } }", "outside its own range"),
        ("Setting x number 1", "a setting belongs in"),
        ("Each Keys When Touch Self play (Hide Self)", "there is no collection 'Keys'"),
        ("Collection Keys { A Z }", "there is no node 'Z'"),
        ("Variable r 1 Sensors A < Touch T { reach (r) } >", "only an action's numbers"),
    ],
)
def test_a_slip_is_reported_once_on_its_own_line(text, message):
    [error] = diagnose(f"{RISER}{text}").errors
    assert message in error.message
    assert error.where.line == RISER.count("\n") + 1


@pytest.mark.parametrize("word", ["Each", "Collection", "Behaviour", "Setting", "Self"])
def test_the_new_words_are_still_names(word):
    text = f"SpatialGraph {word} When Startup play (Move {word} by 1 0 0) SpatialGraph {word}2 Box"
    assert Played(text).at(word) == (1, 0, 0)


def test_a_file_of_a_use_is_found_and_converting_keeps_the_behaviour(tmp_path):
    lock = Path(__file__).parents[2] / "samples/lock"
    (tmp_path / "ding.wav").write_bytes((lock / "chime.wav").read_bytes())
    uses = 'SpatialGraph A Box Behaviour Button on A { sound "ding.wav" }'
    (tmp_path / "a.stedel").write_text(LIBRARY + uses)
    worldcue.save(worldcue.load(tmp_path / "a.stedel"), copy := tmp_path / "out" / "b.stedel")
    assert 'Behaviour Button on A { sound "b_files/ding.wav" }' in copy.read_text()
    engine = worldcue.Engine(worldcue.load(copy))
    engine.run(9, "0 touch A.Button")
    ends = {entry.name: entry.time for entry in engine.trace if entry.event == "Finished"}
    assert ends["A.Click"] > ends["A.Press"] == approx(0.3)


def test_the_swinging_doors_turn_about_their_hinges():
    uses = """Behaviour "Swinging Door" on A { hinge -0.5 0 0 angle -60 }
        Behaviour "Automatic Door" on B"""
    run = played(uses, "0 touch A.Handle; 0 avatar 5 -1 1")
    assert run.matrix("A")[:3, :3] == approx(turn := rotation((0, 0, 1), -60))
    assert run.at("A") == approx((-0.5, 0, 0) + turn @ (0.5, 0, 0))
    assert run.matrix("B")[:3, :3] == approx(rotation((0, 0, 1), 90))


STEPS = """Behaviour "Training Step" on A { done n mistakes m }
    Behaviour "Training Step" on B { step 2 done n mistakes m plays Rise }"""
KEYPAD = """Behaviour "Keypad Key" on A { typed typed types 4 }
    Behaviour "Keypad Key" on B { typed typed types 2 }
    Behaviour Keypad on C { typed typed code 42 opens Rise }"""
LOCKED = 'Behaviour "Locked Door and Key" on A { key B }'


@pytest.mark.parametrize(
    ("uses", "inputs", "claim"),
    [
        ('Behaviour "Sliding Door" on A { way 0 0 2 }', "0 touch A.Handle", "altitude of A = 2"),
        (LOCKED, "0 touch A.Lock; 1 touch A.Take; 1.5 touch A.Lock", "idle A.Open And carrying B"),
        (LOCKED, "0 touch A.Take; 1 choose B; 1.5 touch A.Lock", "finished A.Open"),
        ("Behaviour Drawer on A { way 0 0 2 }", "0 drag A.Pull 0.25", "altitude of A = 0.5"),
        ("Behaviour Button on A { plays Rise }", "0 touch A.Button", "altitude of C = 2"),
        ("Behaviour Lever on A { works Rise }", "0 touch Grip; 1.5 touch Grip", "idle Rise"),
        ("Behaviour Lever on A { works Rise }", "0 touch Grip", "finished Rise"),
        (KEYPAD, "0 touch B.Button; 0.2 touch A.Button", 'idle Rise And typed = ""'),
        (KEYPAD, "0 touch A.Button; 0.5 touch B.Button", "finished Rise"),
        ('Behaviour "Light Switch" on A { lamp Lamp }', "0 touch Switch", "finished A.Dim"),
        ("Behaviour Lift on A { seconds 1 }", "0 touch Ride", "altitude of A = 3"),
        ("Behaviour Lift on A { seconds 1 call B }", "0 touch Ride; 1 touch Call", "idle A.Rise"),
        ('Behaviour "Teleport Pad" on A { target C }', "0 avatar 0 0 1.6", "Avatar behind B"),
        ('Behaviour "Tour Stop" on Lens', "0 touch Lens.Go", "finished Lens.Fly"),
        ('Behaviour "Info Spot" on A', "0 touch Spot", "shown A.Card"),
        ('Behaviour "Exploded Part" on A { apart n }', "0 touch Part", "altitude of A = 0.3"),
        ("Behaviour Turntable on A", "", "running A.Spin"),
        ("Behaviour Pickup on A { score n points 5 }", "0 touch Pickup", "n = 5 And Not shown A"),
        (STEPS, "0 touch B.Step; 1 touch A.Step", "n = 1 And m = 1 And shown B.Task"),
        (STEPS, "0 touch A.Step; 1 touch B.Step", "n = 2 And m = 0 And finished Rise"),
        ("Behaviour Countdown on A { seconds 1 plays Rise }", "", "shown A.End And finished Rise"),
        ("Behaviour Follower on B { gap 2 }", "0 avatar 0 0 1.6", "distance from A to B < 2.1"),
    ],
)
def test_a_shipped_behaviour_does_what_its_tooltip_says(uses, inputs, claim):
    assert holds(uses, inputs, claim)


def test_the_greeter_speaks_and_the_picker_dresses():
    uses = """Behaviour Greeter on A { greeting "Hi {you}" }
        Behaviour "Finish Picker" on B { finish "Oak" }"""
    view = played(uses, "0 avatar 1 0 1.6; 1 touch B.Choose").engine.view
    assert (view.message, view.material(1, "Pine")) == ("Hi {you}", "Oak")
