"""The audit that `workspace.audit()` returns."""

import getpass
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from wdw.api.arguments import PathLike, Words, path_of, plain_value, words_of
from wdw_core.store.audit.answers import Answer, read_answers, record_answers
from wdw_core.store.audit.rates import error_rates
from wdw_core.store.audit.samples import Sample, read_sample
from wdw_core.store.queries import Catalog
from wdw_core.text.typed import is_null_marker
from wdw_core.workspace.rows import BOX

_SHOWN = ("item", "answer", "name", "file_name", "person", "photo_id", *BOX)


class Audit:
    """A random sample of named faces, and the answers so far."""

    def __init__(self, catalog: Callable[[], Catalog], audit_id: str | None = None) -> None:
        """`catalog` gives the workspace's current result. With no id, this is its latest audit."""
        self._catalog, self.id = catalog, read_sample(catalog().workspace, audit_id).audit_id

    def __repr__(self) -> str:
        return f"<Audit {self.id}>"

    @property
    def sample(self) -> Sample:
        return read_sample(self._catalog().workspace, self.id)

    def faces(self) -> pa.Table:
        """Returns the sample, with each face's `item` and `answer`. `workspace.image` takes its rows."""
        items = self.sample.items
        return pa.table(
            {"audit": [self.id] * len(items)} | {key: [row[key] for row in items] for key in _SHOWN}
        )

    def answer(self, answers: Mapping[Any, Any] | PathLike, *, author: str | None = None) -> None:
        """Takes "right", "wrong" or "unsure" by item, or a table with the columns `item` and `answer`."""
        if isinstance(answers, Mapping):
            values = ((item, plain_value(text)) for item, text in answers.items())
            given = [Answer(item, text) for item, text in values if not is_null_marker(text)]
        else:
            given = list(read_answers(path_of(answers)))
        author = getpass.getuser() if author is None else author
        record_answers(self._catalog().workspace, self.id, given, author)

    def error_rate(self, by: Words = ()) -> pa.Table:
        """Returns the share of checked names that are wrong, with its 95% interval."""
        return error_rates(self._catalog(), self.sample, words_of(by) if by else ())
