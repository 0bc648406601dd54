"""Kinds of action declare what they change."""

import pytest

from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.logic.actions import Set
from worldcue.world.logic.effects import Effect, changes, declared_effects
from worldcue.world.logic.families import Action
from worldcue.world.logic.terms import Form, kinds_of, slots

TEXT = """
    Serial { (Move A by 1 0 0) (Paint B color 1 0 0) } is Both
    Muted Hide A is Off
    Move C to D is Go
    When Startup play (Insert E under A above F), play (Resize G by 2 2 2), play (View from H)
"""


@pytest.mark.parametrize(
    ("how", "names"),
    [
        (Effect.POSE, "ACE"),
        (Effect.ROTATION, "E"),
        (Effect.LOOK | Effect.SHAPE, "BG"),
        (Effect.PRESENCE, "E"),
        (Effect.PARENT, "EF"),
    ],
)
def test_the_nodes_that_a_world_changes(how, names):
    assert parse(TEXT, "test.stedel", Report()).nodes_changed(how) == set(names)


def test_every_action_on_a_node_says_what_it_changes():
    on_nodes = [k for k in kinds_of(Action) if any(s.form is Form.NODE for s in slots(k).values())]
    assert [kind for kind in on_nodes if not declared_effects(kind)] == []


def test_only_a_node_can_be_changed():
    with pytest.raises(TypeError, match="Set has no field 'target' that names a node"):
        changes(target=Effect.LOOK)(Set)
