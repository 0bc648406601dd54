"""Publishes a world as VRML97, as X3D, or as one web page, which may be in a SCORM package.

A page draws glTF, and x3d/ makes the scene of the other two. In both, the JavaScript in runtime/
plays what `program` makes of the world.
"""

from dataclasses import replace
from pathlib import Path

from ...stedel.checker import check
from ...world.diagnostics import Location, OutputError, Report
from ...world.logic.screen import ReportScore, ScreenTheme
from ...world.model import World
from ...world.passes.lower import lower_flat
from ...world.passes.receivers import runnable
from ..disk.writing import Files
from ..gltf.writer import as_glb
from ..options import Options
from . import survey
from .assets import Assets, refuse_heavy_page
from .omissions import list_omissions, list_unshown_swaps
from .page import as_page
from .picture import Picture
from .scorm import as_package
from .x3d.nodes import Target, as_vrml, as_xml
from .x3d.scene import Scenery
from .x3d.script_node import script_nodes


def write(world: World, path: Path, report: Report, options: Options) -> Files:
    is_lesson = path.suffix.lower() == ".zip"
    target = Target.PAGE if is_lesson else Target(path.suffix.lower())
    flat = runnable(world, report)
    check(flat, report)
    report.raise_errors()
    if target is Target.PAGE:
        refuse_heavy_page(flat)
    list_omissions(flat, target, report)
    if is_lesson and not any(survey.terms(flat, ReportScore)):
        report.warn("no rule plays a Report, so a learning system never sees this world completed")
    headings = (theme.heading for theme in survey.terms(flat, ScreenTheme))
    title, assets = next(headings, "") or world.name or path.stem, Assets(path)
    try:
        if target is Target.PAGE:
            if options.picture is None:
                list_unshown_swaps(flat, report)
            picture = options.picture or Picture(as_glb(flat))
            program = lower_flat(flat)
            program = replace(program, hints=options.solve(program, report))
            page = as_page(program, flat, title, picture, is_lesson)
            return {path: as_package(page, title) if is_lesson else page}
        scenery = Scenery(flat, title, target, assets)
        encode = as_vrml if target is Target.VRML else as_xml
        nodes, routes = script_nodes(flat, scenery)
        text = encode(scenery.roots + nodes, scenery.routes + routes)
    except RecursionError as error:
        raise OutputError("the objects are nested too deeply", Location(str(path))) from error
    return {path: text.encode(), **assets.files}
