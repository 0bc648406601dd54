"""Which items have just done something, at any moment of a run."""

from ...engine.view import RunView
from ...world.logic.expressions import MOVING
from ..editing.inventory import Inventory
from .current import Record

_AFTERGLOW = 45  # ticks


def glowing(record: Record, view: RunView, tick: int, found: Inventory) -> dict[str, float]:
    """By the item's key, from 1 down to 0. An action glows for as long as it runs."""
    lit: dict[str, float] = {}
    rules = {(ref.owner.name, ref.uid): key for key, ref in found.by_key.items()}

    def light(name: str, strength: float, rule: int | None = None) -> None:
        ref = found.refs.get(name)
        keys = (ref and ref.whole.key, rules.get(record.rules.get(rule or 0, ("", ""))))
        lit.update((key, max(strength, lit.get(key, 0))) for key in keys if key)

    for line in record.log:
        if line.tick <= tick < line.last_tick + _AFTERGLOW:
            age = tick - line.until(tick)[1]
            if age < _AFTERGLOW:
                light(line.what.partition(" ")[2], 1 - age / _AFTERGLOW, line.rule)
    for name, action in view.program.action_numbers.items():
        if view.progress(action).phase in MOVING:
            light(name, 1.0)
    return lit
