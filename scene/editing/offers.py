"""What can be chosen for a field that names something."""

from typing import Any, NamedTuple

from ...world.logic.actions import Use
from ...world.logic.behaviours import SELF, Behaviour, ChosenSetting
from ...world.logic.expressions import TextVariable, Variable
from ...world.logic.rules import Control, Verb
from ...world.logic.terms import Form, Slot, Term, slots
from ...world.nodes import AVATAR
from ...world.passes.reuse import sensor_for_self
from ..logic.items import ItemRef, item_kind
from .inventory import edited
from .items import add_item
from .terms import Editor
from .wiring import usual_verb

CARRIER = "carrier"  # in the place of a field: the object of a behaviour's sensor


class Offer(NamedTuple):
    label: str
    thing: ItemRef | str | type[Term]  # an item, a word, or a kind of item to make


def offers_for(context: Any, editor: Editor, index: int, field: str) -> dict[str, Offer]:
    """By name."""
    found, term = edited(context.scene), editor.term(index)
    slot = Slot(Form.NODE, "Object") if field == CARRIER else slots(term).get(field)
    if slot is None:
        return {}
    words = found.words(editor.ref)
    if slot.form is not Form.NAME:
        offers = {name: Offer(name, word) for name, word in words.get(slot.form, {}).items()}
        offers |= (
            {AVATAR: Offer(AVATAR, AVATAR)} if slot.form is Form.NODE and field != CARRIER else {}
        )
        return offers | ({} if field == CARRIER else {" ": Offer("Nothing", "")})
    is_each = words and not found.behaviour and sensor_for_self(slot)
    offers = {SELF: Offer("Self  (any in the collection)", SELF)} if is_each else {}
    for name, ref in found.refs.items():
        setting = found.term(ref)
        kinds = setting.slot.accepts if isinstance(setting, ChosenSetting) else [found.kinds[ref]]
        if any(issubclass(a, b) or issubclass(b, a) for a in kinds for b in slot.accepts):
            is_plain = found.behaviour or ref.owner.name in name
            offers[name] = Offer(name if is_plain else f"{name}  ({ref.owner.name})", ref)
    for kind in (kind for kind in (Variable, TextVariable) if issubclass(kind, slot.accepts)):
        offers[f" {kind.__name__}"] = Offer(f"New {kind.label}", kind)
    is_optional = slot.optional or item_kind(editor.ref.get()) is Behaviour
    return offers | ({" ": Offer("Nothing", "")} if is_optional else {})


def take_offer(context: Any, editor: Editor, index: int, field: str, offer: Offer) -> None:
    thing = add_item(context, offer.thing) if isinstance(offer.thing, type) else offer.thing
    if field == CARRIER:
        editor.ref.get().carrier = "" if thing == SELF else thing
        return
    was_empty = not getattr(editor.term(index), field)
    editor.set_field(index, field, editor.handles.of(thing))
    above = editor.term(index - 1) if index and was_empty else None
    if isinstance(above, Control) and isinstance(above.action, Use) and isinstance(thing, ItemRef):
        verb = usual_verb(item_kind(thing.get())) if above.verb is Verb.PLAY else above.verb
        editor.set_field(index - 1, "verb", verb)
