"""Worlds whose numbers grow without end: the nodes, the rule on line 3, and the error."""

BOX, BODY = "SpatialGraph B Box", "SpatialGraph B Box { mass 1 }"
SENSED = f"{BOX} translation 3 0 0 SpatialGraph C Sphere {{ mass 1 }} DetectCollision B C is D"
NESTED = "scale 1e5 1 1 SpatialGraph { scale 1e4 1 1 SpatialGraph { SpatialGraph B Box } }"
EVERY = "When Every 0.02 sec"
SCALE = f"{EVERY} play (Scale B by 2 2 2)"
GROWN = "has grown too large"
FAR = "'B' is more than 1e+09 m away, too far to simulate"


def _at_once(action):
    """Each sets out for the goal from the same start, so together they overshoot it."""
    return "When Every 0.05 sec " + ", ".join([f"play ({action} For 0.02 sec)"] * 9)


OVERFLOWS = [
    (BOX, SCALE, f"the scale of 'B' {GROWN}"),
    (BOX, f"{EVERY} play (Scale B by 1 9 1 For 0.02 sec)", f"the scale of 'B' {GROWN}"),
    (SENSED, SCALE, f"the scale of 'B' {GROWN}"),
    (SENSED.replace("Box", "Cone"), SCALE.replace("2 2 2", "2 3 4"), f"the scale of 'B' {GROWN}"),
    (SENSED, f"{EVERY} play (Resize B by 2 2 2)", f"the size of 'B' {GROWN}"),
    (BODY, SCALE, "'B' is more than 1e+09 m across, too large to simulate"),
    (NESTED, SCALE, f"the position or scale of 'B' {GROWN}"),
    (NESTED, f"{EVERY} play (Move B by 1e5 0 0)", f"the position or scale of 'B' {GROWN}"),
    (
        NESTED,
        "When Startup play (Move B velocity 1e6 0 0)",
        f"the position or scale of 'B' {GROWN}",
    ),
    (
        f"{BOX} translation 1 0 0 SpatialGraph C",
        _at_once("Move B to C"),
        f"the position of 'B' {GROWN}",
    ),
    (BODY, f"{EVERY} play (Move B by 1e8 0 0)", FAR),
    (BODY, f"{EVERY} play (Push B by 1e8 0 0)", FAR),
    (
        BODY.replace("mass 1", "mass 1e-30"),
        f"{EVERY} play (Push B by 1e12 0 0)",
        "'B' is pushed by more than 1e+09 m/s, too fast to simulate",
    ),
    (BOX, _at_once("Paint B color 1 0 0"), f"the colour of 'B' {GROWN}"),
    (BOX, _at_once("Change glow of B to 1"), f"the glow of 'B' {GROWN}"),
    (
        f"{BOX} Variable n 0 Variable big 1 When Startup 1 Times play (Set big to {' * '.join(['1e11'] * 28)})",
        "Set n to big is S When Time 1 sec play S, play (Set n to -big), rewind S",
        f"the value of 'n' {GROWN}",
    ),
]


def overflowing(case):
    """Another action turns the node all the while, and is not to blame."""
    nodes, rule, _ = case
    return f"{nodes}\nWhen Every 0.5 sec play (Rotate B axis 1 0 0 angle 1)\n{rule}"
