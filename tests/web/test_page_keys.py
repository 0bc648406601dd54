"""The JavaScript engine knows keys by the same names as Play."""

from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report


def waiting_for(keys):
    return parse("".join(f"When Key {key} play (Timer)\n" for key in keys), "keys.stedel", Report())


def test_both_engines_take_the_same_spellings(both):
    rules = ["ONE", "1", "NUMPAD_2", "2", "up", "SHIFT", "RET Or Key ENTER", "Pedal"]
    world = waiting_for(rules)
    keys = ["1", "one", "NUMPAD_1", "NUMPAD_2", "UP_ARROW", "RIGHT_SHIFT", "return", "pedal", "Q"]
    python, javascript = both(world, 1, "\n".join(f"0.{n} key {k}" for n, k in enumerate(keys, 1)))
    fired = [rule for *_, rule in javascript.trace if rule]
    assert fired == [1, 2, 1, 2, 1, 2, 3, 5, 6, 7, 8]
    assert javascript.trace == python.trace
