"""A whole world: what one file or one scene holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from .logic.effects import Effect, changed_nodes
from .logic.rules import Declaration, Note, Receiver
from .nodes import Foreign, Node
from .paths import AnimationPath
from .space.bodies import GRAVITY, Physics
from .space.transforms import Up, Vec3


@dataclass(frozen=True, slots=True)
class Definition:
    """A model written in place, or with `for_self` a behaviour."""

    name: str
    statements: tuple["Statement", ...]
    note: Note = field(default=Note(), compare=False)
    for_self: bool = False


@dataclass(frozen=True, slots=True)
class Fitting:
    """Gives sensors to a node that is declared elsewhere, such as in a model or in Blender."""

    node: str
    sensors: tuple[Declaration, ...]
    note: Note = field(default=Note(), compare=False)


Statement: TypeAlias = Node | Declaration | Definition | Fitting


@dataclass(frozen=True, slots=True)
class Resource:
    """A file or Blender Action that the world's logic refers to, read ahead of the run."""

    file: Path | None = None
    seconds: float = 0.0  # the length of a sound or a Blender Action
    path: AnimationPath | None = None
    world: "World | None" = None  # a placed model, or a receiver's rules
    source: str | None = None  # a receiver's script
    aliases: Mapping[str, str] = field(default_factory=dict)  # a script's names for nodes


@dataclass(frozen=True, slots=True)
class World:
    """Nodes and logic. A node and a declaration may share a name, since each has its own set."""

    statements: tuple[Statement, ...] = ()
    up: Up = "y"
    name: str = field(default="", compare=False)
    gravity: Vec3 | None = None  # None: the usual, downward
    frame_rate: float = 24.0  # of the nodes' tracks
    # By the name that the statements use.
    resources: Mapping[str, Resource] = field(default_factory=dict, compare=False)
    foreign: tuple[Foreign, ...] = ()
    opening_comments: tuple[str, ...] = field(default=(), compare=False)
    closing_comments: tuple[str, ...] = field(default=(), compare=False)
    # The words of statements with syntax errors. Such a name is not reported as unknown too.
    unread: frozenset[str] = field(default=frozenset(), compare=False)
    physics: Physics = Physics.PLAIN

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The roots of the spatial graph."""
        return tuple(found for found in self.statements if isinstance(found, Node))

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        """All logic but the sensors, which their nodes hold."""
        return tuple(found for found in self.statements if isinstance(found, Declaration))

    def nodes_changed(self, how: Effect) -> set[str]:
        """The names of the nodes that its actions, unless muted, change in any of these ways."""
        return changed_nodes((found.term for found in self.declarations if not found.muted), how)

    def script(self, receiver: Receiver) -> Resource | None:
        return self.resources.get(receiver.key) or self.resources.get(receiver.url)

    @property
    def pull(self) -> Vec3:
        if self.gravity is not None:
            return self.gravity
        return (0.0, -GRAVITY, 0.0) if self.up == "y" else (0.0, 0.0, -GRAVITY)


def with_each(
    world: World, node: Callable[[Node], Node], declaration: Callable[[Declaration], Declaration]
) -> World:
    """A flat world with each node and each declaration, sensors too, put through a function."""

    def tree(old: Node) -> Node:
        sensors, children = tuple(map(declaration, old.sensors)), tuple(map(tree, old.children))
        return replace(node(old), sensors=sensors, children=children)

    statements = (
        tree(found) if isinstance(found, Node) else declaration(found)
        for found in world.statements
        if isinstance(found, Node | Declaration)
    )
    return replace(world, statements=tuple(statements))
