"""Real input for the driver: xdotool sends it to the story's own X server."""

import subprocess

_BUTTONS = {"LEFTMOUSE": 1, "MIDDLEMOUSE": 2, "RIGHTMOUSE": 3, "WHEELUPMOUSE": 4}
_BUTTONS |= {"WHEELDOWNMOUSE": 5}
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
# X's names for Blender's, where they are not just the same in lower case.
_KEYSYMS = {
    **{name: str(digit) for digit, name in enumerate(_DIGITS)},
    **{f"F{number}": f"F{number}" for number in range(1, 13)},
    **{f"{way.upper()}_ARROW": way for way in ("Up", "Down", "Left", "Right")},
    "BACK_SPACE": "BackSpace",
    "DEL": "Delete",
    "ESC": "Escape",
    "LEFT_BRACKET": "bracketleft",
    "LEFT_SHIFT": "Shift_L",
    "NUMPAD_ENTER": "KP_Enter",
    "RET": "Return",
    "RIGHT_BRACKET": "bracketright",
    "RIGHT_SHIFT": "Shift_R",
    "TAB": "Tab",
}


def move_to(x, y):
    """To a pixel of the screen, counted from its top left."""
    _xdotool("mousemove", x, y)


def start_moving(moves):
    """Begin to move by each (right, up) in turn, 125 a second, while Blender goes on."""
    words = [w for x, y in moves for w in ("mousemove_relative", "--", x, -y, "sleep", 0.008)]
    return subprocess.Popen(["xdotool", *map(str, words)])


def set_key(key, is_down, **modifiers):
    """Put a key or a mouse button, by Blender's name for it, down or up."""
    way = "down" if is_down else "up"
    steps = [(f"key{way}", name) for name, is_held in modifiers.items() if is_held]
    if key in _BUTTONS:
        steps.append((f"mouse{way}", _BUTTONS[key]))
    else:
        steps.append((f"key{way}", _KEYSYMS.get(key, key.lower())))
    for step in steps if is_down else reversed(steps):
        _xdotool(*step)


def type_text(text):
    _xdotool("type", "--", text)


def _xdotool(*words):
    done = subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, check=True)
    assert not done.stderr, done.stderr  # it only warns of a key that it does not know
