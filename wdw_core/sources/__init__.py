"""Crawl formats -> documents."""
