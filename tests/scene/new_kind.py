"""Declares a kind that the add-on does not know, and takes it through everything but a run.

A script, since a kind must be declared before the grammar and the stored properties are built.
"""

import sys
from typing import Annotated

from worldcue.world.logic.actions import Kept, Timer, Use
from worldcue.world.logic.expressions import Changeable
from worldcue.world.logic.families import Action, NodeName
from worldcue.world.logic.sensors import TouchSensor
from worldcue.world.logic.terms import Form, ListStyle, Slot, Term, kind


@kind("Guest")
class Guest(Term):
    node: NodeName = ""


@kind("Party", "Party $purse at $bell guests $guests [lose $lost] [acts $acts] [$wild] then $last")
class Party(Action):
    """Has two references, three lists and an action of its own"""

    purse: Annotated[str, Slot(Form.NAME, "Purse", accepts=(Changeable,))] = ""
    bell: Annotated[str, Slot(Form.NAME, "Bell", accepts=(TouchSensor,))] = ""
    guests: Annotated[
        tuple[Guest, ...],
        Slot(Form.TERMS, "Guests", accepts=(Guest,), style=ListStyle.NAMES, fewest=1),
    ] = ()
    lost: Annotated[
        tuple[Kept, ...], Slot(Form.TERMS, "Lose", accepts=(Kept,), style=ListStyle.NAMES)
    ] = ()
    acts: Annotated[tuple[Term, ...], Slot(Form.TERMS, "Acts", accepts=(Use, Action))] = ()
    wild: Annotated[bool, Slot(Form.FLAG, "Wild")] = False
    last: Annotated[Term, Slot(Form.TERM, "Last", accepts=(Use, Action))] = Timer()


PARTY = 'Party gold at Ring guests A "lose" lose gold "wild" acts Nap (Hide A) wild then Nap'
SETTING = """
Sensors A < Touch Ring > Sensors B < Touch Knock >
Variable gold 0 Variable wild 0 Timer is Nap When Startup play Fun
"""


def check_text():
    from playing import diagnose

    from worldcue.stedel.parser import parse
    from worldcue.stedel.term_printer import print_term
    from worldcue.world.diagnostics import Report
    from worldcue.world.logic.actions import Hide

    [found] = parse(f"{PARTY} is Fun", "test.stedel", Report()).declarations
    guests, lost = (Guest("A"), Guest("lose")), (Kept("gold"), Kept("wild"))
    acts = (Use("Nap"), Hide("A"))
    assert found.term == Party("gold", "Ring", guests, lost, acts, True, Use("Nap"))
    assert print_term(found.term) == PARTY

    def errors(party):
        nodes = 'SpatialGraph A SpatialGraph B SpatialGraph "lose"'
        return [error.message for error in diagnose(f"{nodes} {SETTING} {party} is Fun").errors]

    assert errors(PARTY) == []
    assert errors("Party Ring at gold guests Nobody lose Nap then Nap") == [
        "'Ring' is a touch sensor, not a variable",
        "'gold' is a number variable, not a touch sensor",
        "unknown name 'Nobody': there is no such node",
        "'Nap' is an action, not a variable",
    ]


def check_in_blender(bpy, file):
    from staging import box, logic_text, write_logic

    from worldcue.scene.editing.inventory import inventory
    from worldcue.scene.editing.items import move_item
    from worldcue.scene.editing.selection import activate

    def reopen():
        bpy.ops.wm.save_as_mainfile(filepath=file)
        bpy.ops.wm.open_mainfile(filepath=file)

    def item(name):
        return inventory(bpy.context.scene).refs[name]

    for name in ("A", "B", "lose"):
        box(name)
    write_logic(f"{SETTING} {PARTY} is Fun")
    reopen()
    assert f"{PARTY} is Fun" in logic_text()

    ops, objects = bpy.ops.worldcue, bpy.data.objects
    activate(bpy.context, item("Fun"))
    ops.pick_name(section="ACTIONS", field="purse", choice="wild")
    item("Fun").get().terms[0].bell = objects["B"]  # as the eyedropper does
    ops.remove_part(section="ACTIONS", index=1)
    ops.remove_part(section="ACTIONS", index=1)  # the last guest stays
    ops.add_part(section="ACTIONS", field="lost", kind="Kept")
    ops.pick_name(section="ACTIONS", index=4, choice="gold")
    ops.move_part(section="ACTIONS", index=3)
    ops.change_kind(section="ACTIONS", index=6, kind="Show")
    move_item(item("Knock"), objects["lose"])
    reopen()
    edited = 'Party wild at Knock guests "lose" lose "wild" gold gold acts Nap (Show A) wild'
    assert f"{edited} then Nap is Fun" in logic_text(), logic_text()


def main():
    import bpy  # not at the top: kept alive by the kinds declared here, it would hang at exit

    import worldcue

    check_text()
    worldcue.register()
    try:
        bpy.ops.wm.read_homefile(use_empty=True)
        check_in_blender(bpy, sys.argv[1])
    finally:
        worldcue.unregister()


if __name__ == "__main__":
    main()
