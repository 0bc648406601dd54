"""A world's theme as a page's colours."""

from ...world.logic.screen import ScreenTheme
from ...world.space.colors import to_srgb
from ...world.space.transforms import ONE, ZERO, Vec3

LEAST_CONTRAST = 4.5  # for text, in the Web Content Accessibility Guidelines


def as_css(theme: ScreenTheme) -> str:
    """The properties that page.css takes its colours from."""
    colors = {"ink": theme.ink, "paper": theme.paper, "accent": theme.accent}
    colors["on-accent"] = max(ZERO, ONE, key=lambda ink: contrast(ink, theme.accent))
    scheme = "dark" if _luminance(theme.paper) < _luminance(theme.ink) else "light"
    properties = (f"--{name}: #{_as_hex(color)}" for name, color in colors.items())
    return "; ".join([*properties, f"color-scheme: {scheme}"])


def contrast(first: Vec3, second: Vec3) -> float:
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: Vec3) -> float:
    red, green, blue = (min(part, 1.0) for part in color)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _as_hex(color: Vec3) -> str:
    return bytes(round(255 * to_srgb(min(part, 1.0))) for part in color).hex()
