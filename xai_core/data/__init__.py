"""What a project holds, as plain values."""
