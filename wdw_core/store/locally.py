"""Learning in this process, with no server or cluster: for notebooks and experiments."""

from pathlib import Path

from wdw_core.model.options import LearningOptions
from wdw_core.pool import ThisProcess
from wdw_core.store import forgetting
from wdw_core.store.erasing import erase
from wdw_core.store.labelling import Labelling
from wdw_core.store.results import Summary
from wdw_core.store.workspace import Workspace


def learn(root: Path | str, options: LearningOptions | None) -> Summary:
    """As `wdw learn`. With no options, the last model is applied to the documents that are new."""
    with Workspace.writing(root) as workspace:
        summary = None
        while summary is None:
            erase(workspace)
            labelling = Labelling(ThisProcess(), workspace, options)
            while labelling.learning and not labelling.learning.is_finished:
                labelling.learning.iterate()
            summary = forgetting.publish_unless_forgotten(workspace, *labelling.write())
        return summary
