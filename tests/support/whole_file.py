"""Reads all that a user can edit in the open file, by Blender's own description of its data."""

import bpy

_KINDS = (
    *("scenes", "collections", "objects", "meshes", "materials", "node_groups", "lights"),
    *("cameras", "actions", "shape_keys", "images"),
)
_SKIPPED = {
    # Worked out by Blender, or no part of the user's work.
    *("rna_type", "original", "session_uid", "tag", "preview", "depsgraph", "is_evaluated"),
    *("matrix_world", "matrix_local", "matrix_basis", "dimensions", "bound_box", "pixels"),
    *("loop_triangles", "loop_triangle_polygons", "internal_links", "bl_rna", "users"),
    *("vertex_normals", "polygon_normals", "corner_normals", "texture_paint_slots"),
    # Large, and far from anything that a run touches.
    *("tool_settings", "cycles", "eevee", "display", "render", "view_settings", "view_layers"),
    *("attributes", "loops", "edges", "uv_layers", "uv_layer_clone", "uv_layer_stencil"),
    *("links", "worldcue", "use_nodes", "compositing_node_group"),
}


def _read(struct, path, found, seen):
    key = (struct.as_pointer(), type(struct))
    if key in seen:
        return
    seen.add(key)
    for field in struct.bl_rna.properties:
        name = field.identifier
        if name in _SKIPPED or name.startswith("bl_"):
            continue
        if field.type == "COLLECTION":
            found[f"{path}.{name}"] = len(items := getattr(struct, name))
            for index, item in enumerate(items):
                _follow(item, f"{path}.{name}[{index}]", found, seen)
        elif field.type == "POINTER":
            _follow(getattr(struct, name), f"{path}.{name}", found, seen)
        elif not field.is_readonly:
            value = getattr(struct, name)
            if getattr(field, "is_array", False):
                value = [part[:] if hasattr(part, "__len__") else part for part in value]
            found[f"{path}.{name}"] = value
    if isinstance(struct, bpy.types.NodeTree):
        ends = [(k.from_socket.path_from_id(), k.to_socket.path_from_id()) for k in struct.links]
        found[f"{path}.links"] = sorted(ends)


def _follow(value, path, found, seen):
    if value is None or (isinstance(value, bpy.types.ID) and not value.is_embedded_data):
        found[path] = value and value.name_full
    else:
        _read(value, path, found, seen)


def whole_file():
    bpy.context.view_layer.update()
    found, seen = {}, set()
    for kind in _KINDS:
        for block in getattr(bpy.data, kind):
            _read(block, f"{kind}[{block.name_full}]", found, seen)
    return found


def changes_since(before):
    after = whole_file()
    return {
        key: (before.get(key), after.get(key))
        for key in sorted({*before, *after})
        if before.get(key) != after.get(key)
    }
