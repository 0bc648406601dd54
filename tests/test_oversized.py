"""A file beyond a limit is refused, with the limit, under a 2 GB memory cap."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")

MILLION = 1_000_000
SET = "<scenegraphXML><instanceList>{}</instanceList></scenegraphXML>"
NO_NUMBER = "1" * MILLION + "x"  # a pattern that backtracks would take hours over this
LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
LINES = (lambda: "\n" * (60 * MILLION), "more than 2,000,000 lines")
ENTITIES = (lambda: f'<!DOCTYPE a [<!ENTITY a0 "x">{LAUGHS}]><a b="&a12;"/>', "entit")
FILES = {
    "size.stedel": (lambda: " " * (68 * MILLION), "limit of 64 MB"),
    "words.stedel": (lambda: "(" * (30 * MILLION), "more than 2,000,000 words"),
    "word.stedel": (lambda: f'Say "{"{a" * 10 * MILLION}" is S', "more than 100,000 letters"),
    "dots.stedel": (lambda: "a." * (15 * MILLION), "unexpected 'a.a."),
    "points.path": (lambda: "0 " * (30 * MILLION), "more than 1,000,000 points"),
    "number.path": (lambda: NO_NUMBER, "not a finite number"),
    "line.input": (lambda: "0 " * (30 * MILLION), "more than 10,000 letters"),
    "tags.xml": (lambda: SET.format("<a/>" * (15 * MILLION)), "5,000,000 tags and attributes"),
    "tags.mesh.xml": (lambda: "<a/>" * (15 * MILLION), "5,000,000 tags and attributes"),
    "tags.model.xml": (lambda: "<a/>" * MILLION, "more than 500,000 tags"),
    "attributes.model.xml": (lambda: "<a " + 'b="" ' * (9 * MILLION), "5,000,000 tags and"),
    **{f"lines{ending}": LINES for ending in (".stedel", ".path", ".input", ".material")},
    **{f"entities{ending}": ENTITIES for ending in (".xml", ".model.xml", ".mesh.xml")},
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from worldcue.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize("name", FILES)
def test_the_refusal_names_the_file_and_the_cause(tmp_path, name):
    text, cause = FILES[name]
    (tmp_path / name).write_text(text())
    (tmp_path / "box.stedel").write_text("Box")
    is_input = name.endswith(".input")
    call = ["run", "box.stedel", "--until=0", "--input"] if is_input else ["check"]
    command = [sys.executable, "-c", CAPPED, *call, name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    (tmp_path / name).unlink()
    assert done.returncode == 1
    where, _, message = done.stderr.partition(" error: ")
    assert name in where
    assert cause in message
