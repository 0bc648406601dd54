"""The kinds of sensor, action, event and expression. Importing any of them declares them all."""

from . import actions, behaviours, chance, characters, goals, hands, rules, screen

__all__ = ["actions", "behaviours", "chance", "characters", "goals", "hands", "rules", "screen"]
