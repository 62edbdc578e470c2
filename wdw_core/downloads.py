"""Downloads published files. They are looked up by package name, so that the user's mirrors apply."""

import os
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wdw_core.proxies import exempt_loopback


@dataclass(frozen=True)
class Download:
    registry: Literal["pypi", "conda-forge", "huggingface"]
    project: str
    file_name: str
    sha256: str
    revision: str = "main"
    """A commit or branch on Hugging Face."""

    def url(self) -> str:
        if self.registry == "huggingface":
            endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
            return f"{endpoint}/{self.project}/resolve/{self.revision}/{self.file_name}"
        if self.registry == "conda-forge":
            from rattler import Channel

            return f"{Channel('conda-forge').base_url}noarch/{self.file_name}"
        from unearth import PackageFinder

        finder = PackageFinder(index_urls=_users_index(), ignore_compatibility=True)
        for package in finder.find_all_packages(self.project, allow_yanked=True):
            if package.link.filename == self.file_name:
                return package.link.url_without_fragment
        raise FileNotFoundError(f"the package index does not answer, or does not list {self.file_name}")

    def unpack_into(self, folder: Path) -> None:
        """Downloads, checks the SHA-256 and, if it is an archive, unpacks."""
        import pooch

        exempt_loopback()
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=1 << 16, timeout=60)
        print(f"Fetching {self.file_name} ({self.registry})", file=sys.stderr)
        file = Path(pooch.retrieve(self.url(), self.sha256, self.file_name, folder, downloader=downloader))
        if file.suffix == ".whl":
            with zipfile.ZipFile(file) as wheel:
                wheel.extractall(folder)
        elif file.suffix == ".conda":
            from rattler.package_streaming import extract

            extract(file, folder)
        elif file.suffix in (".gz", ".bz2"):
            with tarfile.open(file) as archive:
                # Python has the filter from 3.11.4 on. Before that, the checksum vouches for the archive.
                archive.extraction_filter = getattr(tarfile, "data_filter", None)
                archive.extractall(folder)


def _users_index() -> list[str]:
    for variable in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        if variable in os.environ:
            return [os.environ[variable]]
    command = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
