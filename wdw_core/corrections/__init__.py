"""What people have said: the log of corrections, what it means for each face, and tombstones."""
