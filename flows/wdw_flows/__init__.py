"""Prefect flows, and the local server and cluster that they run on."""

import wdw_tasks  # noqa: F401  Sets the environment before anything imports Prefect.
from wdw_core.proxies import fit_proxies_to_httpx

fit_proxies_to_httpx()  # Prefect's client uses HTTPX.
