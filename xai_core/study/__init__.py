"""Training scorers from a few examples, and comparing how well each kind is explained."""
