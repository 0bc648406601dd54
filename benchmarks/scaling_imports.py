"""Reading and importing each format at ten times the size."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import ogre_import
from costs import cost, tenfold
from playback import moving_world

from worldcue.io.formats import load_world, read_world, write_world
from worldcue.io.inputs import read_inputs
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report
from worldcue.world.model import World

BODY = (
    '<body name="b{i}"><position x="{i}"/><mass_data><mass value="1"/></mass_data>'
    '<geometry><geom type="sphere" radius="0.4"/></geometry></body>'
)
INSTANCE = (
    '<instance type="group" name="g{i}">'
    '<xform value="1 0 0 0 0 1 0 0 0 0 1 0 {i} 0 0 1"/></instance>'
)
SCENE = "<scenegraphXML><instanceList>{}</instanceList></scenegraphXML>"


def each(count, line):
    return "\n".join(line.format(i=i) for i in range(count))


TEXTS = {
    "a.stedel": lambda n: moving_world(n // 2, detectors=True),
    "a.model.xml": lambda n: f"<model>{each(n, BODY)}</model>",
    "a.material": lambda n: each(
        n, "material m{i} {{ technique {{ pass {{\ndiffuse 1 0 0\n}} }} }}"
    ),
    "a.xml": lambda n: SCENE.format(each(n, INSTANCE)),
    "a.path": lambda n: each(10 * n, "{i} {i} 0 0 0 0 0 1"),
    "a.input": lambda n: each(10 * n, "{i} avatar {i} 1.6 0 90 0"),
}


IMPORTS = {
    "a.stedel": "import_stedel",
    "a.model.xml": "import_model",
    "a.mesh": "import_ogre",
    "a.xml": "import_scenegraph",
}


def write_inputs(folder, count):
    for name, text in TEXTS.items():
        (folder / name).write_text(text(count))
    ogre_import.write_mesh(ogre_import.terrain(count // 100, 1000), folder / "a.mesh")
    ogre_import.write_mesh(ogre_import.terrain(count // 100, 100), folder / "b.mesh")
    for source, target in (("a.model.xml", "a.model"), ("b.mesh", "xml/a.mesh.xml")):
        world = read_world(folder / source, Report(), Options())
        write_world(world, folder / target, Report(), Options())


def costs(count):
    found = {}
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, count)
        (folder / "apart").mkdir()
        (folder / "a.material").rename(folder / "apart/a.material")  # or each mesh would read it
        for file in (
            "a.stedel",
            "a.model.xml",
            "a.model",
            "a.mesh",
            "xml/a.mesh.xml",
            "apart/a.material",
            "a.xml",
            "a.path",
        ):
            path = folder / file
            found[f"reading {path.name[1:]}"] = cost(
                lambda path=path: load_world(path, Report(), Options())
            )
        found["reading an input file"] = cost(
            lambda: read_inputs(folder / "a.input", World(), Report())
        )
        for file, operator in IMPORTS.items():
            found[f"importing {file[1:]}"] = cost(
                partial(getattr(bpy.ops.worldcue, operator), filepath=str(folder / file)),
                prepare=partial(bpy.ops.wm.read_homefile, use_empty=True),
            )
    return found


def measure():
    return tenfold(costs, 1000)
