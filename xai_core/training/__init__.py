"""Adapting a model to a few scored responses."""
