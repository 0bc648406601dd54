"""Typed access to the groups that `groups` adds to Blender's data-blocks at run time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar, overload

from bpy.types import Collection, Material, Mesh, NodeTree, Object, Scene

if TYPE_CHECKING:
    from .assets import WorldcueMaterial, WorldcueMesh
    from .groups import WorldcueCollection, WorldcueObject, WorldcueScene
    from .trees import WorldcueDefinition

Block: TypeAlias = Object | Collection | Scene | Mesh | Material | NodeTree  # that have a group
Owner: TypeAlias = Object | NodeTree  # of logic: an object, or a behaviour's definition
T = TypeVar("T")


class Rows(Protocol[T]):
    """What a `CollectionProperty` is at run time."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    @overload
    def __getitem__(self, index: int, /) -> T: ...
    @overload
    def __getitem__(self, span: slice, /) -> list[T]: ...
    def add(self) -> T: ...
    def remove(self, index: int, /) -> None: ...
    def clear(self) -> None: ...


@overload
def stored(block: Object) -> "WorldcueObject": ...
@overload
def stored(block: Collection) -> "WorldcueCollection": ...
@overload
def stored(block: Scene) -> "WorldcueScene": ...
@overload
def stored(block: Mesh) -> "WorldcueMesh": ...
@overload
def stored(block: Material) -> "WorldcueMaterial": ...
@overload
def stored(block: NodeTree) -> "WorldcueDefinition": ...
def stored(block: Any) -> Any:
    """The block's Worldcue property group."""
    return block.worldcue
