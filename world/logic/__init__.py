"""The kinds of sensor, action, event and expression."""
