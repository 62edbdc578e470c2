"""Prefect flows, and the local server and cluster that they run on."""
