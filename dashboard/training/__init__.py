"""The Train and Study pages."""
