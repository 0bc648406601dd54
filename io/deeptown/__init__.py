"""Deeptown models, as XML and as BXL."""
