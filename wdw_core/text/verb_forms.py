"""Typed verbs -> known ones. Loading the caption parser's lemmatiser would take longer than a search."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from wdw_core.text.spellings import fold
from wdw_core.text.typed import is_no_value

_BASES_AND_FORMS = """
bear bore borne, beat beaten, bend bent, bite bit bitten, blow blew blown, break broke broken,
bring brought, build built, buy bought, catch caught, come came, dig dug, dive dove, do did done,
draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
fight fought, flee fled, fly flew flown, get got, give gave given, go went gone, hang hung, hear heard,
hide hid hidden, hold held, keep kept, kneel knelt, lay laid, lead led, lean leant, leap leapt, leave left,
lie lay lain, light lit, lose lost, make made, meet met, pay paid, ride rode ridden, ring rang rung,
rise rose risen, run ran, say said, see saw seen, sell sold, send sent, shake shook shaken, shoot shot,
show shown, sing sang sung, sit sat, sleep slept, slide slid, speak spoke spoken, spin spun, stand stood,
stick stuck, stride strode, strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung,
take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown, wear wore worn,
weep wept, win won, write wrote written, foot feet
"""
_IRREGULAR = {form: base for base, *forms in map(str.split, _BASES_AND_FORMS.split(",")) for form in forms}
_ENDINGS = {
    "s": [""],
    "es": [""],
    "ies": ["y"],
    "ied": ["y"],
    "ed": ["", "e"],
    "ing": ["", "e"],
    "ying": ["ie"],
}
# What captions' verbs are stored without: "raising her arms", "looks on".
_FILLERS = {"a", "an", "the", "his", "her", "their", "is", "are", "was", "were", "on", "up", "down", "out"}
_FILLERS |= {"to", "at", "with"}


def base_forms(word: str) -> set[str]:
    """All that the word might be a form of, nonsense included."""
    forms = {word, _IRREGULAR.get(word, word)}
    for ending, replacements in _ENDINGS.items():
        if word.endswith(ending) and len(word) > len(ending):
            stem = word.removesuffix(ending)
            forms.update(stem + replacement for replacement in replacements if len(stem + replacement) > 1)
            if ending in ("ed", "ing") and stem[-2:] == stem[-1] * 2:
                forms.add(stem[:-1])
    return forms


def base_form(typed: str) -> str:
    """Of a verb that no caption has: "Juggling the balls." -> "juggle balls"."""
    from simplemma import lemmatize

    verb, *rest = _without_fillers(typed.lower().strip(" .,;:!?\"'").split() or [typed])
    return " ".join([_IRREGULAR.get(verb) or lemmatize(verb, "en").lower(), *rest])


class Verbs:
    def __init__(self, classes: Mapping[str, str]) -> None:
        self._classes = classes
        self._words = {verb: _without_fillers(fold(verb).split()) for verb in classes}

    def classes_of(self, words: Sequence[str]) -> list[str]:
        """'shook hands' gives that class; so does 'shook', unless it is a verb by itself."""
        return sorted({self._classes[verb] for verb in self.spelt(words) or self._begun(words)})

    def spelt(self, words: Sequence[str]) -> list[str]:
        """The verbs of which the words are a whole form."""
        typed = _without_fillers(words)
        whole = [verb for verb in self._begun(words) if len(self._words[verb]) == len(typed)]
        return sorted([verb for verb in whole if self._words[verb] == typed] or whole, key=len, reverse=True)

    def _begun(self, words: Sequence[str]) -> list[str]:
        forms = [base_forms(word) for word in _without_fillers(words)]
        return [
            verb
            for verb, parts in sorted(self._words.items())
            if 0 < len(forms) <= len(parts) and all(map(set.__contains__, forms, parts))
        ]

    def near(self, words: Sequence[str]) -> list[str]:
        forms = sorted(base_forms(" ".join(words)), key=lambda form: (len(form), form))
        close = (verb for form in forms for verb in get_close_matches(form, self._classes, cutoff=0.66))
        return list(dict.fromkeys(close))[:3]


def _without_fillers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in _FILLERS] or list(words)


def verb_of(typed: str, verbs: Verbs) -> str | None:
    """As a caption's verb is stored: `Waves.` becomes `wave`."""
    if is_no_value(typed) or fold(typed) == "nothing":
        return None
    return next(iter(verbs.spelt(fold(typed).split())), None) or base_form(typed)
