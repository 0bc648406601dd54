"""What is within a limit runs, and what is beyond it gets one error."""

import subprocess
import sys

import pytest
from playing import Played, diagnose

from worldcue.stedel.parser import parse
from worldcue.stedel.printer import print_world
from worldcue.world.diagnostics import InputError, Report


def chain(count, first, next_one):
    return "\n".join([first, *(next_one.format(n=n, before=n - 1) for n in range(1, count + 1))])


DEEP = {
    "graph": lambda n: "SpatialGraph {" * n + "}" * n,
    "definitions": lambda n: "Define M {" * n + "}" * n,
    "parentheses": lambda n: f"When Startup If {'(' * n}1{')' * n} play (Timer)",
    "sum": lambda n: f"When Startup If {'1 + ' * n}1 play (Timer)",
    "negations": lambda n: f"When Startup If {'Not ' * n}1 play (Timer)",
    "message": lambda n: f'When Startup play (Say "{{{"1 + " * n}1}}")',
    "triggers": lambda n: f"When {'Startup Or ' * n}Startup play (Timer)",
    "counts": lambda n: f"When Startup {'1 Times ' * n}play (Timer)",
    "groups": lambda n: f"When Startup play ({'Serial { ' * n}{'}' * n})",
    "named groups": lambda n: (
        chain(n, "Timer For 0.02 sec is G0", "Serial {{ Parallel {{ G{before} }} }} is G{n}")
        + f"\nWhen Startup play G{n} When Finished G{n} reverse G{n}"
    ),
    "named conditions": lambda n: (
        chain(n, "Variable C0 1", "Condition 1 * (1 * C{before}) is C{n}")
        + f"\nWhen Startup If Not C{n} play (Timer)"
    ),
    "models": lambda n: (
        chain(n, "Define M0 { }", "Define M{n} {{ SpatialGraph A Model M{before} }}")
        + f" Model M{n}"
    ),
    "graphs in models": lambda n: (
        chain(
            n,
            "Define M0 { }",
            "Define M{n} {{ " + "SpatialGraph {{" * 40 + "Model M{before}" + "}}" * 41,
        )
        + f" Model M{n}"
    ),
}


def errors_of(text):
    try:
        return diagnose(text).errors
    except InputError as error:
        return error.diagnostics


@pytest.mark.parametrize("make", DEEP.values(), ids=DEEP)
def test_the_deepest_that_is_allowed_runs_and_one_more_is_refused(make):
    allowed, refused = 1, 256
    while refused - allowed > 1:
        middle = (allowed + refused) // 2
        allowed, refused = (allowed, middle) if errors_of(make(middle)) else (middle, refused)
    assert allowed >= 5
    assert Played(make(allowed), 0.1).ticks("Startup") == [0]
    assert not errors_of(print_world(parse(make(allowed), "", Report())))
    (error,) = errors_of(make(refused))
    assert " deep" in error.message


@pytest.mark.parametrize("name", [name for name in DEEP if name != "graphs in models"])
def test_a_very_long_chain_is_refused(name):
    errors = errors_of(DEEP[name](1500))
    assert errors
    assert all(" deep" in error.message for error in errors)


def test_a_long_chain_of_rules_is_no_nesting():
    text = chain(
        1500,
        "When Startup play A0 Serial { } is A0",
        "Serial {{ }} is A{n} When Finished A{before} play A{n}",
    )
    assert Played(text).ticks("Finished", "A1500") == [0]


BOMBS = {
    "models": chain(30, "Define M0 { Box }", "Define M{n} {{ Model M{before} Model M{before} }}")
    + " Model M30",
    "logic in models": "Define M { Serial {"
    + " Wait 1 sec" * 2000
    + "} is S }"
    + " Model M" * 2000,
    "names": chain(
        5,
        f"Define M0 {{ SpatialGraph {'n' * 50_000} }}",
        "Define M{n} {{" + " Model M{before}" * 10 + "}}",
    )
    + " Model M5",
    "groups": chain(30, "Timer is G0", "Parallel {{ G{before} G{before} }} is G{n}")
    + " When Startup play G30",
    "conditions": chain(30, "Variable C0 1", "Condition C{before} + C{before} is C{n}")
    + " When Becomes C30 play (Timer)",
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from worldcue.cli import main
print([main(["run", name, "--until", "1"]) for name in sys.argv[1:]])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_a_small_file_that_expands_hugely_is_refused_within_2_gb(tmp_path):
    for name, text in BOMBS.items():
        (tmp_path / f"{name}.stedel").write_text(text)
    command = [sys.executable, "-c", CAPPED, *(f"{name}.stedel" for name in BOMBS)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout.strip() == str([1] * len(BOMBS)), done.stderr
    errors = [line for line in done.stderr.splitlines() if ": error: " in line]
    assert {line.partition(".")[0] for line in errors} == set(BOMBS)
    assert all("more than" in line for line in errors)


def test_a_line_of_unclosed_quotes_is_one_error():
    (error,) = diagnose('Say "' + '\\"' * 200_000).errors
    assert "not closed" in error.message
