"""Text to a world to text keeps meaning, comments and order."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import stedel_strategies as some
from hypothesis import HealthCheck, Phase, assume, given, settings
from playing import Played

from worldcue.stedel.keywords import weak_keywords
from worldcue.stedel.parser import parse
from worldcue.stedel.printer import print_world
from worldcue.world.diagnostics import Report
from worldcue.world.logic import actions, behaviours, screen, triggers
from worldcue.world.logic import expressions as ex
from worldcue.world.logic.families import Expression, Sensor, Trigger
from worldcue.world.logic.rules import Control, Declaration, Receiver, Rule
from worldcue.world.logic.terms import KINDS, Form, descend, rewrite, slots
from worldcue.world.model import World
from worldcue.world.nodes import Node, walk
from worldcue.world.passes.axes import turned
from worldcue.world.passes.flatten import flatten
from worldcue.world.space.shapes import Camera, Light

SAMPLES = sorted((Path(__file__).parents[2] / "samples").glob("*/*.stedel"))


def seeded(examples):
    return settings(
        max_examples=examples,
        phases=[Phase.generate],
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def read(text):
    report = Report()
    world = parse(text, "test.stedel", report)
    assert not report.diagnostics, text
    return world


def statement_with(term, name="N"):
    """The least statement that can hold the term."""
    match term:
        case Sensor():
            return Node(name, sensors=(Declaration(name, term),))
        case behaviours.Member():
            return statement_with(behaviours.Collection(name, (term, term)))
        case Rule() | Receiver() | screen.Setting() | behaviours.Collection():
            return Declaration("", term)
        case Trigger():
            return statement_with(Rule(term, then=(Control(action=actions.Use(name)),)))
        case Control():
            return statement_with(Rule(triggers.Startup(), then=(term,)))
        case ex.Words(text):
            term = actions.Say((ex.Words(text or name),))
        case Expression():
            term = ex.Condition(term)
        case actions.Use() | actions.Wait():
            term = actions.Serial((term, term))
        case actions.Kept():
            term = actions.Restart((term, term))
        case screen.Answer():
            term = screen.Ask(answers=(term, term))
    return Declaration(name, term)


def assert_survives(world):
    text = print_world(world)
    assert read(text) == world, text


SPELT = {name: kind for name, kind in KINDS.items() if some.is_spelt(kind)}


@pytest.mark.parametrize("kind", SPELT.values(), ids=SPELT)
def test_every_kind_is_read_as_it_was_printed(kind):
    @seeded(5)
    @given(some.of_kind(kind), some.names)
    def survives(term, name):
        assert_survives(World((statement_with(term, name),) * 2))

    survives()


@pytest.mark.parametrize("kind", SPELT.values(), ids=SPELT)
def test_every_keyword_can_be_every_name_of_a_kind(kind):
    forms = (Form.NODE, Form.NAME, Form.WORD, Form.CLIP, Form.COLLECTION, Form.BEHAVIOUR)
    statements = []
    for word in some.KEYWORDS if any(s.form in forms for s in slots(kind).values()) else ["N"]:
        term = rewrite(
            kind(), lambda _, slot, value, word=word: word if slot.form in forms else value
        )
        statements.append(statement_with(some.as_read(term), word))
    assert read(print_world(World(tuple(statements)))).statements == tuple(statements)


@seeded(80)
@given(some.worlds)
def test_any_world_is_read_as_it_was_printed(world):
    assert_survives(world)


def test_a_node_without_braces_does_not_take_in_the_next_statement():
    heads = [
        "SpatialGraph A",
        "SpatialGraph A Start",
        "SpatialGraph A Model M",
        "DetectCollision A B",
    ]
    tails = [
        "Scale A by 2 2 2 is S",
        "scale 2 2 2 Box",
        "Muted Timer is T",
        "hidden Box",
        "Serial { Box } is S",
    ]
    for head in [*heads, "Variable v 1", 'Receiver "gide:a"', "When Startup play A"]:
        for tail in tails:
            assert (
                read(f"{head} {tail}").statements == read(head).statements + read(tail).statements
            )


def test_a_definition_whose_name_looks_like_a_file_is_no_file():
    world = read('Define "Oak tree.001" { Box }\nSpatialGraph A Model "Oak tree.001"')
    assert not world.nodes[0].shape.is_file


def test_a_name_in_a_message_may_hold_braces_and_quotes():
    message = (ex.Words("{"), ex.Quote('}a"{'), ex.Words("}"))
    assert_survives(World((Declaration("N", actions.Say(message)),)))


def test_fields_of_one_name_have_one_form_in_every_kind():
    forms = defaultdict(set)
    for kind in KINDS.values():
        for name, slot in slots(kind).items():
            forms[name].add((slot.form, slot.choices))
    assert {name: found for name, found in forms.items() if len(found) > 1} == {}


COMMENTED = """\
# opening
Up z

# a rule before what it names
When Touch T play Go  # beside a rule
SpatialGraph A {  # beside a block
  # above a child
  SpatialGraph < Touch T > B Box { size 1 1 1 }  # "quoted" # twice

  SpatialGraph C
}
Define M {
  # inside a model
  Variable v 1
}
Say "# no comment" is Go
# closing
"""


def test_comments_blank_lines_and_order_survive_to_the_letter():
    assert print_world(read(COMMENTED)) == COMMENTED


def test_comments_in_odd_places_keep_their_order():
    text = "When # 1\nStartup # 2\n# 3\nplay A # 4\nBox { # 5\nsize 1 1 1 # 6\n} {\n# 7\n} # 8\nSpatialGraph < # 9\nTouch T > # 10"
    printed = print_world(read(text))
    assert [int(line.split("#")[1]) for line in printed.splitlines() if "#" in line] == [
        *range(1, 11)
    ]
    assert print_world(read(printed)) == printed


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_sample_keeps_its_meaning_and_comments(path):
    text = path.read_text()
    printed = print_world(read(text))
    assert read(printed) == read(text)
    comments = [
        [line.partition("#")[2] for line in t.splitlines() if "#" in line] for t in (text, printed)
    ]
    assert comments[0] == comments[1]


@seeded(30)
@given(some.worlds)
def test_to_the_other_up_axis_and_back_is_exact(world):
    assume(not {"Light", "Camera"} & set(print_world(world).split()))  # their rotation is rounded
    assert turned(turned(world, "y" if world.up == "z" else "z"), world.up) == world


AXES = """
SpatialGraph Table Box { size 3 1 2 } {
  from top out to bottom in translation 0.5 0 0.2 SpatialGraph Vase Cylinder { radius 0.2 height 1 } {
    from front out to surface in 40 70 rotation 1 2 3 30 scale 1 2 3 SpatialGraph Ball Sphere
  }
  translation 1 2 3 rotation 1 0 0 -30 SpatialGraph Eye Camera { translation 0 1 -2 SpatialGraph Hood Cone }
}
translation 9 5 1 SpatialGraph Stone Box { size 1 2 3 mass 2 }
When Startup play (Move Vase by 1 2 3 local For 1 sec), play (Rotate Vase axis 1 2 0 angle 70 about 0 1 2 For 1 sec),
  play (Resize Table by 1 2 3 For 1 sec), play (Move Eye by 0 0 -1 local For 1 sec), play (Move Hood by 1 2 3),
  play (Scale Ball by 3 2 1), play (Push Stone by 1 2 3), play (Slide Ball to left out For 2 sec)
"""


def test_a_world_printed_with_z_up_runs_the_same():
    upright = turned(read(AXES), "z")
    first, second = Played(AXES, 1), Played(print_world(upright), 1)
    change = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    assert first.trace == second.trace
    for node, _ in walk(upright.nodes):
        own = np.eye(4) if isinstance(node.shape, Camera | Light) else change
        assert second.matrix(node.name) == pytest.approx(
            change @ first.matrix(node.name) @ own.T, abs=1e-6
        )


@pytest.mark.parametrize("name", ["Ghost", "Spare", "hidden", "Collider", "Timer", "Show"])
@pytest.mark.parametrize("sensors", ["", "< Touch T >"])
def test_our_own_keywords_do_not_take_a_nodes_name(name, sensors):
    world = parse(f"SpatialGraph {sensors} {name} Box SpatialGraph Next", "a.stedel", Report())
    assert [node.name for node in world.nodes] == [name, "Next"]


@pytest.mark.parametrize(
    "word", sorted({*weak_keywords(), "mod", "as", "clock", "saved", "bar", "score", "reach"})
)
def test_a_newer_keyword_is_still_a_name(word):
    name = word.title()
    text = f"""SpatialGraph < Touch {name} Touch Other > {name} Box SpatialGraph Top {{ SpatialGraph }}
        Variable {word} 1 Variable n 0 Hide Top is Toggle Serial {{ Toggle (Set n to {word}) }} is Both
        When Touch {name} If {word} And {word} - 1 < ({word}) Or {name} above Top Or {word} play Toggle
        When Touch {name} play Both, play (Move {name} by 1 0 0), play (Say "{{{word}}}")
        Condition {word} is Holds"""
    played = Played(text, 1, f"1 touch {name}")
    assert (played.value("n"), played.at(name), played.engine.view.message) == (1, (1, 0, 0), "1")


def test_what_is_settled_by_its_names_is_printed_as_it_was_written():
    text = """Variable "my n" 1
hidden ScreenCard Info { title "Hello" }
When Startup If Not shown Info And "my n" play (Show Info), toggle (Hide Info)
"""
    world = flatten(read(text), Report())
    assert {screen.OnScreen("Info"), screen.ShowOnScreen("Info")} < set(
        descend(world.statements[2].term)
    )
    assert print_world(world) == text
