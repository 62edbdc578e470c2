"""The log of corrections, what it means for each face, and forgetting."""
