"""The database and its migrations. Only xai_core.projects opens it."""
