"""What the panels show of a scene's logic."""


def invalidate() -> None:
    """Logic was edited."""
