"""One web page that holds the world, what it looks like, the runtime and the libraries."""

import base64
import gzip
import hashlib
import html
from dataclasses import replace
from pathlib import Path
from string import Template

from ...world.logic.sensors import Sound, Video
from ...world.model import World
from ...world.nodes import Role
from ...world.passes.axes import change_of_axes, turn_vector
from ...world.program import Program
from ..disk.media import bytes_of
from . import survey
from .assets import image_bytes, media_type
from .bundles import bundle
from .entrance import Navigation, entrance
from .picture import Picture
from .program import Json, as_json, serialise, used_resources
from .theme import as_css
from .x3d.nodes import plain_text

_OWN_NOTICE = """\
Worldcue's runtime is free software under the GNU General Public License, version 3 or later:
https://www.gnu.org/licenses/gpl-3.0.html
Its source is the folder io/web/runtime of the Worldcue extension for Blender.
The world that it plays belongs to whoever made it.


"""


def as_page(program: Program, world: World, title: str, picture: Picture, is_lesson: bool) -> bytes:
    """Of a flat world and its program. runtime/hosts/page/loader.js unpacks the page's parts."""
    start = _entrance(world, picture)
    program = _with_looks(program, picture)
    has_physics = start["walks"] or program.probes or bool(survey.bodies(world))
    played, surfaces = serialise(program, lambda node: has_physics or node.role is Role.COLLIDER)
    sounds, sound_files = _sounds(program)
    images, image_files = _images(program)
    data: Json = {
        "world": played,
        "entrance": start,
        "fingerprint": hashlib.sha256(as_json(played).encode() + surfaces).hexdigest(),
        "isLesson": is_lesson,
        "sounds": sounds,
        "images": images,
        "picture": picture.settings,
    }
    files = {"world.json": as_json(data).encode(), "scene.glb": picture.glb, **sound_files}
    files |= {"surfaces.bin": surfaces, **image_files}
    files |= {f"picture/{name}": content for name, content in picture.files.items()}
    libraries = ["page.js.xz", *["rapier.js.xz", "rapier.wasm.xz"] * has_physics]
    parts = {name: bundle(name) for name in libraries}
    parts |= {f"{name}.gz": gzip.compress(content, 6, mtime=0) for name, content in files.items()}
    notices = map(bundle, ["page.txt", "loader.txt", *["rapier.txt"] * has_physics])
    encoded = "\n".join(map(_part, parts, parts.values()))
    return (
        Template(_source("page.html"))
        .substitute(
            style=_source("page.css"),
            colors=as_css(program.theme),
            title=_text(title),
            notices=_text(_OWN_NOTICE + b"".join(notices).decode()),
            loader=bundle("loader.js").decode(),
            size=len(encoded),
            parts=encoded,
        )
        .encode()
    )


def _with_looks(program: Program, picture: Picture) -> Program:
    names = {node: program.nodes[program.originals.get(node, node)].name for node in program.looks}
    looks = {node: picture.looks.get(names[node], look) for node, look in program.looks.items()}
    return replace(program, looks=looks)


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _entrance(world: World, picture: Picture) -> Json:
    walks = {"AUTO": None, "WALK": True}.get(picture.settings.get("mode", "AUTO"), False)
    start = entrance(world, picture.settings.get("camera", ""), walks)
    to_z = change_of_axes("y", "z")
    return {
        "home": {"eye": turn_vector(start.eye, to_z), "yaw": start.yaw, "pitch": start.pitch},
        "walks": start.navigation is Navigation.WALK,
        "camera": start.camera,
        "angle": start.angle,
        "middle": turn_vector(start.middle, to_z),
        "needsFloor": start.needs_floor,
    }


def _sounds(program: Program) -> tuple[list[Json], dict[str, bytes]]:
    """The sounds and films that can be played, and their files, each once."""
    sounds, names = [], dict[bytes, str]()
    for number, entry in enumerate(program.actions):
        if isinstance(term := entry.term, Sound):
            resource = program.world.resources.get(term.file)
            if resource and media_type(resource.file):
                file = names.setdefault(bytes_of(resource.file), f"sounds/{len(names)}")
                sound = {"name": entry.name, "file": file, "action": number, "node": entry.node}
                sound |= {"volume": term.volume, "reach": term.reach, "loop": term.loop}
                sounds.append(sound | {"isFilm": isinstance(term, Video)})
    return sounds, {name: content for content, name in names.items()}


def _images(program: Program) -> tuple[dict[int, str], dict[str, bytes]]:
    """By resource number, the screen's images that browsers show; and their files, each once."""
    shown = {file for term in program.terms() if (file := survey.image_of(term))}
    images, names = {}, dict[bytes, str]()
    for number, key in enumerate(used_resources(program)):
        if key in shown and (content := image_bytes(program.world.resources[key])):
            images[number] = names.setdefault(content, f"images/{len(names)}")
    return images, {name: content for content, name in names.items()}


def _part(name: str, content: bytes) -> str:
    text = base64.b64encode(content).decode()
    return f'<script type="application/octet-stream" data-file="{_text(name)}">{text}</script>'


def _text(text: str) -> str:
    return html.escape(plain_text(text))
