"""Brings the node tree up to a plan, and reads back what the user has done to it.

The tree notes how it was last left. Only what differs from that note is an edit, so a tree that
has fallen behind the logic, as after undo, changes nothing.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import permutations
from typing import Any

import bpy
from mathutils import Vector

from ....world.diagnostics import InputError, Report
from ...logic.items import ItemRef, is_local, require_local
from ...stored.trees import MAP_TYPE, the_map
from ..inventory import edited, invalidate, is_frozen, section_of
from ..items import duplicate_item, remove_items
from .layout import WIDTH
from .plan import Plan, PlannedNode
from .wires import Wire, connect, disconnect, sockets_of

NODE_TYPE, SOCKET_TYPE = "WorldcueItemNode", "WorldcueSocket"
_COLORS = {
    "RULES": (0.30, 0.24, 0.10),
    "ACTIONS": (0.12, 0.27, 0.15),
    "SENSORS": (0.10, 0.22, 0.32),
    "VARIABLES": (0.24, 0.16, 0.32),
    "SETTINGS": (0.24, 0.16, 0.32),
    "BEHAVIOURS": (0.32, 0.15, 0.15),
}
_GREY = (0.2, 0.2, 0.2)


class _Writing:
    is_under_way = False


@contextmanager
def _writing(tree: Any) -> Iterator[None]:
    _Writing.is_under_way = True
    try:
        yield
    finally:
        _set(tree, "left_as", json.dumps(_state(tree)))
        _Writing.is_under_way = False


def made_map() -> Any:
    new: Any = bpy.data.node_groups.new
    tree = the_map() or new("Logic Map", MAP_TYPE)
    _set(tree, "use_fake_user", True)
    return tree


def item_nodes(tree: Any) -> list[Any]:
    return [node for node in tree.nodes if node.bl_idname == NODE_TYPE]


def is_echo(node: Any) -> bool:
    return bool(node.planned_as != node.key)


def place_of(node: Any) -> Vector:
    return Vector(node.location) + place_of(node.parent) if node else Vector((0, 0))


def _set(struct: Any, name: str, value: Any) -> None:
    """Each change has Blender go through the whole tree."""
    if getattr(struct, name) != value:
        setattr(struct, name, value)


def _state(tree: Any) -> dict[str, Any]:
    links = (
        [k.from_node.name, k.from_socket.identifier, k.to_node.name, k.to_socket.identifier]
        for k in tree.links
    )
    return {
        "nodes": {n.name: [n.key, n.mute, is_echo(n)] for n in item_nodes(tree)},
        "links": list(links),
    }


def pin(tree: Any, key: str, place: Any) -> None:
    entry = tree.places.get(key) or tree.places.add()
    entry.name, entry.place = key, place


def note_moves(tree: Any) -> bool:
    """A node that was moved stays there. A frame that was moved keeps its offset."""
    shifts: defaultdict[Any, dict[Any, Vector]] = defaultdict(dict)
    for node in item_nodes(tree):
        shifts[node.parent][node] = place_of(node) - Vector(node.laid_at)
    has_moved = False
    for frame, shift_of in shifts.items():
        moved = {node: shift for node, shift in shift_of.items() if shift.length > 1}
        first = next(iter(moved.values()), None)
        is_whole = first and all((shift - first).length < 1 for shift in shift_of.values())
        if frame and first and is_whole:
            pin(tree, frame.label, _offset(tree, frame.label) + first)
        for node in moved:
            node.laid_at, has_moved = place_of(node), True
            if not (frame and is_whole):
                pin(tree, node.planned_as, node.laid_at)
    return has_moved


def _offset(tree: Any, group: str) -> Vector:
    return Vector(tree.places[group].place if group in tree.places else (0, 0))


def _follow_renames(tree: Any, plan: Plan) -> None:
    """A key holds the name of the item's object, which may have changed, as may the object."""
    known = edited(bpy.context.scene).by_key  # type: ignore[arg-type]
    owners = {block.name_full for block in (*bpy.data.objects, *bpy.data.node_groups)}
    shown = {node.key for node in item_nodes(tree)}
    lost = {
        entry.name.partition("\n")[2]: entry
        for entry in tree.places
        if entry.name not in known
        and (entry.name in shown or entry.name.partition("\n")[0] not in owners)
    }
    for ref in (node.ref for node in plan.nodes if node.ref.key not in tree.places):
        if entry := lost.pop(ref.uid, None):
            entry.name = ref.key


def build(tree: Any, plan: Plan) -> None:
    """Changes only what differs."""
    note_moves(tree)
    _follow_renames(tree, plan)
    wanted = {(node.name, node.kind.__name__) for node in plan.nodes}
    groups = {node.group for node in plan.nodes} - {""}
    with _writing(tree):
        nodes, frames = dict[str, Any](), dict[str, Any]()
        for node in list(tree.nodes):
            name = getattr(node, "planned_as", "")
            if name and (name, node.kind) in wanted and name not in nodes:
                nodes[name] = node
            elif node.bl_idname == "NodeFrame" and node.label in groups - frames.keys():
                frames[node.label] = node
            else:
                tree.nodes.remove(node)
        for group in groups - frames.keys():
            frames[group] = frame = tree.nodes.new("NodeFrame")
            frame.label, frame.select = group, False
        for planned in plan.nodes:
            key = planned.name
            nodes[key] = nodes.get(key) or _new_node(tree, planned)
            _update_node(tree, nodes[key], planned, frames.get(planned.group))
        for frame in set(frames.values()) - {node.parent for node in nodes.values()}:
            tree.nodes.remove(frame)
        _update_links(tree, nodes, plan)


def _new_node(tree: Any, planned: PlannedNode) -> Any:
    node = tree.nodes.new(NODE_TYPE)
    node.planned_as, node.key = planned.name, planned.ref.key
    node.kind, node.select = planned.kind.__name__, False
    node.width, node.use_custom_color = WIDTH, True
    node.color = _COLORS.get(section_of(planned.kind), _GREY)
    inputs, outputs = sockets_of(planned.kind)
    for name, label in () if is_echo(node) else inputs.items():
        node.inputs.new(SOCKET_TYPE, label, identifier=name, use_multi_input=True)
    for name, label in outputs.items():
        node.outputs.new(SOCKET_TYPE, label, identifier=name)
    return node


def _update_node(tree: Any, node: Any, planned: PlannedNode, frame: Any) -> None:
    pinned = tree.places.get(node.planned_as)
    place = Vector(pinned.place) if pinned else Vector(planned.place) + _offset(tree, planned.group)
    _set(node, "parent", None if pinned else frame)
    _set(node, "label", planned.title.encode()[:60].decode(errors="ignore"))
    _set(node, "mute", planned.ref.get().muted)
    if (place_of(node) - place).length > 0.5:
        node.location = place - place_of(node.parent)
    _set(node, "laid_at", place_of(node))


def _update_links(tree: Any, nodes: dict[str, Any], plan: Plan) -> None:
    def socket(sockets: Any, name: str) -> Any:
        return next(found for found in sockets if found.identifier == name)

    wanted = dict.fromkeys(
        (socket(nodes[source].outputs, output), socket(nodes[target].inputs, input_))
        for source, output, target, input_ in plan.links
    )
    for link in list(tree.links):
        if link.is_muted or wanted.pop((link.from_socket, link.to_socket), True):
            tree.links.remove(link)
    for start, end in wanted:
        tree.links.new(start, end)


def take_edits(context: Any, tree: Any, report: Report) -> bool:
    """Carry out on the logic what was done to the nodes. Returns whether there was anything."""
    if _Writing.is_under_way or is_frozen() or not tree.left_as:
        return False
    old, new = json.loads(tree.left_as), _state(tree)
    if old == new:
        return False
    with _writing(tree):
        try:
            before, after = ({n: v for n, v in s["nodes"].items() if not v[2]} for s in (old, new))
            if before != after:
                _take_nodes(context, tree, before, after)
            else:
                _take_links(context, old, new)
        except InputError as error:
            report.extend(error.diagnostics)
        invalidate()
    return True


def _take_nodes(context: Any, tree: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    refs = edited(context.scene).by_key
    gone = [refs[old[name][0]] for name in old.keys() - new.keys() if old[name][0] in refs]
    for ref in gone:
        require_local(ref.owner)
    for name, (key, is_muted, _) in new.items():
        if key in refs and name not in old:
            node = tree.nodes[name]
            node.key = node.planned_as = duplicate_item(context.scene, refs[key]).key
        elif key in refs and is_muted != old[name][1] and is_local(refs[key].owner):
            refs[key].get().muted = is_muted
    if gone:
        remove_items(gone)


def _take_links(context: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    before, after = ({tuple(link) for link in state["links"]} for state in (old, new))
    if any(end not in new["nodes"] for link in after for end in link[::2]):
        raise InputError("the map has no use for reroutes")
    if _is_insertion(before - after, after - before):
        return
    nodes = old["nodes"] | new["nodes"]
    changes = [(connect, link) for link in after - before]
    changes += [(disconnect, link) for link in before - after if {*link[::2]} <= nodes.keys()]
    refs = edited(context.scene).by_key
    for change, (source, output, target, input_) in changes:
        invalidate()
        found = edited(context.scene)
        ends = [_now(found.kinds, refs.get(nodes[name][0])) for name in (source, target)]
        if ends[0] and ends[1]:
            change(context, found, Wire(ends[0], output, ends[1], input_))


def _is_insertion(cut: set[tuple[str, ...]], made: set[tuple[str, ...]]) -> bool:
    """Blender splices a node into the link on which it is dropped, and cannot be told not to."""
    return any(
        (first[:2], first[2], second[2:]) == (link[:2], second[0], link[2:])
        for link in cut
        for first, second in permutations(made, 2)
    )


def _now(items: Any, ref: ItemRef | None) -> ItemRef | None:
    """A rule that has got another first sensor has moved to its object, and kept its id."""
    if ref is None or ref in items:
        return ref
    return next((one for one in items if one.uid == ref.uid), None)
