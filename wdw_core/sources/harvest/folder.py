"""The output folder: a crawl, with the harvest's own files hidden beside it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from wdw_core.atomic import replacing
from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.sources.harvest.ledger import Ledger

_OWN = ".harvest"
_MANIFEST = "metadata.jsonl"


class CrawlFolder:
    def __init__(self, root: Path, ledger: Ledger) -> None:
        self.root = root
        self.ledger = ledger
        self.manifest = root / _MANIFEST
        self.skipped_file = root / _OWN / "skipped.jsonl"

    @classmethod
    @contextmanager
    def writing(cls, root: Path) -> Iterator[Self]:
        state = root / _OWN / "ledger.sqlite"
        if (root / _MANIFEST).exists() and not state.exists():
            raise WdwError(f"{root / _MANIFEST} would be overwritten. Choose a new folder for the harvest.")
        try:
            state.parent.mkdir(parents=True, exist_ok=True)
            with ExitStack() as stack:
                stack.enter_context(FileLock(root / _OWN / "lock", timeout=0))
                folder = cls(root, stack.enter_context(closing(Ledger(state))))
                folder._tidy()
                yield folder
        except Timeout:
            raise WdwError(f"Another harvest is using {root}. Try again when it has finished.") from None
        except (sqlite3.Error, OSError) as error:
            raise WdwError(f"Cannot harvest into {root}: {error}") from error

    def _tidy(self) -> None:
        """Removes what a killed harvest left, and notes which photos have gone."""
        for pattern in (".*.draft", f"{_OWN}/.*.draft", "photos/*/.*.draft"):
            for draft in self.root.glob(pattern):
                draft.unlink()
        for url in [url for url, name in self.ledger.saved_photos() if not (self.root / name).is_file()]:
            self.ledger.reopen("photo", url)
        self.ledger.commit()

    def save_photo(self, url: str, data: bytes, suffix: str) -> None:
        file_name = _file_name(url, suffix)
        with replacing(self.root / file_name) as draft:
            draft.write_bytes(data)
        self.ledger.finish("photo", url, file_name)

    def publish(self, *, pending: bool) -> int:
        """Writes both lists afresh from the ledger, and returns the number of rows."""
        _write_lines(self.skipped_file, self.ledger.skipped())
        rows = self.ledger.rows(pending=pending)
        named = (row | {"file_name": row["file_name"] or _file_name(row["url"], ".jpg")} for row in rows)
        return _write_lines(self.manifest, named)


def _file_name(url: str, suffix: str) -> str:
    key = key_of(url)
    return f"photos/{key[:2]}/{key}{suffix}"


def _write_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> int:
    count = 0
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        for row in rows:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
            count += 1
    return count
