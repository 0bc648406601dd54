"""Worldcue makes a Blender scene interactive without code."""


def register() -> None:
    """Add Worldcue to Blender."""
    from . import registration

    registration.register()


def unregister() -> None:
    """Take Worldcue out of Blender."""
    from . import registration

    registration.unregister()
