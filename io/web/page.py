"""One web page that holds the scene, the runtime and the libraries."""

import base64
import gzip
import html
from pathlib import Path
from string import Template

from ...world.diagnostics import OutputError
from ...world.logic.sensors import TouchSensor
from ...world.logic.triggers import Key
from ...world.model import World
from . import survey
from .entrance import Navigation
from .linking import link
from .program import Json, as_json, world_data
from .x3d.nodes import Element, as_xml, plain_text
from .x3d.scene import Scenery

# tools/libraries.py fills this folder when the zips or the wheel are built.
LIBRARIES = Path(__file__).with_name("libraries")

_HELP = {
    Navigation.WALK: "Drag, or use W A S D, to walk. Ctrl-drag or two fingers to look.",
    Navigation.EXAMINE: "Drag to look around. Scroll or pinch to zoom.",
}
_OWN_NOTICE = """\
Worldcue's runtime, which is in this page as source code, is free software under the GNU General
Public License, version 3 or later: https://www.gnu.org/licenses/gpl-3.0.html
The world that it plays belongs to whoever made it.
"""


def as_page(world: World, title: str, scenery: Scenery) -> bytes:
    has_bodies = bool(survey.bodies(world))
    clock = Element("TimeSensor", "Clock", loop=True)
    data: Json = {
        "world": world_data(world, has_bodies),
        "staging": scenery.staging(),
        "scene": as_xml([*scenery.roots, clock], []),
    }
    notices = [_OWN_NOTICE, f"X_ITE\n\n{library('x_ite.LICENSE.md')}"]
    if has_bodies:
        packed = gzip.compress(library("rapier.mjs").encode(), 6, mtime=0)
        data["rapier"] = base64.b64encode(packed).decode()
        notices.append(f"Rapier, by Dimforge\n\n{library('rapier.LICENSE')}")
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=_text(title),
        help=_text(_help(world, scenery.entrance.navigation)),
        notices=_text("\n\n".join(notices)),
        data=as_json(data),
        x_ite=library("x_ite.min.js"),
        runtime=link("hosts/page/page.js"),
    ).encode()


def library(name: str) -> str:
    try:
        return (LIBRARIES / name).read_text(encoding="utf-8")
    except OSError as error:
        raise OutputError(
            f"a web page needs {name}, which this copy of Worldcue lacks; in Worldcue's checkout, "
            "run `python tools/libraries.py`, and then install from there again if you had"
        ) from error


def _help(world: World, navigation: Navigation) -> str:
    keys = dict.fromkeys(event.key.upper() for event in survey.terms(world, Key))
    parts = [_HELP[navigation]]
    parts += ["Click or tap things."] * any(survey.terms(world, TouchSensor))
    parts += [f"Keys: {', '.join(keys)}."] * bool(keys)
    return " ".join(parts)


def _text(text: str) -> str:
    return html.escape(plain_text(text))
