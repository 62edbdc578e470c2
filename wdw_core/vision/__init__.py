"""Photo -> persons."""
