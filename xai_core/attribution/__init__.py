"""From masks over a response's units to an Explanation."""
