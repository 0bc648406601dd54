"""Actions and tests in plain words. A kind that is not listed goes by its label."""

import re
from typing import Any

from ...stedel.term_printer import print_message, print_number, print_term
from ...world.logic import actions as act
from ...world.logic import chance, characters, goals, hands, screen
from ...world.logic import expressions as ex
from ...world.logic.families import NUMERIC, Expression
from ...world.logic.terms import Form, ListStyle, Term, slots, subject
from ...world.nodes import AVATAR

# A part in square brackets is said only if its field is not at its default.
_TIMED = "[ in {seconds} s][{repeat}]"
_LIMITED = "[ for {limit} s]"
_PHRASES: dict[type[Term], str] = {
    act.Move: "move {node} {by}" + _TIMED,
    act.Rotate: "turn {node} by {angle}°" + _TIMED,
    act.Scale: "scale {node} by {factors}" + _TIMED,
    act.Resize: "resize {node} by {factors}" + _TIMED,
    act.MoveTo: "move {node} to {other}" + _TIMED,
    act.Launch: "set {node} moving" + _LIMITED,
    act.Slide: "slide {node} over its parent" + _TIMED,
    act.Follow: "have {node} follow a path[{repeat}]",
    act.FollowCurve: "have {node} follow {other}" + _TIMED,
    act.FollowLine: "have {node} follow a line" + _TIMED,
    act.Animate: "play {clip} on {node}[{repeat}]",
    act.Attach: "attach {node} to {other}",
    act.Insert: "bring in {node} under {other}",
    act.Paint: "change the colour of {node}" + _TIMED,
    act.Change: "change the {quality} of {node} to {amount}" + _TIMED,
    act.Dress: "dress {node} in {material}",
    act.View: "look from {node}",
    act.Say: "say {message}" + _LIMITED,
    act.Send: "send the signal {signal}",
    act.Set: "set {target} to {value}",
    act.Timer: "run a timer" + _LIMITED,
    act.Use: "{target}",
    act.Wait: "wait {seconds} s",
    act.Serial: "do one after another ({members})",
    act.Parallel: "do together ({members})",
    chance.Pick: "set {target} to a random number from {low} to {high}",
    chance.PickValue: "set {target} to one of {choices}",
    chance.PickAction: "do one at random ({members})",
    characters.Face: "have {node} face {other}" + _LIMITED,
    characters.Chase: "have {node} walk after {other}" + _LIMITED,
    characters.Teleport: "teleport {node} to {other}",
    characters.Spawn: "make a copy of {node} at {other}",
    hands.Carry: "pick up {node}",
    hands.Drop: "put down {node}[ at {other}]",
    hands.Carrying: "{node} is carried",
    screen.ShowOnScreen: "show {target}",
    screen.HideOnScreen: "hide {target}",
    screen.OnScreen: "{target} is shown",
    screen.Ask: "ask {message}",
    screen.AskText: "ask {message} and keep the answer in {target}",
    screen.Write: "write {message} on {node}",
    screen.ReportScore: "report a score of {value} out of {total}",
    goals.Hint: "give a hint[ toward {target}]",
    ex.Named: "{target}",
    ex.Quote: "“{text}”",
    ex.Held: "key {key} is held",
    ex.ActionIs: "{target} is {state}",
    ex.ActionTime: "the {timing} time of {target}",
    ex.MeasureOf: "the {measure} of {node}",
    ex.Distance: "the distance from {node} to {other}",
    ex.Related: "{node} is {relation} {other}",
    ex.HasColor: "{node} has a certain colour",
    ex.AsClock: "{value} as a clock",
}
_REPEATS = {act.Repeat.LOOP: ", again and again", act.Repeat.SWING: ", to and fro"}
_WAYS = (("along X", "along -X"), ("along Y", "along -Y"), ("up", "down"))
_RANKS = {"Or": 1, "And": 2, "+": 4, "-": 4, "*": 5, "/": 5, "mod": 5}


def phrase(term: Term) -> str:
    """Lengths must be in metres."""
    match term:
        case ex.Operation(left, operator, right):
            rank = _RANKS.get(operator, 3)
            return f"{_operand(left, rank)} {operator.lower()} {_operand(right, rank + 1)}"
        case ex.Not(ex.Operation() as value):
            return f"not ({phrase(value)})"
        case ex.Not(value):
            said = phrase(value)
            return said.replace(" is ", " is not ", 1) if " is " in said else f"not {said}"
        case ex.NodeIs(trait, node):
            return f"{node} exists" if trait is ex.Trait.EXISTS else f"{node} is {trait}"
    if type(term) in _PHRASES:
        pattern = re.sub(
            r"\[(.*?\{(\w+)\}.*?)\]", lambda m: m[1] * _is_set(term, m[2]), _PHRASES[type(term)]
        )
        return re.sub(r"\{(\w+)\}", lambda found: _field(term, found[1]), pattern)
    if isinstance(term, Expression):
        return print_term(term)
    return f"{term.label.lower()} {subject(term) and _field(term, 'node')}".strip()


def _operand(term: Term, rank: int) -> str:
    is_looser = isinstance(term, ex.Operation) and _RANKS.get(term.operator, 3) < rank
    return f"({phrase(term)})" if is_looser else phrase(term)


def _formulas(term: Term, name: str) -> dict[int, str]:
    own = (formula for formula in getattr(term, "formulas", ()) if formula.stands_for == name)
    return {formula.part: "-" * formula.negated + f"[{phrase(formula.value)}]" for formula in own}


def _is_set(term: Term, name: str) -> bool:
    return bool(_formulas(term, name)) or getattr(term, name) not in (0, "", None, act.Repeat.ONCE)


def _field(term: Term, name: str) -> str:
    value: Any = getattr(term, name)
    slot = slots(term)[name]
    if slot.form in NUMERIC:
        formulas, numbers = _formulas(term, name), value if isinstance(value, tuple) else (value,)
        said = [formulas.get(i) or print_number(round(n, 3)) for i, n in enumerate(numbers)]
        moving = [axis for axis, number in enumerate(numbers) if number]
        if name != "by":
            return said[0] if len(set(said)) == 1 else f"({', '.join(said)})"
        if len(moving) == 1 and not formulas:
            return f"{said[moving[0]].lstrip('-')} m {_WAYS[moving[0]][value[moving[0]] < 0]}"
        return f"by ({', '.join(said)}) m"
    if slot.style is ListStyle.MESSAGE:
        return f"“{print_message(value)}”"
    if slot.form is Form.TERMS:
        return ", ".join(map(phrase, value))
    if slot.form is Form.TERM:
        return phrase(value)
    if slot.form is Form.NODE and value == AVATAR:
        return "the avatar"
    return _REPEATS[value] if name == "repeat" else str(value) or "?" * (slot.form is not Form.TEXT)
