"""Has two workers load the models for a first run while the Prefect server starts and the crawls are read.

A small run is mostly this loading. Nothing is stored, and a failure is left for the stage itself to report.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from itertools import islice
from typing import Any

from dask.base import annotate
from distributed import fire_and_forget

from wdw_core.ingest.checks import CheckedRun, best_precision
from wdw_core.ingest.stages import Look, Parse, Stage, vision_for
from wdw_core.pool import Handle
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry
from wdw_core.sources.files.locations import is_url
from wdw_core.sources.files.photos import read_photo
from wdw_tasks.cluster import Cluster

_WARM_WORKERS: dict[type[Stage], int] = {Look: 0, Parse: -1}


def warm_up(cluster: Cluster, run: CheckedRun, columns: Mapping[str, str] | None) -> None:
    if run.workspace.has_result:  # There may be nothing new.
        return
    fire_and_forget(submit_to_warm_worker(cluster, Look, _load_networks, run))
    for source in run.sources[:1]:
        fire_and_forget(submit_to_warm_worker(cluster, Parse, _load_parser_or_networks, run, source, columns))


def submit_to_warm_worker(
    cluster: Cluster, stage: type[Stage], function: Callable[..., Any], *arguments: Any
) -> Handle:
    """Prefers the worker that may have loaded the stage's models."""
    workers = sorted(cluster.client.nthreads()) if stage in _WARM_WORKERS else []
    preferred = workers[_WARM_WORKERS[stage]] if workers else None
    with annotate(workers=preferred, allow_other_workers=True) if preferred else nullcontext():
        return cluster.submit(function, *arguments)


def _load_networks(run: CheckedRun) -> None:
    vision_for(run.with_settings(best_precision, None).settings)


def _load_parser_or_networks(run: CheckedRun, source: str, columns: Mapping[str, str] | None) -> None:
    """Loads the parser for the first caption's language or, if no caption is at hand, the networks."""
    from wdw_core.captions.parse import parse_captions
    from wdw_core.sources.embedded import read_embedded

    if is_url(source):
        return
    caption = None
    for entry in islice((item for item in read_crawl(source, columns) if isinstance(item, Entry)), 1):
        if entry.pairs is None and not is_url(entry.location):
            caption = entry.caption or read_embedded(read_photo(entry.location), entry.sidecars).caption
    if caption:
        list(parse_captions([caption]))
    else:
        _load_networks(run)
