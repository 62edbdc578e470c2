"""The limits on a crawl's files. docs/inputs.md lists these for users."""

MOST_PHOTO_BYTES = 500_000_000
MOST_CAPTION_BYTES = 1_000_000
MOST_XMP_BYTES = 64_000_000  # Raw converters keep their masks in sidecars.
MOST_ROW_CHARACTERS = 4_000_000
MOST_PAIRS = 200
MOST_TAR_MEMBERS = 10_000_000
MOST_ZIP_MEMBERS = 1_000_000  # lower, since a zip's directory is read whole
MOST_ZIP_DIRECTORY_BYTES = 200_000_000
MOST_TAR_HEADER_BYTES = 1_000_000
MOST_ARCHIVE_DEPTH = 2
MOST_FOLDER_DEPTH = 100
MOST_INFLATION = 200
# Small things may inflate by any ratio: a blank TIFF does.
FREE_INFLATED_BYTES = 100_000_000


def most_inflated(packed_bytes: int) -> int:
    return max(FREE_INFLATED_BYTES, MOST_INFLATION * packed_bytes)
