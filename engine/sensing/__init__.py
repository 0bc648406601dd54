"""The visitor, sensors and detectors."""
