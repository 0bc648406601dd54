"""Open the logic map, and edit, undo and play with the mouse and the keys."""

import bpy
import driver
from staging import box, select, write_logic

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT
tree = driver.addon("scene.editing.map.tree")
following = driver.addon("scene.editing.map.following")


def editor():
    return next((a for a in driver.window().screen.areas if a.ui_type == "WorldcueMap"), None)


def nodes():
    return {node.label: node for node in tree.item_nodes(tree.made_map()) if not tree.is_echo(node)}


def links():
    return {(link.from_node.label, link.to_node.label) for link in tree.made_map().links}


def text():
    return driver.addon("scene.editing.text").logic_as_text(bpy.context.scene)


def scale():
    return bpy.context.preferences.system.ui_scale


def pixel(x, y):
    region = next(region for region in editor().regions if region.type == "WINDOW")
    left, up = region.view2d.view_to_region(x * scale(), y * scale(), clip=False)
    return region.x + left, region.y + up


def head(name):
    x, y = tree.place_of(nodes()[name])
    return pixel(x + 170, y - 10)


def output(name):
    x, y = tree.place_of(nodes()[name])
    return pixel(x + nodes()[name].width, y - 33)


def first_input(name):
    node = nodes()[name]
    x, y = tree.place_of(node)
    return pixel(x, y - node.dimensions.y / scale() + 15 + 22 * (len(node.inputs) - 1))


def settled():
    """Until the map has followed, and has been drawn."""
    for _ in range(3):
        before = following.SHOWN.actives
        yield from driver.wait_until(lambda b=before: following.SHOWN.actives is not b, "the map")
        yield from driver.redraw()


def drag(start, end):
    yield from driver.hover(start)
    yield from driver.hold("LEFTMOUSE")
    for step in (0.2, 0.6, 1):
        yield from driver.hover([a + (b - a) * step for a, b in zip(start, end, strict=True)])
    yield from driver.release("LEFTMOUSE")
    yield from settled()


def key(name, **modifiers):
    yield from driver.press(name, **modifiers)
    yield from settled()


def open_map():
    with driver.in_view():
        ops.open_map()
    yield from driver.wait_until(editor, "the map's editor")
    yield from settled()
    yield from settled()


def edit():
    yield from driver.click(head("Open"))
    yield from settled()
    assert [obj.name for obj in bpy.context.selected_objects] == ["Door"]
    yield from settled()
    yield from driver.screenshot("action")
    yield from driver.click((editor().x + 30, editor().y + 30))
    yield from settled()
    yield from settled()

    before = text()
    yield from drag(output("Step"), first_input("Open"))
    assert "When Enter Step forward Open" in text(), text()
    yield from key("Z", ctrl=True)
    assert text() == before and "Step → Open" not in nodes()
    yield from key("Z", ctrl=True, shift=True)
    assert "Step → Open" in nodes()

    with driver.in_view():
        ops.arrange_map()
    yield from settled()
    yield from driver.click(head("Step → Open"))
    yield from key("M")
    assert "Muted When Enter Step" in text()
    yield from key("X")
    assert text() == before
    yield from key("Z", ctrl=True)
    assert "Muted When Enter Step" in text() and nodes()["Step → Open"].mute

    yield from driver.hover((editor().x + 60, editor().y + 150))
    yield from driver.press("A", shift=True)
    yield from driver.screenshot("add")
    yield from driver.type_text("Text Variable")
    yield from driver.press("RET")
    yield from settled()
    assert 'Variable word ""' in text() and nodes()["word"].select

    was = tree.place_of(nodes()["Ring"])
    yield from drag(head("Ring"), [part + 40 for part in head("Ring")])
    moved = tree.place_of(nodes()["Ring"])
    assert (moved - was).length > 30
    with driver.in_view():
        ops.add_item(kind="Condition")
    yield from settled()
    assert tree.place_of(nodes()["Ring"]) == moved


def drop_on_a_link():
    with driver.in_view():
        ops.arrange_map()
    yield from settled()
    before, linked = text(), links()
    yield from driver.click(head("word"))
    yield from settled()
    start, end = output("Ring"), first_input("Ring the bell")
    middle = [(a + b) // 2 for a, b in zip(start, end, strict=True)]
    was = tree.place_of(nodes()["word"])
    yield from drag(head("word"), (middle[0], middle[1] + 10))
    yield from driver.screenshot("dropped")
    assert (tree.place_of(nodes()["word"]) - was).length > 30
    assert text() == before, text()
    assert links() == linked


def play():
    with driver.in_view():
        ops.arrange_map()
    yield from settled()
    yield from driver.set_view((0, -9, 3), (1, 0, 0))
    with driver.in_view():
        ops.play("INVOKE_DEFAULT")
    yield from driver.click(bpy.data.objects["Bell"])
    yield from driver.wait_until(
        lambda: CURRENT.playing.engine.view.variables["rings"], "the click"
    )
    yield from driver.press("P")
    playing, found = (
        CURRENT.playing,
        driver.addon("scene.editing.inventory").inventory(bpy.context.scene),
    )
    glowing = driver.addon("scene.play.glow").glowing
    rung = next(line.tick for line in playing.record.log if line.what == "Touch Ring")
    for tick, wanted in ((rung, {"Ring", "Ring the bell", "Open"}), (rung - 1, set())):
        playing.seek(tick)
        yield from driver.wait_until(lambda tick=tick: playing.engine.tick == tick, "the moment")
        lit = glowing(playing.record, playing.engine.view, tick, found)
        assert {name for name, node in nodes().items() if node.key in lit} == wanted
        yield from driver.screenshot("playing" if wanted else "rewound")
    yield from driver.press("ESC")


def delete_and_undo():
    """Tidying up after a deleted object is a step of its own, but takes no second Ctrl+Z."""
    before = text()
    yield from driver.click(bpy.data.objects["Door"])
    yield from driver.press("DEL")
    yield from driver.wait_until(lambda: "Door" not in bpy.data.objects, "the door to go")
    assert "play Open" in text() and "is Open" not in text()
    yield from driver.press("Z", ctrl=True)
    yield from driver.wait_until(lambda: "Door" in bpy.context.scene.objects, "the door to return")
    assert text() == before
    yield from driver.press("Z", ctrl=True, shift=True)
    yield from driver.wait_until(lambda: "Door" not in bpy.data.objects, "the door to go again")


def story():
    with driver.in_view():
        bpy.data.batch_remove(list(bpy.data.objects))
        box("Bell"), box("Mat", (0, 3, 0)), box("Door", (3, 0, 0))
        write_logic("""Sensors Bell < Touch Ring >  Sensors Mat < Proximity Step { size 1 1 1 } >
            Move Door by 0 0 2 For 9 sec is Open  Variable rings 0
            When Touch Ring If rings < 3 play Open, play (Set rings to rings + 1)  # Ring the bell""")
        bpy.context.scene.worldcue.play.mode = "ORBIT"
        select(bpy.data.objects["Bell"])
        bpy.ops.ed.undo_push()
    yield from driver.open_sidebar()
    yield from open_map()
    assert driver.window().workspace.name == "Logic" and driver.area().y > editor().y
    assert {name for name, node in nodes().items() if node.select} == {"Ring", "Ring the bell"}
    yield from driver.screenshot("opened")
    yield from edit()
    yield from drop_on_a_link()
    yield from play()
    yield from delete_and_undo()
    with driver.in_view():
        ops.open_sample(name="escape")
        driver.area().spaces.active.shading.type = "SOLID"
    yield from settled()
    yield from settled()
    yield from driver.screenshot("escape")


driver.run(story)
