"""Turns a number of an action into an expression, and back."""

from dataclasses import replace
from typing import Any

from bpy.types import Scene

from ...stedel.term_printer import print_number, print_term
from ...world.diagnostics import InputError
from ...world.logic.expressions import Number
from ...world.logic.families import NUMERIC, Computable, Expression, Formula
from ...world.logic.terms import Form, Term, slots
from ..blender.units import metres_per_unit
from .inventory import open_behaviour


def formula_for(term: Term | None, field: str, part: int) -> Formula | None:
    formulas: tuple[Formula, ...] = getattr(term, "formulas", ())
    return next((f for f in formulas if (f.stands_for, f.part) == (field, part)), None)


def formula_text(scene: Scene, term: Term, field: str, part: int) -> str:
    """As the user would type it: the expression, or else the number, with lengths in metres."""
    if formula := formula_for(term, field, part):
        return f"-({print_term(formula.value)})" if formula.negated else print_term(formula.value)
    return print_number(_numbers(term, field, part)[part] * _unit(scene, term, field))


def with_formula(scene: Scene, term: Term, field: str, part: int, value: Expression | None) -> Term:
    """A plain number goes into the field itself. With None, its old number counts again."""
    numbers, order = _numbers(term, field, part), list(slots(term))
    assert isinstance(term, Computable)
    formulas = [found for found in term.formulas if found is not formula_for(term, field, part)]
    if isinstance(value, Number):
        numbers[part] = value.number / _unit(scene, term, field)
    elif value is not None:
        formulas.append(Formula(field, part, value))
    formulas.sort(key=lambda found: (order.index(found.stands_for), found.part))
    changed: dict[str, Any] = {field: tuple(numbers) if len(numbers) > 1 else numbers[0]}
    return replace(term, formulas=tuple(formulas), **changed)


def _numbers(term: Term, field: str, part: int) -> list[float]:
    slot = slots(term).get(field)
    if not (isinstance(term, Computable) and slot and slot.form in NUMERIC):
        raise InputError(f"'{field}' is no number of an action")
    value = getattr(term, field)
    numbers = [value or 0.0] if slot.form is Form.NUMBER else list(value or (0.0, 0.0, 0.0))
    if part >= len(numbers):
        raise InputError(f"'{field}' has no part {part}")
    return numbers


def _unit(scene: Scene, term: Term, field: str) -> float:
    return metres_per_unit(scene) if slots(term)[field].unit and not open_behaviour() else 1.0
