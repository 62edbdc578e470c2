"""Crawls become documents, and stages fill the workspace with persons and pairs."""
