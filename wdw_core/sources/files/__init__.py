"""Finds and opens a crawl's files in folders, archives and URLs."""
