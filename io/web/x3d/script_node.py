"""The Script node that plays a .wrl or an .x3d, and the nodes that only such a file needs."""

import base64

from ....world.logic.expressions import Changeable
from ....world.logic.rules import Rule
from ....world.logic.triggers import Key
from ....world.model import World
from ....world.passes.lower import lower_flat
from .. import survey
from ..bundles import bundle
from ..program import as_json, serialise
from .nodes import Element, Route, ScriptField, Target
from .scene import Scenery, Wire

_START = """\
const data = {data};
{runtime}
let hear = () => {{}};
function initialize() {{
  hear = runtime.start(data, nodes, {{ SFVec3f, SFColor, SFRotation, MFNode, MFString }});
}}
"""


def script_nodes(world: World, scenery: Scenery) -> tuple[list[Element], list[Route]]:
    """None for a world without rules or shown variables, which any browser shows as it is."""
    shows_values = any(variable.shown for variable in survey.terms(world, Changeable))
    if not (shows_values or any(survey.terms(world, Rule))):
        return [], []
    nodes, routes = [Element("TimeSensor", "Clock", loop=True)], list[Route]()
    if scenery.target is Target.X3D and any(survey.terms(world, Key)):
        nodes.append(Element("KeySensor", "Keys"))
        scenery.wires.append(Wire("Keys", "keyPress", "SFString", "key"))
        scenery.wires.append(Wire("Keys", "actionKeyPress", "SFInt32", "actionKey"))
    routes += _add_caption(scenery)
    script = Element("Script", "Worldcue", directOutput=True, mustEvaluate=True)
    script.interface = [ScriptField("initializeOnly", "MFNode", "nodes", [*scenery.named.values()])]
    program, surfaces = serialise(lower_flat(world), lambda _: False)
    data = {"program": program, "surfaces": base64.b64encode(surfaces).decode()}
    data_text = as_json(data | {"staging": scenery.staging(), "names": list(scenery.named)})
    script.source = _START.format(data=data_text, runtime=bundle("x3d.js").decode())
    for number, wire in enumerate(scenery.wires):
        name = f"on{number}"
        script.interface.append(ScriptField("inputOnly", wire.type, name))
        script.source += f"function {name}(value) {{ hear({number}, value); }}\n"
        routes.append(Route(wire.node, wire.field, script.name, name))
    return [*nodes, script], routes


def _add_caption(scenery: Scenery) -> list[Route]:
    """Text that stays before the visitor's eye, for messages, variables and errors."""
    style = Element("FontStyle", family=["SANS"], justify=["MIDDLE", "END"], size=0.009)
    text = scenery.named["Caption"] = Element("Text", "Caption", fontStyle=style, maxExtent=0.22)
    glow = Element("Material", diffuseColor=(0, 0, 0), emissiveColor=(1, 1, 1))
    shape = Element("Shape", appearance=Element("Appearance", material=glow), geometry=text)
    ahead = Element("Transform", translation=(0, -0.06, -0.2), children=[shape])
    head = Element("Transform", "Head", children=[ahead])
    scenery.carried.append(Element("Collision", enabled=False, children=[head]))
    return [
        Route("Tracker", "position_changed", "Head", "set_translation"),
        Route("Tracker", "orientation_changed", "Head", "set_rotation"),
    ]
