"""Tables that list photos and captions: their formats, columns and values."""
