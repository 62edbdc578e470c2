"""The workspace: schemas, commits and queries."""
