"""Imported once by the process that local workers are forked from, so that they start at once."""

import gc
import os
import sys
from types import SimpleNamespace

from wdw_core.imports import do_without

# Arrow's own allocator keeps what loading a shard has freed.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
# spaCy would import its whole command line for this one function.
sys.modules["spacy.cli.info"] = SimpleNamespace(info=None)  # type: ignore[assignment]
# Arrow and NLTK import these if they can, which takes over a second. No task needs them.
do_without("pandas", "sklearn", "scipy.stats")
gc.disable()  # Imports make millions of objects and free none.

import distributed  # noqa: E402, F401
import faiss  # noqa: E402, F401
import pyarrow.dataset  # noqa: E402, F401
import scipy.optimize  # noqa: E402, F401

from wdw_core.captions import parse  # noqa: E402, F401
from wdw_core.learning import loop  # noqa: E402, F401
from wdw_core.sources import embedded  # noqa: E402, F401
from wdw_core.store import drawing  # noqa: E402, F401

gc.freeze()
gc.set_threshold(20_000)
gc.enable()
