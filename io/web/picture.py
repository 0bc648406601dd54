"""What a page draws."""

from dataclasses import dataclass, field
from typing import Any

from ...world.program import Look


@dataclass(frozen=True, slots=True)
class Picture:
    """runtime/hosts/page/scenery/ gets the first three as they are.

    A glTF node that stands for a node of the world has `extras.worldcue`: that node's name, or its
    number in the order of `walk` if it has no name.
    """

    glb: bytes = field(repr=False)
    settings: dict[str, Any] = field(default_factory=dict)  # whatever JSON can hold
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    # By node name: how those that rules restyle look at first, where their shapes do not say.
    looks: dict[str, Look] = field(default_factory=dict)
