"""The two kinds of failure that users are told about."""

from enum import StrEnum


class WdwError(Exception):
    """Stops the command. The message names the file and the cause, and is shown with no traceback."""


class WorkspaceBusyError(WdwError):
    """Another run holds the workspace."""


class Reason(StrEnum):
    """Why something was skipped: the stable codes of `skipped.parquet` and a harvest's `skipped.jsonl`."""

    BAD_ROW = "bad_row"
    DUPLICATE_ROW = "duplicate_row"
    MISSING_PHOTO = "missing_photo"
    UNREADABLE_PHOTO = "unreadable_photo"
    PHOTO_TOO_LARGE = "photo_too_large"
    CRASHED = "crashed"
    UNSUPPORTED_PHOTO = "unsupported_photo"
    CAMERA_RAW = "camera_raw"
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
    MISSING_MODEL = "missing_model"
    UNFINISHED = "unfinished"
    # Only a harvest gives these.
    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    ROBOTS_DISALLOWED = "robots_disallowed"
    ROBOTS_UNREACHABLE = "robots_unreachable"
    HOST_BUSY = "host_busy"
    HTTP_ERROR = "http_error"
    NETWORK_ERROR = "network_error"
    TIMED_OUT = "timed_out"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
    NOT_A_PAGE = "not_a_page"
    NOT_A_PHOTO = "not_a_photo"
    PHOTO_TOO_SMALL = "photo_too_small"
    NO_PHOTOS = "no_photos"
    NO_CAPTION = "no_caption"
    LOGO_OR_TEASER = "logo_or_teaser"


DETAILS = {
    Reason.NO_FACE: "no face was found",
    Reason.NOT_ENGLISH: "the caption is not in English, German, French or Spanish, and has no known name",
    Reason.CAPTION_TOO_LONG: "the caption is too long to be one",
    Reason.UNFINISHED: "a run stopped before it came to this; run the source again",
}
"""The explanation of each reason that is stored without a detail of its own."""
NOTICES = frozenset({Reason.UNREAD_VALUE, Reason.SHRUNK_PHOTOS})
"""The reasons that only warn: the photo is still used."""


class UnusableError(Exception):
    """One photo, row or address cannot be used. It is listed as skipped, and the work goes on."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
