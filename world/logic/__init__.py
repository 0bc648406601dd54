"""The kinds of sensor, action, event and expression. Importing any of them declares them all."""

from . import actions, chance, characters, goals, hands, rules, screen

__all__ = ["actions", "chance", "characters", "goals", "hands", "rules", "screen"]
