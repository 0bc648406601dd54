"""The letters of a text object that `Write` changes, for the page to set as Blender would.

They lie in the cells of a square grid, in one mesh. Blender sets type without kerning pairs, so
each letter's width is all that the page needs. scenery/letters.js reads both.
"""

import math
import string
from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ....io.gltf.document import Json
from ....io.web import survey
from ....world.diagnostics import Location, Report
from ....world.logic.expressions import Quote, TextVariable, Words
from ....world.logic.screen import AskText, Write
from ....world.logic.terms import Form, values
from ....world.model import World
from ....world.space.transforms import Array
from ...blender.arrays import floats
from ..scratch.scene import ScratchScene
from .drawables import Drawable, MeshCopy
from .page_nodes import PageNode

_RULER = "    |"  # its bar shows where the letters before it end
_SHARE_BEFORE = {"CENTER": 0.5, "RIGHT": 1.0}  # of a line, that lies before its anchor


def read_letters(
    scratch: ScratchScene, world: World, page_nodes: list[PageNode], report: Report
) -> Iterator[Drawable]:
    for page_node in page_nodes:
        obj = page_node.obj
        if page_node.is_written and page_node.is_drawn and obj.type == "FONT":
            for difference in _differences(obj):
                report.warn(f"what Write puts on it {difference}", Location(obj.name))
            mesh, layout = _TypeCase(scratch, obj).fill(_alphabet(world, page_node.node.name))
            material = obj.material_slots[0].material if obj.material_slots else None
            copy = MeshCopy(f"{obj.name} (letters)", mesh, [material], obj)
            yield Drawable(page_node, copy, np.eye(4)[None], marks={"letters": layout})


def _alphabet(world: World, node: str) -> str:
    """The page draws any other letter itself, in the browser's font."""
    parts = [part for one in survey.terms(world, Write) if one.node == node for part in one.message]
    texts = [part.text for part in parts if isinstance(part, Words)]
    if len(texts) < len(parts):
        sources = survey.terms(world, Quote, TextVariable)
        texts += [text for source in sources for _, _, text in values(source, Form.TEXT)]
        is_typed = any(survey.terms(world, AskText))
        texts.append(string.digits + (string.ascii_letters if is_typed else "") + ".:-")
    return "".join(sorted(set("".join(texts) + " |") - set("\n\r")))


def _differences(obj: Any) -> Iterator[str]:
    text = obj.data
    if text.follow_curve or any(modifier.show_render for modifier in obj.modifiers):
        yield "follows no curve, and has no modifiers"
    if text.align_x in ("JUSTIFY", "FLUSH"):
        yield "is aligned to the left"
    if text.overflow != "NONE" or len(text.text_boxes) > 1:
        yield "runs on below its first text box"


class _TypeCase:
    def __init__(self, scratch: ScratchScene, obj: Any) -> None:
        self.scratch, self.text = scratch, scratch.copy(obj.data)
        self.text.follow_curve, self.text.overflow = None, "NONE"
        self.holder: Any = scratch.keep(bpy.data.objects.new("Worldcue", self.text))

    def _mesh(self, body: str) -> Any:
        """It lasts until the next."""
        self.text.body = body
        return self.holder.to_mesh()

    def _top_right(self, body: str) -> Array:
        return np.asarray(floats(self._mesh(body).vertices, "co", 3).max(axis=0)[:2], np.float64)

    def fill(self, alphabet: str) -> tuple[Any, Json]:
        text, box = self.text, self.text.text_boxes[0]
        if text.align_x not in _SHARE_BEFORE:
            text.align_x = "LEFT"
        share, width = _SHARE_BEFORE.get(text.align_x, 0.0), box.width
        one, two = self._top_right("|"), self._top_right("|\n|")
        text.align_x, text.align_y = "LEFT", "TOP_BASELINE"
        text.offset_x = text.offset_y = box.x = box.y = box.width = box.height = 0
        plain, ruler = self._top_right("|"), self._top_right(_RULER)[0]
        widths = {letter: self._top_right(letter + _RULER)[0] - ruler for letter in alphabet}
        columns = math.ceil(math.sqrt(len(alphabet)))
        reach = max(text.size, *widths.values()) * (1 + abs(text.shear))
        pitch = 4 * (reach + text.bevel_depth + abs(text.offset))
        layout = {
            "widths": list(widths.items()),  # in the order of their cells
            "columns": columns,
            "pitch": pitch,
            "size": text.size,
            "start": (one - plain + (share * widths["|"], 0)).tolist(),  # of a single line
            "shareBefore": share,
            "risePerLine": two[1] - one[1],
            "lineHeight": text.size * text.space_line,
            "boxWidth": width,
        }
        return self._grid(alphabet, columns, pitch), layout

    def _grid(self, alphabet: str, columns: int, pitch: float) -> Any:
        grid = bmesh.new()
        for cell, letter in enumerate(alphabet):
            mesh, (row, column) = self._mesh(letter), divmod(cell, columns)
            mesh.transform(Matrix.Translation((column * pitch, row * pitch, 0)))
            grid.from_mesh(mesh)
        self.holder.to_mesh_clear()
        mesh = self.scratch.keep(bpy.data.meshes.new("Worldcue"))
        grid.to_mesh(mesh)
        grid.free()
        return mesh
