"""Lets the visitor do more than the avatar can, so that what it rules out is ruled out."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from ...engine.engine import Snapshot
from ...engine.stage import Stage
from ...world.avatar import EYE_HEIGHT
from ...world.logic import actions as act
from ...world.logic import hands
from ...world.logic import triggers as tr
from ...world.logic.effects import Effect
from ...world.program import is_solid
from ...world.space import transforms as tf
from ...world.space.bodies import GRAVITY
from ...world.space.transforms import Vec3
from ..deeds import Deed, name_of
from ..relevance import MOVES, Of
from ..ways import NARROW, Anywhere, Option, Setting
from .ground import NIMBLE, Ground, Spot, Terrain


class _Area(NamedTuple):
    """All that the visitor may have got to."""

    loosened: frozenset[int]  # the actions that have been played
    ground: Ground | None  # None is everywhere
    spots: frozenset[Spot] = frozenset()


class Generous(Anywhere):
    """Whatever has once been moved or hidden is out of the way for good."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting, ((Of.CONTROLS, action) for action in setting.rearranging))
        self.reasons = {"a jump, a tight squeeze or a quicker walk might get there": None}
        self._areas: dict[Hashable, _Area] = {}
        self._allowed: dict[tuple[int, Hashable], bool] = {}
        self._grounds: dict[frozenset[int], Ground] = {}

    def begin(self, origin: Snapshot | None) -> _Area:
        super().begin(origin)
        setting, stage = self.setting, Stage(self.program)
        assert setting.home is not None
        self._terrain = Terrain(self.program, stage, setting.home.eye, NIMBLE, setting.allowance)
        feet, under_way = self._terrain.home, set[int]()
        if origin is not None:
            stage.state.load(origin.state)
            stage.graph.note_restored()
            feet = tf.subtract(stage.graph.position(self.program.avatar), (0, 0, EYE_HEIGHT))
            under_way = set(stage.state.moving)
            view = stage.state.viewpoint
            under_way.update([view.action] if view.action is not None else ())
            played = (a for a in setting.rearranging if isinstance(self._term(a), act.Animate))
            under_way.update(stage.state.playbacks.keys() & played)
        self._stage, self._before = stage, dict(self.trial.state.playbacks) if origin else {}
        self._terrain.changeable = setting.restless.union(*setting.rearranging.values())
        first = self._ground(frozenset()).spot_at(feet)
        area = _Area(frozenset(), self._ground(frozenset()), frozenset([first] if first else ()))
        self._first = self._grown(area, frozenset(under_way & setting.rearranging.keys()))
        return self.after(self._first, False)

    def _term(self, action: int) -> Any:
        return self.program.actions[action].term

    def _loose(self, loosened: frozenset[int], how: Effect) -> set[int]:
        wiring = self.setting.wiring
        clearing = (
            a for a in loosened if type(self._term(a)) is not act.Show or wiring.can_be_undone(a)
        )
        tops = (n for a in clearing for n, effect in wiring.effects(a) if effect & how)
        return self.setting.restless.union(*map(wiring.subtree, tops))

    def _ground(self, loosened: frozenset[int]) -> Ground:
        absent = frozenset(self._loose(loosened, MOVES | Effect.PRESENCE) | self.setting.trinkets)
        if absent not in self._grounds:
            self._grounds[absent] = Ground(self._terrain, self._stage, absent, self.setting.things)
        return self._grounds[absent]

    def _lifts(self, loosened: frozenset[int]) -> Iterator[str]:
        """Says what could take the visitor where the lattice does not go."""
        setting, program = self.setting, self.program
        if abs(program.world.pull[2]) < GRAVITY - 0.1:
            yield "gravity is low"
        for node in setting.restless:
            if is_solid(program.nodes[node]) and min(setting.size(node)[:2]) > NARROW:
                how = "Blender's animation" if node in setting.driven else "free physics"
                yield f"{how} moves '{name_of(program, node)}', which can be stood on"
        for action in loosened:
            term, node = self._term(action), program.actions[action].node
            name, (x, y, z) = name_of(program, node), setting.size(node)
            leaves = isinstance(term, act.Hide | act.Delete | hands.Carry)
            is_upright = isinstance(term, act.Move | act.MoveTo | act.Show | act.Animate) or (
                isinstance(term, act.Rotate) and self._is_vertical(term, node)
            )
            if isinstance(term, act.View) or node == program.avatar:
                yield "an action moves the visitor or the view"
            elif leaves and not setting.wiring.can_be_undone(action):
                continue
            elif (min(x, y) if is_upright or leaves else sorted((x, y, z))[1]) > NARROW or (
                isinstance(term, act.Scale | act.Resize) and max(term.factors) > 1
            ):
                yield f"'{name}' moves or appears, and can be stood on"

    def _is_vertical(self, term: act.Rotate, node: int) -> bool:
        graph = self.setting.stage.graph
        x, y, z = (graph.matrix(node) if term.local else graph.frame(node))[:3, :3] @ term.axis
        return bool(math.hypot(x, y) < 1e-3 * abs(z))

    def _grown(self, area: _Area, loosened: frozenset[int]) -> _Area:
        key = (loosened, area.spots)
        if key not in self._areas:
            reasons = dict.fromkeys(self._lifts(loosened))
            self.reasons = reasons or self.reasons
            if reasons or not area.spots:
                self._areas[key] = _Area(frozenset(), None)
            else:
                spots = self._flood(ground := self._ground(loosened), area.spots)
                self._areas[key] = _Area(loosened, ground, spots)
        return self._areas[key]

    def pitfall(self, ground: Ground, visited: Iterable[Spot]) -> Vec3 | None:
        """A place to which a jump leads from these spots, and from which nothing leads back."""
        ground, sources = ground.on(self._terrain), defaultdict[Spot, list[Spot]](list)
        known = frozenset(filter(None, (ground.spot_at(self._terrain.feet(s)) for s in visited)))
        spots, safe, pending = self._flood(ground, known, sources), set(known), list(known)
        for spot in pending:
            pending += (new := set(sources[spot]) - safe)
            safe |= new
        lost = min((spot for spot in spots - safe if not ground.is_in_the_air(spot)), default=None)
        return lost and self._terrain.feet(lost)

    def _flood(
        self,
        ground: Ground,
        known: frozenset[Spot],
        sources: defaultdict[Spot, list[Spot]] | None = None,
    ) -> frozenset[Spot]:
        """A leap goes on for a number of strides. One that meets no ground ends at the Start.

        `sources` gets the spots that lead to each.
        """
        leapt = {spot: NIMBLE.leap * ground.is_in_the_air(spot) for spot in known}
        pending, home = deque(sorted(known)), ground.spot_at(self._terrain.home)
        while pending:
            strides = ground.strides(spot := pending.popleft())
            in_the_air = [found for found in strides if ground.is_in_the_air(found)]
            is_near_a_drop = self._terrain.ends_in_a_drop and self._terrain.is_at_the_edge(spot)
            falls = bool(home) and (is_near_a_drop or len(in_the_air) * 2 > len(strides))
            for found in (*strides, *[home or spot] * falls):
                if sources is not None:
                    sources[found].append(spot)
                count = leapt[spot] + 1 if found in in_the_air else 0
                if count < leapt.get(found, NIMBLE.leap + 1):
                    leapt[found] = count
                    pending.append(found)
        self.setting.allowance.bytes_held += 60 * len(leapt)
        return frozenset(leapt)

    def after(self, where: _Area, has_restarted: bool) -> _Area:
        playbacks, area = self.trial.state.playbacks, self._first if has_restarted else where
        played = [a for a in self.setting.rearranging if playbacks.get(a) != self._before.get(a)]
        if area.ground is None or area.loosened.issuperset(played):
            return area
        return self._grown(area, area.loosened.union(played))

    def options(self, where: _Area) -> Iterator[Option]:
        for deed in self.repertoire.now():
            key = (id(where), (deed.sensor, deed.node, deed.zone, deed.event))
            if key not in self._allowed:
                self._allowed[key] = self._allows(where, deed)
            if self._allowed[key]:
                yield Option(deed, where)

    def _allows(self, area: _Area, deed: Deed) -> bool:
        ground, spots = area.ground, area.spots
        if ground is None or deed.node < 0:
            return True
        if not self._loose(area.loosened, MOVES).isdisjoint(self.setting.wiring.subtree(deed.node)):
            return True
        if deed.sensor:
            standing = [spot for spot in spots if not ground.is_in_the_air(spot)]
            is_near = any(ground.can_touch(deed.sensor, spot) for spot in standing)
            return is_near or ground.can_touch_from_afar(deed.sensor, standing)
        if isinstance(deed.event, tr.Enter) and deed.zone is not None:
            return any(ground.is_inside(deed.zone, spot) for spot in spots)
        if isinstance(deed.event, tr.Collide):
            return any(ground.can_bump(deed.node, spot) for spot in spots)
        return True

    def key(self, where: _Area) -> Hashable:
        return where.loosened, where.spots
