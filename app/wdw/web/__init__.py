"""The gallery. docs/gallery.md describes its pages."""
