"""What the standard can say. A kind that is not named here is not carried."""

from collections.abc import Iterator

import numpy as np

from ....world.inputs import ticks
from ....world.logic import actions as act
from ....world.logic import chance, screen
from ....world.logic import expressions as ex
from ....world.logic import triggers as tr
from ....world.logic.effects import Effect
from ....world.logic.families import Computable, Expression, Formula
from ....world.logic.sensors import Sound
from ....world.logic.terms import Form, Term, descend, first_name, values
from ....world.passes.outfits import materials_by_name
from ....world.program import ActionEntry, Program
from ....world.space.transforms import Array, Vec3
from ..scenery.animations import clip_bases, rival_clips, timeline_bases
from ..scenery.axes import own_joint, rest_of
from ..scenery.tree import Tree
from .paths import lack_of_path, period_of_path

FOLLOWS = (act.Follow, act.FollowCurve, act.FollowLine)
MOTIONS = (act.Move, act.Launch, act.MoveTo, act.Rotate, act.Scale, act.Resize, *FOLLOWS)
# These take their time and raise their events, but a viewer has nothing to show them with.
SILENT = {act.Say: "message", Sound: "sound"}
ACTIONS = {
    *(*MOTIONS, *SILENT, act.Animate, act.Show, act.Hide, act.Delete, act.Paint, act.Change),
    *(act.Dress, act.Set, act.Send, act.Timer, act.Wait, act.Restart, act.Serial, act.Parallel),
    *(chance.Pick, chance.PickValue, chance.PickAction, screen.ShowOnScreen, screen.HideOnScreen),
}
OF_ACTIONS = (tr.Started, tr.Finished, tr.Reversed, tr.Passed)
_TRIGGERS = {
    *(tr.Touch, tr.Hover, tr.Unhover, tr.Enter, tr.Exit, tr.Startup, tr.Time, tr.Every),
    *(*OF_ACTIONS, tr.Signal, tr.Changed, tr.Becomes, tr.Times, tr.FirstTimes),
    *(tr.And, tr.Or, tr.AndNot, tr.ExclusiveOr, tr.Seq, tr.Intime, tr.NotIntime),
}
_EXPRESSIONS = {
    *(ex.Number, ex.Quote, ex.Named, ex.Operation, ex.Not, ex.Negative, ex.Applied, ex.ExtremeOf),
    *(ex.Clock, ex.ActionIs, ex.ActionTime, ex.NodeIs, ex.MeasureOf, ex.Distance, ex.Related),
    *(ex.HasShape, ex.HasColor, screen.OnScreen),
}
PLACES = (ex.MeasureOf, ex.Distance, ex.Related)
_CHOICES = (ex.Calculation, ex.Trait, ex.Measure, ex.Relation)
_LOST_CHOICES = {
    *(ex.Calculation.LENGTH, ex.Trait.STILL, ex.Trait.MOVING, *set(ex.Measure) - {"altitude"}),
    *(ex.Relation.INSIDE, ex.Relation.TOUCHING, ex.Relation.APPROACHING, ex.Relation.RECEDING),
}
_COMPUTED = {
    *("by", "angle", "factors", "velocity", "acceleration", "color", "amount"),
    *("seconds", "limit", "cycles", "low", "high"),
}


def word(term: Term) -> str:
    """What the user calls its kind."""
    first = term.written_as or term.syntax.partition(" ")[0]
    return first if first.isalpha() and first[0].isupper() else f"'{term.label}'"


def pivot_of(program: Program, entry: ActionEntry) -> Vec3:
    """The point that a turn or a scaling holds still, in the node's own axes."""
    about: Vec3 | None = getattr(entry.term, "about", None)
    return own_joint(program.nodes[entry.node]) if about is None else about


def moved_by(program: Program, entry: ActionEntry) -> list[int]:
    """The nodes whose poses a motion changes. `Resize` moves what stands on joints."""
    if not isinstance(entry.term, act.Resize):
        return [entry.node] * isinstance(entry.term, MOTIONS)
    children = (node for node, parent in enumerate(program.parents) if parent == entry.node)
    standing = [node for node in children if program.nodes[node].placement.from_joint]
    return standing + [entry.node] * any(own_joint(program.nodes[entry.node]))


def parts_moved(program: Program, entry: ActionEntry) -> Effect:
    """The parts of its node's pose that a motion changes or depends on."""
    if isinstance(term := entry.term, act.Resize) or any(getattr(term, "pivot", ())):
        return Effect.POSE
    if isinstance(term, act.Follow | act.FollowCurve):
        return Effect.POSITION | Effect.ROTATION
    if not isinstance(entry.term, act.Rotate | act.Scale):
        is_local = getattr(entry.term, "local", False)
        return Effect.POSITION | Effect.ROTATION if is_local else Effect.POSITION
    if any(pivot_of(program, entry)):
        return Effect.POSE
    return Effect.ROTATION if isinstance(entry.term, act.Rotate) else Effect.SCALE


def is_repeated(term: Term) -> bool:
    repeat = getattr(term, "repeat", act.Repeat.ONCE)
    return repeat is not act.Repeat.ONCE or getattr(term, "loop", False)


def period_of(program: Program, action: int) -> int | None:
    """The ticks of one pass, with every formula at 0. None if it has no end."""
    entry = program.actions[action]
    term, resources = entry.term, program.world.resources
    if entry.lanes is not None:
        members = {member for lane in entry.lanes for member in lane}
        periods = {member: period_of(program, member) for member in members}
        if None in periods.values() or any(is_repeated(program.actions[m].term) for m in members):
            return None
        return max((sum(periods[m] or 0 for m in lane) for lane in entry.lanes), default=0)
    if isinstance(term, Sound | act.Animate):
        resource = resources.get(term.file if isinstance(term, Sound) else term.clip)
        natural, limit = resource.seconds if resource else 0.0, getattr(term, "limit", None)
        return ticks((natural if limit is None else limit) / (getattr(term, "speed", 1) or 1))
    if isinstance(term, FOLLOWS):
        return period_of_path(program, entry)
    seconds = getattr(term, "seconds", getattr(term, "limit", 0.0))
    return None if seconds is None else ticks(seconds)


def with_members(program: Program, actions: list[int]) -> list[int]:
    """Each once, at any depth."""
    found = dict.fromkeys(actions)
    for action in (pending := list(found)):
        members = (member for lane in program.actions[action].lanes or () for member in lane)
        pending += (new := [member for member in dict.fromkeys(members) if member not in found])
        found |= dict.fromkeys(new)
    return list(found)


def formulas_of(term: Term) -> tuple[Formula, ...]:
    return term.formulas if isinstance(term, Computable) else ()


def expressions_of(term: Term) -> Iterator[Expression]:
    """Those of an action that a graph works out."""
    yield from (formula.value for formula in formulas_of(term))
    yield from [term.value] if isinstance(term, act.Set) else ()
    yield from term.choices if isinstance(term, chance.PickValue) else ()


def is_text(program: Program, term: Term) -> bool:
    name = first_name(term, Form.NAME) if not isinstance(term, ex.ActionIs | ex.ActionTime) else ""
    number = program.variable_numbers.get(name)
    is_named = number is not None and isinstance(program.variables[number].start, str)
    return is_named or isinstance(term, ex.Quote)


def lack_of_term(program: Program, term: Term) -> str:
    """Why one part of a trigger or an expression cannot be carried, if it cannot."""
    if type(term) not in _TRIGGERS | _EXPRESSIONS:
        return f"{word(term)} is not carried"
    for choice in (found for found in vars(term).values() if isinstance(found, _CHOICES)):
        if choice in _LOST_CHOICES:
            return f"'{choice}' is not carried"
    name = first_name(term, Form.NAME)
    if name in program.detector_numbers:
        return f"the detector '{name}' is not carried"
    is_sum = isinstance(term, ex.Operation) and term.operator is ex.Operator.PLUS
    if is_sum and any(is_text(program, getattr(term, side)) for side in ("left", "right")):
        return "joining texts is not carried"
    if isinstance(term, ex.NodeIs | ex.HasColor) and _names_avatar(program, term):
        return "of the visitor, only the place is carried"
    if isinstance(term, tr.Passed) or getattr(term, "timing", None) is ex.Timing.REMAINING:
        return _lack_of_length(program, name)
    return ""


def _names_avatar(program: Program, term: Term) -> bool:
    return program.node_numbers.get(getattr(term, "node", "")) == program.avatar


def _lack_of_length(program: Program, name: str) -> str:
    action = program.action_numbers.get(name)
    if action is not None and program.actions[action].lanes is not None:
        for term in (program.actions[found].term for found in with_members(program, [action])):
            if isinstance(term, chance.PickAction) or formulas_of(term):
                return f"the length of the group '{name}' is not known beforehand"
    return ""


def lack_of_action(tree: Tree, entry: ActionEntry) -> str:
    """Why an action cannot be carried, whatever else is."""
    program, term = tree.program, entry.term
    if type(term) not in ACTIONS:
        return f"{word(term)} is not carried"
    is_fixed = isinstance(term, act.Animate | act.Following)
    for formula in formulas_of(term):
        if is_fixed or formula.stands_for not in _COMPUTED:
            return f"a formula for the {formula.stands_for} of {word(term)} is not carried"
    if _names_avatar(program, term):
        return "a graph cannot change the visitor"
    match term:
        case act.Delete(alone=True):
            return "a graph cannot give objects another parent"
        case act.Following() if lack := lack_of_path(program, entry):
            return lack
        case act.Resize() if any(node == entry.node for node, _ in tree.skinned()):
            return "a skinned mesh cannot be resized"
        case chance.Pick() if is_text(program, term):
            return "a number cannot be made a text"
        case act.Dress() if not (
            tree.is_from_blender or term.material in materials_by_name(program.world)
        ):
            return f"no mesh has the material '{term.material}'; export it from Blender instead"
        case act.Animate() if (term.node, term.clip) in rival_clips(tree.glb):
            return f"other Actions key other shape keys of '{term.node}', which glTF cannot mix"
        case act.Animate():
            return _lack_of_clip(program, entry, term)
    # Play adds a motion to keyed numbers. Only for a shift is that one glTF node around another.
    is_shift = isinstance(term, act.Move | act.Launch) and not term.local
    for node in () if is_shift else moved_by(program, entry):
        if is_turned_by_keys(program, node):
            return f"keyframes also turn or scale '{program.nodes[node].name}'"
    return ""


def _lack_of_clip(program: Program, entry: ActionEntry, term: act.Animate) -> str:
    if clip_bases(program, term) is None:
        return f"the Blender Action '{term.clip}' is not known; export it from Blender instead"
    if term.blend:
        return "glTF cannot blend one Action into another"
    if program.nodes[entry.node].track is not None and changes_pose(program, entry):
        return f"'{term.node}' also moves with the timeline"
    return ""


def changes_pose(program: Program, entry: ActionEntry, columns: int = 4) -> bool:
    """Whether a Blender Action moves its object; with three columns, turns or scales it."""
    assert isinstance(entry.term, act.Animate)
    return _differ(program, entry.node, clip_bases(program, entry.term), columns)


def _differ(program: Program, node: int, bases: Array | None, columns: int) -> bool:
    if bases is None:
        return False
    return bool(np.abs(bases - rest_of(program, node).basis)[:, :, :columns].max() > 1e-5)


def is_turned_by_keys(program: Program, node: int) -> bool:
    """Or scaled, by the timeline or by an Action."""
    clips = (e for e in program.actions if e.node == node and type(e.term) is act.Animate)
    is_turned = _differ(program, node, timeline_bases(program, node), 3)
    return is_turned or any(changes_pose(program, clip, 3) for clip in clips)


def written_out(program: Program, roots: list[Term]) -> list[Term]:
    """Every part of these triggers and expressions, and of the conditions that they name."""
    found, seen = [term for root in roots for term in descend(root)], set[int]()
    for term in found:  # which grows meanwhile
        is_named = isinstance(term, ex.Named | tr.Becomes)
        number = program.condition_numbers.get(first_name(term, Form.NAME)) if is_named else None
        if number is not None and number not in seen:
            seen.add(number)
            found += descend(program.conditions[number].value)
    return found


def nodes_named(program: Program, term: Term) -> list[int]:
    return [program.node_numbers[name] for _, _, name in values(term, Form.NODE) if name]
