"""Writes a `.mesh.xml`. It is text and not a tree, which would take many times the memory."""

from collections import defaultdict
from collections.abc import Iterator

from ...world.space.meshes import Indices
from . import document as doc
from .document import Geometry, MeshDocument, OgreSubmesh, OperationType, Semantic
from .xml_reader import COLOR_TAGS, VECTOR_TAGS
from .xml_values import animation_element, as_file, nested, numbers, quoted, rows

_FLAGS = {
    Semantic.POSITION: "positions",
    Semantic.NORMAL: "normals",
    Semantic.TANGENT: "tangents",
    Semantic.BINORMAL: "binormals",
    Semantic.COLOR: "colours_diffuse",
    Semantic.SPECULAR: "colours_specular",
}
_WEIGHT = '<vertexboneassignment vertexindex="%d" boneindex="%d" weight="%.9g"/>'


def write_xml(document: MeshDocument) -> bytes:
    return as_file(nested("mesh", _contents(document)))


def _contents(document: MeshDocument) -> Iterator[str]:
    if document.shared is not None:
        yield from _geometry("sharedgeometry", document.shared)
    others: defaultdict[int, list[str]] = defaultdict(list)
    for number, text in document.other_tags:
        others[number].append(text)
    submeshes = (_submesh(part, others[number]) for number, part in enumerate(document.parts))
    yield from nested("submeshes", (line for lines in submeshes for line in lines))
    yield from others[-1]
    if document.skeleton:
        yield f"<skeletonlink name={quoted(document.skeleton)}/>"
    yield from _weights(document.shared)
    if document.levels:
        yield from _levels(document)
    parts = list(enumerate(document.parts))
    lists = {
        "submeshnames": [
            f'<submeshname name={quoted(part.name)} index="{n}"/>' for n, part in parts if part.name
        ],
        "poses": [line for pose in document.poses for line in _pose(pose)],
        "animations": [line for found in document.animations for line in _animation(found)],
        "extremes": [
            line
            for n, part in parts
            if part.extremes is not None
            for line in nested(
                f'submesh_extremes index="{n}"', rows(numbers("position", "xyz"), part.extremes)
            )
        ],
    }
    for tag, lines in lists.items():
        yield from nested(tag, lines) if lines else ()


def _faces(indices: Indices, operation: OperationType) -> list[str]:
    width = 1 if operation is OperationType.POINT_LIST else 2 if operation.name[:4] == "LINE" else 3
    template = numbers("face", ("v1", "v2", "v3")[:width])
    whole = len(indices) // width * width
    if operation.name.endswith("LIST") or not whole:
        return rows(template, indices[:whole].reshape(-1, width))
    return rows(template, indices[None, :width]) + rows('<face v1="%d"/>', indices[width:])


def _submesh(part: OgreSubmesh, others: list[str]) -> list[str]:
    faces = _faces(part.indices, part.operation)
    lines = nested(f'faces count="{len(faces)}"', faces)
    if part.geometry is not None:
        lines += _geometry("geometry", part.geometry) + _weights(part.geometry)
    if part.aliases:
        aliases = (f"<texture alias={quoted(a)} name={quoted(name)}/>" for a, name in part.aliases)
        lines += nested("textures", aliases)
    wide = part.indices.max(initial=0) > 0xFFFF
    return nested(
        f'submesh material={quoted(part.material)} usesharedvertices="{str(part.shared).lower()}" '
        f'use32bitindexes="{str(wide).lower()}" operationtype="{part.operation.name.lower()}"',
        lines + others,
    )


def _geometry(tag: str, geometry: Geometry) -> list[str]:
    attributes, template, columns = [], "", []
    for (meaning, index), values in sorted(geometry.elements.items(), key=lambda pair: pair[0]):
        width = values.shape[1]
        columns.append(values)
        if meaning is Semantic.UV:
            attributes.append(f'texture_coord_dimensions_{index}="float{width}"')
            template += numbers("texcoord", "uvwx"[:width])
            continue
        attributes.append(f'{_FLAGS[meaning]}="true"')
        if meaning in COLOR_TAGS:
            template += f'<{COLOR_TAGS[meaning]} value="%.9g %.9g %.9g %.9g"/>'
        else:
            template += numbers(VECTOR_TAGS[meaning], "xyzw"[:width])
        if meaning is Semantic.TANGENT:
            attributes.append(f'tangent_dimensions="{width}"')
    attributes.append(f'texture_coords="{template.count("<texcoord")}"')
    vertices = rows(f"<vertex>{template}</vertex>", *columns)
    buffer = nested(f"vertexbuffer {' '.join(attributes)}", vertices)
    return nested(f'{tag} vertexcount="{geometry.count}"', buffer)


def _weights(geometry: Geometry | None) -> list[str]:
    tables = geometry.weights if geometry else []
    lines = [line for w in tables for line in rows(_WEIGHT, w.vertices, w.bones, w.amounts)]
    return nested("boneassignments", lines) if lines else []


def _levels(document: MeshDocument) -> list[str]:
    lines = []
    for level in document.levels:
        if level.manual:
            lines.append(f'<lodmanual value="{level.value:.9g}" meshname={quoted(level.manual)}/>')
            continue
        lists = []
        for number, indices in enumerate(level.indices):
            faces = _faces(indices, OperationType.TRIANGLE_LIST)
            lists += nested(f'lodfacelist submeshindex="{number}" numfaces="{len(faces)}"', faces)
        lines += nested(f'lodgenerated value="{level.value:.9g}"', lists)
    manual = str(any(level.manual for level in document.levels)).lower()
    return nested(
        f"levelofdetail strategy={quoted(document.strategy)} "
        f'numlevels="{len(document.levels) + 1}" manual="{manual}"',
        lines,
    )


def _target(target: int) -> str:
    return f'target="submesh" index="{target - 1}"' if target else 'target="mesh"'


def _pose(pose: doc.OgrePose) -> list[str]:
    names, columns = ["index", "x", "y", "z"], [pose.vertices, pose.offsets]
    if pose.normals is not None:
        names, columns = [*names, "nx", "ny", "nz"], [*columns, pose.normals]
    offsets = rows(numbers("poseoffset", names), *columns)
    return nested(f"pose {_target(pose.target)} name={quoted(pose.name)}", offsets)


def _animation(animation: doc.VertexAnimation) -> list[str]:
    tracks = []
    for track in animation.tracks:
        keys = []
        for key in track.keys:
            references = (
                f'<poseref poseindex="{n}" influence="{v:.9g}"/>' for n, v in key.influences
            )
            keys += nested(f'keyframe time="{key.time:.9g}"', references)
        tracks += nested(f'track {_target(track.target)} type="pose"', nested("keyframes", keys))
    return animation_element(animation.name, animation.seconds, animation.base, tracks)
