"""Projects that last: one SQLite file in the data folder."""
