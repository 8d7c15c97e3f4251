"""Scorers that run a Transformers model in this process. Importing a family imports torch."""
