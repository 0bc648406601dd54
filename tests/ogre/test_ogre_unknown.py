"""What Worldcue does not understand in a mesh survives import, saving the .blend, and export."""

import struct

import pytest
from lxml import etree

TRIANGLE = "".join(
    f'<vertex><position x="{x}" y="{y}" z="0"/></vertex>' for x, y in ((0, 0), (1, 0), (0, 1))
)
XML = f"""<mesh><submeshes><submesh material="m" usesharedvertices="false">
<faces count="1"><face v1="0" v2="1" v3="2"/></faces>
<geometry vertexcount="3"><vertexbuffer positions="true">{TRIANGLE}</vertexbuffer></geometry>
<surface kind="ice"/></submesh></submeshes><game level="3">é &amp; co</game></mesh>"""


@pytest.fixture
def through_blender(blender, tmp_path):
    def carry(source, name):
        blender.ops.wm.read_homefile(use_empty=True)
        blender.ops.worldcue.import_ogre(filepath=str(source))
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        blender.ops.worldcue.export_ogre(filepath=str(tmp_path / name))
        return tmp_path / name

    (tmp_path / "in.mesh.xml").write_text(XML, encoding="utf-8")
    return carry


def test_unknown_tags_survive(through_blender, tmp_path):
    root = etree.parse(through_blender(tmp_path / "in.mesh.xml", "out.mesh.xml"))
    assert root.find("submeshes/submesh/surface").get("kind") == "ice"
    assert (root.find("game").get("level"), root.findtext("game")) == ("3", "é & co")


def test_an_unknown_chunk_survives(through_blender, tmp_path):
    binary = through_blender(tmp_path / "in.mesh.xml", "in.mesh")
    chunk = struct.pack("<HI", 0xF100, 6 + 5) + b"hello"
    binary.write_bytes(binary.read_bytes() + chunk)
    assert through_blender(binary, "out.mesh").read_bytes().endswith(chunk)
