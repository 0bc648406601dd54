"""Writes random worlds out of what interactive glTF carries, with times that often coincide."""

import random

NODES, ACTIONS, SENSORS, VARIABLES = "ABCD", [f"Do{n}" for n in range(6)], ["Ta", "Tb", "Tc"], "xy"
PAIRS = ["And", "Or", "And Not", "Exclusive Or", "Seq", "Intime 0.4 sec", "Not Intime 0.3 sec"]
VERBS = ["play"] * 4 + ["toggle"] * 3 + ["forward", "reverse", "pause", "stop", "rewind", "rewind"]
PHASES = ["idle", "running", "paused", "reversing", "finished", "stopped", "killed"]
SECONDS = 4


class GltfAuthor(random.Random):
    def one(self, *forms):
        """Each `{word}` is filled in by the method of that name."""
        return self.choice(forms).format_map(self)

    def __getitem__(self, word):
        return getattr(self, word)()

    def node(self):
        return self.choice(NODES)

    def name(self):
        return self.choice(ACTIONS)

    def variable(self):
        return self.choice(VARIABLES)

    def number(self):
        return self.choice((-2, -1, 0.5, 1, 2, 3))

    def vector(self):
        return self.one("{number} 0 0", "0 {number} 0", "{number} {number} {number}")

    def seconds(self):
        return self.choice((0.1, 0.2, 0.2, 0.5, 0.5, 1))

    def local(self):
        return self.one("", "", "local")

    def timed(self):
        law = self.one("linear", "smooth", "smooth", "accelerate", "decelerate", "harmonic 0.5")
        repeat = self.choice(["once"] * 6 + ["loop", "swing"])
        return self.one("", *[f"For {{seconds}} sec WithLaw {law} {repeat}"] * 5)

    def value(self):
        return self.one(
            *("{variable} + 1", "{variable} + 1", "(x * 2 + y) mod 7", "min(y, 3) - {number}"),
            *("{number}", "round(elapsed {name} * 4)", "floor(time) + abs(x)"),
        )

    def test(self):
        return self.one(
            *("{variable} > {number}", "{variable} mod 2 = 0", "x != y", "x <= y Or High"),
            *(f"{self.choice(PHASES)} {{name}}", "Not running {name}", "shown {node}"),
            *("altitude of {node} > 0.777", "distance from {node} to {node} < 2.345"),
        )

    def leaf(self):
        return self.one(
            *["Move {node} by {vector} {local} {timed}"] * 2,
            *["Rotate {node} axis {vector} angle {angle} {about} {local} {timed}"] * 2,
            *("Scale {node} by 1.5 0.8 1.25 {timed}", "Move {node} to {node} {timed}"),
            "Move {node} velocity {vector} acceleration 0 -1 0 {local} For {seconds} sec",
            "Move {node} by 0 (x mod 3) 1 For (0.1 + abs(y mod 2) / 5) sec",
            *(
                "Follow {node} from {vector} to {vector} {following}",
                "Follow E curve Way {following}",
            ),
            *("Resize {node} by 2 0.5 1.5 {timed}", "Move E by {vector} {local} {timed}"),
            *("Paint {node} color 1 0.5 0 {timed}", "Change opacity of {node} to 0.3 {timed}"),
            *("Hide {node}", "Show {node}", "Send Ping", "Timer For {seconds} sec"),
            *["Set {variable} to {value}"] * 3,
        )

    def following(self):
        extra = self.one("", "", "speed -1 offset 0.7", "speed 1.5 offset 0.1", "pivot {vector}")
        return self.one(f"For {{seconds}} sec {self.one('once', 'once', 'loop', 'swing')} {extra}")

    def angle(self):
        return self.choice((45, -90, 120, 360))

    def about(self):
        return self.one("", "about {vector}")

    def group(self, earlier, depth=1):
        forms = ["({leaf})"] * 3 + [
            "Wait {seconds} sec",
            *self.sample(earlier, min(len(earlier), 2)),
        ]
        members = [self.one(*forms) for _ in range(self.randint(1, 3))]
        members += [self.group(earlier, 0)] if depth and self.random() < 0.3 else []
        return f"{self.one('Serial', 'Parallel')} {{ {' '.join(members)} }}"

    def event(self):
        touch = f"Touch {self.choice(SENSORS)}"
        return self.one(
            *[touch] * 9,
            *("Finished {name}", "Finished {name}", "Reversed {name}", "Started {name}"),
            *("Time {seconds} sec", "Every 0.7 sec", "Signal Ping", "Changed x", "Becomes High"),
            *("Hover Ta", "Unhover Ta", "Hover Tb", "Enter Zone", "Exit Zone", "Startup"),
            "Passed Do0 at 0.5",
        )

    def trigger(self, depth):
        if not depth or self.random() < 0.45:
            return self.event()
        if self.random() < 0.25:
            return f"({self.trigger(depth - 1)}) {self.one('2 Times', 'First 2 Times')}"
        return f"({self.trigger(depth - 1)}) {self.choice(PAIRS)} ({self.trigger(depth - 1)})"

    def control(self):
        if self.random() < 0.03:
            return self.one("kill {name}", "play (Restart keep x)", "play (Delete D)")
        return self.one(*[f"{self.choice(VERBS)} {{name}}"] * 3, "play ({leaf})")

    def rule(self):
        test = self.one("", "", "If {test}")
        then = self.one("{control}", "{control}, {control}")
        return (
            f"When {self.trigger(2)} {test} {then} {self.one('', 'Else {control}') if test else ''}"
        )

    def world(self):
        """The last rule shows the variables and the actions' phases, as places."""
        actions = [
            f"{self.group(ACTIONS[:n]) if n > 1 and self.random() < 0.55 else self.leaf()} is {name}"
            for n, name in enumerate(ACTIONS)
        ]
        phases = (" + ".join(f"{n} * ({p} {a})" for n, p in enumerate(PHASES)) for a in ACTIONS)
        probes = "".join(f", play (Move P{n} by ({p}) 0 0)" for n, p in enumerate(phases))
        return "\n".join(
            [
                self.one("Up y", "Up z"),
                "translation 1 0.25 0 rotation 1 2 3 20 SpatialGraph A Box {",
                "  translation 0 1 1 scale 1 2 1 SpatialGraph < Proximity Zone { size 3 3 3 } > B Box",
                "  from top out to bottom in SpatialGraph C Cylinder }",
                "matrix 1 0.3 0 1 0 1 0 0 0 0 2 0 SpatialGraph < Touch Tc > D Sphere",
                "SpatialGraph < Touch Ta > Outer Box { SpatialGraph < Touch Tb > Inner Box }",
                "scale 1 2 1 SpatialGraph E Box",
                "rotation 1 0 0 30 SpatialGraph Way Curve { points 0 0 0 1 0 0 2 1 1 2 3 0 }",
                *(f"SpatialGraph P{n}" for n in range(len(ACTIONS) + 1)),
                "Variable x 0 Variable y 1 Condition x > 1 is High",
                *actions,
                *(self.rule() for _ in range(8)),
                f"When Signal Probe play (Move P6 by (x) (y) 0){probes}",
            ]
        )

    def inputs(self):
        forms = [f"touch {name}" for name in SENSORS] * 4 + ["signal Ping"]
        entries = {tick: self.choice(forms) for tick in self.sample(range(3, SECONDS * 60, 3), 22)}
        hovers, places = ("hover Ta", "hover Tb", "hover"), ("1.1 1.2 0.9", "9 9 9")
        for n, tick in enumerate(sorted(self.sample(range(1, SECONDS * 60, 3), 8))):
            entries[tick] = hovers[n // 2 % 3] if n % 2 else f"avatar {places[n // 2 % 2]}"
        entries |= {0: "avatar 9 9 9", SECONDS * 60 - 10: "signal Probe"}
        return "\n".join(f"{tick / 60} {deed}" for tick, deed in entries.items())
