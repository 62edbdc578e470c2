"""Has the workers load the models for a first run while the Prefect server starts and the crawls are read.

A small run is mostly this loading. Nothing is stored, and a failure is left for the stage itself to report.
"""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from wdw_core.ingest.checks import CheckedRun, best_precision
from wdw_core.ingest.networks import vision_for
from wdw_core.ingest.stages import Look, Parse, Stage
from wdw_core.ingest.watchdog import Watchdog
from wdw_core.pool import Handle
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry
from wdw_core.sources.files.locations import is_url
from wdw_core.sources.files.photos import read_photo
from wdw_tasks.cluster import Cluster


def warm_up(cluster: Cluster, run: CheckedRun, columns: Mapping[str, str] | None) -> None:
    if run.workspace.has_result:  # There may be nothing new.
        return
    cluster.warm_ups[Look] = cluster.submit(_quietly, _load_networks, run)
    for source in run.sources[:1]:
        cluster.warm_ups[Parse] = cluster.submit(_quietly, _load_parser_or_networks, run, source, columns)


def submit_to_warm_worker(
    cluster: Cluster, stage: type[Stage], function: Callable[..., Any], *arguments: Any
) -> Handle:
    """Makes the task depend on the stage's warm-up, since Dask runs a task where its input is.

    Naming the worker would not do. Dask never runs such a task if all workers were dead at once.
    """
    return cluster.submit(_after, cluster.warm_ups.get(stage), function, *arguments)


def _after(warm_up: None, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _quietly(function: Callable[..., Any], *arguments: Any) -> None:
    with suppress(Exception):
        function(*arguments)


def _load_networks(run: CheckedRun) -> None:
    vision_for(run.with_settings(best_precision, None).settings)


def _load_parser_or_networks(run: CheckedRun, source: str, columns: Mapping[str, str] | None) -> None:
    """Loads the parser for the first caption's language or, if no caption is at hand, the networks."""
    from wdw_core.captions.parse import parse_captions

    if is_url(source):
        return
    caption = None
    for entry in islice((item for item in read_crawl(source, columns) if isinstance(item, Entry)), 1):
        if entry.pairs is None and not is_url(entry.location):
            caption = entry.caption or _embedded_caption(run, entry)
    if caption:
        list(parse_captions([caption]))
    else:
        _load_networks(run)


def _embedded_caption(run: CheckedRun, entry: Entry) -> str | None:
    """Watched like any photo, since the first batch of captions waits for it."""
    from wdw_core.sources.embedded import read_embedded

    run.workspace.scratch.mkdir(exist_ok=True)
    with closing(Watchdog()) as watchdog, watchdog.watching(run.workspace.scratch / "warm-up.tally"):
        return read_embedded(read_photo(entry.location), entry.sidecars).caption
