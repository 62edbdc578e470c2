"""Text -> pairs."""
