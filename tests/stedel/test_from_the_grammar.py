"""Texts that are derived from the grammar's own rules, so that most of them parse."""

import random
from collections import defaultdict
from contextlib import suppress

import pytest

from worldcue.engine.engine import Engine
from worldcue.stedel.checker import check
from worldcue.stedel.grammar import grammar
from worldcue.stedel.parser import parse
from worldcue.stedel.printer import print_world
from worldcue.world.diagnostics import Report, WorldcueError
from worldcue.world.passes.receivers import runnable

COUNT = 100
SETTING = """Up z SpatialGraph < Touch T > A Box { mass 1 }  SpatialGraph B Sphere
    Variable n 0  Variable w ""  Move B by 1 0 0 For 1 sec is M  DetectCollision A B is D
    Collection C { A B }  Define H for Self { Setting s number 1  When Every 1 sec play M }"""
WORDS = {
    "NUMBER": ["1", "2", "0.5", "3", "0", "1e12", "1e-9"],
    "STRING": ['"x"', '""', '"{n}"', '"n"'],
    "NAME": ["A", "B", "T", "n", "w", "M", "D", "Self", "Avatar"],
}
# What is likely to be meant, by the nearest rule above a name.
LIKELY = {
    **dict.fromkeys(("field_node", "field_other", "fitting"), "AB"),
    "use": "M",
    "named": "n",
    "each": "C",
    "field_behaviour": "H",
    "given": "s",
    **dict.fromkeys(("declaration", "variable", "definition", "node"), "PQRUV"),
}


class Deriver:
    def __init__(self):
        self.rules = defaultdict(list)
        for rule in grammar().lark.rules:
            self.rules[rule.origin.name].append(rule)
        self.spelling = {name: word for word, name in grammar().terminals.items()}
        self.heights = {}
        while len(self.heights) < len(self.rules):
            lowest = {name: min(map(self.height, rules)) for name, rules in self.rules.items()}
            self.heights = {name: height for name, height in lowest.items() if height < 99}

    def height(self, rule):
        inner = (self.heights.get(part.name, 99) for part in rule.expansion if not part.is_term)
        return 1 + max(inner, default=0)

    def derive(self, chance, name, above="", depth=0):
        rules = self.rules[name]
        weights = [(1 + depth / 8) ** (-depth * self.height(rule) / 8) for rule in rules]
        [rule] = chance.choices(rules, weights)
        above = above if name == "name" else rule.alias or name
        for part in rule.expansion:
            if not part.is_term:
                yield from self.derive(chance, part.name, above, depth + 1)
            elif part.name in ("NAME", "STRING") and above in LIKELY and chance.random() < 0.9:
                yield chance.choice(LIKELY[above])
            else:
                yield chance.choice(WORDS.get(part.name) or [self.spelling[part.name]])


@pytest.mark.parametrize("rule", ["declaration", "statement"])
def test_a_derived_text_is_refused_with_a_message_or_prints_and_plays(rule):
    deriver, chance, parsed, played = Deriver(), random.Random(1), 0, 0
    for _ in range(COUNT):
        text = f"{SETTING} {' '.join(deriver.derive(chance, rule))}"
        with suppress(WorldcueError):
            world = parse(text, "a.stedel", report := Report())
            report.raise_errors()
            parsed += 1
            printed = print_world(world)
            assert print_world(parse(printed, "b.stedel", report)) == printed, text
            assert not report.errors, text
            check(flat := runnable(world, report), report)
            report.raise_errors()
            Engine(flat).run(0.1)
            played += 1
    assert parsed > COUNT / 2 and played > COUNT / 4
