"""Force fields and particle emitters as Blender's own, and back."""

import bpy
from bpy.types import Context, Object, ParticleSettings, Scene

from ...world.diagnostics import Location, Report
from ...world.space.shapes import Emitter, FieldKind, ForceField
from ..blender.floats import shortest, tidy


def _frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


class FieldMaker:
    """Only an operator can give an object field settings, so later fields copy the first."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._blank: Object | None = None

    def build(self, field: ForceField, name: str) -> Object:
        scene = self._context.scene
        assert scene is not None
        if self._blank is None:
            self._blank = bpy.data.objects.new("Worldcue Field", None)
            with self._context.temp_override(object=self._blank, active_object=self._blank):
                bpy.ops.object.forcefield_toggle()
        obj = self._blank.copy()
        obj.name = name
        settings = obj.field
        assert settings is not None
        settings.type = "WIND" if field.kind is FieldKind.WIND else "FORCE"
        settings.shape, settings.flow = "POINT", 0.0
        # Blender's rigid bodies feel a field's strength divided by the frame rate.
        settings.strength = field.strength * scene.render.fps
        settings.falloff_power = field.falloff
        if field.radius is not None:
            settings.use_max_distance, settings.distance_max = True, field.radius
        return obj

    def close(self) -> None:
        if self._blank is not None:
            bpy.data.objects.remove(self._blank)


def read_field(obj: Object, scene: Scene, report: Report) -> ForceField | None:
    settings = obj.field
    if settings is None or settings.type == "NONE":
        return None
    where = Location(obj.name)
    if settings.type not in ("WIND", "FORCE"):
        kind = settings.type.lower()
        report.warn(f"this {kind} field is left out: only Force and Wind are supported", where)
        return None
    fades = settings.falloff_power or settings.use_max_distance
    plain = settings.shape == "POINT" and settings.falloff_type == "SPHERE"
    if settings.flow or settings.noise or (not plain and (fades or settings.type == "FORCE")):
        report.warn("this field acts from a point here, without flow or noise", where)
    rate = scene.render.fps
    return ForceField(
        FieldKind.WIND if settings.type == "WIND" else FieldKind.RADIAL,
        shortest(settings.strength / rate, lambda newtons: newtons * rate),
        tidy(settings.distance_max) if settings.use_max_distance else None,
        tidy(settings.falloff_power),
    )


def build_emitter(emitter: Emitter, scene: Scene, name: str) -> Object:
    """A single vertex with a particle system."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(1)
    obj = bpy.data.objects.new(name, mesh)
    obj.modifiers.new("Particles", "PARTICLE_SYSTEM")
    settings, rate = obj.particle_systems[0].settings, _frame_rate(scene)
    assert settings is not None
    settings.name = name
    settings.emit_from, settings.count = "VERT", emitter.count
    settings.frame_start = scene.frame_start
    settings.frame_end = scene.frame_start + emitter.seconds * rate
    settings.lifetime = emitter.lifetime * rate
    settings.timestep = 1 / rate
    settings.normal_factor, settings.factor_random = 0.0, emitter.scatter
    settings.object_align_factor = (0.0, 0.0, emitter.speed)
    settings.particle_size = settings.display_size = emitter.size
    return obj


def read_emitters(obj: Object, scene: Scene) -> list[Emitter]:
    systems = (system.settings for system in obj.particle_systems)
    return [_emitter(found, scene) for found in systems if found and found.type == "EMITTER"]


def _emitter(settings: ParticleSettings, scene: Scene) -> Emitter:
    rate = _frame_rate(scene)
    return Emitter(
        count=settings.count,
        seconds=round((settings.frame_end - settings.frame_start) / rate, 5),
        lifetime=round(settings.lifetime / rate, 5),
        speed=tidy(settings.object_align_factor[2] + settings.normal_factor),
        scatter=tidy(settings.factor_random),
        size=tidy(settings.particle_size),
    )
