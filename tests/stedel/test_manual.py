"""docs/language.md and docs/interaction.md are true.

To rewrite its tables of kinds: `PYTHONPATH=tests/support python tests/stedel/test_manual.py`.
"""

import re
from pathlib import Path

import pytest
from playing import Played, diagnose

from worldcue.stedel.syntax import Optional, syntax_of
from worldcue.world.logic.screen import Answer
from worldcue.world.logic.terms import KINDS, Form, ListStyle, slots

MANUAL = Path(__file__).parents[2] / "docs/language.md"
TEXT = MANUAL.read_text(encoding="utf-8")
BOTH = TEXT + MANUAL.with_name("interaction.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```stedel\n(.*?)```(?:\n\n```input\n(.*?)```)?", BOTH, re.DOTALL)
TABLE = re.compile(r"(<!-- kinds: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
FROM_THE_THESIS = {
    *("TouchSensor", "CollisionSensor", "ProximitySensor", "VisibilitySensor", "Sound"),
    *("DetectCollision", "DetectProximity", "Touch", "Finished", "Startup", "Enter", "Exit"),
    *("Collide", "Visible", "NotVisible", "DetectedCollision", "DetectedDistance"),
}
OUR_PARTS = {
    "DetectedDistance": "; the spelling is ours",
    "Sound": "; `{ }` is ours",
    "TouchSensor": "; `{ }` is ours",
    "DetectCollision": "; `paused`, and the spelling of `time_step`, are ours",
    "DetectProximity": "; `paused`, and the spelling of `time_step`, are ours",
}
TIMED = "[For SECONDS sec] [WithLaw LAW [CYCLES]] [once|loop|swing]"
BY_FORM = {
    Form.NODE: "NODE",
    Form.NAME: "NAME",
    Form.VECTOR: "x y z",
    Form.SIZE: "x y z",
    Form.COLOR: "r g b",
    Form.TERM: "EXPRESSION",
    Form.MATERIAL: '"MATERIAL"',
}
BY_WORD = {
    "@": "NAME",
    "~": "WithLaw [ … ]",
    **dict.fromkeys(("$least", "$most"), "NUMBER"),
    "$law": "LAW",
    **dict.fromkeys(("$limit", "$blend"), "SECONDS"),
    **dict.fromkeys(("$within", "$gap"), "METRES"),
    "$pace": "SPEED",
    "$turning": "DEGREES",
    "$place": "PLACE",
    "$time_step": "SECONDS",
}
BY_STYLE = {
    ListStyle.MESSAGE: '"TEXT"',
    ListStyle.NAMES: "NAME …",
    ListStyle.MEMBERS: "MEMBER …",
    ListStyle.GIVEN: "SETTING VALUE …",
    ListStyle.VALUES: "EXPRESSION, …",
    ListStyle.PARTS: '"TEXT" SIGNAL …',
}


def spelt(part, kind):
    if isinstance(part, Optional):
        return f"[{' '.join(spelt(inner, kind) for inner in part.parts)}]"
    if part in BY_WORD or part[0] != "$":
        return BY_WORD.get(part, part)
    name, slot = part[1:], slots(kind)[part[1:]]
    if slot.form is Form.TERMS:
        return BY_STYLE[slot.style]
    if slot.form in (Form.FILE, Form.TEXT, Form.CLIP):
        return f'"{name.upper()}"'
    return "|".join(slot.choices or ()) or (
        name if slot.form is Form.FLAG else BY_FORM.get(slot.form, name.upper())
    )


def kinds_in(families):
    wanted = set(families.split())
    return [
        k for k in KINDS.values() if k.syntax and wanted & {base.__name__ for base in k.__mro__}
    ]


def table(families):
    rows = [("Form", "Meaning", "Origin"), ("---",) * 3]
    for kind in kinds_in(families):
        form = " ".join(spelt(part, kind) for part in syntax_of(kind)).replace(TIMED, "TIMED")
        form = form.replace(" ( ", "(").replace(" )", ")").replace(" ,", ",")
        origin = (
            "thesis" + OUR_PARTS.get(kind.__name__, "")
            if kind.__name__ in FROM_THE_THESIS
            else "ours"
        )
        rows.append((f"`{form}`".replace("|", "\\|"), kind.__doc__, origin))
    width = 3 if any(row[2].startswith("thesis") for row in rows) else 2
    return "".join(f"| {' | '.join(row[:width])} |\n" for row in rows)


def with_fresh_tables():
    return TABLE.sub(lambda found: found[1] + table(found[2]) + found[3], TEXT)


def test_the_tables_follow_from_the_declared_kinds():
    assert with_fresh_tables() == TEXT, __doc__
    listed = {kind for _, families, _ in TABLE.findall(TEXT) for kind in kinds_in(families)}
    assert listed == {kind for kind in KINDS.values() if kind.syntax} - {Answer}


@pytest.mark.parametrize(("text", "inputs"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_does_what_its_comments_say(text, inputs):
    assert diagnose(text).diagnostics == ()
    claims = re.findall(r"# At (\S+) s: (.*)", text)
    assert claims
    for seconds, claim in claims:
        judged = f"{text} Variable verdict 0 When Shutdown play (Set verdict to {claim})"
        played = Played(judged, float(seconds), inputs)
        played.engine.finish()
        assert played.value("verdict") == 1, claim


def test_the_trace_is_that_of_the_first_example():
    text, inputs = EXAMPLES[0]
    lines = "".join(entry.to_json() + "\n" for entry in Played(text, 3, inputs).trace)
    assert f"```json\n{lines}```" in TEXT


if __name__ == "__main__":
    MANUAL.write_text(with_fresh_tables(), encoding="utf-8")
