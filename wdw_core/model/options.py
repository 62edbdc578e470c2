"""The options of learning. This file imports nothing slow, so that commands start quickly."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from wdw_core.errors import WdwError

if TYPE_CHECKING:
    from wdw_core.model.method import Method

METHODS = ("default", "paper", "gmm", "random")
CUES = ("face", "pose")
SUBSETS = ("all", "multiple")


@dataclass(frozen=True)
class LearningOptions:
    method: str = "default"
    cues: tuple[str, ...] = CUES
    min_name_count: int = 1
    min_verb_count: int = 1
    subset: str = "all"
    recognition: bool = True
    """Whether a face that no caption names may get a known person's name. Only the default method does."""

    def __post_init__(self) -> None:
        for name, value, choices in (("method", self.method, METHODS), ("subset", self.subset, SUBSETS)):
            if value not in choices:
                raise WdwError(f"The {name} is {value!r}; choose from {', '.join(choices)}.")
        if not self.cues or not set(self.cues) <= set(CUES):
            raise WdwError(f"The cues are {','.join(self.cues)!r}; choose face, pose or face,pose.")
        if self.method == "gmm" and "face" not in self.cues:
            raise WdwError("The gmm baseline models faces only; it cannot learn from pose alone.")

    def build(self) -> "Method":
        from wdw_core.model.baselines import Mixture, Random
        from wdw_core.model.default import Default
        from wdw_core.model.paper import Paper

        return {
            "default": Default(self.cues),
            "paper": Paper(self.cues),
            "gmm": Mixture(),
            "random": Random(),
        }[self.method]
