"""Writes a world as one .glb, whose rules are a KHR_interactivity graph that other engines play.

choice/ picks the rules that can be carried, logic/ turns them into a graph/, and scenery/ readies
the glTF that a page would draw.
"""

from pathlib import Path

from ...stedel.checker import check
from ...world.diagnostics import OutputError, Report
from ...world.gc_pause import collector_paused
from ...world.model import World
from ...world.passes.lower import lower_flat
from ...world.passes.receivers import runnable
from ..disk.writing import Files
from ..gltf.compression import uncompressed
from ..gltf.editable import EditableGlb
from ..gltf.writer import as_glb
from ..options import Options
from ..web.picture import Picture
from .choice.choosing import choose
from .choice.plan import Plan
from .choice.size import refuse_large_plan, refuse_large_program
from .graph.flows import Flow
from .graph.writer import as_graph, reachable
from .logic.presence import never_seen
from .logic.stage import Stage
from .logic.tick import Ticker
from .omissions import IMAGE_TYPES, list_omissions, list_unshown
from .scenery import finishing
from .scenery.outfits import add_variants, garments
from .scenery.tree import Tree


@collector_paused()
def write(world: World, path: Path, report: Report, options: Options) -> Files:
    flat = runnable(world, report)
    check(flat, report)
    report.raise_errors()
    program = lower_flat(flat)
    refuse_large_program(program)
    try:
        picture = options.picture or Picture(as_glb(flat, IMAGE_TYPES))
        tree = Tree(EditableGlb(picture.glb), program, options.picture is not None)
        plan, reasons = choose(tree)
        refuse_large_plan(plan)
        list_omissions(flat, plan, reasons, report)
        list_unshown(flat, options.picture, report)
        _add_behaviour(tree, plan, picture)
    except RecursionError as error:
        raise OutputError("the objects or the rules are nested too deeply") from error
    return {path: uncompressed(tree.glb)}


def _add_behaviour(tree: Tree, plan: Plan, picture: Picture) -> None:
    wardrobe = list(garments(tree))
    add_variants(tree, wardrobe)
    finishing.strip(tree, list(never_seen(plan, tree, wardrobe)))
    ticker = Ticker(stage := Stage(plan, tree, wardrobe, picture.looks))
    events = ticker.events()
    start = [finishing.collapse_hidden(tree), ticker.timeline]
    if any(isinstance(statement, Flow) for statement in reachable(start)):
        events.append(Flow("event/onStart", flows={"out": start}))
    if events:
        tree.glb.add("graphs", as_graph(events), "KHR_interactivity")
    stage.animations.finish()
    finishing.name_meshes(tree)
    finishing.tidy(tree)
