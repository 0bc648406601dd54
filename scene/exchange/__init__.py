"""Whole worlds into and out of a scene."""
