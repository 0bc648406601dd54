"""Every construct that the thesis lists, in worlds of our own, spelt and spaced as it spells them."""

import pytest
from playing import Played, diagnose

from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.logic import sensors
from worldcue.world.logic import triggers as on
from worldcue.world.space.shapes import Sphere


def only_statement(text):
    report = Report()
    (statement,) = parse(text, "", report).statements
    assert not report.diagnostics
    return statement


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Touch S", [sensors.TouchSensor()]),
        ("Collision S", [sensors.CollisionSensor()]),
        ("Proximity S {size 2 3 4}", [sensors.ProximitySensor((2, 3, 4))]),
        (
            "Visibility S {size 2 3 4 center 1 0 -1}",
            [sensors.VisibilitySensor((2, 3, 4), (1, 0, -1))],
        ),
        (
            "Proximity S { size 9 9 9 } Sound SOUND",
            [sensors.ProximitySensor((9, 9, 9)), sensors.Sound()],
        ),
    ],
)
def test_sensors(text, expected):
    node = only_statement(
        f"SpatialGraph < {text} > Moon Sphere {{radius 3 color 0.9 0.8 0.7}} {{ no_children }}"
    )
    assert [sensor.term for sensor in node.sensors] == expected
    assert (node.name, node.shape, node.color, node.children) == (
        "Moon",
        Sphere(3),
        (0.9, 0.8, 0.7),
        (),
    )


@pytest.mark.parametrize(
    "text", ["SpatialGraph", "SpatialGraph < Touch T >", "SpatialGraph { no_children }", "Cone"]
)
def test_each_part_of_a_graph_is_optional(text):
    assert only_statement(text).name == ""


LAW = "WithLaw [ roota USE Sky rootb USE Sky]"


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (
            f"DetectProximity A B radius 7 {LAW} is DISTANCE",
            "DISTANCE",
            sensors.DetectProximity("A", "B", 7),
        ),
        (f"DetectProximity A B For 2 sec {LAW}", "", sensors.DetectProximity("A", "B", 20, 2)),
        (f"DetectCollision A B {LAW} is COLLISION", "COLLISION", sensors.DetectCollision("A", "B")),
        (f"DetectCollision A B For 3 sec {LAW}", "", sensors.DetectCollision("A", "B", 3)),
    ],
)
def test_detectors(text, name, expected):
    found = only_statement(text)
    assert (found.name, found.term) == (name, expected)


A, B, C, D = on.Enter("DISTANCE"), on.Touch("B"), on.Finished("C"), on.Exit("D")
TRIGGERS = {
    "Startup": on.Startup(),
    "Collide K": on.Collide("K"),
    "Visible V": on.Visible("V"),
    "Not Visible V": on.NotVisible("V"),
    "Notvisible V": on.NotVisible("V"),
    "DetectedCollision COLLISION": on.DetectedCollision("COLLISION"),
    "Enter DISTANCE And Touch B": on.And(A, B),
    "Enter DISTANCE And Not Touch B": on.AndNot(A, B),
    "Enter DISTANCE And Not Visible V": on.AndNot(A, on.Visible("V")),
    "Enter DISTANCE And (Not Visible V)": on.And(A, on.NotVisible("V")),
    "Enter DISTANCE Exclusive Or Touch B": on.ExclusiveOr(A, B),
    "Enter DISTANCE Intime 6 sec Touch B": on.Intime(A, B, 6),
    "(Enter DISTANCE Intime 6sec Touch B)": on.Intime(A, B, 6),
    "Touch B 5 Times": on.Times(B, 5),
    "Touch B First 5 Times": on.FirstTimes(B, 5),
    "Enter DISTANCE And Touch B 5 Times": on.And(A, on.Times(B, 5)),
    "( Enter DISTANCE And Touch B ) 5 Times": on.Times(on.And(A, B), 5),
    "Enter DISTANCE Seq Touch B And Exit D": on.Seq(A, on.And(B, D)),
    "(Finished C Seq Touch B) Intime 1 sec Enter DISTANCE": on.Intime(on.Seq(C, B), A, 1),
    "(Enter DISTANCE AND Touch B) SEQ (Finished C IN TIME 1 sec Exit D)": on.Seq(
        on.And(A, B), on.Intime(C, D, 1)
    ),
    "((Touch B 2 Times) Not Intime 9 sec Exit D ) Seq (Finished C Intime 1 sec Enter DISTANCE )": on.Seq(
        on.NotIntime(on.Times(B, 2), D, 9), on.Intime(C, A, 1)
    ),
}


@pytest.mark.parametrize(("text", "expected"), TRIGGERS.items())
def test_triggers(text, expected):
    assert only_statement(f"When {text} play MOVE_IT").term.trigger == expected


WHOLE = f"""
SpatialGraph Sky {{
  SpatialGraph < Touch Touch Sound SOUND > Comet Sphere {{ radius 1 }} {{ no_children }}
  translation 10 0 0 SpatialGraph Moon Sphere {{ radius 1 }} {{ no_children }}
}}
#EVENTS
DetectCollision Comet Moon {LAW} is COLLISION
Move Comet by 20 0 0 For 2 sec is MOVE
Timer is PLAY
#RULES
When Startup play PLAY When Touch Touch play MOVE
When DetectedCollision COLLISION pause MOVE
When DetectedCollision COLLISION play SOUND
When DetectedCollision COLLISION pause COLLISION
When Finished SOUND kill PLAY When Finished MOVE rewind MOVE
"""


def test_a_whole_world_whose_names_are_keywords_runs():
    assert diagnose(WHOLE).diagnostics == ()
    played = Played(WHOLE, 3, "1 touch Touch")
    assert played.ticks("DetectedCollision") == [108]
    assert played.at("Comet") == pytest.approx((8, 0, 0))
