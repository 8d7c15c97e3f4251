"""Controls and drawing that several areas share."""
