"""Where a crawl's bytes are: folders, archives and URLs."""
