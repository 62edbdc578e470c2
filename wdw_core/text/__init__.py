"""Spellings of names, forms and classes of verbs, and text made safe to show."""
