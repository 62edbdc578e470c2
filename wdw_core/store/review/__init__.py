"""Turns what a reviewer types into corrections, and shows them in the result at once."""
