"""STEDEL text to and from `world`: grammar, checker and printer."""
