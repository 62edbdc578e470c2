"""The library: everything that needs no orchestrator."""
