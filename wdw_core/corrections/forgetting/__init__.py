"""Finding a person's faces, erasing them, and keeping them out of later runs."""
