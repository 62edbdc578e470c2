"""The files beside a photo that describe it: `.txt`, `.json` and `.xmp`."""
