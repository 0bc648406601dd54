"""Random worlds and input, as text."""

import random
import re
from contextlib import suppress

from playing import Played, diagnose

from worldcue.stedel.syntax import syntax_of
from worldcue.world.diagnostics import WorldcueError
from worldcue.world.logic.actions import Group, Restart
from worldcue.world.logic.characters import Chase
from worldcue.world.logic.expressions import TextVariable, Variable, Words
from worldcue.world.logic.families import Action
from worldcue.world.logic.goals import Goal
from worldcue.world.logic.hands import Drop
from worldcue.world.logic.screen import Answer
from worldcue.world.logic.sensors import DetectCollision
from worldcue.world.logic.terms import Form, ListStyle, kinds_of, slots


class Author:
    """Writes random worlds and input."""

    NODES = ("Base", "Arm", "Hand", "Ball", "Peak", "Spare", "Tip", "Lens", "Rail")
    GRAPH = """
        rotation 0 1 0 30 SpatialGraph < Touch A Touch B Proximity Near { size 6 6 6 } > Base Box { size 2 1 3 } {
          from top out to bottom in scale 1 2 1 SpatialGraph Arm Cylinder { radius 0.3 height 1 } {
            from right out to left in rotation 1 0 1 25 SpatialGraph < Touch C { reach 3 } > Hand Box { size 0.4 0.5 0.6 } } }
        translation 3.1 0.3 0.2 SpatialGraph < Touch D Collision Bump > Ball Sphere { radius 0.7 color 1 0 0 } {
          from surface out 40 70 to bottom in SpatialGraph < Visibility Seen { size 1 1 1 } > Peak Cone { radius 0.2 height 0.9 } }
        translation -3 1 1 SpatialGraph Spare Box { translation 0 2 0 SpatialGraph Tip Sphere { radius 0.2 } }
        translation 0 2 9 rotation 1 0 0 -10 SpatialGraph Lens Camera
        translation 1 0 -4 SpatialGraph Rail Curve { points 0 0 0 2 1 0 2 3 5 }
        Variable n 0 Variable k 1.5 shown "k {k as clock}" as bar Variable word "a" shown
        ScreenButton Press "n {n}" hidden ScreenCard Note { text "{word}" on Ball closable }
        ScreenSlider Level "k" sets k from -1 to 2 step 0.25
        Move Tip by 1 0 1 For 0.5 sec WithLaw smooth is Slid
        Goal n > 2 is Aim
        Sensors Tip < Drag Pull scrubs Slid { If n < 3 } >
    """
    # Stands in for the rest of a world, so that one action can be checked alone.
    SETTING = f"""{GRAPH} {" ".join(f"Timer is X{i}" for i in range(8))}
        DetectCollision Base Ball is Hit DetectProximity Base Ball is Close"""
    # Groups are written by `world`, Restart by `control`; files and clips have tests of their own,
    # as has what asks Rapier where the ground is, whose two builds differ in the last digits.
    ACTIONS = tuple(
        kind
        for kind in kinds_of(Action)
        if kind.syntax
        and not issubclass(kind, Group | Restart | Chase | Drop)
        and not {Form.FILE, Form.CLIP} & {s.form for s in slots(kind).values() if not s.optional}
    )
    NAMES = (
        (Variable, "n"),
        (Variable, "k"),
        (TextVariable, "word"),
        (Action, "<name>"),
        (DetectCollision, "Hit"),
        (Goal, "Aim"),
    )
    FORMS = {
        Form.NODE: ("<node>",),
        Form.NUMBER: ("<seconds>",),
        Form.COUNT: ("1", "2", "3"),
        Form.VECTOR: ("<offset>",),
        Form.SIZE: ("<factors>",),
        Form.COLOR: ("1 0 0", "0 0 1"),
        Form.MATERIAL: ("Fabric", "Wood", "Gold"),
        Form.FILE: ('""',),
        Form.WORD: ("Go",),
        Form.TEXT: ('"text"',),
        Form.JOINT: ("front out", "top in", "surface out 120 -30"),
        Form.TERM: ("n + 1", "<value>", "word + n", "<test>"),
    }

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, *forms):
        """One of the forms, with each <name> replaced by what that method writes."""
        return re.sub(r"<(\w+)>", lambda m: str(getattr(self, m[1])()), self.random.choice(forms))

    def node(self):
        return self.fill(*self.NODES)

    def pair(self):
        return " ".join(self.random.sample(self.NODES, 2))

    def number(self):
        return round(self.random.uniform(-2, 2), 2)

    def vector(self):
        return self.fill("<number> <number> <number>")

    def offset(self):
        return self.fill(*["<vector>"] * 4, "<number> (k) -(n mod 2)")

    def factors(self):
        return " ".join(str(round(self.random.uniform(0.6, 1.5), 2)) for _ in range(3))

    def seconds(self):
        return self.fill("0.02", "0.1", "0.25", "0.4", "1")

    def name(self):
        return f"X{self.random.randrange(8)}"

    def action(self):
        """Any declared kind of action, written from its syntax until the checker takes it."""
        kind = self.random.choice(self.ACTIONS)
        for _ in range(200):
            text = " ".join(self.words(kind, syntax_of(kind)))
            if not diagnose(f"{self.SETTING} {text} is Tried").errors:
                return text
        raise AssertionError(f"the graph offers nothing to {kind.__name__}, as in: {text}")

    def words(self, kind, parts):
        for part in parts:
            if isinstance(part, str):
                yield self.field(kind, part[1:]) if part[0] == "$" else part
            elif self.random.random() < 0.5:
                yield from self.words(kind, part.parts)

    def field(self, kind, name):
        slot = slots(kind)[name]
        if slot.form is Form.NUMBER and self.random.random() < 0.15:
            return self.fill("(k / 2)", "-(n mod 3 - 2.5)")
        if slot.form is Form.NUMBER and slot.minimum is None:
            return f"{self.number() * (getattr(kind, name) or 1):g}"
        return name if slot.form is Form.FLAG else self.of_slot(slot)

    def of_slot(self, slot):
        if slot.choices:
            return self.fill(*slot.choices)
        if slot.form is Form.NAME:
            return self.fill(*(n for k, n in self.NAMES if issubclass(k, slot.accepts)))
        if slot.form is Form.TERMS and Words in slot.accepts:
            return self.fill('"n {n / 8} k {<value>}"', '"at {time}"')
        if slot.style is ListStyle.VALUES:
            return self.fill("<value>, 2, <value>", 'word + "b", "c"')
        if slot.style is ListStyle.PARTS:
            return " ".join(w for _ in "ab" for w in self.words(Answer, syntax_of(Answer)))
        if slot.form is Form.TERMS:  # of names
            return self.of_slot(*slots(slot.accepts[0]).values())
        return self.fill(*self.FORMS[slot.form])

    def value(self):
        return self.fill(
            "n * 2 - k", "-k / 3", "time", "elapsed <name>", "remaining <name>", "elapsed Close",
            "speed of <node>", "altitude of <node>", "width of <node>", "size of <node>",
            "distance from <node> to Avatar", "round(k * 3) mod 4", "min(abs(k), length(word))",
        )  # fmt: skip

    def test(self):
        first, second = self.pair().split()
        relation = self.fill("above", "left of", "behind", "inside", "touching", "approaching")
        return self.fill(
            "<value> > 0.513", "n = 2 Or Not shown <node>", "running <name> And exists <node>",
            "finished <name>", "moving <node>", "Ball has color 1 0 0", "<node> has shape Box",
            "held E", "carrying <node>", "shown Note", 'word = "a"',
            f"{first} {relation} {second}", f"Not {first} {relation} {second}",
        )  # fmt: skip

    def touch(self):
        return self.fill("Touch A", "Touch B", "Touch C", "Touch D")

    def event(self):
        return self.fill(
            *["<touch>"] * 8, "Startup", "Key e", "Every 0.35 sec", "Time 1 sec", "Hover A", "Unhover A",
            "Finished <name>", "Started <name>", "Reversed <name>", "Passed <name> at 0.5",
            "Signal Go", "Becomes Holds", "Resized <node>", "Restyled <node>", "Shutdown",
            "Enter Near", "Exit Near", "Visible Seen", "Collide Bump", "Enter Close", "Exit Hit",
            "Changed k", "KeyUp E", "Touch Press", "Touch Note", "Grab Pull", "LetGo Pull",
            "Finished Slid", "Passed Slid at 0.3", "Used Ball on A", "Spawned <node>",
        )  # fmt: skip

    def trigger(self, depth, leaf):
        if not depth or self.random.random() < 0.25:
            return leaf()
        left, right = self.trigger(depth - 1, leaf), self.trigger(depth - 1, leaf)
        words = (
            "And",
            "Or",
            "Seq",
            "And Not",
            "Exclusive Or",
            "Intime <seconds> sec",
            "Not Intime <seconds> sec",
        )
        return self.fill(
            f"({left}) 2 Times",
            f"({left}) First 2 Times",
            *(f"({left}) {w} ({right})" for w in words),
        )

    def control(self):
        verb = self.fill(
            "play", "play", "play", "toggle", "forward", "reverse", "pause", "stop", "rewind"
        )
        rare = (
            "kill <name>",
            "play (Restart keep n)",
            "play (View from Avatar)",
            "test Hit",
            "play (Show Note)",
            "toggle (Hide Press)",
            "toggle Slid",
            "pause Close",
            "play Close",
            "stop Hit",
            "play Hit",
        )
        return (
            self.fill(*rare)
            if self.random.random() < 0.1
            else self.fill(*[f"{verb} <name>"] * 3, f"{verb} (<action>)")
        )

    def world(self):
        lines = [self.GRAPH, *(self.fill(f"<action> is X{i}") for i in range(5))]
        for i in (5, 6, 7):
            members = [
                self.fill(
                    f"X{self.random.randrange(i)}", f"X{i - 1}", "Wait <seconds> sec", "(<action>)"
                )
                for _ in range(3)
            ]
            lines.append(
                f"{self.fill('Serial', 'Parallel', 'Serial', 'Parallel', 'Pick')} {{ {' '.join(members)} }} is X{i}"
            )
        lines.append(self.fill("Condition <test> is Holds DetectCollision <pair> is Hit"))
        lines.append(self.fill("DetectProximity <pair> radius 1.37 For 2 sec is Close"))
        for _ in range(10):
            body = self.fill(
                "<control>", "<control>, <control>", "If <test> <control> Else <control>"
            )
            lines.append(f"When {self.trigger(self.random.choice((0, 0, 1)), self.event)} {body}")
        return "\n".join(lines)

    def touches(self, seconds):
        times = sorted(self.random.randrange(seconds * 20) / 20 for _ in range(8 * seconds))
        return "\n".join(f"{time} {self.touch()}" for time in times)

    def playable(self, seconds):
        """A world and its input, which neither the checker nor a run finds a fault in."""
        while True:
            text, inputs = self.world(), self.inputs(seconds)
            with suppress(WorldcueError):
                Played(text, seconds, inputs)
                return text, inputs

    def inputs(self, seconds):
        deeds = ("touch A", "touch B", "touch C", "touch D") * 3
        others = (
            "key E",
            "hover A",
            "hover",
            *("release E", "touch Press", "touch Note", "slide Level <number>", "answer 2"),
            *("drag Pull <number>", "drag Pull 0.4", "drag", "choose <node>", "seed 7"),
            "avatar <vector>",
            "avatar 2.9 <number> <number> -60 -20",
        )
        times = sorted(self.random.randrange(seconds * 20) / 20 for _ in range(16 * seconds))
        return "\n".join(f"{time} {self.fill(*deeds, *others)}" for time in times)
