"""What `Dress` and films can put where, for exporters that must prepare each beforehand."""

from collections.abc import Sequence

from ..logic.actions import Dress
from ..logic.effects import Effect
from ..logic.sensors import Video
from ..logic.terms import descend
from ..model import World
from ..nodes import Node, walk
from ..space.materials import Material
from ..space.shapes import MeshShape


def dresses_by_node(world: World) -> list[list[Dress]]:
    """In the order of `walk`. What can be attached elsewhere may come below any dressed node."""
    terms = (
        term for found in world.declarations if not found.muted for term in descend(found.term)
    )
    every = [term for term in terms if isinstance(term, Dress)]
    loose = world.nodes_changed(Effect.PARENT) if every else set()
    found: list[list[Dress]] = []
    for node, parent in walk(world.nodes):
        above = found[parent] if parent >= 0 else []
        reaching = [one for one in every if one.node == node.name or one in above]
        found.append(every if node.name in loose else reaching)
    return found


def replacements(own: str, dresses: Sequence[Dress]) -> list[str]:
    """The materials that can take the place of this one, in one step or in several."""
    worn = [own]
    for material in worn:  # which grows meanwhile
        fitting = (dress.material for dress in dresses if dress.replaced in ("", material))
        worn += [name for name in dict.fromkeys(fitting) if name not in worn]
    return worn[1:]


def materials_by_name(world: World) -> dict[str, Material]:
    """Those of its meshes."""
    shapes = (node.shape for node, _ in walk(world.nodes))
    meshes = {shape.mesh: None for shape in shapes if isinstance(shape, MeshShape) and shape.mesh}
    return {material.name: material for mesh in meshes for material in mesh.materials}


def has_film(node: Node) -> bool:
    return any(isinstance(found.term, Video) and not found.muted for found in node.sensors)
