"""The runs that a .blend keeps: each is a Text whose name ends in `.input`."""

import bpy

SUFFIX = ".input"


def kept_texts() -> dict[str, str]:
    return {text.name: text.as_string() for text in bpy.data.texts if text.name.endswith(SUFFIX)}


def keep_text(name: str, content: str) -> str:
    """Returns the name that it got, which is another if that one is taken."""
    stem = name.removesuffix(SUFFIX).encode()[:48].decode(errors="ignore") or "Run"
    names = (f"{stem}{f' {n}' * (n > 1)}{SUFFIX}" for n in range(1, len(bpy.data.texts) + 2))
    text = bpy.data.texts.new(next(free for free in names if free not in bpy.data.texts))
    text.from_string(content)
    return text.name
