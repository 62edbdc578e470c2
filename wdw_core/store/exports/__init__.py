"""Writes a selection in the formats of other tools. docs/export.md describes them."""
