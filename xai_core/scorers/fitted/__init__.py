"""Regressions on what a frozen model makes of a response."""
