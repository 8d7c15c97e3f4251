"""Responses and the units they are split into."""
