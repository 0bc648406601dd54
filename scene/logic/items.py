"""Finds the logic that objects hold, and names it."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import bpy
from bpy.types import Collection, Object

from ...world.diagnostics import InputError
from ...world.logic.terms import KINDS, Term
from ..stored.access import Owner, stored
from ..stored.logic import WorldcueItem
from ..stored.versions import migrate

HOLDER_NAME = "Logic"


@dataclass(frozen=True, slots=True)
class ItemRef:
    """Refers to an item by owner and id. A pointer would dangle when items are added or removed.

    A *member* is an item of a behaviour as one use has it. Its id is the use's and its own.
    """

    owner: Owner
    uid: str
    last_seen_at: int = field(default=0, compare=False)  # spares a search among thousands

    def member(self, uid: str) -> "ItemRef":
        return ItemRef(self.owner, f"{self.uid}/{uid}")

    @property
    def whole(self) -> "ItemRef":
        """The use that it is a member of, or else itself."""
        is_member = "/" in self.uid and isinstance(self.owner, Object)
        return ItemRef(self.owner, self.uid.partition("/")[0]) if is_member else self

    @property
    def key(self) -> str:
        """Lasts through undo, for operators and nodes."""
        return f"{self.owner.name_full}\n{self.uid}"

    def find(self) -> WorldcueItem | None:
        if (whole := self.whole) is not self:
            tree = use.terms[0].behaviour if (use := whole.find()) else None
            return ItemRef(tree, self.uid.partition("/")[2]).find() if tree else None
        logic = stored(self.owner).logic
        likely = logic[self.last_seen_at : self.last_seen_at + 1]
        return next((item for item in chain(likely, logic) if item.uid == self.uid), None)

    def get(self) -> WorldcueItem:
        item = self.find()
        if item is None:
            raise KeyError(self.uid)
        return item

    def remove(self) -> None:
        logic = stored(self.owner).logic
        logic.remove([item.uid for item in logic].index(self.uid))


def is_holder(owner: Owner) -> bool:
    return isinstance(owner, Object) and bool(stored(owner).is_holder)


def is_local(obj: Owner) -> bool:
    """Whether its logic is this file's own. That of a library override is the library's."""
    return obj.library is None and obj.override_library is None


def require_local(obj: Owner) -> None:
    if not is_local(obj):
        is_object = obj.library is not None and isinstance(obj, Object)
        remedy = "make it real first" if is_object else "edit its logic there"
        raise InputError(f"'{obj.name}' is linked from another file; {remedy}")


def item_kind(item: WorldcueItem) -> type[Term]:
    """The kind of the item's term, or plain `Term` if only a newer Worldcue knows it."""
    return KINDS.get(item.terms[0].kind, Term) if item.terms else Term


def ordered_items(objects: Iterable[Owner]) -> list[tuple[ItemRef, WorldcueItem]]:
    """The objects' items in the order of declaration, a duplicate straight after its original."""
    found = [
        (ItemRef(obj, item.uid, index), item)
        for obj in objects
        for index, item in enumerate(stored(obj).logic)
    ]
    return sorted(found, key=lambda entry: (entry[1].order, entry[0].owner.name))


def new_item(owner: Owner, name: str, order: int, uid: str = "") -> ItemRef:
    """An item that has no terms yet."""
    migrate(owner)  # which stamps a new owner with the version
    if isinstance(owner, Object):
        stored(owner).keeper = owner
    elif not uid:  # so that the words in a definition can be read
        uid = name and unused_name(name, {item.uid for item in stored(owner).logic})
    item = stored(owner).logic.add()
    item.name, item.order, item.uid = name, order, uid or uuid.uuid4().hex[:12]
    return ItemRef(owner, item.uid, len(stored(owner).logic) - 1)


def next_order(objects: Iterable[Owner]) -> int:
    return max((item.order for obj in objects for item in stored(obj).logic), default=0) + 1


def holder(collection: Collection) -> Object:
    """The collection's Empty for logic that has no object, or else the scene's."""
    if collection.library is not None or collection.override_library is not None:
        assert bpy.context.scene is not None
        collection = bpy.context.scene.collection
    for obj in filter(is_local, collection.objects):
        if stored(obj).is_holder or (obj.name == HOLDER_NAME and obj.type == "EMPTY"):
            return obj
    obj = bpy.data.objects.new(HOLDER_NAME, None)
    obj.empty_display_size = 0.2
    stored(obj).is_holder = True
    collection.objects.link(obj)
    return obj


def scope_names(objects: Iterable[Owner]) -> dict[Owner, str]:
    """The name of each object's collection. (`users_collection` searches the file every time.)"""
    wanted = set(objects)
    rigid = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    technical = {group for world in rigid for group in (world.collection, world.constraints)}
    return {
        obj: collection.name
        for collection in reversed(bpy.data.collections[:])
        if collection not in technical
        for obj in collection.objects
        if obj in wanted
    }


def text_names(items: list[tuple[ItemRef, WorldcueItem]], reserved: set[str]) -> dict[ItemRef, str]:
    """A name that repeats is qualified by its collection, or failing that by its object."""
    groups: defaultdict[str, list[ItemRef]] = defaultdict(list)
    for ref, item in items:
        groups[item.name].append(ref)
    names = dict.fromkeys(groups.pop("", ()), "")
    names.update((refs[0], name) for name, refs in groups.items() if len(refs) == 1)
    repeated = {name: refs for name, refs in groups.items() if len(refs) > 1}
    scopes = (
        scope_names(ref.owner for refs in repeated.values() for ref in refs) if repeated else {}
    )
    taken = {*names.values(), *reserved}
    for name, refs in repeated.items():
        sharing = Counter(scopes.get(ref.owner) for ref in refs)
        for ref in refs:
            scope = scopes.get(ref.owner)
            qualified = f"{scope if scope and sharing[scope] == 1 else ref.owner.name}.{name}"
            names[ref] = unused_name(qualified, taken)
            taken.add(names[ref])
    return names


def unused_name(name: str, taken: set[str]) -> str:
    number = 1
    while (candidate := f"{name}{number}" if number > 1 else name) in taken:
        number += 1
    return candidate
