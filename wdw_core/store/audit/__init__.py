"""Measures how often the names are wrong, on a random sample that reviewers check."""
