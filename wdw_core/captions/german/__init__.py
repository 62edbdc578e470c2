"""The German reader."""
