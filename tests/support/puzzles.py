"""Puzzles with known answers, as STEDEL text, and a way to solve and replay any text."""

from itertools import product

from playing import Played, diagnose

from worldcue.solver.findings import solve_goals
from worldcue.solver.limits import finished
from worldcue.solver.subjects import Source, Subject
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Location, Report
from worldcue.world.passes.lower import lower_flat
from worldcue.world.passes.receivers import runnable


def source_of(text):
    diagnose(text).raise_errors()
    world = runnable(parse(text, "test.stedel", Report()), Report())
    return Source(world, lambda flat: Subject.of(lower_flat(flat)), {})


def solve(text, goal, dead_ends=False, seconds=120, seed=0):
    steps = solve_goals(source_of(text), (goal, Location("goal")), dead_ends, seconds, seed)
    found = finished(steps)[0]
    print(*found.sentences)  # for a test that fails
    return found


def deeds(route):
    return [str(deed) for _, deed in route.deeds]


def wins(text, goal, finding):
    """Whether the written input file reaches the goal in a run that knows nothing of the solver."""
    watched = f"{text}\nCondition {goal} is Watched When Becomes Watched play (Send Seen)"
    up = "z" if text.lstrip().startswith("Up z") else "y"
    written = finding.text(up, finding.verdict.way).replace(";", ",")
    return bool(Played(watched, finding.verdict.way.end / 60, written).ticks("Becomes", "Watched"))


def buttons(*names):
    return "".join(f"SpatialGraph < Touch {name} > {name} Box\n" for name in names)


def jugs(small, large):
    return (
        buttons("FillA", "FillB", "EmptyA", "EmptyB", "PourA", "PourB")
        + f"""
        Variable a 0 Variable b 0 Variable t 0
        When Touch FillA play (Set a to {small})  When Touch FillB play (Set b to {large})
        When Touch EmptyA play (Set a to 0)  When Touch EmptyB play (Set b to 0)
        When Touch PourA play (Set t to min(a, {large} - b)), play (Set a to a - t),
          play (Set b to b + t)
        When Touch PourB play (Set t to min(b, {small} - a)), play (Set b to b - t),
          play (Set a to a + t)
        """
    )


def river():
    """The wolf, the goat and the cabbage. A crossing takes two seconds."""
    ferry = "When Touch {0} If idle Row And man = {1} And Not lost play (Set {1} to 1 - {1}), play Row\n"
    return (
        buttons("Wolf", "Goat", "Cabbage", "Boat")
        + "".join(f"Variable {name} 0\n" for name in ("man", "wolf", "goat", "cabbage", "lost"))
        + "".join(ferry.format(name, name.lower()) for name in ("Wolf", "Goat", "Cabbage"))
        + """
        Serial { (Move Boat by 0 0 1 For 2 sec) (Set man to 1 - man) } is Row
        When Touch Boat If idle Row And Not lost play Row
        Variable side 0
        When Finished Row play (Set side to man), rewind Row, play (Set man to side), play (Send Landed)
        When Signal Landed If goat != man And (goat = wolf Or goat = cabbage) play (Set lost to 1)
        """
    )


def lights_out(size, lit):
    """With its goal. A button switches itself and its neighbours, and each shows its state."""
    cells, text = list(product(range(size), repeat=2)), ""
    for i, j in cells:
        near = [(a, b) for a, b in cells if abs(a - i) + abs(b - j) <= 1]
        flips = ", ".join(f"play (Set v{a}{b} to 1 - v{a}{b})" for a, b in near)
        text += f"""
        translation {2 * i} {2 * j} 0 SpatialGraph < Touch T{i}{j} > B{i}{j} Box
        Variable v{i}{j} {int((i, j) in lit)}
        When Touch T{i}{j} {flips}
        When Changed v{i}{j} play (Change glow of B{i}{j} to (v{i}{j}) For 0.2 sec)"""
    return text, " + ".join(f"v{i}{j}" for i, j in cells) + " = 0"


def rooms(door="SpatialGraph Door Box { size 1.2 0.1 3 }"):
    """Two rooms under one roof, with a doorway at y = 0. The visitor starts at y = -3."""
    return f"""Up z
    translation 0 0 -0.1 SpatialGraph Floor Box {{ size 6 10 0.2 }}
    translation 0 0 3.1 SpatialGraph Roof Box {{ size 6 10 0.2 }}
    translation -3 0 1.5 Box {{ size 0.2 10 3 }}  translation 3 0 1.5 Box {{ size 0.2 10 3 }}
    translation 0 -5 1.5 Box {{ size 6 0.2 3 }}  translation 0 5 1.5 Box {{ size 6 0.2 3 }}
    translation -1.8 0 1.5 Box {{ size 2.4 0.2 3 }}  translation 1.8 0 1.5 Box {{ size 2.4 0.2 3 }}
    translation 0 0 1.5 {door}
    translation 0 -3 0 SpatialGraph Entrance Start
    translation 2 4 1 SpatialGraph < Touch Take {{ reach 1.5 }} > Prize Box {{ size 0.2 0.2 0.2 }}
    translation -2.8 -4 1.2 SpatialGraph < Touch Push {{ reach 1 }} > Button Box {{ size 0.2 0.2 0.2 }}
    Variable won 0
    When Touch Take play (Set won to 1)
    """
