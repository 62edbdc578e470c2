"""Recognises what cameras, scanners and apps write where a caption belongs."""

import re

_MAKERS = """acer agfa agfaphoto apple benq canon casio concord digimax dji epson exilim finepix fuji
    fujifilm ge gopro hp huawei jvc kenox kodak konica kyocera leica lg lumix medion minolta motorola nikon
    nokia olympus panasonic pentax photosmart polaroid praktica ricoh rollei samsung sanyo sigma sony
    techwin toshiba traveler vivitar vluu xiaomi"""
_DEVICE_WORDS = """back camcorder camera csc cyber digital dsc dscf dscn exif front image imaging img jpeg jpg
    photo picture pictures still stillcamera"""
_VOCABULARY = {*_MAKERS.split(), *_DEVICE_WORDS.split()}
_WHOLE_LABELS = re.compile(
    r"""default | untitled(-\d+)? | screenshot | raw | binary\ comment | my\ beautiful\ picture
    | applemark | oplus_\d+ | creator:\ gd-jpeg.*
    # The modes of Huawei's phones:
    | (cof|dav|sdr|mde|ptr|btr|btf|bmd|edf|edh|fbt|nor|bst|bsh|smacap|r?hdr(pl)?|oz(nor|edf))(_[a-z]+){0,2}
    | dcim([\\/\d].*)? | [\w.\\/:-]+\.(jpe?g|png|tiff?|heic|dng)  # a file's name
    | maker:.*,date:.* | autosave-file\ vom\ .* | lead\ technologies\ inc.* | scanned\ (by|with)\ camscanner
    | (created\ with\ (the\ )?gimp | processed\ with\ (vsco|snapseed|moldiv|focos|rookie)).{0,40}
    | <[^<>]*\ /\ [^<>]*>  # Samsung's list of a model's names
    | [\w-]+\ digital\ (still\ ?)?camera  # any other maker""",
    re.I | re.X,
)
_LONGEST_LABEL = 120
# Cameras pad their label with spaces, and people type their caption before or after it.
_LABEL = r"(?:KONICA )?[A-Z]+ (?:DIGITAL CAMERA|Digital Still Camera|CAMERA PICTURES|DSC)"
_LABEL_BESIDE = re.compile(rf"^{_LABEL}(?=\s\s|\n| [A-Z][a-z])|(?:(?<=[\s.]\s)|(?<=\n)){_LABEL}$")


def without_labels(text: str) -> str:
    """The caption alone. It is empty if the text is only a label."""
    text = _LABEL_BESIDE.sub("", text.strip()).strip()
    return "" if _is_label(text) else text


def _is_label(text: str) -> bool:
    """A label has only makers' names, words for a device and numbers. One other word makes a caption.

    So does a short code alone, such as "U2".
    """
    if len(text) > _LONGEST_LABEL:
        return not re.search(r"\w", text)
    words = re.findall(r"[^\W_]+", text.lower())
    is_known = (word in _VOCABULARY or (word.isascii() and not word.isalpha()) for word in words)
    is_short_code = (
        _VOCABULARY.isdisjoint(words) and re.search("[A-Za-z]", text) and not re.search(r"\d{4}", text)
    )
    return (all(is_known) and not is_short_code) or bool(_WHOLE_LABELS.fullmatch(text))
