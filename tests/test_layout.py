"""The import rules between the layers, held by reading the source."""

import ast
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
RUNTIME = ROOT / "io" / "web" / "runtime"
NOT_SOURCE = {"benchmarks", "build", "dist", "docs", "samples", "tests", "tools", "wheels"}

CORE = {"world", "stedel", "io", "physics", "engine", "solver"}
# The layers that each may import, besides itself. Modules in the root may import every layer.
LAYERS = {
    "world": set(),
    "stedel": {"world"},
    "io": {"world", "stedel"},
    "physics": {"world"},
    "engine": {"world", "physics"},
    "solver": CORE - {"solver"},
    "scene": CORE,
    "operators": CORE | {"scene"},
    "panels": CORE | {"scene", "operators"},
}
# Inside a folder, a part may import only those before it. Parts that share a word may not import
# each other. A part is a sub-package or a module.
PARTS = {
    "world": "diagnostics+gc_pause+steps space logic nodes paths+inputs+avatar+hints model program passes",
    "engine": "state+limits+trace space stage actions+sensing logic+scripts view engine",
    "io": "disk options+limits inputs osg resources gltf+ogre+scenegraph deeptown stedel web interactive formats",
    "solver": "limits+relevance+subjects counters+trial likeness+deeds+bounds ways walking+loops search untimed+replay inquiry hazards reaching+stranding solving+wording kept+hints findings+publishing",
    "scene": "blender stored meshes bake looks logic objects scenegraph exchange publishing editing play solving",
}
# Each of these is inside a function or for type checkers alone, and a comment there says why.
AGAINST_THE_ORDER = {
    ("scene/stored/callbacks.py", "editing"),
    ("io/stedel/reader.py", "formats"),
    ("io/resources.py", "stedel"),
    ("io/options.py", "web"),
}
MOST_MODULES = 25
# A page has no panel, Python receiver or trace file, and its shapes come fitted.
ONLY_IN_PYTHON = {
    "logic/explaining",
    "scripts/host",
    "scripts/receiver",
    "trace",
    "physics/fitting",
    "physics/probing",
}
# What Python has from world/, from numpy and from its build of Rapier.
ONLY_IN_JAVASCRIPT = {
    *("events", "program", "space/matrices", "space/surface_joints", "space/vectors"),
    *("physics/convex", "physics/forms"),
}
IN_BLENDER = {"scene", "operators", "panels", "root"}
BLENDER_MODULES = {
    *("addon_utils", "aud", "bl_math", "bl_ui", "blf", "bmesh", "bpy", "bpy_extras"),
    *("gpu", "gpu_extras", "idprop", "imbuf", "mathutils", "rna_prop_ui"),
}
STANDARD = {*sys.stdlib_module_names, "_typeshed"}  # the second is for type checkers alone
# Who may import each library. The zip holds no other, so no other may be imported.
LIBRARIES = {
    "numpy": {*LAYERS, "root"},
    "rapier3d": {"physics"},
    "charset_normalizer": {"io"},  # Blender brings it, as it does numpy
    **dict.fromkeys(("ebmlite", "lark", "lxml"), (LAYERS.keys() - {"world"}) | {"root"}),
    **dict.fromkeys(BLENDER_MODULES, IN_BLENDER),
}


def source_files():
    yield from ROOT.glob("*.py")
    for folder in ROOT.iterdir():
        is_source = folder.name.isidentifier() and folder.name not in {*NOT_SOURCE, "node_modules"}
        if is_source and not (folder / "pyvenv.cfg").exists():
            yield from folder.rglob("*.py")


def imports(source):
    """Each import as (line, leading dots, name), in functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                yield from ((node.lineno, 0, alias.name) for alias in names)
            case ast.ImportFrom(module=None, names=names):
                yield from ((node.lineno, node.level, alias.name) for alias in names)
            case ast.ImportFrom(module=module):
                yield node.lineno, node.level, module
            case ast.Call(
                func=ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(str(name)), *_],
            ):
                yield node.lineno, len(name) - len(name.lstrip(".")), name.lstrip(".")


def fault(package, dots, name):
    """What is wrong with an import made in `package`, a tuple of folder names, if anything."""
    layer = package[0] if package else "root"
    first = name.partition(".")[0]
    if dots > len(package) + 1:
        return "leaves the package"
    if dots:
        target = (*package[: len(package) + 1 - dots], first)[0]
        allowed = layer in ("root", target) or target in LAYERS.get(layer, ())
        return None if allowed else f"{layer} may not import {target}"
    if first in ("worldcue", "bl_ext"):
        return "must be relative: in Blender the package has another name"
    if first in LIBRARIES:
        return None if layer in LIBRARIES[first] else f"{layer} may not import {first}"
    return None if first in STANDARD else f"{first} is not in the zip"


def faults(path, source):
    return [
        f"{path.as_posix()}:{line}: {found}"
        for line, dots, name in imports(source)
        if (found := fault(path.parent.parts, dots, name))
    ]


def test_every_folder_of_source_is_a_known_layer():
    folders = {path.relative_to(ROOT).parts[0] for path in source_files() if path.parent != ROOT}
    assert folders == LAYERS.keys()


def test_the_source_keeps_the_import_rules():
    found = [faults(path.relative_to(ROOT), path.read_bytes()) for path in source_files()]
    assert [line for lines in found for line in lines] == []


def imports_against_the_order(path, source):
    layer, part = path.parts[0], Path(path.parts[1]).stem
    ranks = {name: n for n, word in enumerate(PARTS[layer].split()) for name in word.split("+")}
    for _, dots, name in imports(source):
        target = (*path.parent.parts[: len(path.parts) - dots], *name.split("."))
        if dots and target[0] == layer and target[1] != part and ranks[target[1]] >= ranks[part]:
            yield path.as_posix(), target[1]


def test_imports_inside_a_folder_run_one_way():
    paths = [path.relative_to(ROOT) for path in source_files()]
    inner = [path for path in paths if path.parts[0] in PARTS and path.parts[1] != "__init__.py"]
    found = {
        f for path in inner for f in imports_against_the_order(path, (ROOT / path).read_bytes())
    }
    assert found == AGAINST_THE_ORDER


def test_both_engines_have_the_same_modules():
    def modules(folder, suffix):
        found = {path.relative_to(folder).with_suffix("") for path in folder.rglob(f"*{suffix}")}
        return {path.as_posix() for path in found if path.name != "__init__"}

    python = modules(ROOT / "engine", ".py") | {
        f"physics/{m}" for m in modules(ROOT / "physics", ".py")
    }
    javascript = {name for name in modules(RUNTIME, ".js") if not name.startswith("hosts/")}
    assert (python - javascript, javascript - python) == (ONLY_IN_PYTHON, ONLY_IN_JAVASCRIPT)


def test_no_folder_holds_too_many_modules():
    modules = [*source_files(), *RUNTIME.rglob("*.js"), *ROOT.glob("tests/**/*.py")]
    counts = Counter(path.parent for path in modules if path.name != "__init__.py")
    assert {folder: count for folder, count in counts.items() if count > MOST_MODULES} == {}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("world/a.py", "from ..io import files", "world may not import io"),
        ("world/a.py", "from .. import engine", "world may not import engine"),
        ("io/ogre/a.py", "from ...engine.tick import step", "io may not import engine"),
        ("io/__init__.py", "from ..scene import stored", "io may not import scene"),
        ("engine/a.py", "from ..stedel import parse", "engine may not import stedel"),
        ("scene/a.py", "from ..panels import rules", "scene may not import panels"),
        ("operators/a.py", "from ..cli import main", "operators may not import cli"),
        ("engine/a.py", "def f():\n  import rapier3d", "engine may not import rapier3d"),
        ("scene/a.py", "import os, rapier3d as r", "scene may not import rapier3d"),
        ("io/a.py", "if TYPE_CHECKING:\n  import bpy.types", "io may not import bpy"),
        ("physics/a.py", "from mathutils import Vector", "physics may not import mathutils"),
        ("world/a.py", "importlib.import_module('bpy')", "world may not import bpy"),
        ("world/a.py", "import_module('..io', __package__)", "world may not import io"),
        ("cli.py", "from worldcue.io import files", "must be relative"),
        ("scene/a.py", "import worldcue", "must be relative"),
        ("io/a.py", "import scipy", "scipy is not in the zip"),
        ("io/a.py", "from ... import other", "leaves the package"),
    ],
)
def test_a_forbidden_import_is_found(path, source, expected):
    [found] = faults(Path(path), source)
    assert found.startswith(f"{path}:{len(source.splitlines())}: {expected}")


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("world/a.py", "import io, numpy.typing\nfrom . import nodes"),
        ("io/ogre/a.py", "from ..files import read\nfrom ...world import meshes"),
        ("physics/a.py", "import rapier3d"),
        ("panels/a.py", "import bpy\nfrom ..operators import play"),
        ("cli.py", "import bpy\nfrom .scene import stored\nfrom . import api"),
    ],
)
def test_an_allowed_import_passes(path, source):
    assert faults(Path(path), source) == []
