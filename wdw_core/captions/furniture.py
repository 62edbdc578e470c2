"""Takes off what an agency writes around a caption: labels, datelines, credits and restrictions.

Every repeat in these patterns is bounded, so that time grows linearly with the text.
"""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from wdw_core.captions.dates import month_pattern
from wdw_core.captions.lexicon import listed


@dataclass(frozen=True)
class Stripped:
    text: str
    credit: str | None
    rights: str | None


MONTH = month_pattern()
_AGENCY = rf"(?i:{'|'.join(map(re.escape, sorted(listed('agencies'), reverse=True)))})(?![\w'’])"
_DASH = r"(?:--|[-–—])"
_CAPITALISED = r"[A-ZÀ-Þ][\w'’.-]{0,30}+"
_PROPER_WORD = r"(?:[A-Z]\.(?:[A-Z]\.)?|[A-ZÀ-Þ][\w'’-]{0,30}+|de|van|von|da|al)"
_BYLINE = rf"{_PROPER_WORD}(?: {_PROPER_WORD}){{0,3}}"

_CLUTTER = re.compile(
    r"\*{2,3} ?Local Caption ?\*{2,3}[\s\S]*|<<[^<>]{0,60}>>|\bTPX IMAGES OF THE DAY|\bhide caption\b"
    r"|\([A-Z ]{2,40} - Tags:[^()]{0,200}\)|https?://\S{1,300}"
    r"|\+\+\+[^+]{1,60}\+\+\+|\(zu dpa[^()]{0,200}\)"
    r"|- R[CT][A-Z0-9]{5,12}\b|\([A-Z]{2,4}\d[\dA-Z_]{5,30}\)"  # picture numbers
    r"|\bSee PA story [^.\n]{1,60}\.|\bNOTE TO USER:[^(\n]{0,400}"
)

_NOTE = r"\b(?:ATTENTION EDITORS|EDITOR'?S'? NOTE)\b"
_RESTRICTION = (
    r"(?:[A-Z][A-Z.]{1,15} ){1,3}OUT\b(?=[.,;)\n]| -| [A-Z][a-z]| (?:[A-Z]{2,15} ){1,3}OUT\b|$)"
    r"|\bNO (?:SALES?|RESALE|ARCHIV\w{1,3}|MARKETING|ADVERTISING|COMMERCIAL|MOBILE|USE|LICENSING)\b"
    r"[A-Z /]{0,60}(?![a-z])"
    r"|(?i:(?:restricted to |for |strictly )?editorial use(?: only)?|all rights reserved|not for (?:re)?sale)"
)
_RIGHTS = (
    rf"[(\[][^()\[\]]{{0,60}}?(?:{_RESTRICTION}|{_NOTE})(?:[^()\[\]]|\([^()]{{0,30}}\)){{0,300}}+[)\]]",
    rf"{_NOTE}[^a-z\n]{{0,300}}(?![a-z])",
    rf"\b(?:{_RESTRICTION})[.,;]?",
)

_CREDIT_LABEL = (
    r"(?<!\w)(?:(?i:(?:mandatory |photo |image |picture )?credits?(?: credit)? ?(?::|\.\.\.|…|should read)"
    r"|(?<!file )(?:photo(?:graph)?(?:er)?s?|pictures?|pic|images?|foto|source|illustration) ?:)"
    r"|(?:Official White House |File |[A-Z]{2,5} )?"
    r"(?:Photo(?:graph)?(?:s|ed)?|PHOTOS?|Pictures?|Images?|[Ii]llustration|Screenshot|Graphic|Video)"
    r"(?: (?!provided|released|issued)[a-z/]{1,12})? (?:by|BY|courtesy)\b"
    r"|(?:Photo |Image )?Courtesy\b|©|Copyright\b|(?:AFP|AP) (?:PHOTO|Photo)\b)"
)
_AFTER_SENTENCE = r"(?:^|(?<=[.!?\"”’)\d] ))"
_NO_PROSE = r"(?!(?:.{0,60}? (?!courtesy|from|file|pool)[a-z]{4}){2})"
_CREDITS = (
    # Shutterstock puts its credit first, and runs it into the caption.
    r"(?i:mandatory credit):[^()\n]{0,150}\(\d{4,12}[a-z]{0,3}\)",
    # In brackets: "(Photo by A B)", "(A B/Agency)", "[AGENCY]".
    rf"[(\[] ?(?:{_CREDIT_LABEL}|(?i:photo|credit|courtesy|via)\b)[^()\[\]]{{0,200}}+(?:[)\]]|$)",
    rf"[(\[](?=[^()\[\]]{{0,120}}?(?:(?i:photos? by|credit:|courtesy)|[^\W\d] ?/ ?[^\W\d]\w|\b{_AGENCY}))"
    r"[^()\[\]]{1,200}+[)\]]",
    # Any brackets after the last full stop, unless they hold a sentence or a position.
    rf"(?<=[.!?\"”] )[(\[] ?(?![LRC][)-]|From|Left|Right){_CAPITALISED}(?![^()]{{0,150}} [a-z]{{4}})"
    r"[^()\[\]]{0,150}+[)\]]\.?(?= *$)",
    # After a label: the rest of the line, or only the byline where the caption follows.
    rf"{_CREDIT_LABEL}{_NO_PROSE}.{{0,160}}$",
    rf"{_CREDIT_LABEL} {_PROPER_WORD} {_PROPER_WORD}(?:/{_BYLINE}){{0,3}}+(?!,| \(| [a-z])",
    # With no label: "REUTERS/A B", "A B/Agency", "A B for Agency".
    r"\b(?:REUTERS|Action Images(?: via Reuters)?|THE CANADIAN PRESS|EPA(?:-EFE)?|AFP|AP)"
    rf" ?/ ?{_BYLINE}(?: ?/ ?{_BYLINE}){{0,3}}",
    rf"(?:{_AFTER_SENTENCE}{_BYLINE}|\b{_PROPER_WORD} {_PROPER_WORD}) ?[/|] ?{_CAPITALISED}"
    rf"(?:[ /,+]{{1,3}}(?:{_CAPITALISED}|via|for|file|pool|of)){{0,10}} *$",
    rf"{_AFTER_SENTENCE}{_BYLINE}(?:,? (?:for|via) | ?[-–—] ?){_AGENCY}\.? *$",
    # A bare name after the last full stop, or a bracket that was cut short there.
    rf"(?<=[a-z\d]{{4}}[.!?] )(?:{_PROPER_WORD} {_BYLINE}|\({_BYLINE}/?\w{{0,20}})\Z",
    # An agency alone, at either end.
    rf"(?<![,\w] [a-z]{{2}} )(?<!with )(?<!, )\b(?=[A-Z]){_AGENCY} *$",
    r"\A(?:Getty(?: Images)?|Reuters|EPA|AFP) (?=[A-Z])",
)
_CREDIT_WORDS = (
    r"(?:de|del|la|y|et|von|auf|via|vía|pour|para|für|dpa|ddp|imago|images|picture|alliance|privat)\b"
)

_LABELS = re.compile(
    r"\(FILES?\)|\b(?:FILES?(?: PHOTO)?|File [Pp]hoto|TOPSHOTS?|HANDOUT|EXCLUSIVE|Article thumbnail|Caption"
    r"|ARCHIV[EO]?|dpatopbilder)"
    rf" ?(?::|{_DASH})"
)
_PLACE = rf"{_CAPITALISED}(?:,? {_CAPITALISED}){{0,5}}"
_SHOUTED_PLACE = rf"[A-ZÀ-Þ][A-ZÀ-Þ.'’-]{{2,25}}+(?:,? {_CAPITALISED}){{0,5}}"
_DATE = rf"(?:{MONTH}[., ]{{1,2}}\d\d?|\d\d? {MONTH})(?:,? \d{{4}})?"
_DATELINES = re.compile(
    # "PARIS, FRANCE - MAY 01:" may follow a headline; the other forms open the caption.
    rf"\b{_SHOUTED_PLACE} {_DASH} {_DATE}(?::|(?= +[A-Z]))"
    rf"|^ *(?:(?:{_PLACE},? )?{_DATE} *(?::|{_DASH} |; {_PLACE};)"
    rf"|{_SHOUTED_PLACE} *(?:--|—)"
    rf"|[^\n]{{1,40}} - [^\n]{{1,120}} - {_DATE} (?:- )?(?=[A-Z]))"
)


def tidy(caption: str) -> str:
    """Plain text: no entities, tags or control characters, and single spaces."""
    text = re.sub(r"&#\d{8,}", " ", caption)  # html.unescape raises on a number of thousands of digits
    text = re.sub(r"</?[a-z]{1,10}(?: [^<>]{0,300}|/)?>(?!>)", " ", html.unescape(html.unescape(text)))
    text = re.sub(r"[\xad\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFC", text))
    lines = (re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", line).split() for line in text.splitlines())
    return "\n".join(" ".join(words) for words in lines if words)


@lru_cache(512)  # A caption is stripped to find its language, and then again to be read.
def strip_furniture(tidy_caption: str, language: str = "en") -> Stripped:
    text, rights = _cut(_RIGHTS, _CLUTTER.sub(" ", tidy_caption))
    patterns = _CREDITS if language == "en" else _credits_in(language)
    text, credits = _cut(patterns, _LABELS.sub("", text).strip())
    credit = max((_bare_credit(credit, language) for credit in credits), key=len, default=None)
    return Stripped(_DATELINES.sub("\n\n", text).strip(), credit or None, "; ".join(rights) or None)


@cache
def _credits_in(language: str) -> tuple[str, ...]:
    """The credits of a language other than English. Its pages also use the English forms."""
    word = rf"(?i:{_labels_in(language)})"
    label = rf"(?<![Ii]m )(?<!dem )(?<!la )(?<!l['’])(?:\b|(?=[A-Z])){word}(?: \(\d\))? ?:"
    name = rf"(?:{_CAPITALISED}|\w{{2,20}}\.(?:com|net|de|fr|es|ch)|{_CREDIT_WORDS}|[/|,()«»+–-])"
    names = rf"(?:{name} ?){{1,14}}+\Z"
    after_stop = r"(?<=[\w)»\"'’]{3}[.!?…])[ |/·•—–-]{0,3}+"
    return (
        rf"[(\[] ?{label}[^()\[\]]{{0,200}}+[)\]]",
        rf"(?<=.{{8}})(?:[|/·•—–-] ?)?(?:{label}|©)(?:{_NO_PROSE}|(?=[^.]{{0,60}}/[^.]{{0,60}}$)).{{0,160}}$",
        rf"\A{label}(?: ?[A-ZÀ-Þ/]{{2,60}}\b(?!-)){{1,8}}",
        # After the last full stop: a label or a slash, or nothing but names and no full stop of their own.
        rf"{after_stop}(?:{word} |(?=.{{0,60}}[/|])){names}",
        rf"{after_stop}(?![^,]{{0,80}},[^,]{{0,80}},){names}(?<![a-zà-ÿ)]\.)",
        rf"{after_stop}{_BYLINE} ?/[^.]{{1,60}}\Z",
        # With no full stop before it, a credit needs a bar, a slash or an agency.
        rf" (?:\||[—–-] (?=.{{0,60}}?(?:/|\b{_AGENCY}))|{_AGENCY} - ) ?{names}",
        rf"\b{_PROPER_WORD} {_PROPER_WORD} ?/ ?{_AGENCY}[^.]{{0,40}}\Z",
        *_CREDITS,
    )


def _labels_in(language: str) -> str:
    return "|".join(sorted(listed("credit-labels", language), reverse=True))


def _cut(patterns: tuple[str, ...], text: str) -> tuple[str, list[str]]:
    """The text without the patterns' matches, and the matches."""
    pieces: list[str] = []
    for pattern in patterns:
        if found := re.findall(pattern, text, flags=re.MULTILINE):
            pieces += (piece.strip(" ()[]-.,;") for piece in found)
            text = re.sub("  +", " ", re.sub(pattern, " ", text, flags=re.MULTILINE)).strip()
    return text, list(dict.fromkeys(pieces))


def _bare_credit(credit: str, language: str) -> str:
    if language != "en":
        credit = re.sub(rf"^[ |/·—–-]*(?:(?i:{_labels_in(language)}) ?: ?)?", "", credit)
    label = r"mandatory|photo(?:graph)?(?:er|ed)?s?|foto|pictures?|images?|credits?|should read|by"
    credit += ")" * (credit.count("(") > credit.count(")"))
    return re.sub(rf"^(?i:(?:{label})\b[ :.…]*)+| ?\(\d+[a-z]*\)$", "", credit)
