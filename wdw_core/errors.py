"""The two kinds of failure that users are told about."""

from enum import StrEnum


class WdwError(Exception):
    """Stops the command. The message names the file and the cause, and is shown with no traceback."""


class WorkspaceBusyError(WdwError):
    """Another run holds the workspace."""


class Reason(StrEnum):
    """The stable codes of `skipped.parquet`."""

    BAD_ROW = "bad_row"
    DUPLICATE_ROW = "duplicate_row"
    MISSING_PHOTO = "missing_photo"
    UNREADABLE_PHOTO = "unreadable_photo"
    PHOTO_TOO_LARGE = "photo_too_large"
    CRASHED = "crashed"
    UNSUPPORTED_PHOTO = "unsupported_photo"
    URL_ONLY = "url_only"
    FAILED_DOWNLOAD = "failed_download"
    UNSAFE_PATH = "unsafe_path"
    REFUSED_MEMBER = "refused_member"
    UNREADABLE_FILE = "unreadable_file"
    UNUSED_FILE = "unused_file"
    UNREAD_VALUE = "unread_value"
    SHRUNK_PHOTOS = "shrunk_photos"
    MINING_FORBIDDEN = "mining_forbidden"
    BLANK_PHOTO = "blank_photo"
    NO_FACE = "no_face"
    UNREADABLE_CAPTION = "unreadable_caption"
    CAPTION_TOO_LONG = "caption_too_long"
    NOT_ENGLISH = "not_english"
    UNFINISHED = "unfinished"


DETAILS = {
    Reason.NO_FACE: "no face was found",
    Reason.NOT_ENGLISH: "the caption is not in English; a manifest with ready-made pairs can name its people",
    Reason.CAPTION_TOO_LONG: "the caption is too long to be one",
    Reason.UNFINISHED: "a run stopped before it came to this; run the source again",
}
"""The explanations of the reasons that have no particulars."""
NOTICES = frozenset({Reason.UNREAD_VALUE, Reason.SHRUNK_PHOTOS})
"""The reasons that cost no photo."""


class UnusableError(Exception):
    """One photo or row cannot be used. It becomes a row of `skipped.parquet` and the run goes on."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
