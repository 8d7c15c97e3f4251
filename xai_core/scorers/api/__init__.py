"""Models behind the OpenAI API, or a server that speaks it."""
