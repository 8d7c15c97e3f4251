"""The pages on a project."""
