"""One run of a Blender scene. Play, bake and the command line all go through it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any

from bpy.types import Context
from mathutils import Matrix

from ...engine.engine import Animation, Engine
from ...engine.trace import TraceEntry
from ...world.diagnostics import Report
from ...world.gc_pause import collector_paused
from ...world.logic.rules import Rule
from ...world.model import World
from ...world.passes.lower import lower_flat
from ..bake.removal import suspend_bake
from ..blender.journal import Journal
from ..blender.trust import may_run_receivers
from ..blender.units import metres_per_unit
from ..editing.inventory import freeze
from ..exchange.instances import realize_instances
from ..exchange.reading import read_scene
from ..logic.checking import check_scene
from ..logic.items import ItemRef
from ..logic.reading import Logic, read_logic
from ..logic.rule_titles import RuleTitles
from ..looks.sockets import read_look
from ..objects.bullet_settings import warn_of_bullet_settings
from ..objects.reading import Purpose
from ..objects.visibility import Visibility
from .added.copies import add_copies
from .added.films import Films
from .clips import Clips
from .crowd import Crowd, crowd_nodes
from .feedback import BlenderMotion
from .looks import LookWriter
from .poses import PoseWriter
from .presence import PresenceWriter
from .timeline import Timeline


@dataclass(frozen=True)
class _Parts:
    poses: PoseWriter
    looks: LookWriter
    films: Films
    clips: Clips
    presence: PresenceWriter
    motion: BlenderMotion


class Session:
    """Reads and checks the scene. Whatever happens after that, `stop` puts everything back."""

    @collector_paused()
    def __init__(self, context: Context, report: Report) -> None:
        assert context.scene is not None and context.view_layer is not None
        self.scene, self.view_layer, self.report = context.scene, context.view_layer, report
        self.journal, self.unit = Journal(), metres_per_unit(self.scene)
        self.timeline: Timeline | None = None
        self.crowd: Crowd | None = None
        self.objects: list[Any] = []  # of each node, or None for a node that was made up
        self.numbers: dict[str, int] = {}  # of each object's node, by its name
        self._rule_titles = RuleTitles(self.scene)
        try:
            freeze(self.journal)
            suspend_bake(self.scene, self.journal)
            realize_instances(context, self.journal)
            self.journal.note_animated()
            if any(marker.camera for marker in self.scene.timeline_markers):
                self.journal.channel(self.scene, "camera")  # which a change of frame switches
            warn_of_bullet_settings(self.scene, report)
            if self.scene.rigidbody_world is not None:
                self.journal.set(self.scene, "rigidbody_world.enabled", False)
            self.logic: Logic = read_logic(self.scene, list(self.scene.objects), report)
            world = read_scene(context, report, Purpose.PLAY, logic=self.logic)
            self.world: World = check_scene(self.scene, self.logic, report, world)
            report.raise_errors()
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> "Session":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.stop()

    @collector_paused()
    def start(
        self,
        listener: Callable[[TraceEntry], None] | None = None,
        trust: bool | None = None,
        walking: bool = False,
    ) -> Engine:
        if trust is None:
            trust = may_run_receivers(self.world, self.report)
        program, journal = lower_flat(self.world), self.journal
        by_name = {obj.name: obj for obj in self.scene.objects}
        objects = self.objects = [by_name.get(node.name) for node in program.nodes]
        objects[program.avatar] = None
        add_copies(program, objects, self.scene, journal)
        self.numbers = {obj.name: node for node, obj in enumerate(objects) if obj is not None}
        looks = {n: read_look(objects[n]) for n in program.looks if objects[n] is not None}
        self.engine = Engine(replace(program, looks={**program.looks, **looks}), listener, trust)
        view, layer = self.engine.view, self.view_layer
        self.timeline = Timeline(self.scene, layer)
        clips = Clips(view, objects, self.logic.clips, journal)
        visibility = Visibility(layer, self.logic, True, Report())
        self._parts = _Parts(
            PoseWriter(view, objects, journal, self.unit),
            LookWriter(view, objects, self.logic.materials, journal),
            Films(view, objects, journal, self.report),
            clips,
            PresenceWriter(view, objects, journal, layer),
            BlenderMotion(view, objects, clips.nodes, walking, visibility, layer, self.report),
        )
        if self._parts.motion.is_needed:
            self.engine.animate = self._animate
        return self.engine

    def rule_items(self) -> dict[int, ItemRef]:
        """The rule or the behaviour from which each rule comes, by the engine's number."""
        places = (d.note.where for d in self.world.declarations if isinstance(d.term, Rule))
        items = self.logic.items
        return {number: items[where] for number, where in enumerate(places, 1) if where in items}

    def rule_titles(self) -> dict[int, str]:
        return {n: self._rule_titles.of(self.logic, ref) for n, ref in self.rule_items().items()}

    @property
    def driven(self) -> frozenset[int]:
        return self._parts.motion.driven

    def gather_crowd(self) -> None:
        """For a run that is only watched. A bake needs each object to move."""
        view = self.engine.view
        if nodes := crowd_nodes(view, self.objects, self.view_layer):
            self._parts.poses.leave_out(nodes)
            objects = {node: self.objects[node] for node in nodes}
            self.crowd = Crowd(view, objects, self.view_layer, self.unit, self.journal)

    def in_crowd(self, obj: Any) -> bool:
        return self.crowd is not None and obj in self.crowd.nodes

    def matrix_of(self, obj: Any) -> Matrix:
        """Where the object is drawn."""
        if self.crowd is None or obj not in self.crowd.nodes:
            return Matrix(obj.matrix_world)
        matrix = Matrix(self.engine.view.world[self.crowd.nodes[obj]].tolist())
        matrix.translation /= self.unit
        return matrix

    def write(self) -> None:
        """Set the properties that show the run as it is now."""
        self._parts.clips.write()
        self._parts.poses.write()
        if self.crowd is not None:
            self.crowd.write()
        self._parts.presence.write()
        self._parts.looks.write(self._parts.films.write())

    def unkeyable_states(self) -> dict[Any, Hashable]:
        """Of each shown object that, as last written, has not its own words or materials."""
        return self._parts.looks.unkeyable_states()

    def show(self) -> None:
        """Write, and have Blender work out the result."""
        assert self.timeline is not None
        self.write()
        self.timeline.show(self.engine.view.clock)

    def eye(self) -> Matrix | None:
        """Where the visitor looks from, in the scene's units."""
        view = self.engine.view.eye()
        if view is not None:
            view[:3, 3] /= self.unit
        return None if view is None else Matrix(view.tolist())

    def _animate(self) -> Animation:
        self.show()
        return self._parts.motion.read()

    def stop(self) -> None:
        try:
            if self.timeline is not None:
                self.timeline.rewind()
        finally:
            self.timeline = None
            self.journal.restore()
        self.view_layer.update()
