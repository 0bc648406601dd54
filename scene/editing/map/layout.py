"""Places nodes so that causes stand left of their effects, in a frame for each group."""

import math
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

Place: TypeAlias = tuple[float, float]  # of a top left corner; y is up
N = TypeVar("N", bound=Hashable)

WIDTH = 240
_COLUMN, _BETWEEN, _AROUND = WIDTH + 60, 16, 100
_ASPECT = 1.5  # of the editor below a 3D view


def arrange(
    groups: Iterable[Sequence[N]], links: Sequence[tuple[N, N]], heights: Mapping[N, float]
) -> dict[N, Place]:
    """Frames fill columns, and one that follows from another begins a new column."""
    causes = _causes(links)
    frames = [_arrange_group(group, causes, heights) for group in groups if group]
    frame_of = {node: number for number, frame in enumerate(frames) for node in frame}
    between = {(frame_of[a], frame_of[b]) for a, b in links if frame_of[a] != frame_of[b]}
    depths = _depths(range(len(frames)), _causes(between))
    widths = [max(x for x, _ in frame.values()) + WIDTH + _AROUND for frame in frames]
    lengths = [max(heights[n] - y for n, (_, y) in frame.items()) + _AROUND for frame in frames]
    longest = math.sqrt(sum(map(operator.mul, widths, lengths)) / _ASPECT)
    places: dict[N, Place] = {}
    left = top = width = depth = 0.0
    for number in sorted(depths, key=lambda number: (depths[number], number)):
        if top and (depths[number] > depth or lengths[number] / 2 - top > longest):
            left, top, width = left + width, 0.0, 0.0
        places |= {node: (left + x, top + y) for node, (x, y) in frames[number].items()}
        top, width, depth = top - lengths[number], max(width, widths[number]), depths[number]
    return places


def _causes(links: Iterable[tuple[N, N]]) -> defaultdict[N, list[N]]:
    causes: defaultdict[N, list[N]] = defaultdict(list)
    for source, target in links:
        causes[target].append(source)
    return causes


def _arrange_group(
    nodes: Sequence[N], causes: Mapping[N, list[N]], heights: Mapping[N, float]
) -> dict[N, Place]:
    inside = set(nodes)
    before = {node: [c for c in causes.get(node, ()) if c in inside] for node in nodes}
    depths = _depths(nodes, before)
    for node in reversed(nodes):  # what has no cause stands just before its first effect
        effects = [depths[effect] for effect in nodes if node in before[effect]]
        depths[node] = min(effects) - 1 if effects and not before[node] else depths[node]
    places: dict[N, Place] = {}
    for depth in sorted(set(depths.values())):

        def level(node: N) -> float:
            """Beside its first cause. A node with none comes last."""
            return max((places[c][1] for c in before[node] if c in places), default=-math.inf)

        y = 0.0
        for wanted, node in sorted(
            ((level(n), n) for n in nodes if depths[n] == depth), key=lambda entry: -entry[0]
        ):
            y = min(y, wanted) if wanted > -math.inf else y
            places[node] = (depth * _COLUMN, y)
            y -= heights[node] + _BETWEEN
    return places


def _depths(nodes: Sequence[N], before: Mapping[N, list[N]]) -> dict[N, int]:
    """The longest chain of causes. A loop is cut at the node with the fewest that are left."""
    depths: dict[N, int] = {}
    waiting = list(nodes)
    while waiting:
        # Where that is a draw, what follows from a placed node goes first.
        node = min(
            waiting,
            key=lambda n: (
                any(c not in depths for c in before[n]),
                not any(c in depths for c in before[n]),
                sum(c not in depths for c in before[n]),
            ),
        )
        waiting.remove(node)
        depths[node] = max((depths[c] + 1 for c in before[node] if c in depths), default=0)
    return depths
