"""A person's name with their id, as users see and type it: "Michael Smith #3fa9c2d1"."""

import re
from dataclasses import dataclass

ID_DIGITS = 8
_ID = re.compile(f"[0-9a-f]{{{ID_DIGITS},32}}")
_ENDS_IN_AN_ID = re.compile(rf"(.*#\s*)?{_ID.pattern}\s*", re.IGNORECASE)
_ENDS_IN_DIGITS = re.compile(r"(.*)#\s*[0-9a-f]+\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Named:
    name: str
    name_id: str
    has_namesake: bool = False

    @property
    def with_id(self) -> str:
        return f"{self.name} #{self.name_id[:ID_DIGITS]}"

    def __str__(self) -> str:
        """The shortest text that means this person alone."""
        return self.with_id if self.has_namesake else self.name


def is_id(word: str) -> bool:
    """Whether a folded word is a name_id, or the start of one."""
    return bool(_ID.fullmatch(word))


def ends_in_an_id(typed: str) -> bool:
    return bool(_ENDS_IN_AN_ID.fullmatch(typed))


def name_and_id(text: str) -> tuple[str, str | None]:
    """'Michael Smith #3fa9c2d1' -> 'Michael Smith' and '3fa9c2d1'."""
    name, _, digits = text.rpartition("#")
    return (name.strip(), digits) if is_id(digits) else (text, None)


def before_the_digits(typed: str) -> str:
    """'Michael Smith #3fa' -> 'Michael Smith '. Empty if the text does not end so."""
    return found[1] if (found := _ENDS_IN_DIGITS.fullmatch(typed)) else ""
