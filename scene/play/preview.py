"""Playing one action alone, with no rules."""

from dataclasses import replace

from ...engine.engine import Engine
from ...world.logic.actions import Use
from ...world.logic.expressions import MOVING
from ...world.logic.rules import Control, Declaration, Rule, Verb
from ...world.logic.terms import descend
from ...world.logic.triggers import Startup
from ...world.model import World

_LINGERS, _LONGEST = 30, 600  # ticks


class ActionPreview:
    """Of a named action, or of one that stands in a rule or a group."""

    def __init__(self, found: Declaration, index: int) -> None:
        self._action, self._moved_at = found.name if not index else "(Preview)", 0
        self._added = [Declaration(self._action, list(descend(found.term))[index])] if index else []

    def world(self, whole: World) -> World:
        kept = (s for s in whole.statements if not isinstance(getattr(s, "term", None), Rule))
        rule = Rule(Startup(), then=(Control(Verb.PLAY, Use(self._action)),))
        return replace(whole, statements=(*kept, *self._added, Declaration("", rule)))

    def is_over(self, engine: Engine) -> bool:
        action = engine.program.action_numbers.get(self._action)
        if action is not None and engine.view.progress(action).phase in MOVING:
            self._moved_at = engine.tick
        return engine.tick > min(self._moved_at + _LINGERS, _LONGEST)
