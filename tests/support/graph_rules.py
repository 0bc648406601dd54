"""KHR_interactivity's schemas and its chapter "Validation", as far as our graphs use them.

Khronos's validator does not look into graphs, and no package has the schemas. Babylon.js checks
each operation's sockets and their types when it loads one.
"""

WIDTHS = {"bool": 1, "int": 1, "ref": 1, "float": 1, "float2": 2, "float3": 3, "float4": 4}
KINDS = {"bool": (bool,), "int": (int,), "ref": (str,)}
# Of each kind of object: the properties that it must have, and those that it may have.
PROPERTIES = {
    "types": ({"signature"}, set()),
    "variables": ({"type"}, {"value"}),
    "events": (set(), {"id", "values"}),
    "declarations": ({"op"}, {"extension", "inputValueSockets", "outputValueSockets"}),
    "nodes": ({"declaration"}, {"configuration", "values", "flows"}),
}


def graph_faults(gltf):
    extension = gltf.get("extensions", {}).get("KHR_interactivity")
    return [fault for graph in (extension or {}).get("graphs", ()) for fault in _of(graph, gltf)]


def _of(graph, gltf):
    for kind, entries in graph.items():
        required, optional = PROPERTIES[kind]
        yield from [f"{kind} is empty"] * (not entries)
        for number, entry in enumerate(entries):
            if not required <= entry.keys() <= required | optional or {} in entry.values():
                yield f"{kind}/{number} has {entry}"
    types = [entry["signature"] for entry in graph.get("types", ())]
    ids = [entry["id"] for entry in graph.get("events", ()) if "id" in entry]
    if len(set(types)) < len(types) or len(set(ids)) < len(ids) or not set(types) <= WIDTHS.keys():
        yield "types or events are repeated or unknown"
    for entry in graph.get("variables", ()):
        yield from _of_inline(entry, types)
    for entry in graph.get("declarations", ()):
        if "extension" in entry and entry["extension"] not in gltf["extensionsUsed"]:
            yield f"{entry['extension']} is not declared"
        if "extension" not in entry and len(entry) > 1:
            yield f"{entry['op']} declares sockets"
    for number, node in enumerate(graph.get("nodes", ())):
        yield from (f"nodes/{number}: {fault}" for fault in _of_node(number, node, graph, gltf))


def _of_inline(entry, types):
    signature = types[entry["type"]]
    kinds = KINDS.get(signature, (int, float))
    if len(entry["value"]) != WIDTHS[signature] or any(
        type(n) not in kinds for n in entry["value"]
    ):
        yield f"{entry['value']} is no {signature}"


def _of_node(number, node, graph, gltf):
    types = [entry["signature"] for entry in graph.get("types", ())]
    if not 0 <= node["declaration"] < len(graph["declarations"]):
        yield "no such declaration"
    for entry in node.get("values", {}).values():
        if "node" not in entry:
            yield from _of_inline(entry, types)
        elif not 0 <= entry["node"] < number or "value" in entry:
            yield "a value comes from no earlier node"
    if not all(number < to["node"] < len(graph["nodes"]) for to in node.get("flows", {}).values()):
        yield "a flow goes to no later node"
    variables = graph.get("variables", ())
    lists = {"variable": variables, "variables": variables, "type": types}
    lists |= {"event": graph.get("events", ()), "nodeIndex": gltf.get("nodes", ())}
    for name, setting in node.get("configuration", {}).items():
        values = setting["value"]
        if not values or (name in lists and not all(0 <= n < len(lists[name]) for n in values)):
            yield f"its {name} is {values}"
