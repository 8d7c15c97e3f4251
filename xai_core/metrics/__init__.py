"""Measures of how far an explanation can be trusted."""
