"""Storage and nothing else: the layout, the tables, the results and migrations."""
