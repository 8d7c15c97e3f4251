"""Measurements behind docs/measurements.md. Run them one at a time."""
