"""Figures, HTML and sentences made from results. Nothing here calls a model."""
