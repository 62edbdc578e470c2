"""Tells early whether the user has a Prefect server of their own.

Importing Prefect takes seconds, during which a local server could be starting.
"""

import os
import tomllib
from pathlib import Path


def has_own_server() -> bool:
    """It misses a server in `prefect.toml` or `.env`. That one is still used, while the local one idles."""
    if os.environ.get("PREFECT_API_URL"):
        return True
    if not _profile_names_a_server():
        return False
    from prefect.settings import get_current_settings

    return bool(get_current_settings().api.url)  # Other settings can override the profile.


def _profile_names_a_server() -> bool:
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect")
    path = Path(os.environ.get("PREFECT_PROFILES_PATH") or home / "profiles.toml")
    try:
        stored = tomllib.loads(path.expanduser().read_text())
        return "PREFECT_API_URL" in stored["profiles"][os.environ.get("PREFECT_PROFILE") or stored["active"]]
    except (OSError, RuntimeError, ValueError, KeyError, TypeError):
        return False
