"""What the last Check and the last test found. It is plain text, and is not saved in the .blend."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from bpy.types import Scene

from ..editing.inventory import inventory

if TYPE_CHECKING:
    from ...solver.limits import Allowance


class Remark(NamedTuple):
    text: str
    icon: str
    run: str = ""  # the text of an input file that shows it
    is_dead_end: bool = False


@dataclass
class Results:
    scene: str
    logic: tuple[object, ...]  # as it was then
    goals: dict[str, list[Remark]] = field(default_factory=dict)
    dead_rules: list[tuple[str, tuple[str, str]]] = field(default_factory=list)  # object and id

    def fits(self, scene: Scene) -> bool:
        """Whether the scene's logic is as it was. Its walls may not be."""
        return self.scene == scene.name and self.logic == logic_of(scene)


@dataclass
class Progress:
    seconds: float
    allowances: list["Allowance"] = field(default_factory=list)  # one for each goal so far
    is_cancelled: bool = False

    @property
    def fraction(self) -> float:
        return min(sum(found.spent for found in self.allowances[-1:]) / self._share, 1.0)

    @property
    def _share(self) -> float:
        return self.allowances[-1].seconds if self.allowances else self.seconds

    @property
    def states(self) -> int:
        return sum(found.states for found in self.allowances)


class _Checked:
    progress: Progress | None = None  # while Check runs
    results: Results | None = None
    faults: dict[str, list[str]] = {}  # of each kept run that was tested


CHECKED = _Checked()


def logic_of(scene: Scene) -> tuple[object, ...]:
    return tuple(inventory(scene).logic.by_item.values())


def forget() -> None:
    if CHECKED.progress is not None:
        CHECKED.progress.is_cancelled = True
    CHECKED.progress, CHECKED.results, CHECKED.faults = None, None, {}


def known_dead_ends(scene: Scene) -> list[str]:
    results = CHECKED.results
    if results is None or not results.fits(scene):
        return []
    remarks = ((goal, remark) for goal, found in results.goals.items() for remark in found)
    return [f"{goal}: {remark.text}" for goal, remark in remarks if remark.is_dead_end]
