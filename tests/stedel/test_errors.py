"""Each error and warning, at its place. In a case's text, `»` marks that place."""

import pytest
from playing import diagnose

from worldcue.world.diagnostics import InputError

SET = """
SpatialGraph < Touch Bell Proximity Near { size 1 1 1 } > Door Box
SpatialGraph Ghost
Timer For 1 sec is Open
When Startup play Open
"""


def places(marked):
    found = []
    for number, line in enumerate(marked.split("\n"), 1):
        while (column := line.find("»")) >= 0:
            found.append((number, column + 1))
            line = line.replace("»", "", 1)
    return found


def diagnostics(marked):
    try:
        found = diagnose(marked.replace("»", "")).diagnostics
    except InputError as error:
        found = error.diagnostics
    found = sorted(found, key=lambda d: (d.where.line, d.where.column))
    assert [(d.where.line, d.where.column) for d in found] == places(marked), list(map(str, found))
    return found


ERRORS = {
    "When Touch Bell »pley Open": "unexpected 'pley'; did you mean 'play'?",
    "When Touch Bell play Hide »Door": "in parentheses: (Hide ...)",
    "When Touch Bell play »Restart": "in parentheses: (Restart ...)",
    "When Touch Bell »Hide Door": "play (Hide ...)",
    "When Touch Bell play Open »play Open": "put a comma before it",
    "When Touch Bell play Open, »Shut": "its own verb: play Shut",
    "Move Door by 0 0 »storey is M": "write (storey)",
    "When »score > 3 play Open": "When Becomes NAME",
    "SpatialGraph < Touch Grip > Lever\nWhen Touch »Lever play Open": "did you mean 'Grip'?",
    "Move Door by 1 2 »is M": "unexpected 'is'; expected",
    "Move Door by 0»,5 1 1 is M": "write decimals with a point",
    'Say »"hello is M': "quote is not closed",
    "When Touch »Bell": "the text ends early",
    "»\x1b[0m": "unexpected '\\x1b'",
    "»}": "unexpected '}'",
    "Timer For »1e13 sec is T": "beyond the limit",
    "Move Door by 1 1 1 local »local is M": "given twice",
    "scale 1 1 1 »scale 2 2 2 Box": "'scale' is given twice",
    "rotation »0 0 0 90 Box": "needs an axis",
    "from »top bottom out to top in Box": "no face, edge or corner",
    "Box { »colour 1 0 0 }": "no 'colour'; did you mean 'color'?",
    "Box { »size 1 2 }": "takes 3 numbers, not 2",
    "Sphere { »radius 0 }": "must be more than 0",
    "Sphere { »bounce -1 }": "cannot be negative",
    "Sphere { radius 1 »radius 2 }": "'radius' is given twice",
    "Mesh { »file 1 }": "one text in quotes",
    "Curve { »points 1 2 }": "three numbers for each point",
    'Say »"a { b" is M': "lone '{'",
    'Say »"{1 +}" is M': "in '1 +': the text ends early",
    'Say »"{}" is M': "an expression is missing",
    "When »Touch Bell 1.5 Times play Open": "not a whole number",
    "»When Touch Bell 0 Times play Open": "'Times' cannot be below 1",
    "»When Passed Open at 2 play Open": "'Fraction' cannot be above 1",
    "»Timer For -1 sec is T": "'Seconds' cannot be below 0",
    "When Touch »Bel play Open": "no such touch sensor; did you mean 'Bell'?",
    "Hide »door is H": "no such node; did you mean 'Door'?",
    "When Touch »Near play Open": "'Near' is a proximity sensor, not a touch sensor",
    "When Touch »Door play Open": "'Door' is a node, not a touch sensor",
    "Set »Open to 1 is S": "'Open' is an action, not a variable",
    '»Hide "" is H': "nothing is chosen for 'Object'",
    "SpatialGraph »Door": "'Door' is already declared on line 2",
    "Variable »Bell 1": "duplicate name",
    "»Serial { Parallel { B } } is A\nSerial { A } is B": "'A' contains itself: A > B > A",
    "»Condition C is C": "'C' contains itself",
    "»Rotate Door axis 0 0 0 angle 1 is R": "needs an axis",
    "»Move Door by 1 0 0 loop is M": "'loop' needs a time",
    "»When Every 0 sec play Open": "'Every' needs a time",
    '»Animate Door with "A" speed 0 For 1 sec is M': "speed must be more than 0",
    "»Slide Door to top out is S": "stands on no joint",
    "»Follow Door curve Ghost For 1 sec is F": "'Ghost' is no curve",
    "»Slide Avatar to top out is S": "stands on no joint",
    "»Follow Door curve Avatar For 1 sec is F": "'Avatar' is no curve",
    "»DetectProximity Door Door": "'Door' is on both sides",
    '»Receiver "lua:/a"': "address begins with",
    "DetectProximity Door Ghost is D\n»When Startup rewind D": "but not 'rewind'",
    "»When Startup test Open": "only a detector takes 'test'",
    "Define M { }\n»Define M { }": "'M' is defined twice",
    "Define Valve { }\nSpatialGraph V Model »Valv\nWhen Touch V.Grip play V.Turn": "did you mean 'Valve'?",
    "Define M { Variable order 1 }\nModel M { »ordr 2 }": "no variable 'ordr'; did you mean 'order'?",
    "Define M { Model »M }\nModel M": "contains itself",
    "Sensors »Dor < Touch T >\nWhen Touch T play Open": "no node 'Dor'; did you mean 'Door'?",
}
WARNINGS = {
    "SpatialGraph »Avatar": "no logic can name the visitor",
    "Timer is »T": "nothing plays 'T'",
    "SpatialGraph < Sound »S > A": "nothing plays 'S'",
    "»When Signal Go play Open": "nothing sends the signal 'Go'",
    "Timer For 1 sec is T\n»When Finished T play T": "'T' is never played",
    "Timer is T\nWhen Startup play T\n»When Finished T play Open": "'T' is endless",
    "Muted Timer is T\n»When Started T play Open": "'T' is muted",
    "»When Touch Bell And Not Touch Bell play Open": "always happen together",
    "»When Touch Bell Seq Startup play Open": "nothing comes before Startup",
    "»DetectCollision Door Ghost": "'Ghost' has no collision shape",
    "»When Startup play (Push Door by 1 0 0)": "has no mass",
    "»When Startup play (Change power of Door to 1)": "is no light",
    '»When Startup play (Animate Door with "Wave")': "exists only in Blender",
    '»Receiver "gide:/a"': "does not run",
}


@pytest.mark.parametrize(
    ("severity", "text", "message"),
    [
        (level, *case)
        for level, cases in (("error", ERRORS), ("warning", WARNINGS))
        for case in cases.items()
    ],
)
def test_one_fault_gets_one_message_at_its_place(severity, text, message):
    (found,) = diagnostics(SET + text)
    assert message in found.message
    assert found.severity == severity
    assert found.where.text == (SET + text).replace("»", "").split("\n")[found.where.line - 1]


def test_up_takes_y_or_z():
    assert "y or z" in diagnostics("»Up x")[0].message


SEVERAL = {
    "syntax and meaning": """
        Move Door by 1 »is Shut
        When Touch »Bel play Shut
        Rotate Door »angel 90 is Spin
        When Startup play Spin, play »Opn""",
    "in a nested graph": """
        SpatialGraph Room {
          SpatialGraph < Touch T > A Box {
            translation 1 2 »SpatialGraph B Box { size 1 1 1 } {
              SpatialGraph C
            }
            SpatialGraph < »Tuch U > D
          }
          SpatialGraph E
        }
        When Touch T And Touch U play (Move C to E), play (Hide »Rom)""",
    "in definitions": """
        Define M {
          Variable order 1
          Move Part by »is Go
          Timer is Open
          SpatialGraph < Touch Bell > Door
          When Touch Bell play »3
        }
        Define N {
          »Timr is Go
          Timer is Open
        }
        SpatialGraph A Model M { order 2 }
        SpatialGraph B Model N
        When Touch A.Bell play B.Go, play »Nothing""",
    "in a group": """
        Serial {
          Wait 1 »second
          Parallel { Open }
          (Hide Door)
          Serial { Open }
        } is Both
        When Startup play Both, play »Bot""",
    "a missing closing brace": """
        SpatialGraph Room {
          SpatialGraph A
        »When Startup play (Hide A)
        When Startup play »Opn""",
    "a missing opening brace": """
        SpatialGraph Room {
          SpatialGraph A Box »size 1 1 1 }
          SpatialGraph B
        }
        When Startup play (Move A to B)""",
    "on one line": "When Touch »1 play Open When Startup »; When Startup play »Opn",
    "in a model that is placed twice": "Define M { When Startup play »Nothing }\nModel M Model M",
}


@pytest.mark.parametrize("text", SEVERAL.values(), ids=SEVERAL)
def test_all_errors_are_found_in_one_pass_and_none_follows_from_another(text):
    assert {found.severity for found in diagnostics(SET + text)} == {"error"}


def test_reading_stops_after_a_hundred_syntax_errors():
    assert len(diagnose("When Touch 1 play A\n" * 500).errors) == 100
