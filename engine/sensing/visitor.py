"""What the visitor can reach, and what is on the screen for them."""

import numpy as np

from ...world.logic.expressions import Phase
from ...world.space import transforms as tf
from ..stage import Stage
from ..state import Run


def is_within_reach(stage: Stage, node: int, reach: float) -> bool:
    """Whether the eye is that near the box around any shape of the node's, or else its origin."""
    if not stage.has_avatar:
        return False
    graph, eye = stage.graph, (*stage.graph.position(stage.program.avatar), 1.0)
    for part in stage.colliders.shaped(node):
        matrix, (middle, half) = graph.matrix(part), stage.colliders.box(part)
        nearest = np.clip((tf.invert(matrix) @ eye)[:3], middle - half, middle + half)
        if np.linalg.norm(matrix @ (*nearest, 1.0) - eye) <= reach + 1e-6:
            return True
    return False


def is_on_screen(stage: Stage, part: int) -> bool:
    """A card that is pinned on a hidden object is not, nor is any part of a spare copy."""
    entry = stage.program.parts[part]
    anchors = (stage.program.node_numbers.get(getattr(entry.term, "node", "")), entry.copy)
    is_anchored = all(node is None or stage.state.present[node] for node in anchors)
    return stage.state.on_screen[part] and is_anchored


def open_question(stage: Stage) -> Run[None] | None:
    """The latest that runs and has no answer yet."""
    state = stage.state
    playbacks = (state.playbacks.get(action) for action in stage.program.questions)
    asking = [p.run for p in playbacks if p and p.run is not None and p.phase is Phase.RUNNING]
    return next((r for n in sorted(asking)[::-1] if (r := state.runs[n]).duration is None), None)
