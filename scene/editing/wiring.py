"""What it means to join one item to another: the usual event of each, and the usual control."""

from typing import Any

from ...world.logic import actions, screen, sensors
from ...world.logic import expressions as ex
from ...world.logic import triggers as tr
from ...world.logic.families import Controlled, Detector, Expression
from ...world.logic.rules import Control, Verb
from ...world.logic.terms import Term

# These watch the visitor or the world, so that a rule can start from one.
WATCHING: dict[type[Term], Any] = {
    sensors.TouchSensor: tr.Touch,
    screen.ScreenButton: tr.Touch,
    sensors.DragSensor: tr.Grab,
    sensors.CollisionSensor: tr.Collide,
    sensors.ProximitySensor: tr.Enter,
    sensors.VisibilitySensor: tr.Visible,
    Detector: tr.Enter,
}
_EVENTS = WATCHING | {
    screen.ScreenCard: tr.Touch,
    Controlled: tr.Finished,
    ex.Changeable: tr.Changed,
    ex.Condition: tr.Becomes,
}
GRADUAL = (actions.Gradual, actions.Animate)


def usual_event(kind: type[Term], name: str) -> tr.Event | None:
    return next(
        (event(name) for family, event in _EVENTS.items() if issubclass(kind, family)), None
    )


def usual_verb(kind: type[Term]) -> Verb:
    """`forward` for a motion, so that a door opens only once."""
    return Verb.FORWARD if issubclass(kind, GRADUAL) else Verb.PLAY


def usual_control(kind: type[Term], name: str) -> Control | None:
    if issubclass(kind, Controlled):
        return Control(usual_verb(kind), actions.Use(name))
    if issubclass(kind, ex.Changeable):
        one = ex.Number(1.0)
        return Control(action=actions.Set(name, ex.Operation(ex.Named(name), right=one)))
    return (
        Control(action=screen.ShowOnScreen(name)) if issubclass(kind, screen.ScreenPart) else None
    )


def usual_test(kind: type[Term], name: str) -> Expression | None:
    if kind is ex.TextVariable:
        return ex.Operation(ex.Named(name), ex.Operator.UNEQUAL, ex.Quote(""))
    if kind is ex.Variable:
        return ex.Operation(ex.Named(name), ex.Operator.MORE, ex.Number(0.0))
    if issubclass(kind, ex.Condition):
        return ex.Named(name)
    if issubclass(kind, Controlled):
        return ex.ActionIs(ex.Phase.FINISHED, name)
    return screen.OnScreen(name) if issubclass(kind, screen.ScreenPart) else None
