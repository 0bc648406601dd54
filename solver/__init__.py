"""Plays a world by itself, to find the way to a goal and the ways to get stuck."""
