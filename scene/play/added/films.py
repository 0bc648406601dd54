"""A material for each film, which shows the frame that the run is at."""

from typing import Any, NamedTuple

import bpy

from ....engine.view import RunView
from ....world.diagnostics import Report
from ....world.logic.sensors import Video
from ....world.space.meshes import Material as PlainMaterial
from ...blender.journal import Channel, Journal
from ...meshes.materials import build_material

_LONG_AGO = -1_000_000  # a frame


class _Film(NamedTuple):
    material: Any
    offset: Channel
    frames: int
    loops: bool


class Films:
    """An object shows the film that was begun last, or else the start of its first."""

    def __init__(self, view: RunView, objects: list[Any], journal: Journal, report: Report) -> None:
        self.view = view
        self._films: dict[int, _Film] = {}  # by action
        for action, entry in enumerate(view.program.actions):
            term, obj = entry.term, objects[entry.node]
            if not (isinstance(term, Video) and obj and hasattr(obj.data, "materials")):
                continue
            resource = view.program.world.resources.get(term.file)
            if not (resource and resource.file and resource.seconds):  # which has been warned of
                continue
            try:
                journal.created.append(image := bpy.data.images.load(str(resource.file)))
            except RuntimeError:
                image = None
            if image is None or image.source != "MOVIE" or not image.size[0]:
                report.warn(f"this Blender cannot show the film {resource.file.name}", entry.where)
                continue
            material: Any = build_material(PlainMaterial(f"{entry.name} Film"))
            journal.created.append(material)
            user = _add_film(material, image, is_mapped=bool(getattr(obj.data, "uv_layers", True)))
            offset = journal.channel(material.node_tree, user)
            self._films[action] = _Film(material, offset, image.frame_duration, term.loop)

    def write(self) -> dict[int, Any]:
        """Returns the material that each node with a film is to wear."""
        worn = {}
        states = {action: self.view.progress(action) for action in reversed(self._films)}
        for action, now in sorted(states.items(), key=lambda entry: entry[1].run or (-1, -1)):
            film, period = self._films[action], now.period or 1
            elapsed = now.elapsed % period if film.loops else now.elapsed
            frame = min(elapsed * film.frames // period, film.frames - 1)
            if frame != film.offset.value:
                film.offset.write(frame)
            worn[self.view.program.actions[action].node] = film.material
        return worn


def _add_film(material: Any, image: Any, is_mapped: bool) -> str:
    """Returns the path of the frame's number, from 0."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.clear()
    kinds = ("TexCoord", "TexImage", "Emission", "OutputMaterial")
    place, film, glow, output = made = [nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for column, node in enumerate(made):
        node.location.x = 300 * column
    film.name, film.image, nodes.active = "Film", image, film
    # One frame long and long over, it shows its offset whatever the scene's frame is.
    user = film.image_user
    user.frame_start, user.frame_duration, user.use_auto_refresh = _LONG_AGO, 1, True
    links.new(place.outputs["UV" if is_mapped else "Generated"], film.inputs["Vector"])
    links.new(film.outputs["Color"], glow.inputs["Color"])
    links.new(glow.outputs[0], output.inputs["Surface"])
    return f"{film.path_from_id()}.image_user.frame_offset"
