"""Prefect tasks that fan the library's functions out over Dask."""
