"""Operators. They pass their arguments on, and turn diagnostics into messages."""
