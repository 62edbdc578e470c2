"""Stable keys: the same input gives the same key on any machine."""

import hashlib
import json

KEY_DIGITS = 32


def key_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:KEY_DIGITS]


def key_of(*values: object) -> str:
    return key_of_bytes(json.dumps(values, default=str).encode())


def number_of(key: str) -> int:
    """A key as 63 bits, for arrays."""
    return int(key[:16], 16) >> 1
