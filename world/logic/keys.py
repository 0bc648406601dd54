"""The names of keys, for rules, input files, Play and the published page."""

from collections.abc import Iterable
from string import ascii_uppercase

from ..diagnostics import suggest

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")

# Each key's name, and its other spellings: Blender's event type, a browser's `key` or `code`, and
# the character that it types. A character that is not listed, such as "?", is its own name.
_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(ascii_uppercase, ()),
    **{str(digit): (word, f"DIGIT{digit}") for digit, word in enumerate(_DIGITS)},
    **{f"F{number}": () for number in range(1, 25)},
    **{f"{way}_ARROW": (way, f"ARROW{way}") for way in ("UP", "DOWN", "LEFT", "RIGHT")},
    "SPACE": (" ",),
    "ENTER": ("RET", "RETURN", "\n", "\r"),
    "TAB": ("\t",),
    "BACK_SPACE": ("BACKSPACE", "\b"),
    "DEL": ("DELETE",),
    "ESC": ("ESCAPE",),
    "PAGE_UP": ("PAGEUP",),
    "PAGE_DOWN": ("PAGEDOWN",),
    **dict.fromkeys(("INSERT", "HOME", "END", "PAUSE", "GRLESS", "LINE_FEED"), ()),
    "COMMA": (",",),
    "PERIOD": (".",),
    "MINUS": ("-",),
    "PLUS": ("+",),
    "EQUAL": ("=",),
    "SLASH": ("/",),
    "BACK_SLASH": ("\\", "BACKSLASH"),
    "SEMI_COLON": (";", "SEMICOLON"),
    "QUOTE": ("'",),
    "ACCENT_GRAVE": ("`",),
    "LEFT_BRACKET": ("[",),
    "RIGHT_BRACKET": ("]",),
    "SHIFT": (),
    "LEFT_SHIFT": ("SHIFTLEFT",),
    "RIGHT_SHIFT": ("SHIFTRIGHT",),
    "CTRL": ("CONTROL",),
    "LEFT_CTRL": ("CONTROLLEFT",),
    "RIGHT_CTRL": ("CONTROLRIGHT",),
    "ALT": (),
    "LEFT_ALT": ("ALTLEFT",),
    "RIGHT_ALT": ("ALTRIGHT", "ALTGRAPH"),
    "OSKEY": ("META", "METALEFT", "METARIGHT"),
    "HYPER": (),
    "APP": ("CONTEXTMENU",),
    **{f"NUMPAD_{digit}": (f"NUMPAD{digit}",) for digit in range(10)},
    "NUMPAD_PERIOD": ("NUMPADDECIMAL",),
    "NUMPAD_SLASH": ("NUMPADDIVIDE",),
    "NUMPAD_ASTERIX": ("NUMPADMULTIPLY",),
    "NUMPAD_MINUS": ("NUMPADSUBTRACT",),
    "NUMPAD_PLUS": ("NUMPADADD",),
    "NUMPAD_ENTER": ("NUMPADENTER",),
    "MEDIA_PLAY": ("MEDIAPLAYPAUSE",),
    "MEDIA_STOP": ("MEDIASTOP",),
    "MEDIA_FIRST": ("MEDIATRACKPREVIOUS",),
    "MEDIA_LAST": ("MEDIATRACKNEXT",),
    # Only a browser reports these.
    **dict.fromkeys(("CAPSLOCK", "NUMLOCK", "SCROLLLOCK", "PRINTSCREEN", "CLEAR", "HELP"), ()),
    **dict.fromkeys(("DEAD", "AUDIOVOLUMEUP", "AUDIOVOLUMEDOWN", "AUDIOVOLUMEMUTE"), ()),
    # Only Blender reports these, and the buttons of a 3D mouse.
    **{f"BUTTON{number}MOUSE": () for number in range(4, 8)},
    **dict.fromkeys(("RIGHTMOUSE", "WHEELLEFTMOUSE", "WHEELRIGHTMOUSE", "PEN", "ERASER"), ()),
}
_3D_MOUSE = "NDOF_BUTTON_"
_NAMES = {spelling: name for name, others in _KEYS.items() for spelling in (name, *others)}

# What a key counts as in a world whose rules do not name the key itself.
_FALLBACKS = {
    **{f"NUMPAD_{key}": key for key in (*"0123456789", "PERIOD", "SLASH", "MINUS", "PLUS")},
    "NUMPAD_ASTERIX": "*",
    "NUMPAD_ENTER": "ENTER",
    **{f"{side}_{key}": key for side in ("LEFT", "RIGHT") for key in ("SHIFT", "CTRL", "ALT")},
    **{key: f"LEFT_{key}" for key in ("SHIFT", "CTRL", "ALT")},
}


def key_name(spelling: str) -> str:
    """The one name for all of a key's spellings. An unknown one stays, in capitals."""
    return _NAMES.get(spelling.upper(), spelling.upper())


def is_key(spelling: str) -> bool:
    name = key_name(spelling)
    return len(spelling) == 1 or name in _KEYS or name.startswith(_3D_MOUSE)


def unknown_key(spelling: str) -> str:
    """The warning for a spelling that is no key."""
    return f"unknown key '{spelling}'{suggest(spelling, filter(str.isprintable, _NAMES))}"


def key_routes(awaited: Iterable[str]) -> dict[str, str]:
    """Each spelling that reaches one of the awaited keys, and how that key is first spelled.

    All are in capitals. `awaited` holds the keys that a world's rules name.
    """
    first: dict[str, str] = {}
    for spelling in awaited:
        first.setdefault(key_name(spelling), spelling.upper())
    reached = {name: first[other] for name, other in _FALLBACKS.items() if other in first} | first
    return {
        spelling: target
        for name, target in reached.items()
        for spelling in (name, *_KEYS.get(name, ()))
    }
