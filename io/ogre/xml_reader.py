"""Reads a `.mesh.xml`."""

from pathlib import Path

import numpy as np

from ...world.diagnostics import Report
from ...world.space.meshes import Floats, Indices, Weights
from ..disk.text import parse_number
from ..disk.xml import Element, location
from . import document as doc
from .document import Geometry, MeshDocument, OgreSubmesh, OperationType, Semantic
from .xml_values import XmlFile, flag

VECTOR_TAGS = {
    Semantic.POSITION: "position",
    Semantic.NORMAL: "normal",
    Semantic.TANGENT: "tangent",
    Semantic.BINORMAL: "binormal",
}
COLOR_TAGS = {Semantic.COLOR: "colour_diffuse", Semantic.SPECULAR: "colour_specular"}
_MESH_TAGS = (
    *("sharedgeometry", "submeshes", "skeletonlink", "boneassignments", "levelofdetail"),
    *("submeshnames", "poses", "animations", "extremes"),
)
_SUBMESH_TAGS = ("faces", "geometry", "boneassignments", "textures")


def read_xml(path: Path, report: Report) -> MeshDocument:
    return _XmlMeshReader(XmlFile(path, "mesh", report)).read()


class _XmlMeshReader:
    def __init__(self, file: XmlFile) -> None:
        self.file = file
        self.document = MeshDocument()

    def read(self) -> MeshDocument:
        root, document = self.file.root, self.document
        for number, parent in enumerate([root, *root.iterfind("submeshes/submesh")], -1):
            known = _MESH_TAGS if parent is root else _SUBMESH_TAGS
            others = self.file.keep_others(parent, known)
            document.other_tags += [(number, text) for text in others]
        document.shared = self.geometry(root.find("sharedgeometry"))
        self.weights(root, document.shared)
        document.parts = [self.submesh(found) for found in root.iterfind("submeshes/submesh")]
        for found in root.iterfind("skeletonlink"):
            document.skeleton = found.get("name", "")
        for found in root.iterfind("submeshnames/*"):
            if part := self.mentioned(found, "name is"):
                part.name = found.get("name", "")
        for found in root.iterfind("extremes/submesh_extremes"):
            if part := self.mentioned(found, "extremes are"):
                part.extremes = self.file.floats(found.findall("position"), "xyz")
        for found in root.iterfind("levelofdetail"):
            document.strategy = found.get("strategy", document.strategy)
            document.levels = list(map(self.level, found.iterchildren("lodmanual", "lodgenerated")))
        document.poses = [self.pose(found) for found in root.iterfind("poses/pose")]
        document.animations = list(map(self.animation, root.iterfind("animations/animation")))
        return document

    def mentioned(self, element: Element, what: str) -> OgreSubmesh | None:
        """The submesh that an entry names, if any: tables often outlive a removed submesh."""
        number = self.file.number_or_zero(element, "index")
        if number in range(len(self.document.parts)):
            return self.document.parts[int(number)]
        self.file.forgive(f"there is no submesh {number:g}, so its {what} left out", element)
        return None

    def submesh(self, element: Element) -> OgreSubmesh:
        name = element.get("operationtype", "triangle_list")
        operation = OperationType.__members__.get(name.upper())
        if operation is None:
            message = f"'{name[:40]}' is no operation type, and is read as triangle_list"
            self.file.forgive(message, element)
            operation = OperationType.TRIANGLE_LIST
        shared = flag(element, "usesharedvertices", element.find("geometry") is None)
        faces = element.findall("faces/face")
        own = (
            self.file.child(element, "geometry")
            if faces and not shared
            else element.find("geometry")
        )
        geometry = None if shared else self.geometry(own)
        used = geometry or self.document.shared
        self.weights(element, used)
        indices = self.faces(faces, operation)
        if used is not None and indices.max(initial=0) >= used.count and len(indices):
            worst = max(faces, key=lambda f: max(self.file.whole(f, f"v{n}", 0) for n in "123"))
            message = f"a face names vertex {indices.max()}, but there are only {used.count}"
            raise self.file.error(message, worst)
        textures = element.iterfind("textures/texture")
        aliases = [(found.get("alias", ""), found.get("name", "")) for found in textures]
        return OgreSubmesh(
            element.get("material", ""), shared, indices, operation, geometry, "", aliases
        )

    def faces(self, faces: list[Element], operation: OperationType) -> Indices:
        """After its first face, a strip or a fan adds one vertex with each."""
        names = ("v1", "v2", "v3")[: 1 if operation == 1 else 2 if operation < 4 else 3]
        if operation.name.endswith("LIST"):
            return self.file.indices(faces, *names)
        first, later = self.file.indices(faces[:1], *names), self.file.indices(faces[1:], "v1")
        return np.concatenate([first, later])

    def geometry(self, element: Element | None) -> Geometry | None:
        if element is None:
            return None
        buffers = [(found, found.findall("vertex")) for found in element.iterfind("vertexbuffer")]
        geometry = Geometry(min((len(found) for _, found in buffers if found), default=0))
        for buffer, vertices in buffers:
            if len(vertices) != geometry.count:
                message = f"this buffer has {len(vertices)} vertices, but another {geometry.count}"
                self.file.forgive(f"{message}, which is how many are read", buffer)
                del buffer[buffer.index(vertices[geometry.count]) if vertices else 0 :]
            if vertices:
                self.buffer(buffer, vertices[: geometry.count], geometry)
        return geometry

    def buffer(self, buffer: Element, vertices: list[Element], geometry: Geometry) -> None:
        for meaning, tag in VECTOR_TAGS.items():
            for column in self.columns(buffer, vertices, tag)[:1]:
                names = "xyzw" if column[0].get("w") is not None else "xyz"
                geometry.elements[meaning, 0] = self.file.floats(
                    column, names, meaning is Semantic.POSITION
                )
        for meaning, tag in COLOR_TAGS.items():
            for column in self.columns(buffer, vertices, tag)[:1]:
                geometry.elements[meaning, 0] = self.colors(column)
        for column in self.columns(buffer, vertices, "texcoord"):
            names = "u" + "".join(name for name in "vwx" if column[0].get(name) is not None)
            index = sum(meaning is Semantic.UV for meaning, _ in geometry.elements)
            if index >= doc.MAX_ELEMENTS:
                raise self.file.error(f"a vertex has over {doc.MAX_ELEMENTS} attributes", buffer)
            geometry.elements[Semantic.UV, index] = self.file.floats(column, names)

    def columns(self, buffer: Element, vertices: list[Element], tag: str) -> list[list[Element]]:
        """The tags that every vertex has. Those that the buffer declares must be among them."""
        count, found = len(vertices[0].findall(tag)), buffer.findall(f"vertex/{tag}")
        if len(found) == count * len(vertices):
            return [found[start::count] for start in range(count)]
        rows = [vertex.findall(tag) for vertex in vertices]
        least = min(range(len(rows)), key=lambda number: len(rows[number]))
        if len(rows[least]) < (declared := self.declared(buffer, tag)):
            message = f"this vertex should have {declared} <{tag}>, as its buffer says"
            raise self.file.error(message, vertices[least])
        message = f"other vertices have more <{tag}> than this one; those are left out"
        self.file.forgive(message, vertices[least])
        return [list(column) for column in zip(*rows, strict=False)]

    def declared(self, buffer: Element, tag: str) -> int:
        if tag == "texcoord":
            return self.file.whole(buffer, "texture_coords", 0)
        return flag(buffer, tag.replace("_", "s_") if "_" in tag else f"{tag}s")

    def colors(self, column: list[Element]) -> Floats:
        rows = []
        for element in column:
            words, where = element.get("value", "").split(), location(self.file.path, element)
            if len(words) not in (3, 4):
                self.file.forgive("a colour without three or four numbers is black", element)
                words = ["0"] * 3
            rows.append([parse_number(word, "a colour", where) for word in [*words, "1"][:4]])
        return np.asarray(np.clip(rows, 0, 1), np.float32)

    def weights(self, parent: Element, geometry: Geometry | None) -> None:
        rows = parent.findall("boneassignments/vertexboneassignment")
        if not rows:
            return
        if geometry is None:
            self.file.forgive("weights for vertices that are not there are left out", rows[0])
            return
        vertices, bones = (
            self.file.indices(rows, "vertexindex"),
            self.file.indices(rows, "boneindex"),
        )
        amounts = np.array([self.file.number(row, "weight", 1) for row in rows], np.float32)
        geometry.weights.append(Weights(vertices, bones, amounts))

    def level(self, element: Element) -> doc.DetailLevel:
        if element.get("value") is None:
            value = abs(self.file.number_or_zero(element, "fromdepthsquared")) ** 0.5
        else:
            value = self.file.number(element, "value")
        if element.tag == "lodmanual":
            return doc.DetailLevel(value, element.get("meshname", "?"))
        lists = {
            self.file.whole(one, "submeshindex"): one for one in element.iterfind("lodfacelist")
        }
        numbers = range(len(self.document.parts))
        if lists.keys() != set(numbers):
            message = "this level of detail has not one <lodfacelist> for each submesh"
            self.file.forgive(f"{message}; a submesh without one is not drawn in it", element)
        rows = [lists[number].findall("face") if number in lists else [] for number in numbers]
        faces = [self.faces(found, OperationType.TRIANGLE_LIST) for found in rows]
        return doc.DetailLevel(value, indices=faces)

    def target(self, element: Element) -> int:
        return 0 if element.get("target") == "mesh" else self.file.whole(element, "index") + 1

    def pose(self, element: Element) -> doc.OgrePose:
        rows = element.findall("poseoffset")
        lit = rows and rows[0].get("nx") is not None
        return doc.OgrePose(
            element.get("name", ""),
            self.target(element),
            self.file.indices(rows, "index"),
            self.file.floats(rows, "xyz"),
            self.file.floats(rows, ("nx", "ny", "nz")) if lit else None,
        )

    def animation(self, element: Element) -> doc.VertexAnimation:
        animation = doc.VertexAnimation(
            element.get("name", ""), self.file.number_or_zero(element, "length")
        )
        animation.base = self.file.base(element)
        for found in element.iterfind("tracks/track"):
            morph = found.get("type") == "morph"
            keys = [self.key(key, morph) for key in found.iterfind("keyframes/keyframe")]
            animation.tracks.append(doc.VertexTrack(self.target(found), keys))
        return animation

    def key(self, element: Element, morph: bool) -> doc.VertexKey:
        time = self.file.number(element, "time")
        if morph:
            return doc.VertexKey(
                time, positions=self.file.floats(element.findall("position"), "xyz", strict=True)
            )
        influences = [
            (self.file.whole(found, "poseindex"), self.file.number(found, "influence", 1))
            for found in element.iterfind("poseref")
        ]
        return doc.VertexKey(time, influences)
