"""The tracking constraints that a page works out as it runs, since rules move their targets."""

from collections.abc import Iterator
from typing import Any

from ....io.gltf.document import Json
from ....world.diagnostics import Location, Report
from .page_nodes import PageNode, lineage

_TRACKING = ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK")


def read_tracking(page_nodes: list[PageNode], report: Report) -> list[Json]:
    """Parents first. What they turn is marked as no longer still."""
    named = {page_node.obj: page_node for page_node in page_nodes if page_node.node.name}
    aims, turned = [], set()
    for obj, page_node in named.items():
        for owner, constraint in _constraints(obj):
            target = named.get(getattr(constraint, "target", None))
            is_aim = constraint.type in _TRACKING and owner == obj
            if (
                target is None
                or target is page_node
                or not (target.is_moved or (is_aim and page_node.is_moved))
            ):
                continue
            if is_aim and not constraint.subtarget:
                aims.append(_aim(page_node, target, constraint))
                turned.add(page_node)
            elif page_node not in lineage(target):
                message = (
                    f"its constraint '{constraint.name}' does not follow "
                    f"what rules or physics do to '{target.node.name}'"
                )
                report.warn(message, Location(obj.name))
    for page_node in page_nodes if turned else ():
        page_node.is_still &= turned.isdisjoint(lineage(page_node))
    return aims


def _constraints(obj: Any) -> Iterator[tuple[Any, Any]]:
    owners = (obj, *(obj.pose.bones if obj.pose else ())) if obj else ()
    return ((o, c) for o in owners for c in o.constraints if c.enabled and c.influence)


def _aim(page_node: PageNode, target: PageNode, constraint: Any) -> Json:
    def axis(name: str) -> list[int] | None:
        word = getattr(constraint, name, "")
        sign = -1 if "NEGATIVE" in word else 1
        return [sign * (word[-1] == letter) for letter in "XYZ"] if word else None

    return {
        "node": page_node.number,
        "target": target.number,
        "influence": constraint.influence,
        "forward": axis("track_axis"),
        "up": axis("up_axis"),
        "locked": axis("lock_axis"),
    }
