"""The learning loop. It is the same in this process and on a cluster."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wdw_core.corrections.forgetting.erasing import erase
from wdw_core.corrections.forgetting.later_captions import new_tombstones
from wdw_core.corrections.tombstones import add_tombstones
from wdw_core.learning.labelling import Labelling
from wdw_core.learning.publishing import publish
from wdw_core.model.options import LearningOptions
from wdw_core.pool import Pool, ThisProcess
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result, Summary
from wdw_core.workspace.switch import drop_earlier_results

Step = Callable[..., Any]
"""Calls a function with arguments as one named step. A flow makes each step a Prefect task."""

_THIS_PROCESS = ThisProcess()


def _call(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def learn(
    workspace: Workspace, options: LearningOptions | None, pool: Pool = _THIS_PROCESS, step: Step = _call
) -> Summary:
    """Learns and publishes. With no options, the last model labels the new documents.

    The caller holds the workspace. The loop repeats only if a new caption names a forgotten person.
    """
    summary = None
    while summary is None:
        labelling = step("load shards", _start, pool, workspace, options)
        while (em := labelling.learning) and not em.is_finished:
            step(f"EM iteration {len(em.history) + 1}", em.iterate)
        summary = step("write result", _finish, labelling)
    return summary


def options_without_learning(workspace: Workspace, recognition: bool) -> LearningOptions | None:
    """The options for --no-learn: none, unless the names that were recognised must be taken back."""
    last = workspace.result.summary.options
    return replace(last, recognition=False) if last.recognition and not recognition else None


def _start(pool: Pool, workspace: Workspace, options: LearningOptions | None) -> Labelling:
    pool.gather([pool.submit(erase, workspace)])
    return Labelling(pool, workspace, options)


def _finish(labelling: Labelling) -> Summary | None:
    pool = labelling.pool
    return pool.gather([pool.submit(_publish_unless_forgotten, labelling.workspace, *labelling.write())])[0]


def _publish_unless_forgotten(
    workspace: Workspace, draft: Result, learning: dict[str, Any]
) -> Summary | None:
    if tombstones := new_tombstones(workspace, draft):
        add_tombstones(workspace, tombstones)
        return None
    summary = publish(workspace, draft, learning)
    # A later caption can have a stored face erased, and the last result holds that face's code.
    if workspace.erasure_mark.exists() or (workspace.rewritten.files() and workspace.tombstones.files()):
        drop_earlier_results(workspace)
    workspace.erasure_mark.unlink(missing_ok=True)
    for part in workspace.rewritten.files():
        part.unlink()
    return summary
