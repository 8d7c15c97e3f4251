"""Metrics over a project's data. Nothing here reads the store or calls a model."""
