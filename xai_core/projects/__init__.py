"""The only door to the store. What comes out is plain values, never rows."""
