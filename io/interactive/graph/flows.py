"""Statements. A block is a list of them, in which lists may be nested."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .values import NEVER, Operand, Value, least, select, value, variable, whole

Block: TypeAlias = "Flow | Assignment | Routine | Sequence[Block]"


@dataclass(frozen=True, eq=False)
class Flow:
    """An operation that is activated, or an event."""

    op: str
    inputs: Mapping[str, Value] = field(default_factory=dict)
    configuration: Mapping[str, Any] = field(default_factory=dict)
    flows: dict[str, Block] = field(default_factory=dict)

    def output(self, socket: str, kind: str) -> Value:
        return Value(kind, self.op, socket=socket, source=self)


@dataclass(frozen=True, eq=False)
class Assignment:
    """All the values are read before any variable is set."""

    values: dict[Value, Value]


@dataclass(eq=False)
class Routine:
    """A block that is written once, however many others call it. It may be filled in later.

    The standard allows no cycle, so no routine may come to call itself.
    """

    body: Block = ()


def put(target: Value, new: Operand) -> Block:
    """A constant stands for a variable that is known never to change, so it is left alone."""
    return Assignment({target: value(new)}) if target.start is not None else ()


def put_all(targets: Sequence[Value], new: Sequence[Value]) -> Block:
    pairs = zip(targets, new, strict=True)
    return Assignment({target: one for target, one in pairs if target.start is not None})


def when(condition: Value, then: Block, otherwise: Block = ()) -> Block:
    if not condition.op:
        return then if condition.constant else otherwise
    if condition.op == "math/not":
        return when(~condition, otherwise, then)
    return Flow("flow/branch", {"condition": condition}, flows={"true": then, "false": otherwise})


def repeat(condition: Value, body: Block) -> Block:
    return Flow("flow/while", {"condition": condition}, flows={"loopBody": body})


def switch(index: Value, cases: Sequence[Block]) -> Block:
    """Run the block with this number, from 0."""
    if len(cases) < 2:
        return cases
    flows = {str(number): block for number, block in enumerate(cases)}
    numbers = {"cases": list(range(len(cases)))}
    return Flow("flow/switch", {"selection": whole(index)}, numbers, flows)


def in_turn(turns: Sequence[tuple[Value, Block]]) -> Block:
    """Run each block in the order of its number. Those differ, and are above 0 or are `NEVER`."""
    if len(turns) < 2:
        return [block for _, block in turns]
    last = variable(0)
    coming = least(select(number > last, number, NEVER) for number, _ in turns)
    blocks = [when(number.equals(last), block) for number, block in turns]
    return [put(last, 0), repeat(coming < NEVER, [put(last, coming), blocks])]


def point(pointer: str, new: Operand) -> Block:
    """Set a property of the scene. That ends its interpolation."""
    new = value(new)
    return Flow("pointer/set", {"value": new}, {"pointer": pointer, "type": new.type})


def animate(number: int, start: Operand, end: Operand, speed: float = 1, done: Block = ()) -> Block:
    times = {"startTime": value(start), "endTime": value(end), "speed": value(speed)}
    return Flow("animation/start", _animation(number) | times, flows={"done": done})


def stop_animation(number: int) -> Block:
    return Flow("animation/stop", _animation(number))


def _animation(number: int) -> dict[str, Value]:
    return {"animation": Value("ref", constant=f"/animations/{number}")}
