"""The pages on experts' marks."""
