"""Verbs of one meaning share a class."""

from functools import cache
from pathlib import Path

from wdw_core.errors import WdwError

BUILT_IN = Path(__file__).with_name("verb-classes.txt")
_TRANSLATED = Path(__file__).with_name("translated-verbs")


def verb_classes(extra: Path | None = None, *, translated: bool = True) -> dict[str, str]:
    """Verb -> class; a verb that is missing is its own class. The user's file `extra` wins.

    With `translated`, each verb of another language is there too, in the class of its English meaning.
    """
    own = _read_classes(extra) if extra else {}
    # Whoever moves "hug" into another class means its synonyms to follow.
    english = {verb: own.get(name, name) for verb, name in _read_classes(BUILT_IN).items()} | own
    others = [translations(language) for language in translated_languages()] if translated else []
    return {verb: english.get(name, name) for verbs in others for verb, name in verbs.items()} | english


def translated_languages() -> list[str]:
    return sorted(path.stem for path in _TRANSLATED.glob("*.txt"))


@cache
def translations(language: str) -> dict[str, str]:
    """Maps the verbs that photos show, in a language other than English, to English verbs."""
    verbs = _read_classes(_TRANSLATED / f"{language}.txt")
    return {verb: english for verb, english in verbs.items() if verb != english}


def class_of(verb: str | None, classes: dict[str, str]) -> str | None:
    return classes.get(verb.lower(), verb.lower()) if verb else None


def list_entries(path: Path) -> list[tuple[int, str]]:
    """The lines of a word list with their numbers, in lower case and without comments."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise WdwError(f"{path} cannot be read as UTF-8 text: {error}") from error
    entries = (" ".join(line.partition("#")[0].lower().split()) for line in lines)
    return [(number, entry) for number, entry in enumerate(entries, start=1) if entry]


def _read_classes(path: Path) -> dict[str, str]:
    classes: dict[str, str] = {}
    for number, entry in list_entries(path):
        name, colon, members = (part.strip() for part in entry.partition(":"))
        if not name or not colon or ":" in members or "," in name:
            raise WdwError(f"{path}, line {number}: expected 'class: verb, verb, ...', found {entry!r}")
        for verb in filter(None, map(str.strip, [name, *members.split(",")])):
            if classes.setdefault(verb, name) != name:
                raise WdwError(f"{path}, line {number}: {verb!r} is already in the class {classes[verb]!r}")
    return classes
