"""One job system for the dashboard, the commands and Dask. It knows nothing of the store."""
