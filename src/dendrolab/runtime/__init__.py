"""The workspace, the embedded Prefect server, caching and executors."""
