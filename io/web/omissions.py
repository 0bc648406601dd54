"""Everything that a published world lacks, or does otherwise than in Play, by name."""

from collections.abc import Iterator

from ...world.diagnostics import Report
from ...world.logic import actions as act
from ...world.logic import characters, hands, screen
from ...world.logic.expressions import Changeable, Held, Variable
from ...world.logic.goals import Hint
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.sensors import DragSensor, Sound, TouchSensor, Video
from ...world.logic.terms import Term, descend
from ...world.logic.triggers import Key, KeyUp, Shutdown
from ...world.model import World
from ...world.nodes import Node, Role, walk
from ...world.passes.outfits import materials_by_name
from ...world.space.materials import Material, TextureUse, Wrap
from ...world.space.shapes import Emitter, Light, MeshShape
from ..scenegraph.kept import STAND_IN
from . import survey
from .assets import image_bytes, media_type
from .theme import LEAST_CONTRAST, contrast
from .x3d.nodes import Target

MAX_LIGHTS = 7  # browsers give a shape eight, and the sky takes one
MAX_PAGE_LIGHTS = 32  # as runtime/hosts/page/scenery/lamps.js has it
_ON_A_PAGE = (TextureUse.COLOR, TextureUse.NORMAL, TextureUse.GLOW)
_LOST_IN_X3D = (
    (screen.ScreenPart, "the {term.noun} '{name}' is not shown"),
    (screen.ScreenTheme, "the theme's colours and logo are not shown"),
    (screen.PageSettings, "no visit is resumed and no host page is answered"),
    (screen.Ask | screen.AskText, "Ask shows no question, and so never finishes,"),
    (screen.Write, "Write does not change '{term.node}'"),
    (Hint, "Hint has no hint to give"),
    (screen.ReportScore, "Report gives its result to nobody"),
    (DragSensor, "the drag sensor '{name}' cannot be dragged"),
    (Video, "the film '{name}' shows no picture"),
    (act.Dress, "Dress does not change '{term.node}'"),
    (characters.Spawn, "the copies of '{term.node}' are not shown"),
    (characters.Chase, "'{term.node}' chases through walls, at one height,"),
    (hands.Carry, "there is no bar from which to choose '{term.node}'"),
    (KeyUp | Held, "the key {term.key} is never let go"),
)


def list_omissions(world: World, target: Target, report: Report) -> None:
    """Of a flat world."""
    list_undrawn(world, target, report)
    for found, _ in survey.declarations(world):
        for message in () if found.muted else _of_logic(found, world, target):
            report.warn(message, found.note.where)


def list_undrawn(world: World, target: Target, report: Report) -> None:
    """Of its nodes and their materials."""
    lights, most_lights = 0, MAX_PAGE_LIGHTS if target is Target.PAGE else MAX_LIGHTS
    materials: dict[Material, None] = {}
    for node, _ in walk(world.nodes):
        name = f"'{node.name}'" if node.name else "an unnamed node"
        for message in _of_node(node, name, target):
            report.warn(message, node.note.where)
        if isinstance(node.shape, Light) and (lights := lights + 1) > most_lights:
            message = f"the light {name} may stay dark: browsers show {most_lights} at a time"
            report.warn(message, node.note.where)
        mesh = node.shape.mesh if isinstance(node.shape, MeshShape) else None
        if mesh is not None and node.role is not Role.COLLIDER:
            materials |= dict.fromkeys(mesh.materials)
    for material in materials:
        for message in _of_material(material, target):
            report.warn(f"the material '{material.name}': {message}")


def list_unshown_swaps(world: World, report: Report) -> None:
    """Of a page that is made without Blender, which has the text objects and most materials."""
    materials = materials_by_name(world)
    for found, _ in survey.declarations(world):
        for term in () if found.muted else descend(found.term):
            if isinstance(term, screen.Write):
                message = f"Write does not change '{term.node}'; publish it from Blender instead"
                report.warn(message, found.note.where)
            elif isinstance(term, act.Dress) and term.material not in materials:
                message = f"Dress does not change '{term.node}': no mesh has '{term.material}'"
                report.warn(message, found.note.where)


def _of_node(node: Node, name: str, target: Target) -> Iterator[str]:
    if node.body and node.body.mass is not None and target is not Target.PAGE:
        yield f"the body {name} does not fall or get pushed in a {target} file; publish .html"
    if STAND_IN in node.foreign:
        yield "Alembic geometry is published as boxes; publish it from Blender instead"
    match node.shape:
        case Emitter():
            yield f"the particles of {name} are not published"
        case MeshShape(None, file):
            yield f"the mesh {file} of {name} is missing, so it is not published"
        case MeshShape(mesh) if mesh and (mesh.skeleton or mesh.pose_animations):
            yield f"{name} is published at rest, without its skeleton or shape key animation"


def _of_material(material: Material, target: Target) -> Iterator[str]:
    for texture in material.textures:
        if target is not Target.PAGE and texture is not material.texture(TextureUse.COLOR):
            yield f"the texture {texture.name} is not published, only a first colour texture is"
        elif texture is not material.texture(texture.use) or texture.use not in _ON_A_PAGE:
            yield f"the texture {texture.name} is not published, only colour, normal and glow are"
        elif media_type(texture) is None:
            yield f"the texture {texture.name} is missing, or is no PNG, JPEG, GIF, WebP or BMP"
        elif texture.wrap is Wrap.CLIP or (texture.wrap is Wrap.MIRROR and target is Target.VRML):
            instead = Wrap.EXTEND if texture.wrap is Wrap.CLIP else Wrap.REPEAT
            yield f"the texture {texture.name} is set to {instead}, not to {texture.wrap}"
    if material.cutoff and target is not Target.PAGE:
        yield "its alpha is blended, not clipped"


def _of_logic(found: Declaration, world: World, target: Target) -> Iterator[str]:
    for term in descend(found.term):
        if target is Target.PAGE:
            yield from _of_screen(term, world)
        elif loss := _only_on_a_page(term, found.name):
            yield f"{loss} in a {target} file; publish .html"
        match term:
            case Receiver(url):
                yield f"the receiver {url} is not published: only stedel: receivers run on the web"
            case Shutdown():
                yield "Shutdown never happens in a published world"
            case Key(key) if target is Target.VRML:
                yield f"Key {key} never happens, since VRML97 has no keys; publish .x3d or .html"
            case Sound(file, volume) if file:
                resource = world.resources.get(file)
                if media_type(resource.file if resource else None) is None:
                    lack = "is not shown" if isinstance(term, Video) else "is silent"
                    yield f"the {term.noun} '{found.name}' {lack}: {file} is missing or unplayable"
                elif volume > 1 and target is not Target.PAGE:
                    yield f"the sound '{found.name}' plays at volume 1, the standard's highest"
            case act.Animate(node, clip):
                sampled = resource.world if (resource := world.resources.get(clip)) else None
                if sampled is None or all(player.name != node for player in sampled.nodes):
                    yield f"the Blender Action '{clip}' takes its time, but does not move '{node}'"


def _of_screen(term: Term, world: World) -> Iterator[str]:
    if (file := survey.image_of(term)) and not image_bytes(world.resources.get(file)):
        yield f"the image {file} is missing, or is no PNG, JPEG, GIF, WebP or BMP"
    if isinstance(term, screen.ScreenTheme) and contrast(term.ink, term.paper) < LEAST_CONTRAST:
        yield "the theme's text is hard to read on its background"


def _only_on_a_page(term: Term, name: str) -> str:
    """What becomes of it in X3D and VRML97."""
    match term:
        case TouchSensor(highlight=True):
            return f"the touch sensor '{name}' has no highlight"
        case act.View(other=other) if other:
            return f"View cannot be orbited round '{other}'"
        case act.Animate(clip=clip, blend=blend) if blend:
            return f"the Blender Action '{clip}' does not blend in"
        case hands.Drop(node=node, other=""):
            return f"'{node}' is dropped at the visitor's feet"
        case Changeable(saved=True):
            return f"the variable '{name}' is not saved"
        case Variable(full=full) if full is not None:
            return f"the variable '{name}' has no bar"
    words = next((words for kinds, words in _LOST_IN_X3D if isinstance(term, kinds)), "")
    return words.format(term=term, name=name)
