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
from ...world.logic.effects import Effect
from ...world.logic.rules import Rule
from ...world.model import World
from ...world.passes.lower import lower_flat
from ...world.steps import Step, Steps, finish, within
from ..bake.removal import suspend_bake
from ..blender.journal import Journal
from ..blender.trust import may_run_receivers
from ..blender.units import metres_per_unit
from ..editing.inventory import freeze
from ..exchange.instances import realize_instances
from ..exchange.reading import read_scene_in_steps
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
from .feedback import BlenderMotion
from .looks import LookWriter
from .moving.crowd import FEWEST, Crowd, crowd_nodes
from .moving.poses import PoseWriter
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

    def __init__(self, context: Context, report: Report, read_now: bool = True) -> None:
        assert context.scene is not None and context.view_layer is not None
        self.scene, self.view_layer, self.report = context.scene, context.view_layer, report
        self.journal, self.unit = Journal(), metres_per_unit(self.scene)
        self.timeline: Timeline | None = None
        self.crowd: Crowd | None = None
        self.objects: list[Any] = []  # of each node, or None for a node that was made up
        self.numbers: dict[str, int] = {}  # of each object's node, by its name
        self._rule_titles = RuleTitles(self.scene)
        try:
            if read_now:
                finish(self.read(context))
        except BaseException:
            self.stop()
            raise

    def read(self, context: Context) -> Steps[None]:
        """If this fails or is closed, the caller must `stop`."""
        scene, report = self.scene, self.report
        with collector_paused():
            freeze(self.journal)
            yield Step("Reading the logic", 0)
            self._prepare(context)
            self.logic: Logic = read_logic(scene, list(scene.objects), report)
            reading = read_scene_in_steps(context, report, Purpose.PLAY, False, self.logic)
            world = yield from within(0.35, 0.6, reading)
            yield Step("Checking", 0.6)
            self.world: World = check_scene(scene, self.logic, report, world)
        report.raise_errors()

    def _prepare(self, context: Context) -> None:
        suspend_bake(self.scene, self.journal)
        realize_instances(context, self.journal)
        self.journal.note_animated()
        if any(marker.camera for marker in self.scene.timeline_markers):
            self.journal.channel(self.scene, "camera")  # which a change of frame switches
        warn_of_bullet_settings(self.scene, self.report)
        if self.scene.rigidbody_world is not None:
            self.journal.set(self.scene, "rigidbody_world.enabled", False)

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
        return finish(self.start_in_steps(listener, trust, walking))

    def start_in_steps(
        self, listener: Callable[[TraceEntry], None] | None, trust: bool | None, walking: bool
    ) -> Steps[Engine]:
        yield Step("Preparing the rules", 0)
        if trust is None:
            trust = may_run_receivers(self.world, self.report)
        program, journal = lower_flat(self.world), self.journal
        yield Step("Preparing the objects", 0.4)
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

    def move_in_bulk(self, as_crowd: bool = True) -> None:
        """For a run that is only watched. A bake needs each change to go through the journal."""
        view, poses = self.engine.view, self._parts.poses
        moving = view.program.changed(Effect.POSE) | view.bodies
        if as_crowd and (nodes := crowd_nodes(view, moving, self.objects, self.view_layer)):
            poses.leave_out(nodes)
            moving = moving.difference(nodes)
            objects = {node: self.objects[node] for node in nodes}
            self.crowd = Crowd(view, objects, self.view_layer, self.unit, self.journal)
        if len(moving) >= FEWEST:
            poses.batch(moving)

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
