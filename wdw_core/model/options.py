"""The choices of how to learn, without the cost of importing what learns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from wdw_core.errors import WdwError

if TYPE_CHECKING:
    from wdw_core.model.method import Method

METHODS = ("paper",)
CUES = ("face", "pose")


@dataclass(frozen=True)
class LearningOptions:
    method: str = METHODS[0]
    cues: tuple[str, ...] = CUES

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise WdwError(f"The method is {self.method!r}; choose from {', '.join(METHODS)}.")
        if not self.cues or not set(self.cues) <= set(CUES):
            raise WdwError(f"The cues are {','.join(self.cues)!r}; choose face, pose or face,pose.")

    def build(self) -> "Method":
        from wdw_core.model.paper import Paper

        return Paper(self.cues)
