"""Measures text and breaks it into lines, in pixels."""

from functools import lru_cache

import blf


@lru_cache(maxsize=4096)
def text_width(text: str, size: float) -> float:
    blf.size(0, size)
    return float(blf.dimensions(0, text)[0])


@lru_cache(maxsize=256)
def wrap(text: str, width: float, size: float) -> tuple[str, ...]:
    """A word that is too long is broken, and so are scripts that have no spaces."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in paragraph.split():
            longer = f"{lines[-1]} {word}".lstrip()
            if text_width(longer, size) <= width:
                lines[-1] = longer
                continue
            lines += [""] if lines[-1] else []
            for letter in word:
                lines += [""] if lines[-1] and text_width(lines[-1] + letter, size) > width else []
                lines[-1] += letter
    return tuple(lines)
