"""Deeptown models for tests: a media root, seeded random models, and a way to compare XML."""

import random
from pathlib import Path
from xml.dom import minidom
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from lxml import etree

from worldcue.io import deeptown
from worldcue.io.formats import read_world, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report

SCHEMA = etree.XMLSchema(file=str(Path(deeptown.__file__).with_name("model.xsd")))
MESH = "/media/meshes/wedge.mesh.xml"
SCRIPT = "/media/materials/paint.material"
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]


def media(root):
    """Fill a media root with one mesh and its material. Returns the folder for models."""
    vertices = "".join(
        f'<vertex><position x="{x}" y="{y}" z="{z}"/></vertex>' for x, y, z in CORNERS
    )
    triples = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    faces = "".join(f'<face v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in triples)
    files = {
        MESH: '<mesh><submeshes><submesh material="Red" usesharedvertices="false">'
        f'<faces count="4">{faces}</faces><geometry vertexcount="4">'
        f'<vertexbuffer positions="true">{vertices}</vertexbuffer></geometry>'
        "</submesh></submeshes></mesh>",
        SCRIPT: "// shared\nmaterial Base { technique { pass { diffuse 1 0 0 1\n } } }\n"
        "material Red : Base { }\n",
    }
    for address, text in files.items():
        (root / address[1:]).parent.mkdir(parents=True, exist_ok=True)
        (root / address[1:]).write_text(text)
    (root / "media/models").mkdir(exist_ok=True)
    return root / "media/models"


def model_file(root, content, name="a.model.xml"):
    path = media(root) / name
    path.write_text(f"<model>{content}</model>", encoding="utf-8")
    return path


def load(path, report=None, **options):
    return read_world(path, report or Report(), Options(**options))


def save(world, path, report=None, **options):
    write_world(world, path, report or Report(), Options(**options))
    return path


def canonical(path):
    """The file as Python's own XML libraries see it, without the white space between tags."""
    text = minidom.parse(str(path)).toxml()
    return ElementTree.canonicalize(text, with_comments=True, strip_text=True).replace("><", ">\n<")


def random_model(seed, unknown=True):
    return _Maker(random.Random(seed), unknown).model()


class _Maker:
    def __init__(self, chance, unknown):
        self.chance, self.unknown = chance, unknown
        self.count = 0

    def number(self, low=-20.0, high=20.0):
        value = self.chance.uniform(low, high)
        return self.chance.choice([repr(value), f"{value:.2f}", f"{value:.4e}", f"{value:+.9f}"])

    def size(self):
        return self.number(0.05, 9)

    def name(self):
        self.count += 1
        stems = ["part", "колесо", "a <b> & 'c'", "long " * 70, "Box", "x.00"]
        return f"{self.chance.choice(stems)}{self.count}"

    def maybe(self, **attributes):
        return {key: value for key, value in attributes.items() if self.chance.random() < 0.6}

    def some(self, *makers, most=3):
        return [self.chance.choice(makers)() for _ in range(self.chance.randint(0, most))]

    def tag(self, tag, attributes, required=(), optional=()):
        children = [*required, *(child for child in optional if self.chance.random() < 0.6)]
        attributes = list(attributes.items())
        if self.unknown:
            strange = [
                "<!-- a remark -->",
                '<glow level="3"> some <b>mixed</b> text &amp; more</glow>',
                '<x:note xmlns:x="urn:x" x:by="me"><body name="inner"/></x:note>',
                '<geom type="torus" radius="NaN"/>',
                "<?editor fold?>",
                "stray text",
            ]
            children += [found for found in strange if self.chance.random() < 0.05]
            attributes += [("lod", 'a "b"\n')] * (self.chance.random() < 0.2)
        self.chance.shuffle(children)
        self.chance.shuffle(attributes)
        spelled = "".join(f" {key}={quoteattr(value)}" for key, value in attributes)
        return f"<{tag}{spelled}>{' '.join(children)}</{tag}>"

    def vector(self, tag, keys="xyz", low=-20.0):
        return self.tag(tag, self.maybe(**{key: self.number(low) for key in keys}))

    def pose(self):
        return [self.vector("position"), self.vector("rotation", ("qw", "qx", "qy", "qz"))]

    def item(self, tag, attributes, *optional):
        return self.tag(
            tag, attributes | self.maybe(name=self.name()), (), [*self.pose(), *optional]
        )

    def file(self):
        return self.chance.choice([MESH, MESH, "/media/meshes/absent.mesh"])

    def geom(self):
        size = self.size
        return self.item(
            "geom",
            self.chance.choice(
                [
                    {"type": "box", "width": size(), "height": size(), "depth": size()},
                    {"type": "sphere", "radius": size()},
                    {"type": "plane"} | self.maybe(width=size()),
                    {"type": "mesh", "node": self.file()} | self.maybe(convex="true"),
                    *(
                        {"type": kind, "radius": size(), "height": size()}
                        for kind in ("cylinder", "cone", "capsule")
                    ),
                ]
            ),
        )

    def field(self):
        needed = {"type": self.chance.choice(["wind", "radial"]), "strength": self.number()}
        return self.item("field", needed | self.maybe(radius=self.size(), falloff=self.size()))

    def mesh(self):
        if self.chance.random() < 0.5:
            return self.tag("mesh", {"node": self.file()} | self.maybe(name=self.name()))
        return self.item("mesh", {"node": self.file()}, self.vector("scale"))

    def light(self):
        kind = self.chance.choice(["point", "sun", "spot"])
        angle = self.maybe(angle=self.number(0.5, 180)) if kind == "spot" else {}
        attributes = {"type": kind} | angle | self.maybe(power=self.size())
        return self.item("light", attributes, self.vector("color", "rgb", 0))

    def camera(self):
        return self.item("camera", self.maybe(angle=self.size(), near=self.size(), far="90"))

    def emitter(self):
        sizes = {key: self.size() for key in ("seconds", "lifetime", "speed", "scatter", "size")}
        return self.item("emitter", self.maybe(count="12", **sizes))

    def geometry(self):
        return self.tag("geometry", self.maybe(name=self.name()), self.some(self.geom, self.field))

    def surfaces(self):
        items = self.some(self.mesh, self.mesh, self.light, self.camera, self.emitter)
        return self.tag("surfaces", self.maybe(name=self.name()), items)

    def body(self, name):
        matrix = {key: self.number(1, 9) for key in ("ixx", "iyy", "izz")}
        matrix |= {key: self.number(-0.4, 0.4) for key in ("ixy", "ixz", "iyz")}
        mass = self.tag("mass", {"value": self.chance.choice([self.size(), "0.0002"])})
        inertia = self.tag("inertia", self.maybe(**matrix) | self.maybe(source="shapes"))
        parts = [
            self.tag("mass_data", {}, (), [mass, inertia, self.vector("center")]),
            self.vector("contact", ("friction", "bounce"), 0),
            self.vector("damping", ("linear", "angular"), 0),
        ]
        groups = self.some(self.geometry, self.surfaces)
        return self.tag("body", {"name": name}, groups, self.pose() + parts)

    def joint(self, names):
        kind = self.chance.choice(["fixed", "ball", "hinge", "slider"])
        ends = zip(("body1", "body2"), self.chance.sample([*names, ""], 2), strict=True)
        attributes = {"type": kind, **{key: name for key, name in ends if name}}
        attributes |= self.maybe(name=self.name(), collide=self.chance.choice(["true", "false"]))
        required, optional = [], [self.vector("position")]
        if kind in ("hinge", "slider"):
            required = [self.tag("axis", {"y": self.size()} | self.maybe(x=self.number()))]
            optional += [
                self.tag("limits", {"lower": self.number(-400, 0), "upper": self.number(0, 400)}),
                self.tag("motor", {"speed": self.number(), "strength": self.size()}),
            ]
        return self.tag("joint", attributes, required, optional)

    def model(self):
        names = [self.name() for _ in range(self.chance.randint(0, 3))]

        def receiver():
            body = self.maybe(body=self.chance.choice([*names, ""]))
            return self.tag("event_receiver", {"url": f"gide:/{self.name()}.gbc!A"} | body)

        children = [self.tag("material_script", {"node": SCRIPT}), *map(self.body, names)]
        children += self.some(self.geometry, self.surfaces, most=2)
        children += self.some(lambda: self.tag("externals", {}, self.some(receiver)), most=2)
        children += self.some(lambda: self.joint(names)) if names else []
        model = self.tag("model", self.maybe(bxd="http://dao.deeptown.org/bxd/model.bxd"), children)
        return f"<!-- first --><?b c?>{model}<!-- last -->" if self.unknown else model
