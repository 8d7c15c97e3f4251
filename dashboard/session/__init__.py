"""What one visitor has typed, started and paid for."""
