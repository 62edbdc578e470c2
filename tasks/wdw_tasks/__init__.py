"""Prefect tasks that fan the library's functions out over Dask."""

import os

from wdw_core.proxies import exempt_loopback

# A proxy cannot reach a local Prefect server, and must not see its password.
exempt_loopback()

# Nothing leaves the machine unasked. Prefect reads these when it is imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
