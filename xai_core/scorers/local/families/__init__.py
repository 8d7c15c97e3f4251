"""One file for each kind of local model."""
