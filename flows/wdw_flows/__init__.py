"""Prefect flows, and the local server and cluster that they run on."""

import wdw_tasks  # noqa: F401  Stops Prefect's usage reports before anything imports it.
