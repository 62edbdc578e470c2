"""The standards in which a photo's caption and credits are written: XMP, IPTC, EXIF and PNG's texts."""
