"""Importing 20,000 ScenegraphXML instances: groups of a hundred references to one Alembic file."""

import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

COUNT, GROUP = 20_000, 100
CURRENT = 3


def matrix(number):
    """A turn about y and a place on a grid, for row vectors."""
    cosine, sine = math.cos(number), math.sin(number)
    x, z = number % 150 * 3.1, number // 150 * 3.1
    return ((cosine, 0, -sine, 0), (0, 1, 0, 0), (sine, 0, cosine, 0), (x, 0, z, 1))


def write_set(folder, count):
    """The same hierarchy as ScenegraphXML and as USD, each with its one cube in another file."""
    xml, usd = [], []
    bounds = '<bounds minx="-1" maxx="1" miny="-1" maxy="1" minz="-1" maxz="1"/>'
    for first in range(0, count, GROUP):
        xml.append(f'<instance name="row{first}" type="group"><instanceList>')
        usd.append(f'def Xform "row{first}" {{')
        for number in range(first + 1, first + GROUP):
            numbers = " ".join(str(n) for row in matrix(number) for n in row)
            xml.append(
                f'<instance name="crate{number}" type="reference" refType="abc" '
                f'refFile="cube.abc">{bounds}<xform value="{numbers}"/></instance>'
            )
            usd.append(
                f'def Xform "crate{number}" (instanceable = true\nreferences = @cube.usdc@) {{\n'
                f"matrix4d xformOp:transform = {matrix(number)}\n"
                'uniform token[] xformOpOrder = ["xformOp:transform"]\n}'
            )
        xml.append("</instanceList></instance>")
        usd.append("}")
    files = Path(folder, f"{count}.xml"), Path(folder, f"{count}.usda")
    instances = "\n".join(xml)
    files[0].write_text(f"<scenegraphXML><instanceList>{instances}</instanceList></scenegraphXML>")
    files[1].write_text("\n".join(['#usda 1.0\n(upAxis = "Y"\nmetersPerUnit = 1)', *usd, ""]))
    return files


def import_seconds(operator, file, count):
    bpy.ops.wm.read_homefile(use_empty=True)
    start = time.perf_counter()
    operator(filepath=str(file))
    depsgraph = bpy.context.evaluated_depsgraph_get()
    seconds = time.perf_counter() - start
    cubes = sum(found.object.type == "MESH" for found in depsgraph.object_instances)
    assert cubes == count - count // GROUP, f"{file.name} gave {cubes} cubes"
    return seconds


def measure():
    """Rows of the work, the peer, our seconds and the peer's. The add-on must be registered."""
    ours, usd = bpy.ops.worldcue.import_scenegraph, bpy.ops.wm.usd_import
    with TemporaryDirectory() as folder:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.mesh.primitive_cube_add()
        bpy.ops.wm.alembic_export(filepath=str(Path(folder, "cube.abc")), start=1, end=1)
        bpy.ops.wm.usd_export(filepath=str(Path(folder, "cube.usdc")), root_prim_path="/root")
        (xml, usda), (tenth, _) = write_set(folder, COUNT), write_set(folder, COUNT // 10)
        imports = ((ours, xml, COUNT), (usd, usda, COUNT), (ours, tenth, COUNT // 10))
        runs = [[import_seconds(*each) for each in imports] for _ in range(CURRENT)]
    bpy.ops.wm.read_homefile(use_empty=True)
    large, peer, small = map(min, zip(*runs, strict=True))
    work = f"importing {COUNT:,} ScenegraphXML instances"
    return [(work, "Blender's USD importer", large, peer), (work, "a tenth of them", large, small)]
