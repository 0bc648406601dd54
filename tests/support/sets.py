"""Writes small ScenegraphXML sets, and reads any by the format's rules alone, for tests."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

Y_TO_Z = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
CORPUS = [
    "pavilion/pavilion_grp.xml",
    "generated/static_hierarchy.xml",
    "generated/nested/city.xml",
    "generated/animated/shot.xml",
    "generated/lod_proxies.xml",
    "generated/attributes_looks.xml",
    "manual/manual_spelling.xml",
]
CUBE = '<bounds minx="-1" maxx="1" miny="-1" maxy="1" minz="-1" maxz="1"/>'


def truth(shared, name):
    """For each frame, each instance by path."""
    files = json.loads((shared / "corpus/scenegraphxml/truth.json").read_text())["files"]
    return {int(frame): found for frame, found in files[name]["frames"].items()}


def moved(x=0, y=0, z=0):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]


def xform(numbers):
    return f'<xform value="{" ".join(map(str, numbers))}"/>'


def group(name, inside="", children="", kind=""):
    kind = kind and f' groupType="{kind}"'
    head = f'<instance name="{name}" type="group"{kind}>'
    return f"{head}{inside}<instanceList>{children}</instanceList></instance>"


def reference(name, file, inside=""):
    keys = f'name="{name}" type="reference" refFile="{file}" refType="{file[-3:].lower()}"'
    return f"<instance {keys}>{inside}</instance>"


def write_set(file, instances, frames=None):
    """`frames` has each frame's channels."""
    file.parent.mkdir(parents=True, exist_ok=True)
    data = f'<channelData startFrame="{min(frames)}" endFrame="{max(frames)}"/>' if frames else ""
    text = f'<scenegraphXML version="0.1.0">{data}\n<instanceList>\n{instances}</instanceList>'
    file.write_text(text + "</scenegraphXML>", encoding="utf-8")
    for frame, numbers in (frames or {}).items():
        entries = "".join(f'<c v="{number}"/>' for number in numbers)
        file.with_suffix(f".chan.{frame:04d}.xml").write_text(f"<channels>{entries}</channels>")
    return file


def read_set(file, frame, above="", parent=None):  # noqa: C901
    """Each instance by path, in the form of the corpus's truth."""
    root = ElementTree.parse(file).getroot()
    channels = []
    if (data := root.find("channelData")) is not None:
        at = min(max(frame, int(data.get("startFrame"))), int(data.get("endFrame")))
        name = f"{data.get('ref', file.stem)}.chan.{at:04d}.xml"
        channels = [float(c.get("v")) for c in ElementTree.parse(file.parent / name).getroot()]

    def numbers(element, count, *keys):
        if (index := element.get("channelIndex")) is not None:
            return channels[int(index) : int(index) + count]
        return [float(word) for key in keys for word in element.get(key).split()]

    def attribute(element):
        if element.get("type") == "string":
            return element.get("value")
        found = numbers(element, int(element.get("numValues", 1)), "value")
        return {"float": found[0], "floatList": found}[element.get("type")]

    def visit(holder, above, parent):
        for element in holder.findall("instanceList/instance"):
            path, world = f"{above}/{element.get('name')}", parent
            if (part := element.find("xform")) is not None:
                world = np.reshape(numbers(part, 16, "value"), (4, 4)) @ parent
            entry = found[path] = {"type": element.get("type"), "world": world.ravel().tolist()}
            entry |= {key: element.get(key) for key in ("groupType", "refType") if element.get(key)}
            if (part := element.find("bounds")) is not None:
                entry["bounds"] = numbers(part, 6, "minx", "maxx", "miny", "maxy", "minz", "maxz")
            if (part := element.find("lodData")) is not None:
                has_weight = {"weight", "channelIndex"} & set(part.attrib)
                weight = numbers(part, 1, "weight")[0] if has_weight else None
                entry["lod"] = {"tag": part.get("tag"), "weight": weight}
            if parts := element.findall("arbitraryList/attribute"):
                entry["attributes"] = {part.get("name"): attribute(part) for part in parts}
            if parts := element.findall("proxyList/proxy"):
                entry["proxies"] = {part.get("name"): near(part.get("ref")) for part in parts}
            if (part := element.find("lookFile")) is not None:
                entry["lookFile"] = near(part.get("ref"))
            if parts := element.findall("modifiers/attributeFile"):
                entry["attributeFiles"] = [p.attrib | {"ref": near(p.get("ref"))} for p in parts]
            if element.get("refFile"):
                entry["resolved"] = near(element.get("refFile"))
                if element.get("refType") == "xml":
                    found.update(read_set(entry["resolved"], frame, path, world))
            visit(element, path, world)

    def near(reference):
        return (file.parent / reference).resolve()

    found = {}
    visit(root, above, np.eye(4) if parent is None else parent)
    return found


def assert_katana_reads(file):
    """The rules by which Katana's plug-in and its Python module differ from the manual."""
    for one in (file, *file.parent.glob(f"{file.stem}.chan.*.xml")):
        assert b"<!--" not in one.read_bytes()
        assert one == file or not ElementTree.parse(one).getroot().attrib
    root = ElementTree.parse(file).getroot()
    assert (root.tag, root.get("version")) == ("scenegraphXML", "0.1.0")
    for element in root.iter("instance"):
        is_group = element.get("type") == "group"
        assert is_group == (element.find("instanceList") is not None)
        assert is_group or element.get("refType")
        assert element.find("attributeFile") is None
    for element in (*root.iter("proxyList"), *root.iter("arbitraryList")):
        assert len(element)
    for element in root.iter("xform"):
        assert element.get("channelIndex") or len(element.get("value").split(" ")) == 16


def assert_same_as_truth(file, shared, name, tolerance):
    """`file` was written from the corpus's file of that name."""
    corpus = shared / "corpus/scenegraphxml"
    home = (corpus / name).parent
    assert_katana_reads(file)
    for frame, wanted in truth(shared, name).items():
        found = read_set(file, frame)
        assert list(found) == list(wanted)
        for path, entry in wanted.items():
            got = found[path]
            assert got["type"] == entry["type"]
            assert entry["type"] != "group" or got.get("groupType") == entry.get("groupType")
            for key in ("world", "bounds"):
                close(got.get(key), entry.get(key), tolerance)
            for key in ("lod", "attributes"):
                assert got.get(key, {}).keys() == entry.get(key, {}).keys()
                for part, value in entry.get(key, {}).items():
                    close(got[key][part], value, tolerance)
            assert got.get("resolved") == _resolved(corpus, entry.get("resolved"))
            assert got.get("lookFile") == _resolved(home, entry.get("lookFile"))
            proxies = {key: _resolved(corpus, ref) for key, ref in entry.get("proxies", {}).items()}
            assert got.get("proxies", {}) == proxies
            files = [
                f | {"ref": _resolved(home, f["ref"])} for f in entry.get("attributeFiles", ())
            ]
            assert got.get("attributeFiles", []) == files


def _resolved(folder, reference):
    return reference and Path(folder, reference).resolve()


def close(found, wanted, tolerance):
    if wanted is None or isinstance(wanted, str):
        assert found == wanted
    else:
        scale = max(np.abs(wanted).max(), 1)
        np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * scale)


def blender_matrices(bpy):
    """Each instance's y-up matrix by path, as the format has it, from Blender's evaluated scene."""
    found = {}

    def path_of(obj):
        if obj is None or obj.worldcue.node.is_helper:
            return ""
        return f"{path_of(obj.parent)}/{obj.worldcue.instance.file_name or obj.name}"

    def visit(objects, above, parent):
        for obj in (obj for obj in objects if obj.worldcue.instance.version):
            world = parent @ np.array(obj.evaluated_get(depsgraph).matrix_world)
            found[above + path_of(obj)] = (Y_TO_Z.T @ world @ Y_TO_Z).T.ravel()
            if obj.instance_collection is not None:
                visit(obj.instance_collection.all_objects, above + path_of(obj), world)

    depsgraph = bpy.context.evaluated_depsgraph_get()
    visit(bpy.context.scene.objects, "", np.eye(4))
    return found


def drawn(bpy):
    """The name and the z-up world vertices of each mesh that the scene draws."""
    found = []
    for one in bpy.context.evaluated_depsgraph_get().object_instances:
        if one.object.type == "MESH" and one.show_self and len(one.object.data.vertices):
            points = np.array([vertex.co[:] for vertex in one.object.data.vertices])
            matrix = np.array(one.matrix_world)
            found.append((one.object.name, points @ matrix[:3, :3].T + matrix[:3, 3]))
    return found
