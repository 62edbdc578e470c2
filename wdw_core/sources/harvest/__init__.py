"""Builds a crawl from feeds, pages, WARC files and lists of addresses."""

from collections.abc import Callable, Sequence
from pathlib import Path

from wdw_core.sources.harvest.options import HarvestOptions, HarvestProgress, HarvestSummary

__all__ = ["DEFAULTS", "HarvestOptions", "HarvestProgress", "HarvestSummary", "harvest"]

DEFAULTS = HarvestOptions()


def harvest(
    inputs: Sequence[str],
    output: Path,
    options: HarvestOptions = DEFAULTS,
    on_progress: Callable[[HarvestProgress], None] = lambda progress: None,
) -> HarvestSummary:
    """Adds the photos of `inputs` to the crawl in `output`, and finishes what earlier harvests left.

    `on_progress` is called in the caller's thread. Raises `WdwError` if an input file is missing, if the
    folder is in use, or if nothing was usable.
    """
    # Imported late, so that the command line can show the options without loading the parsers.
    from wdw_core.sources.harvest.harvester import run_harvest

    return run_harvest(inputs, Path(output).expanduser(), options, on_progress)
