"""The pages on one response."""
