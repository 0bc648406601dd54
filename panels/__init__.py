"""Panels, lists, menus and overlays. They draw, and change nothing."""
