"""`wdw harvest`"""

from pathlib import Path
from typing import Any

import click

from wdw.commands.options import FOLDER
from wdw.commands.printing import show_line, skips_line
from wdw_core.sources import harvest as harvesting
from wdw_core.sources.harvest import DEFAULTS, HarvestOptions, HarvestProgress

_MEGABYTE = 1_000_000


@click.command(context_settings={"show_default": True})
@click.argument("inputs", metavar="URL_OR_FILE...", nargs=-1, required=True)
@click.option(
    "--output",
    required=True,
    type=FOLDER,
    help="The crawl's folder. Harvesting into it again resumes and adds.",
)
@click.option("--download/--no-download", default=True, help="Fetch the photos, or write only the manifest.")
@click.option("--delay", default=DEFAULTS.delay, help="Seconds between two requests to one host.")
@click.option("--connections", default=DEFAULTS.connections, help="Hosts that are asked at the same time.")
@click.option("--timeout", default=DEFAULTS.timeout, help="Seconds for one whole response.")
@click.option("--retries", default=DEFAULTS.retries, help="Further tries after a failure that may pass.")
@click.option(
    "--longest-wait",
    default=DEFAULTS.longest_wait,
    help="Leave a host to the next harvest if it asks for a pause of more seconds.",
)
@click.option("--max-page-mb", default=DEFAULTS.most_page_bytes // _MEGABYTE, help="For a page, unpacked.")
@click.option("--max-photo-mb", default=DEFAULTS.most_photo_bytes // _MEGABYTE, help="For a photo.")
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="HOST[:PORT]",
    multiple=True,
    help="A private host that may be asked, besides those of the inputs. Repeatable.",
)
@click.option("--contact", help="Your web or mail address, added to the User-Agent.")
def harvest(
    inputs: tuple[str, ...], output: Path, max_page_mb: int, max_photo_mb: int, **settings: Any
) -> None:
    """Collect captioned photos into a crawl that `wdw run` reads.

    An input is the address of an article or an RSS or Atom feed; a saved page or feed, a WARC file
    (gzipped too) or a folder of these; or a manifest with the columns url and caption.
    """
    from tqdm import tqdm

    options = HarvestOptions(
        most_page_bytes=max_page_mb * _MEGABYTE, most_photo_bytes=max_photo_mb * _MEGABYTE, **settings
    )
    with tqdm(disable=None, leave=False, unit="") as bar:

        def show(progress: HarvestProgress) -> None:
            if progress.done == 1:
                bar.set_description(progress.stage, refresh=False)
                bar.reset()
            bar.total = progress.total
            bar.update()

        summary = harvesting.harvest(inputs, output, options, show)
    show_line("Read", f"{summary.feeds:,} feeds, {summary.pages:,} pages")
    show_line("Photos", f"{summary.photos:,} new" if options.download else "not downloaded")
    show_line("Skipped", skips_line(summary.skipped, summary.skipped_file))
    show_line("Result", f"{summary.rows:,} rows in {summary.manifest}")
