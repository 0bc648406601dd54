"""Expressions. What is known beforehand is worked out here, and takes no node."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ....world.space.transforms import Array

NEVER = 1e15  # later than any tick. JSON has no infinity

Operand: TypeAlias = "Value | float | Sequence[float] | Array"

_FOLDS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "eq", "lt", "le")},
    **{name: getattr(np, name) for name in ("abs", "floor", "ceil", "sin", "dot")},
    "div": lambda a, b: a / b if np.all(b) else None,
    "min": np.minimum,
    "max": np.maximum,
    "not": operator.not_,
    "and": operator.and_,
    "quatConjugate": lambda rotation: rotation * (-1, -1, -1, 1),
    **dict.fromkeys(("combine2", "combine3", "combine4"), lambda *parts: np.array(parts)),
}


@dataclass(frozen=True, eq=False)
class Value:
    """A constant, or an output of an operation. It is read when a statement uses it."""

    type: str
    op: str = ""
    inputs: Mapping[str, "Value"] = field(default_factory=dict)
    configuration: Mapping[str, Any] = field(default_factory=dict)
    socket: str = "value"
    constant: Any = None
    start: "Value | None" = None  # of a variable
    source: object = None  # the event whose output this is

    @cached_property
    def reads(self) -> frozenset["Value"]:
        """The variables that it depends on."""
        own = [self] if self.start is not None else []
        return frozenset(own).union(*(part.reads for part in self.inputs.values()))

    @property
    def at_start(self) -> Any:
        """Of one that only does arithmetic with variables."""
        if self.start is not None or not self.op:
            return (self.start or self).constant
        parts = (part.at_start for part in self.inputs.values())
        return _FOLDS[self.op.removeprefix("math/")](*parts)

    def is_always(self, number: float) -> bool:
        return not self.op and bool(np.all(self.constant == number))

    def __add__(self, other: Operand) -> "Value":
        other = value(other)
        if self.is_always(0):
            return other
        return self if other.is_always(0) else math("add", self, other)

    def __sub__(self, other: Operand) -> "Value":
        return self if value(other).is_always(0) else math("sub", self, other)

    def __mul__(self, other: Operand) -> "Value":
        """A vector may be multiplied by a number."""
        other = value(other)
        if other.type != self.type:
            other = vector(other, other, other)
        if self.is_always(1) or other.is_always(0):
            return other
        return self if other.is_always(1) or self.is_always(0) else math("mul", self, other)

    def __truediv__(self, other: Operand) -> "Value":
        return self if value(other).is_always(1) else math("div", self, other)

    def __neg__(self) -> "Value":
        return math("neg", self)

    def __lt__(self, other: Operand) -> "Value":
        return math("lt", self, other, gives="bool")

    def __le__(self, other: Operand) -> "Value":
        return math("le", self, other, gives="bool")

    def __gt__(self, other: Operand) -> "Value":
        return value(other) < self

    def __ge__(self, other: Operand) -> "Value":
        return value(other) <= self

    def equals(self, other: Operand) -> "Value":
        return math("eq", self, other, gives="bool")

    def __invert__(self) -> "Value":
        return self.inputs["a"] if self.op == "math/not" else math("not", self)

    def __and__(self, other: Operand) -> "Value":
        return _logical("and", self, value(other), neutral=True)

    def __or__(self, other: Operand) -> "Value":
        return _logical("or", self, value(other), neutral=False)

    def part(self, index: int) -> "Value":
        if not self.op:
            return value(self.constant[index])
        if self.op.startswith("math/combine"):
            return self.inputs["abcd"[index]]
        return Value("float", f"math/extract{self.type[-1]}", {"a": self}, socket=str(index))


def value(operand: Operand) -> Value:
    if isinstance(operand, Value):
        return operand
    numbers = np.asarray(operand)
    if numbers.dtype == bool:
        return Value("bool", constant=bool(numbers.all()))
    if numbers.ndim:
        return Value(f"float{len(numbers)}", constant=numbers + 0.0)
    return Value("float", constant=float(numbers) + 0.0)


TRUE, FALSE = value(True), value(False)


def variable(start: Operand) -> Value:
    return Value(value(start).type, "variable/get", start=value(start))


def math(op: str, *operands: Operand, gives: str = "") -> Value:
    """The result has the type of the first operand, unless `gives` names another."""
    parts = list(map(value, operands))
    is_known = op in _FOLDS and not any(part.op for part in parts)
    if is_known and (result := _FOLDS[op](*(part.constant for part in parts))) is not None:
        return value(result)
    return Value(gives or parts[0].type, f"math/{op}", dict(zip("abcd", parts, strict=False)))


def _logical(op: str, a: Value, b: Value, neutral: bool) -> Value:
    for one, other in ((a, b), (b, a)):
        if not one.op:
            return other if one.constant is neutral else one
    return math(op, a, b)


def select(condition: Value, a: Operand, b: Operand) -> Value:
    if not condition.op:
        return value(a if condition.constant else b)
    inputs = {"condition": condition, "a": value(a), "b": value(b)}
    return Value(inputs["a"].type, "math/select", inputs)


def whole(number: Value) -> Value:
    return Value("int", "type/floatToInt", {"a": number})


def chosen(index: Value, options: Sequence[Value]) -> Value:
    """The option with this number, from 0."""
    kind, cases = options[0].type, {"cases": list(range(len(options)))}
    if len(options) == 1:
        return options[0]
    # Babylon.js takes the default in the place of an option that is 0 or false.
    zero = FALSE if kind == "bool" else value(np.zeros(int(kind[5:] or 1)).squeeze())
    inputs = {str(number): option for number, option in enumerate(options)}
    return Value(kind, "math/switch", inputs | {"selection": whole(index), "default": zero}, cases)


def vector(*parts: Operand) -> Value:
    return math(f"combine{len(parts)}", *parts, gives=f"float{len(parts)}")


def modulo(a: Value, b: Operand) -> Value:
    """With the sign of `b`."""
    rest = math("rem", a, b)
    return select(rest * b < 0, rest + b, rest)


def rotated(point: Value, rotation: Value) -> Value:
    if point.is_always(0):
        return point
    return Value("float3", "math/rotate3D", {"a": point, "rotation": rotation})


def pointed(pointer: str, kind: str) -> Value:
    """A property of the scene or of the viewer."""
    return Value(kind, "pointer/get", configuration={"pointer": pointer, "type": kind})


def drawn(count: Operand) -> Value:
    """A whole number from 0 up to but without `count`. It is another in each statement."""
    return math("floor", Value("float", "math/random") * count)


def _joined(join: Callable[[Value, Value], Value], parts: list[Value], empty: Operand) -> Value:
    """As a balanced tree, since viewers evaluate by recursion."""
    if len(parts) < 2:
        return parts[0] if parts else value(empty)
    half = len(parts) // 2
    return join(_joined(join, parts[:half], empty), _joined(join, parts[half:], empty))


def every(parts: Iterable[Value]) -> Value:
    return _joined(operator.and_, list(parts), True)


def some(parts: Iterable[Value]) -> Value:
    return _joined(operator.or_, list(parts), False)


def least(parts: Iterable[Value]) -> Value:
    finite = [part for part in parts if not part.is_always(NEVER)]
    return _joined(lambda a, b: math("min", a, b), finite, NEVER)
