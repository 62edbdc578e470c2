"""Searches and counts a result's Parquet tables with DuckDB. docs/search.md has examples."""

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.counts import count
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.hits import search
from wdw_core.store.queries.selection import Selection, select

__all__ = ["Catalog", "Filter", "Selection", "count", "search", "select"]
