"""Publishes a world as VRML97, as X3D, or as one web page.

A page draws glTF, and x3d/ makes the scene of the other two. In both, the JavaScript in runtime/
plays what `program` makes of the world.
"""

from pathlib import Path

from ...stedel.checker import check
from ...world.diagnostics import Location, OutputError, Report
from ...world.model import World
from ...world.passes.receivers import runnable
from ..disk.writing import Files
from ..gltf.writer import as_glb
from ..options import Options
from .assets import Assets
from .omissions import list_omissions
from .page import as_page
from .picture import Picture
from .x3d.nodes import Target, as_vrml, as_xml
from .x3d.scene import Scenery
from .x3d.script_node import script_nodes


def write(world: World, path: Path, report: Report, options: Options) -> Files:
    target = Target(path.suffix.lower())
    flat = runnable(world, report)
    check(flat, report)
    report.raise_errors()
    list_omissions(flat, target, report)
    title, assets = world.name or path.stem, Assets(path)
    try:
        if target is Target.PAGE:
            picture = options.picture or Picture(as_glb(flat))
            options.progress(0.3)
            return {path: as_page(flat, title, picture)}
        scenery = Scenery(flat, title, target, assets)
        options.progress(0.3)
        encode = as_vrml if target is Target.VRML else as_xml
        nodes, routes = script_nodes(flat, scenery)
        text = encode(scenery.roots + nodes, scenery.routes + routes)
    except RecursionError as error:
        raise OutputError("the objects are nested too deeply", Location(str(path))) from error
    return {path: text.encode(), **assets.files}
