"""The columns in which long menus offer kinds."""

from collections.abc import Sequence

from ...world.logic import actions as act
from ...world.logic import chance, characters, goals, hands, screen
from ...world.logic import triggers as tr
from ...world.logic.terms import Term

_GROUPS: dict[str, tuple[type[Term], ...]] = {
    "Motion": (
        *(act.Move, act.MoveTo, act.Rotate, act.Scale, act.Resize, act.Launch, act.Slide),
        *(act.Following, act.Push, act.Animate),
    ),
    "Objects": (
        *(act.Show, act.Hide, act.Paint, act.Change, act.Dress, screen.Write),
        *(act.Attach, act.Detach, act.Insert, act.Delete, characters.Spawn),
    ),
    "Characters": (
        *(characters.Face, characters.Chase, characters.Teleport),
        *(hands.Carry, hands.Drop, hands.Throw),
    ),
    "Screen": (
        *(act.Say, screen.Ask, screen.AskText, screen.ShowOnScreen, screen.HideOnScreen),
        *(act.View, screen.ReportScore, goals.Hint),
    ),
    "Logic": (
        *(act.Use, act.Group, act.Wait, act.Set, chance.Pick, chance.PickValue),
        *(act.Send, act.Timer, act.Restart),
    ),
    "Hands": (tr.Touch, tr.Hover, tr.Unhover, tr.Grab, tr.LetGo, tr.Used, tr.Key, tr.KeyUp),
    "Space": (
        *(tr.Enter, tr.Exit, tr.Collide, tr.Visible, tr.NotVisible),
        *(tr.DetectedCollision, tr.DetectedDistance),
    ),
    "Actions": (
        tr.Started,
        tr.Passed,
        tr.Finished,
        tr.Reversed,
        tr.Spawned,
        tr.Resized,
        tr.Restyled,
    ),
    "Time and Values": (
        tr.Startup,
        tr.Time,
        tr.Every,
        tr.Becomes,
        tr.Changed,
        tr.Signal,
        tr.Shutdown,
    ),
}


def in_groups(kinds: Sequence[type[Term]]) -> dict[str, list[type[Term]]]:
    """By title. Those that no group lists come last, under an empty one."""
    groups = {
        title: [kind for family in families for kind in kinds if issubclass(kind, family)]
        for title, families in _GROUPS.items()
    }
    groups[""] = [kind for kind in kinds if not any(kind in found for found in groups.values())]
    return {title: found for title, found in groups.items() if found}
