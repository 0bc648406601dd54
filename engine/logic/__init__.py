"""Expressions, triggers and rules."""
