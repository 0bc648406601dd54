"""Edits to stored logic."""

from .logic_properties import WorldcueTerm


def object_picked(row: WorldcueTerm) -> None:
    """The user chose the object of a reference."""
