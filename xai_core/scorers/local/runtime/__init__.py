"""Loading a model, encoding its prompts and looking inside it."""
