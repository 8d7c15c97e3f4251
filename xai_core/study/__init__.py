"""Training scorers in several ways, and comparing their explanations."""
